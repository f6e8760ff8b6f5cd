"""Tables and column roles to a checked Cohort."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from mcidash.cohort.balance import balance_notes
from mcidash.cohort.cohort import SIMULATED_NOTE, Cohort, is_simulated
from mcidash.cohort.leaks import check_covariate, check_not_recordings
from mcidash.cohort.provenance import MADE_WITH, made_with
from mcidash.cohort.read import read_table, tidy
from mcidash.cohort.roles import Roles, roles_from
from mcidash.cohort.screen import constant_within_subjects, screen, screen_auxiliary
from mcidash.cohort.tables import Tables
from mcidash.cohort.tasks import one_sided
from mcidash.cohort.values import as_numbers, is_numeric, match_key
from mcidash.errors import InputError, listing
from mcidash.markers.catalog import ROW_COLUMNS

MIN_SUBJECTS_PER_CLASS = 4
FEWEST_UNDIAGNOSED = 6  # so that two are held out, to be told apart
UNDIAGNOSED = "Left out for want of a diagnosis"  # the report reads the count that follows


def load_cohort(
    table: str | Path | pd.DataFrame,
    *,
    subject: str,
    label: str | None,
    positive: object = None,
    covariates: Sequence[str] = (),
    site: str | None = None,
    exclude: Sequence[str] = (),
    keep: Sequence[str] = (),
    subjects: str | Path | pd.DataFrame | None = None,
    sheet: str | None = None,
) -> Cohort:
    """Read and check a marker table, given as a file or a DataFrame.

    `positive` is the value of `label` that means impaired. `subjects` is an optional table of
    labels and demographics. Read `notes` on the result for what was left out. With no
    `label`, the cohort serves only to compare harmonizers.
    """
    roles = roles_from(subject, label, positive, covariates, site, exclude, keep)
    people = None if subjects is None else as_table(subjects)
    return build_cohort(as_table(table, sheet), people, roles)[0]


def as_table(source: str | Path | pd.DataFrame, sheet: str | None = None) -> pd.DataFrame:
    return tidy(source) if isinstance(source, pd.DataFrame) else read_table(source, sheet)


def build_cohort(
    main: pd.DataFrame, subjects: pd.DataFrame | None, roles: Roles, *, auxiliary: bool = False
) -> tuple[Cohort, dict[str, str]]:
    """The cohort, and the numeric columns that screening objects to, with the reasons.

    An `auxiliary` table is expected to have one row for each subject, and is screened as such.
    """
    if roles.subject is None or not (roles.no_diagnosis or (roles.label and roles.positive)):
        raise InputError("Name the subject column, the diagnosis column and the impaired value.")
    if twice := [name for name, count in Counter(roles.assigned).items() if count > 1]:
        raise InputError(f"Column {listing(twice[:1])} has two roles. Give it one.")
    tables = Tables(main, subjects, roles.subject)
    tables.require([*roles.assigned, *roles.exclude, *roles.keep])

    notes = []
    diagnosis = diagnoses(tables, roles.label) if roles.label else pd.Series("", main.index)
    known = diagnosis.notna()
    if not known.all():
        ids = tables.ids[~known].unique()
        notes.append(f"{UNDIAGNOSED}: {len(ids)} subject(s), {listing(ids)}.")
    lopsided, note = one_sided(main, tables.ids, diagnosis)
    known, notes = known & ~lopsided, [*notes, *filter(None, [note])]
    subject = tables.ids[known].rename("subject")
    positive = negative = ""
    if roles.label:
        positive, negative = _classes(diagnosis[known], subject, roles.label, str(roles.positive))
    elif subject.nunique() < FEWEST_UNDIAGNOSED:
        raise InputError(f"Comparing harmonizers needs at least {FEWEST_UNDIAGNOSED} subjects.")
    label = (diagnosis[known] != negative).astype("int64").rename("label")
    check_not_recordings(subject, label, roles.subject)
    if subject.nunique() > 0.9 * len(subject) and not auxiliary:
        notes.append(
            f'"{roles.subject}" makes about one subject of each row. If people have several rows, '
            "choose the column that names the person, or every score will be too high."
        )

    describing = ROW_COLUMNS if MADE_WITH in main else ()  # in a table made from transcripts
    free = [name for name in main if name not in (*roles.assigned, *roles.exclude, *describing)]
    rows = main.loc[known, free]
    numeric = [name for name in free if is_numeric(rows[name])]
    if text := [name for name in free if name not in numeric]:
        notes.append(f"Not used as markers, because they hold text: {listing(text)}.")
    markers = pd.DataFrame({name: as_numbers(rows[name]) for name in numeric}, index=rows.index)
    objections = (screen_auxiliary if auxiliary else screen)(markers, subject, label)
    set_aside = [name for name in objections if name not in roles.keep]
    for reason in dict.fromkeys(objections[name] for name in set_aside):
        names = [name for name in set_aside if objections[name] == reason]
        notes.append(f"Set aside {listing(names)}: {reason}.")
    markers = markers.drop(columns=set_aside)
    if markers.columns.empty:
        raise InputError(" ".join(["No numeric column is left to use as a marker.", *notes]))
    fixed = markers.columns[constant_within_subjects(markers, subject)]
    if len(fixed) and subject.duplicated().any():
        notes.append(f"Used as markers, though they never vary within a subject: {listing(fixed)}.")

    attributes = tables.attributes(roles.covariates, roles.site)[known]
    for name in roles.covariates:
        check_covariate(attributes[name], subject, label)
    notes += balance_notes(subject, label, attributes.get(roles.site))
    if is_simulated(subject):
        notes.insert(0, SIMULATED_NOTE)
    described = roles.site, positive, negative, tuple(notes), made_with(main[known])
    return Cohort(markers, subject, label, attributes, *described), objections


def diagnoses(tables: Tables, name: str) -> pd.Series:
    by_subject = tables.column(name, categorical=True).groupby(tables.ids)
    counts = by_subject.nunique()
    if len(torn := counts.index[counts > 1]):
        values = by_subject.get_group(torn[0]).dropna().unique()
        others = f" So do {len(torn) - 1} other subject(s)." if len(torn) > 1 else ""
        raise InputError(
            f'Subject "{torn[0]}" has more than one diagnosis in column "{name}": '
            f"{listing(values)}.{others} Each subject needs exactly one."
        )
    return by_subject.transform("first")


def _classes(diagnosis: pd.Series, subject: pd.Series, name: str, wanted: str) -> tuple[str, str]:
    """The impaired and the unimpaired value, as the table spells them."""
    sizes = subject.groupby(diagnosis).nunique()
    if len(sizes) < 2:
        held = f"only one class, {listing(sizes.index)}" if len(sizes) else "no diagnosis"
        raise InputError(f'Column "{name}" holds {held}. Detection needs subjects of two classes.')
    if len(sizes) > 2:
        raise InputError(
            f'Column "{name}" holds {len(sizes)} diagnoses: {listing(sizes.index)}. '
            "Keep or merge them into two."
        )
    negative, positive = sorted(
        sizes.index, key=lambda value: match_key(value) == match_key(wanted)
    )
    if match_key(positive) != match_key(wanted):
        raise InputError(f'Column "{name}" has no value "{wanted}", only {listing(sizes.index)}.')
    if sizes.min() < MIN_SUBJECTS_PER_CLASS:
        raise InputError(
            f'Too few subjects: {sizes.min()} with "{sizes.idxmin()}" in column "{name}". '
            f"Each diagnosis needs at least {MIN_SUBJECTS_PER_CLASS}."
        )
    return positive, negative
