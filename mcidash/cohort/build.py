"""Tables and column roles to a checked Cohort."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from mcidash.cohort import diagnosis, leaks
from mcidash.cohort.balance import balance_notes
from mcidash.cohort.cohort import SIMULATED_NOTE, Cohort
from mcidash.cohort.copies import without_copies
from mcidash.cohort.provenance import MADE_WITH, made_with
from mcidash.cohort.read import read_table, tidy
from mcidash.cohort.repeats import copied_rows
from mcidash.cohort.roles import Roles, roles_from
from mcidash.cohort.screen import BySubject, screen
from mcidash.cohort.tables import Tables
from mcidash.cohort.tasks import one_sided
from mcidash.cohort.values import as_numbers, is_numeric
from mcidash.errors import InputError, listing
from mcidash.markers.catalog import ROW_COLUMNS

MIN_SUBJECTS_PER_CLASS = 4
FEWEST_UNDIAGNOSED = 6  # so that two are held out, to be told apart
# The report reads the counts that follow these.
UNDIAGNOSED = "Left out for want of a diagnosis"
OTHER_DIAGNOSIS = "Left out for another diagnosis"
SUBJECTS_LOST = "Left with no rows"


def load_cohort(
    table: str | Path | pd.DataFrame,
    *,
    subject: str | None,
    label: str | None,
    positive: object = None,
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
) -> Cohort:
    """Read and check a marker table, given as a file or a DataFrame.

    `positive` is the value of `label` that means impaired, or a list to merge. With more than two
    diagnoses, `negative` is the unimpaired one, and the rest are left out. `subjects` is an
    optional table of labels and demographics. Read `notes` on the result for what was left out.
    With no `subject`, each row is one. With no `label`, the cohort only compares harmonizers.
    """
    roles = roles_from(
        subject, label, positive, negative=negative, covariates=covariates, site=site,
        exclude=exclude, keep=keep, subject_pattern=subject_pattern, if_changed=if_changed,
        visit=visit, allow=allow,
    )  # fmt: skip
    people = None if subjects is None else as_table(subjects)
    return build_cohort(as_table(table, sheet), people, roles)[0]


def as_table(source: str | Path | pd.DataFrame, sheet: str | None = None) -> pd.DataFrame:
    return tidy(source) if isinstance(source, pd.DataFrame) else read_table(source, sheet)


def build_cohort(
    main: pd.DataFrame,
    subjects: pd.DataFrame | None,
    roles: Roles,
    *,
    paired: Literal["main", "auxiliary"] | None = None,
) -> tuple[Cohort, dict[str, str]]:
    """The cohort, and the numeric columns that screening objects to, with the reasons.

    A `paired` table comes with both classes named, since it may lack some of their diagnoses. An
    auxiliary one is expected to have one row for each subject, and is screened as such.
    """
    auxiliary = paired == "auxiliary"
    tables, notes = _tables(main, subjects, roles), list[str]()
    label, changed = pd.Series(0, main.index), pd.Series(False, main.index)
    if roles.label:
        given = tables.column(roles.label, categorical=True)
        if not paired:
            roles = diagnosis.with_classes(roles, given.dropna().unique().tolist())
        if not auxiliary:
            notes += diagnosis.check_direction(roles)
        label, changed = _labels(tables, given, roles, notes)
    repeated, said = copied_rows(main, tables.ids)
    label, notes = label[~repeated[label.index]], notes + said
    subject, label = tables.ids[label.index].rename("subject"), label.rename("label")
    _check_enough(subject, label, roles, notes)
    notes += leaks.check_subjects(tables, label, roles)
    notes += _subject_notes(tables, subject, roles, auxiliary)

    markers = _numeric_columns(
        main if len(label) == len(main) else main.loc[label.index], roles, notes
    )
    # A column that copies a changing diagnosis shows itself among the subjects whose did not.
    steady = label.mask(changed[label.index] & (roles.if_changed == "ever"), -1)
    spans = BySubject.of(markers, subject, steady)
    objections = screen(markers, spans, auxiliary=auxiliary)
    set_aside = {name: why for name, why in objections.items() if name not in roles.keep}
    for reason in dict.fromkeys(set_aside.values()):
        notes.append(
            f"Set aside {listing(n for n in set_aside if set_aside[n] == reason)}: {reason}."
        )
    notes += [
        f'Used as markers by choice: "{name}", though {why}.'
        for name, why in objections.items()
        if name in roles.keep
    ]
    fixed = [name for name in markers.columns[spans.constant] if name not in objections]
    markers = markers.drop(columns=list(set_aside))
    if markers.columns.empty:
        raise InputError(" ".join(["No numeric column is left to use as a marker.", *notes]))
    if fixed and len(spans.ids) < len(subject):
        notes.append(f"Used as markers, though they never vary within a subject: {listing(fixed)}.")
    notes += leaks.check_not_harmonized(markers, roles)

    attributes = tables.attributes(roles.covariates, roles.site).loc[label.index]
    notes += leaks.check_attributes(attributes, subject, steady, roles)
    positive, negative = (
        diagnosis.class_name(side) if roles.label else ""
        for side in (roles.impaired, roles.negative)
    )
    way = made_with(main.filter([MADE_WITH]).loc[label.index])
    cohort = Cohort(
        markers, subject, label, attributes, roles.site, positive, negative, (), way, roles
    )
    cohort, said = without_copies(cohort, roles)
    notes += said
    if len(cohort.subject) < len(subject):
        notes += _lost(subject, cohort.subject, SUBJECTS_LOST)
        _check_enough(cohort.subject, cohort.label, roles, said)
    notes += balance_notes(cohort.subject, cohort.label, cohort.attributes.get(roles.site))
    return replace(cohort, notes=(*[SIMULATED_NOTE] * cohort.simulated, *notes)), objections


def diagnoses(tables: Tables, name: str) -> pd.Series:
    """Each row's diagnosis, where no subject may have two."""
    return diagnosis.settle(tables, tables.column(name, categorical=True).rename(name), Roles())[0]


