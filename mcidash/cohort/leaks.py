"""Roles and tables that would let a model know a held-out subject's diagnosis.

Each check stops the work unless the user has overruled it, and then gives a note.
"""

import pandas as pd

from mcidash.cohort import names, stamp
from mcidash.cohort.recordings import are_mixed, find_pattern, subjects_in
from mcidash.cohort.roles import ChoiceError, Roles
from mcidash.cohort.screen import BySubject, giveaways
from mcidash.cohort.tables import Tables
from mcidash.cohort.values import as_categories, as_text
from mcidash.errors import listing

_SEVERAL = 4


def check_subjects(tables: Tables, label: pd.Series, roles: Roles) -> list[str]:
    """Taking S01_1 and S01_2 for two subjects would put one person on both sides of a split."""
    if roles.subject is None:
        return _check_one_row_each(tables.main, label, roles)
    written, ids = tables.written[label.index], tables.ids[label.index]
    if find_pattern(written, label) is None:
        return []
    lasting = [
        tables.column(name) if name in roles.covariates else as_categories(tables.main[name])
        for name in names.lasting(tables.main, roles.covariates)
    ]
    if (pattern := find_pattern(written, label, lasting)) is None:
        return []
    people = subjects_in(written, pattern)
    split = ids.groupby(people).transform("nunique") > 1
    if not split.any():
        return []
    examples = written[people == people[split].iloc[0]].groupby(ids).first()[:2]
    problem = (
        f'Column "{roles.subject}" seems to name recordings, not subjects: {listing(examples)} '
        "look like one person."
    )
    if "recordings" in roles.allow:
        return [roles.overrule("recordings", problem, "")]
    raise ChoiceError(
        f"{problem} Say which part of a name is the subject.",
        "subject_pattern",
        pattern,
        f'Read {people.nunique():,} subjects such as "{people[split].iloc[0]}"',
        "recordings",
    )


def _check_one_row_each(main: pd.DataFrame, label: pd.Series, roles: Roles) -> list[str]:
    others = [*roles.assigned, *names.named(main, [*names.SITE, *names.COVARIATE])]
    if (name := names.subject_column(main.drop(columns=others, errors="ignore"))) is None:
        return []
    ids = as_text(main[name])[label.index].dropna()
    if not names.is_id(name) and are_mixed(ids, label[ids.index]):  # as "speaker turns" would be
        return []
    if ids.is_unique and not find_pattern(ids, label[ids.index]):
        return []
    problem = f'Each row is taken as a subject, but column "{name}" seems to repeat its subjects.'
    return [roles.overrule("repeats", problem, "Choose that column as the subject.")]


def check_attributes(
    attributes: pd.DataFrame, subject: pd.Series, label: pd.Series, roles: Roles
) -> list[str]:
    """Harmonizing against a copy of the diagnosis would write it into held-out markers."""
    notes, settled, most = [], label >= 0, subject.nunique() / _SEVERAL
    for name, column in attributes.items():
        share = label[settled].groupby(column).mean()
        tells = len(share) <= most and set(share) == {0, 1}
        if column.dtype.kind != "f":
            codes = pd.Series(pd.factorize(column, sort=True)[0], column.index, float, name)
            column = codes.where(column.notna())
        # Sites that merely lean to one diagnosis are common, and get a note from `cohort.balance`.
        if tells or (
            name != roles.site and giveaways(BySubject.of(column.to_frame(), subject, label))
        ):
            problem = (
                f'The {"site" if name == roles.site else "covariate"} "{name}" tells the diagnosis '
                "of all or nearly all subjects, so using it would give the diagnosis away."
            )
            notes.append(roles.overrule("covariate", problem, "Leave it out."))
    return notes


def check_not_harmonized(markers: pd.DataFrame, roles: Roles) -> list[str]:
    if not stamp.bears(markers.to_numpy(), stamp.Stamp.FITTED):
        return []
    problem = (
        "This table was harmonized by mcidash on all of its subjects, so those held out have "
        "shaped their own markers, and scores on them cannot be trusted."
    )
    advice = "Use the original table, and choose the harmonizer as part of the run."
    return [roles.overrule("harmonized", problem, advice)]
