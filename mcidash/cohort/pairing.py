"""A main and an auxiliary table, and their column roles, to checked Modalities."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pandas as pd

from mcidash.cohort import matching
from mcidash.cohort.auxiliary_roles import AuxiliaryRoles, id_column
from mcidash.cohort.build import MIN_SUBJECTS_PER_CLASS, as_table, build_cohort, diagnoses
from mcidash.cohort.cohort import SIMULATED_NOTE, Cohort
from mcidash.cohort.imaging import Auxiliary, read_auxiliary
from mcidash.cohort.modalities import Modalities
from mcidash.cohort.read import tidy
from mcidash.cohort.roles import Roles, roles_from
from mcidash.cohort.tables import Tables, all_columns
from mcidash.cohort.values import as_text, match_key
from mcidash.errors import InputError, listing
from mcidash.markers.anatomy import describe

_PAIRED = "Crossmodal analysis needs at least {} subjects of each diagnosis who are in both tables."


def load_modalities(
    main: str | Path | pd.DataFrame,
    auxiliary: str | Path | Sequence[str | Path] | pd.DataFrame,
    *,
    subject: str,
    label: str,
    positive: object,
    covariates: Sequence[str] = (),
    site: str | None = None,
    exclude: Sequence[str] = (),
    keep: Sequence[str] = (),
    subjects: str | Path | pd.DataFrame | None = None,
    sheet: str | None = None,
    auxiliary_subject: str | None = None,
    auxiliary_label: str | None = None,
    auxiliary_sheet: str | None = None,
) -> Modalities:
    """Read, check and match two marker tables. The roles are as for `load_cohort`, in either table.

    `auxiliary` may also be FreeSurfer output or connectomes: files, folders or zips.
    """
    if isinstance(auxiliary, pd.DataFrame):
        second = Auxiliary(tidy(auxiliary), None, ())
    else:
        paths = [auxiliary] if isinstance(auxiliary, str | Path) else auxiliary
        second = read_auxiliary(paths, auxiliary_sheet)
    return pair(
        as_table(main, sheet),
        None if subjects is None else as_table(subjects),
        roles_from(subject, label, positive, covariates, site, exclude, keep),
        second.table,
        AuxiliaryRoles(subject=auxiliary_subject or second.subject, label=auxiliary_label),
        second.notes,
    )[0]


def pair(
    main: pd.DataFrame,
    subjects: pd.DataFrame | None,
    roles: Roles,
    auxiliary: pd.DataFrame,
    own: AuxiliaryRoles,
    notes: Sequence[str] = (),
) -> tuple[Modalities, dict[str, str]]:
    """The modalities, and the auxiliary columns that screening objects to, with the reasons."""
    assert roles.subject is not None
    assert roles.label is not None
    first = Tables(main, subjects, roles.subject)
    with _about_the_auxiliary_table():
        auxiliary = _named_alike(auxiliary, own, roles, first.ids)
    if absent := {*roles.assigned, *roles.exclude, *roles.keep} - set(auxiliary):
        first.require(sorted(absent))
    known = _diagnoses(first, Tables(auxiliary, None, roles.subject), roles.label)
    ids = first.ids, auxiliary[roles.subject]
    paired = set(ids[0]) & set(ids[1])
    matching.check_second_names({*ids[0], *ids[1]}, paired)

    here = all_columns(main, subjects)
    main_roles = roles.model_copy(
        update={
            role: tuple(name for name in getattr(roles, role) if name in here)
            for role in ("covariates", "exclude", "keep")
        }
        | {"site": roles.site if roles.site in here else None}
    )
    cohort, _ = build_cohort(main.assign(**{roles.label: ids[0].map(known)}), subjects, main_roles)
    cohort = _measured(cohort)
    _check_enough(cohort, ids[1])

    ignored = (*roles.covariates, roles.site or "", *roles.exclude, *own.exclude)
    anatomical = [name for name in auxiliary if describe(name)]  # measured, however strong
    own_roles = Roles(
        subject=roles.subject,
        label=roles.label,
        positive=cohort.positive,
        exclude=tuple(name for name in ignored if name in auxiliary),
        keep=tuple(name for name in (*roles.keep, *own.keep, *anatomical) if name in auxiliary),
    )
    with _about_the_auxiliary_table():
        table = auxiliary.assign(**{roles.label: ids[1].map(known)})
        second, objections = build_cohort(table, None, own_roles, auxiliary=True)
    second = _measured(second)
    _check_enough(cohort, second.subject)
    said = [f"Auxiliary table. {n}" for n in (*notes, *second.notes) if n != SIMULATED_NOTE]
    said += matching.unmatched_notes(cohort.subject.unique(), second.subject.unique())
    if lost := set(ids[1][ids[1].map(known).isna()]):
        said += [
            f'To use the other {len(lost)} auxiliary subject(s), give their diagnoses in a column "'
            f'{roles.label}" of the auxiliary table, or in the table of subjects.'
        ]
        if similar := matching.look_alikes(sorted(set(ids[0]) - paired), sorted(lost)):
            said += [f"Not matched, though their ids look alike: {similar}."]
    objections = {name: why for name, why in objections.items() if name not in anatomical}
    return Modalities(cohort, replace(second, notes=tuple(said))), objections


@contextmanager
def _about_the_auxiliary_table() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"Auxiliary table. {error}") from error


def _named_alike(
    auxiliary: pd.DataFrame, own: AuxiliaryRoles, roles: Roles, ids: pd.Series
) -> pd.DataFrame:
    """With the main table's names for the id and diagnosis columns, and its spelling of ids."""
    assert roles.subject is not None
    source = Tables(auxiliary, None, own.subject or id_column(auxiliary, roles.subject, ids))
    columns = {roles.subject: matching.respell(source.ids, ids.unique())}
    if own.label:
        source.require([own.label])
        columns[str(roles.label)] = auxiliary[own.label]
    return auxiliary.drop(columns=[source.subject_column, own.label], errors="ignore").assign(
        **columns
    )