def _tables(main: pd.DataFrame, subjects: pd.DataFrame | None, roles: Roles) -> Tables:
    if not (roles.subject or roles.one_row_each) or not (
        roles.no_diagnosis or (roles.label and roles.positive)
    ):
        raise InputError("Name the subject column, the diagnosis column and the impaired value.")
    if twice := [name for name, count in Counter(roles.assigned).items() if count > 1]:
        raise InputError(f"Column {listing(twice[:1])} has two roles. Give it one.")
    tables = Tables(main, subjects, roles.subject, roles.subject_pattern)
    tables.require([*roles.assigned, *roles.exclude, *roles.keep, *filter(None, [roles.visit])])
    if roles.subject_pattern not in (None, "ID") and tables.ids.equals(tables.written):
        raise InputError(
            f'No subject id fits the pattern "{roles.subject_pattern}". They look like '
            f"{listing(tables.ids.unique()[:3])}."
        )
    return tables


def _labels(
    tables: Tables, given: pd.Series, roles: Roles, notes: list[str]
) -> tuple[pd.Series, pd.Series]:
    """The label of each row that is used, and which of all rows are of subjects whose changed."""
    settled, changed = diagnosis.settle(tables, given.rename(roles.label), roles)
    ids, classes = tables.ids, [*map(diagnosis.class_name, (roles.negative, roles.impaired))]
    used = settled.isin(classes)
    notes += _lost(ids, ids[settled.notna() | changed], UNDIAGNOSED)
    if (other := settled.notna() & ~used & ~changed).any():
        counts = ids[other].groupby(settled).nunique().sort_values(ascending=False, kind="stable")
        notes.append(f"{OTHER_DIAGNOSIS}: {counts.sum()} subject(s), with {listing(counts.index)}.")
    if changed.any():
        note = diagnosis.changed_note(ids[changed], roles)
        notes.append(f"{note} It leaves out {(changed & ~used).sum():,} row(s).")
    lopsided, note = one_sided(tables.main, ids, settled.where(used))
    notes += filter(None, [note])
    kept = used & ~lopsided
    notes += _lost(ids[used | changed], ids[kept], SUBJECTS_LOST)
    return (settled[kept] == classes[1]).astype("int64"), changed


def _lost(before: pd.Series, after: pd.Series, heading: str) -> list[str]:
    ids = before[~before.isin(after.unique())].unique() if len(after) < len(before) else []
    return [f"{heading}: {len(ids)} subject(s), {listing(ids)}."] if len(ids) else []


def _check_enough(subject: pd.Series, label: pd.Series, roles: Roles, notes: list[str]) -> None:
    sizes = np.bincount(label[~subject.duplicated()], minlength=2)
    if not roles.label and sizes.sum() < FEWEST_UNDIAGNOSED:
        raise InputError(f"Comparing harmonizers needs at least {FEWEST_UNDIAGNOSED} subjects.")
    if roles.label and sizes.min() < MIN_SUBJECTS_PER_CLASS:
        rarer = diagnosis.class_name((roles.negative, roles.impaired)[sizes.argmin()])
        problem = (
            f'Too few subjects: {sizes.min()} with "{rarer}" in column "{roles.label}". '
            f"Each diagnosis needs at least {MIN_SUBJECTS_PER_CLASS}."
        )
        raise InputError(" ".join([problem, *notes]))


def _subject_notes(tables: Tables, subject: pd.Series, roles: Roles, auxiliary: bool) -> list[str]:
    if roles.subject is None:
        return ["Each row is taken as a subject. If a person has several, every score is too high."]
    if notes := tables.pattern_notes():
        return notes
    if subject.nunique() > 0.9 * len(subject) and not auxiliary:
        return [
            f'"{roles.subject}" makes about one subject of each row. If people have several rows, '
            "choose the column that names the person, or every score will be too high."
        ]
    return []


def _numeric_columns(rows: pd.DataFrame, roles: Roles, notes: list[str]) -> pd.DataFrame:
    """Of the columns that have no other role."""
    describing = ROW_COLUMNS if MADE_WITH in rows else ()  # in a table made from transcripts
    taken = {*roles.assigned, *roles.exclude, roles.visit, *describing}
    x, numeric, text = np.empty(rows.shape[::-1]), list[str](), []
    for name, column in rows.items():
        if name in taken:
            continue
        try:
            x[len(numeric)] = as_numbers(column)
            numeric.append(name)
        except InputError:
            if is_numeric(column):
                raise
            text.append(name)
    if text:
        notes.append(f"Not used as markers, because they hold text: {listing(text)}.")
    return pd.DataFrame(x[: len(numeric)].T, rows.index, numeric, copy=False)
