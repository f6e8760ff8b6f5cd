"""From a column of diagnoses to two classes, and to one class for each subject."""

from collections.abc import Sequence

import pandas as pd

from mcidash.cohort import names, time
from mcidash.cohort.roles import RULES, ChoiceError, Roles
from mcidash.cohort.tables import Tables
from mcidash.cohort.values import match_key
from mcidash.errors import InputError, listing


def class_name(values: Sequence[str]) -> str:
    return " or ".join(values)


def with_classes(roles: Roles, values: Sequence[str]) -> Roles:
    """With both classes named in full, and spelled as the column's `values` are."""
    name, spelled = roles.label, {match_key(value): value for value in sorted(values)}
    if len(spelled) < 2:
        held = f"only one class, {listing(values)}" if spelled else "no diagnosis"
        raise InputError(f'Column "{name}" holds {held}. Detection needs subjects of two classes.')
    for value in (*roles.impaired, *roles.negative):
        if match_key(value) not in spelled:
            hint = " Name several diagnoses one by one, without commas." * ("," in value)
            raise InputError(
                f'Column "{name}" has no value "{value}", only {listing(spelled.values())}.{hint}'
            )
    impaired, unimpaired = (
        tuple(value for key, value in spelled.items() if key in map(match_key, chosen))
        for chosen in (roles.impaired, roles.negative)
    )
    others = tuple(value for value in spelled.values() if value not in impaired)
    if both := [value for value in unimpaired if value in impaired]:
        raise InputError(f"{listing(both)} cannot be both impaired and unimpaired.")
    if not others:
        raise InputError(f'Every diagnosis in column "{name}" is named as impaired. Leave one.')
    if len(others) > 1 and not unimpaired:
        raise ChoiceError(
            f'Column "{name}" holds {len(spelled)} diagnoses: {listing(spelled.values(), 12)}. '
            "Name the unimpaired one too. Several on one side are merged, and any on neither are "
            "left out.",
            "negative",
            min(others, key=lambda value: names.reads_as_impaired(value) is not False),
        )
    return roles.but(impaired=impaired, negative=unimpaired or others)


def check_direction(roles: Roles) -> list[str]:
    """The AUC would hide this mistake, while every risk and sensitivity meant its opposite."""
    if not names.is_reversed(str(roles.label), roles.impaired, roles.negative):
        return []
    problem = (
        f"“{class_name(roles.impaired)}” is taken as impaired and “{class_name(roles.negative)}” "
        f'as unimpaired, which in column "{roles.label}" reads as the wrong way round.'
    )
    return [roles.overrule("reversed", problem, "Name the diagnosis that means impaired.")]


def merged(given: pd.Series, roles: Roles) -> pd.Series:
    """Diagnoses under the names of their classes. Those in neither class stay as they are."""
    sides = roles.impaired, roles.negative
    classes = {match_key(value): class_name(side) for side in sides for value in side}
    renamed = {value: classes.get(match_key(value), value) for value in given.dropna().unique()}
    return given.map(renamed).astype("str")


def settle(tables: Tables, given: pd.Series, roles: Roles) -> tuple[pd.Series, pd.Series]:
    """Each row's one diagnosis, blank if it has none, and the rows of subjects whose changed."""
    diagnosis = merged(given, roles)
    changed = tables.varies(diagnosis)
    settled = diagnosis.groupby(tables.codes).transform("first")
    if not changed.any():
        return settled, changed
    own, ids = diagnosis[changed], tables.ids[changed]
    if roles.if_changed not in RULES:
        others = f" So do {ids.nunique() - 1} other subject(s)." * (ids.nunique() > 1)
        problem = (
            f'Subject "{ids.iloc[0]}" has more than one diagnosis in column "{given.name}": '
            f"{listing(own[ids == ids.iloc[0]].dropna().unique())}.{others}"
        )
        if not roles.positive:
            raise InputError(f"{problem} Each subject needs exactly one.")
        raise ChoiceError(
            f"{problem} Correct this, or choose a rule: {listing(RULES)}.", "if_changed", "exclude"
        )
    if roles.if_changed == "ever":
        impaired, unimpaired = class_name(roles.impaired), class_name(roles.negative)
        used = own.isin([impaired, unimpaired])
        ever = (own == impaired).groupby(ids).transform("any")
        chosen = ever.map({True: impaired, False: unimpaired})
        chosen = chosen.where(used.groupby(ids).transform("any") & (used | own.isna()))
    elif roles.if_changed == "exclude":
        chosen = own.iloc[:0]
    else:
        chosen = own[own == _at_the_end(tables, own.dropna(), roles).reindex(own.index)]
    return settled.mask(changed, chosen.reindex(settled.index)), changed


def _at_the_end(tables: Tables, own: pd.Series, roles: Roles) -> pd.Series:
    """The diagnosis at each subject's first or last visit. The order of the rows says nothing."""
    if roles.visit is None:
        raise ChoiceError(
            f"To find the {roles.if_changed} diagnosis, name the column that puts a subject's "
            "visits in order.",
            "visit",
            next(iter(time.orderings(tables.main)), "COLUMN"),
        )
    if roles.visit not in tables.main:
        raise InputError(f'The table has no column "{roles.visit}" to put its visits in order.')
    ids = tables.ids[own.index]
    when = time.visits(tables.main[roles.visit][own.index], ids)
    end = when.groupby(ids).transform("min" if roles.if_changed == "first" else "max")
    by_subject = own.where(when == end).groupby(ids)
    if (torn := by_subject.nunique() > 1).any():
        raise InputError(
            f'Subject "{torn.idxmax()}" has two diagnoses at their {roles.if_changed} visit, going '
            f'by column "{roles.visit}".'
        )
    return by_subject.transform("first")


def changed_note(ids: pd.Series, roles: Roles) -> str:
    return (
        f"The diagnosis of {ids.nunique():,} subject(s) changes between visits: "
        f"{listing(ids.unique())}. The rule chosen was “{RULES[str(roles.if_changed)]}”."
    )
