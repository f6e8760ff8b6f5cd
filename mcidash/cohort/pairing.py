"""A main and an auxiliary table, and their column roles, to checked Modalities."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from mcidash.cohort import matching
from mcidash.cohort.auxiliary_roles import (
    AuxiliaryRoles,
    about_the_auxiliary_table,
    id_column,
    label_column,
    same_names,
)
from mcidash.cohort.build import MIN_SUBJECTS_PER_CLASS, as_table, build_cohort
from mcidash.cohort.cohort import SIMULATED_NOTE, Cohort
from mcidash.cohort.imaging import Auxiliary, read_auxiliary
from mcidash.cohort.modalities import Modalities
from mcidash.cohort.read import SeveralSheetsError, tidy
from mcidash.cohort.roles import Roles, roles_from
from mcidash.cohort.shared_diagnoses import shared_diagnoses, undiagnosed_notes
from mcidash.cohort.tables import Tables, all_columns, id_keys
from mcidash.errors import InputError, listing


def load_modalities(
    main: str | Path | pd.DataFrame,
    auxiliary: str | Path | Sequence[str | Path] | pd.DataFrame,
    *,
    subject: str,
    label: str,
    positive: object,
    negative: object = (),
    covariates: Sequence[str] = (),
    site: str | None = None,
    exclude: Sequence[str] = (),
    keep: Sequence[str] = (),
    subject_pattern: str | None = None,
    if_changed: str | None = None,
    visit: str | None = None,
    allow: Sequence[str] = (),
    subjects: str | Path | pd.DataFrame | None = None,
    sheet: str | None = None,
    auxiliary_subject: str | None = None,
    auxiliary_label: str | None = None,
    auxiliary_sheet: str | None = None,
) -> Modalities:
    """Read, check and match two marker tables. The roles are as for `load_cohort`, in either table.

    `auxiliary` may also be FreeSurfer output or connectomes: files, folders or zips.
    """
    roles = roles_from(
        subject, label, positive, negative=negative, covariates=covariates, site=site,
        exclude=exclude, keep=keep, subject_pattern=subject_pattern, if_changed=if_changed,
        visit=visit, allow=allow,
    )  # fmt: skip
    if isinstance(auxiliary, pd.DataFrame):
        second = Auxiliary(tidy(auxiliary), None, ())
    else:
        paths = [auxiliary] if isinstance(auxiliary, str | Path) else auxiliary
        try:
            second = read_auxiliary(paths, auxiliary_sheet)
        except SeveralSheetsError as error:
            raise InputError(
                f"The auxiliary workbook has several sheets: {listing(error.sheets)}. Name the "
                "auxiliary sheet to use."
            ) from error
    return pair(
        as_table(main, sheet),
        None if subjects is None else as_table(subjects),
        roles,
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
    if roles.subject is None or roles.label is None:
        raise InputError("Crossmodal analysis needs subject ids and diagnoses.")
    subject, label, here = roles.subject, roles.label, all_columns(main, subjects)
    first = Tables(main, subjects, subject, roles.subject_pattern)
    with about_the_auxiliary_table():
        auxiliary = _named_alike(auxiliary, own, roles, first)
    anywhere = Tables(auxiliary, pd.DataFrame(columns=here), subject)
    anywhere.require([*roles.assigned, *roles.exclude, *roles.keep])
    roles, *labels = shared_diagnoses(first, Tables(auxiliary, None, subject), roles)
    ids = first.ids, auxiliary[subject]
    matching.check_second_names({*ids[0], *ids[1]}, set(ids[0]) & set(ids[1]))

    lists = {
        role: tuple(name for name in getattr(roles, role) if name in here)
        for role in ("covariates", "exclude", "keep")
    }
    main_roles = roles.but(**lists, site=roles.site if roles.site in here else None)
    people = None if subjects is None else subjects.drop(columns=label, errors="ignore")
    cohort, _ = build_cohort(main.assign(**{label: labels[0]}), people, main_roles, paired="main")
    cohort = _measured(cohort)
    _check_enough(cohort, ids[1])

    attributes = [*roles.covariates, *filter(None, [roles.site])]
    own_roles = roles.but(
        subject_pattern=None,
        covariates=(),
        site=None,
        visit=roles.visit if roles.visit in auxiliary else None,
        exclude=(*same_names(auxiliary, [*attributes, *roles.exclude, *own.exclude]),),
        keep=tuple(name for name in (*roles.keep, *own.keep) if name in auxiliary),
    )
    with about_the_auxiliary_table():
        table = auxiliary.assign(**{label: labels[1]})
        second, objections = build_cohort(table, None, own_roles, paired="auxiliary")
    second = _measured(second)
    _check_enough(cohort, second.subject)

    said = [f"Auxiliary table. {n}" for n in (*notes, *second.notes) if n != SIMULATED_NOTE]
    said += undiagnosed_notes(*ids, pd.concat(ids)[pd.concat(labels).notna()], label)
    if unusable := [name for name in attributes if name not in here]:
        said.append(f"No harmonizer can use {listing(unusable)}, which the main table lacks.")
    if twice := [name for name in second.markers if name in cohort.markers]:
        said.append(f"Both tables have {listing(twice)}. Check that they are different measures.")
    said += matching.unmatched_notes(cohort.subject.unique(), second.subject.unique())
    return Modalities(cohort, replace(second, notes=tuple(said))), objections


def _named_alike(
    auxiliary: pd.DataFrame, own: AuxiliaryRoles, roles: Roles, main: Tables
) -> pd.DataFrame:
    """With the main table's names for the id and diagnosis columns, and its spelling of ids."""
    subject, label = str(roles.subject), str(roles.label)
    source = Tables(auxiliary, None, own.subject or id_column(auxiliary, subject, main.ids))
    if main.pattern and id_keys(source.ids).isdisjoint(id_keys(main.ids)):
        source = replace(source, pattern=main.pattern)  # it names recordings too
    columns = {subject: matching.respell(source.ids, main.ids.unique())}
    diagnosis = own.label or label_column(auxiliary, label, main.main, main.subjects)
    replaced = [source.subject_column, label]
    if diagnosis and diagnosis not in (*roles.exclude, *own.exclude):
        source.require([diagnosis])
        columns[label] = auxiliary[diagnosis]
        replaced.append(diagnosis)
    return auxiliary.drop(columns=replaced, errors="ignore").assign(**columns)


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
        f"Crossmodal analysis needs at least {MIN_SUBJECTS_PER_CLASS} subjects of each diagnosis "
        f"who are in both tables. There are {counts[1]} with "
        f'"{main.positive}" and {counts[0]} with "{main.negative}".{hint}'
    )
