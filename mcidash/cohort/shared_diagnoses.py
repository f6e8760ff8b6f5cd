"""Each diagnosis, from the main table, the auxiliary one and the table of subjects."""

from contextlib import nullcontext

import pandas as pd

from mcidash.cohort import diagnosis, matching
from mcidash.cohort.auxiliary_roles import about_the_auxiliary_table
from mcidash.cohort.roles import Roles
from mcidash.cohort.tables import Tables, all_columns
from mcidash.cohort.values import as_text, match_key
from mcidash.errors import InputError, listing

_MAIN, _AUXILIARY = "main table", "auxiliary table"


def shared_diagnoses(
    main: Tables, auxiliary: Tables, roles: Roles
) -> tuple[Roles, pd.Series, pd.Series]:
    """The roles with both classes named, and the diagnoses along the rows of either table.

    Where the main table's diagnosis changes, the rule alone decides it.
    """
    label, sources = str(roles.label), {}
    if label in all_columns(main.main, main.subjects):
        sources[_MAIN] = main
    if label in auxiliary.main:
        sources[_AUXILIARY] = auxiliary
    if main.subjects is not None and label in main.subjects:
        people = main.subjects[[main.subjects_key, label]].dropna()
        ids = matching.respell(as_text(people[main.subjects_key]).dropna(), auxiliary.ids.unique())
        ids = ids[ids.isin(auxiliary.ids.unique())]
        listed = people.loc[ids.index].assign(**{main.subjects_key: ids})
        sources["table of subjects"] = Tables(listed, None, main.subjects_key)
    given = {where: t.column(label, categorical=True).rename(label) for where, t in sources.items()}
    roles = _with_classes(roles, given)

    settled, changing = {}, {}
    for where, tables in sources.items():
        with about_the_auxiliary_table() if where == _AUXILIARY else nullcontext():
            rows, changed = diagnosis.settle(tables, given[where], roles)
        settled[where], changing[where] = rows.groupby(tables.ids).first(), changed
    table = pd.DataFrame(settled)
    ruled = main.ids[changing[_MAIN]].unique() if _MAIN in sources else []
    for where in table.columns.drop(_MAIN, errors="ignore"):
        table[where] = table[where].mask(table.index.isin(ruled))
    _check_agreement(table)
    known = table.bfill(axis=1).iloc[:, 0]
    # Any one of a class's diagnoses stands for it.
    known = known.replace({diagnosis.class_name(s): s[0] for s in (roles.impaired, roles.negative)})
    first, second = (tables.ids.map(known).astype("str") for tables in (main, auxiliary))
    if _MAIN in sources:
        first = given[_MAIN].where(given[_MAIN].notna() | changing[_MAIN], first)
    if _AUXILIARY in sources:
        own = changing[_AUXILIARY] & ~auxiliary.ids.isin(ruled)
        second = second.mask(own, given[_AUXILIARY])
    return roles, first, second


def _with_classes(roles: Roles, given: dict[str, pd.Series]) -> Roles:
    """Another coding of the same diagnoses must show as a disagreement, not as more of them."""
    own = [column.dropna().unique().tolist() for column in given.values()]
    everywhere = [value for values in own[::-1] for value in values]
    if len(own[0]) == 2 and not (roles.negative or roles.also_positive):
        return diagnosis.with_classes(roles, own[0])
    return diagnosis.with_classes(roles, [*{match_key(v): v for v in everywhere}.values()])


def _check_agreement(table: pd.DataFrame) -> None:
    torn = table[table.map(match_key, na_action="ignore").nunique(axis=1) > 1]
    if len(torn):
        says = " and ".join(f'"{v}" in the {where}' for where, v in torn.iloc[0].dropna().items())
        coded_apart = torn.stack().dropna().map(match_key).nunique() > 2
        hint = " Spell the diagnoses alike, or ignore the auxiliary column." if coded_apart else ""
        raise InputError(
            f"The tables disagree on the diagnosis of {len(torn)} subject(s): "
            f'{listing(torn.index, 20)}. For example, "{torn.index[0]}" is {says}.{hint}'
        )


def undiagnosed_notes(
    main: pd.Series, auxiliary: pd.Series, diagnosed: pd.Series, label: str
) -> list[str]:
    if not (lost := sorted(set(auxiliary) - set(diagnosed))):
        return []
    notes = [
        f"To use the other {len(lost)} auxiliary subject(s), give their diagnoses in a column "
        f'"{label}" of that table or the table of subjects, or name the column that has them: '
        f"{listing(lost, 100)}."
    ]
    if similar := matching.look_alikes(sorted(set(main) - set(auxiliary)), lost):
        notes.append(f"Not matched, though their ids look alike: {similar}.")
    return notes