def _diagnoses(main: Tables, auxiliary: Tables, label: str) -> pd.Series:
    """By subject id, from whichever table gives one."""
    given = {}
    if label in all_columns(main.main, main.subjects):
        given["main table"] = diagnoses(main, label).groupby(main.ids).first()
    if label in auxiliary.main:
        with _about_the_auxiliary_table():
            given["auxiliary table"] = diagnoses(auxiliary, label).groupby(auxiliary.ids).first()
    if main.subjects is not None and label in main.subjects:
        people = main.subjects[[main.subjects_key, label]].dropna()
        ids = matching.respell(as_text(people[main.subjects_key]).dropna(), auxiliary.ids.unique())
        listed = Tables(people.loc[ids.index].assign(**{main.subjects_key: ids}), None, ids.name)
        given["table of subjects"] = diagnoses(listed, label).groupby(listed.ids).first()
    table = pd.DataFrame(given)
    table = table[table.index.isin([*main.ids.unique(), *auxiliary.ids.unique()])]
    torn = table[table.map(match_key, na_action="ignore").nunique(axis=1) > 1]
    if len(torn):
        says = " and ".join(f'"{v}" in the {where}' for where, v in torn.iloc[0].dropna().items())
        raise InputError(
            f"The tables disagree on the diagnosis of {len(torn)} subject(s): "
            f'{listing(torn.index, 20)}. For example, "{torn.index[0]}" is {says}.'
        )
    return table.bfill(axis=1).iloc[:, 0]


def _measured(cohort: Cohort) -> Cohort:
    """A row of nothing but blanks means that the subject lacks this modality."""
    blank = cohort.markers.isna().all(axis=1).to_numpy()
    if not blank.any():
        return cohort
    note = (
        f"Left out {blank.sum()} row(s) with every marker blank: "
        f"{listing(cohort.subject[blank].unique())}."
    )
    return replace(cohort.take(~blank), notes=(*cohort.notes, note))


def _check_enough(main: Cohort, auxiliary_ids: pd.Series) -> None:
    labels = main.label.groupby(main.subject).first()
    paired = labels.index.isin(auxiliary_ids)
    counts = [int((labels[paired] == label).sum()) for label in (0, 1)]
    if min(counts) >= MIN_SUBJECTS_PER_CLASS:
        return
    alone = list(labels.index[~paired]), sorted(set(auxiliary_ids) - set(labels.index))
    hint = ""
    if similar := matching.look_alikes(*alone):
        hint = f" These ids look alike but differ: {similar}. Spell them the same."
    elif all(alone):
        hint = f" Unmatched ids look like {listing(alone[0][:3])} and {listing(alone[1][:3])}."
    raise InputError(
        f"{_PAIRED.format(MIN_SUBJECTS_PER_CLASS)} There are {counts[1]} with "
        f'"{main.positive}" and {counts[0]} with "{main.negative}".{hint}'
    )
