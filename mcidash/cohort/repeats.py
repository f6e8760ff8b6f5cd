"""Rows that are in a table twice, as after pasting, told from rows that are alike by chance."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mcidash.cohort.read import UNNAMED

_BY_CHANCE = 0.01  # a repeat is a copy if fewer like it are expected in the whole table


def copied_rows(table: pd.DataFrame, ids: pd.Series) -> tuple[pd.Series, list[str]]:
    """Which rows only repeat an earlier one of the same subject, and notes that say so.

    A saved index does not tell rows apart. Any other column does, such as a visit's number.
    """
    names = [name for name in table if not name.startswith(UNNAMED)]
    copies = pd.Series(False, table.index)
    subject = pd.factorize(ids)[0]
    again = _again(table, names, subject)
    if not again.any():
        return copies, []

    pairs = np.bincount(subject[~again])
    chance = np.full(again.sum(), np.log(max((pairs * (pairs - 1) / 2).sum(), 1)))
    if pairs.max() > 1:
        informative = np.zeros(len(chance), bool)
        for codes, blank in _varying(table, names, subject):
            chance += np.log(np.bincount(codes[~again]) / (~again).sum())[codes[again]]
            informative |= ~blank[codes[again]]
        copies[again] = informative & (chance < np.log(_BY_CHANCE))
    else:  # every subject has one row, and no second measurement to resemble it
        copies[again] = True
    remarks = {
        "Left out {} row(s) that repeat an earlier row exactly, such as data row {}.": copies,
        "Kept {} row(s) that repeat an earlier row exactly, such as data row {}. With so few "
        "distinct values, that can happen by chance.": ~copies & again,
    }
    return copies, [
        t.format(rows.sum(), rows.idxmax() + 1) for t, rows in remarks.items() if rows.any()
    ]


def _codes(column: pd.Series) -> tuple[NDArray[np.intp], pd.Index]:
    return pd.factorize(column, use_na_sentinel=False)


def _again(table: pd.DataFrame, names: list[str], subject: NDArray[np.intp]) -> NDArray[np.bool_]:
    """Like `duplicated`, but done as soon as a few columns have told all rows apart."""
    rows, group = np.arange(len(table)), subject
    for name in names:
        shared = np.bincount(group)[group] > 1
        rows, group = rows[shared], group[shared]
        if not len(rows):
            break
        group = pd.factorize(group * len(table) + _codes(table[name].iloc[rows])[0])[0]
    again = np.zeros(len(table), bool)
    again[rows] = pd.Index(group).duplicated()
    return again


def _varying(
    table: pd.DataFrame, names: list[str], subject: NDArray[np.intp]
) -> Iterator[tuple[NDArray[np.intp], NDArray[np.bool_]]]:
    """The codes of each column that varies within a subject, and which codes mean 0 or nothing.

    A column that only restates another, as a rate may a count, is no further evidence.
    """
    first, seen = np.unique(subject, return_index=True)[1][subject], set()
    for name in names:
        codes, values = _codes(table[name])
        if (codes != codes[first]).any() and (key := hash(codes.tobytes())) not in seen:
            seen.add(key)
            yield codes, ~(np.abs(pd.to_numeric(values.to_numpy(), errors="coerce")) > 0)
