"""Each diagnosis, from the main table, the auxiliary one and the table of subjects."""

import pandas as pd

from mcidash.cohort import matching
from mcidash.cohort.auxiliary_roles import about_the_auxiliary_table
from mcidash.cohort.build import diagnoses
from mcidash.cohort.tables import Tables, all_columns
from mcidash.cohort.values import as_text, match_key
from mcidash.errors import InputError, listing


def shared_diagnoses(main: Tables, auxiliary: Tables, label: str) -> pd.Series:
    """By subject id, from whichever table gives one."""
    given = {}
    if label in all_columns(main.main, main.subjects):
        given["main table"] = diagnoses(main, label).groupby(main.ids).first()
    if label in auxiliary.main:
        with about_the_auxiliary_table():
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
        coded_apart = torn.stack().dropna().map(match_key).nunique() > 2
        hint = " Spell the diagnoses alike, or ignore the auxiliary column." if coded_apart else ""
        raise InputError(
            f"The tables disagree on the diagnosis of {len(torn)} subject(s): "
            f'{listing(torn.index, 20)}. For example, "{torn.index[0]}" is {says}.{hint}'
        )
    return table.bfill(axis=1).iloc[:, 0]


def undiagnosed_notes(
    main: pd.Series, auxiliary: pd.Series, known: pd.Series, label: str
) -> list[str]:
    if not (lost := sorted(set(auxiliary[auxiliary.map(known).isna()]))):
        return []
    notes = [
        f"To use the other {len(lost)} auxiliary subject(s), give their diagnoses in a column "
        f'"{label}" of that table or the table of subjects, or name the column that has them: '
        f"{listing(lost, 100)}."
    ]
    if similar := matching.look_alikes(sorted(set(main) - set(auxiliary)), lost):
        notes.append(f"Not matched, though their ids look alike: {similar}.")
    return notes
