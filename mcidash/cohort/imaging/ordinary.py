"""Ordinary tables with one row for each subject, such as diagnoses, that come with other files."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from mcidash.cohort.imaging.freesurfer import canonical
from mcidash.cohort.imaging.join import SUBJECT, Piece
from mcidash.cohort.names import subject_column
from mcidash.cohort.read import UNNAMED
from mcidash.cohort.tables import id_columns, id_keys
from mcidash.cohort.values import as_numbers, as_text, id_key, without_session
from mcidash.errors import InputError, listing


def proposed_keys(table: pd.DataFrame) -> set[str]:
    """The match keys of the column whose name says that it holds subject ids."""
    name = subject_column(table)
    return id_keys(table[name]) if name else set()


def ordinary_pieces(
    tables: Sequence[tuple[str, pd.DataFrame]], known: set[str]
) -> tuple[list[Piece], list[str]]:
    """The pieces, and the tables that share no subject with the rest. `known` holds match keys."""
    scans = defaultdict(list)
    for key in sorted(known):
        scans[id_key(without_session(key))].append(key)
    found = [
        (source, table, _id_column(source, table, known | set(scans))) for source, table in tables
    ]
    joined = {frozenset(table): name for _, table, name in found if name}
    pieces, strangers = [], []
    for source, table, name in found:
        # A table with the same columns as a joined one continues it, with other subjects.
        if name := name or joined.get(frozenset(table)):
            # What is said of a subject holds for each of their sessions.
            ids = as_text(table[name]).map(lambda text: _sessions(text, scans), na_action="ignore")
            pieces.append(_piece(source, table.assign(**{name: ids}).explode(name), name))
        else:
            strangers.append(source)
    return pieces, strangers


def _sessions(subject: str, scans: dict[str, list[str]]) -> list[str]:
    key = id_key(subject)
    return [subject if scan == key else scan for scan in scans.get(key, [key])]


def _id_column(source: str, table: pd.DataFrame, known: set[str]) -> str | None:
    named = subject_column(table)
    once = [
        n
        for n, cells in table.items()
        if n == named or len(id_keys(cells)) == as_text(cells).count()
    ]
    best = id_columns(table[once], known)
    if best != [named] and (
        not best or len(id_keys(table[best[0]]) & known) <= min(len(table), len(known)) / 2
    ):
        return None
    if len(best) > 1:
        raise InputError(
            f'In "{source}", {listing(best)} could each be the subject id. Rename the right one '
            f'to "{SUBJECT}".'
        )
    return best[0]


def _piece(source: str, table: pd.DataFrame, id_column: str) -> Piece:
    ids = as_text(table[id_column])
    if ids.isna().any():
        raise InputError(f'In "{source}", data row {ids.isna().idxmax() + 1} has no subject id.')
    table = table[[name for name in table if name == id_column or not name.startswith(UNNAMED)]]
    if (again := ids.map(id_key).duplicated()).any() and (
        again := again & ~table.duplicated()
    ).any():
        raise InputError(
            f'"{source}" has several rows for subject "{ids[again].iloc[0]}". To be joined with '
            "other files it needs one row for each subject. Otherwise leave it out."
        )
    numbers, text = {}, {}
    for own, cells in table.drop(columns=id_column).items():
        name = f"{own} ({source})" if own == SUBJECT else canonical(own)
        name = own if name != own and (name in table or name in numbers) else name
        with suppress(InputError):  # a column with words keeps them until its role is known
            if not pd.api.types.is_datetime64_any_dtype(cells):
                numbers[name] = as_numbers(cells)
                continue
        text[name] = [cell if isinstance(cell, str) else None for cell in as_text(cells)]
    values = np.array(list(numbers.values())).reshape(len(numbers), len(table)).T
    return Piece(source, list(ids), list(numbers), values, text=text)
