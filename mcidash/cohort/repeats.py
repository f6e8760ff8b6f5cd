"""Rows that are in a table twice, as after pasting, told from rows that are alike by chance."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mcidash.cohort.read import UNNAMED
from mcidash.cohort.restating import Restating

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

    if pairs := _equal_pairs(subject[~again]):
        chance, informative = np.full(again.sum(), np.log(pairs)), np.zeros(again.sum(), bool)
        for codes, blank in _varying(table[names], subject, ~again):
            # A subject's own rows agree more often than any two, on a steady score nearly always.
            steady = _equal_pairs((subject * len(table) + codes)[~again]) / pairs
            common = np.bincount(codes[~again]) / (~again).sum()
            chance += np.log(np.maximum(common[codes[again]], steady))
            informative |= ~blank[codes[again]]
            copies[again] = informative & (chance < np.log(_BY_CHANCE))
            if copies[again].all():
                break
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


def _equal_pairs(keys: NDArray[np.intp]) -> int:
    sizes = np.bincount(pd.factorize(keys)[0])
    return int(sizes @ (sizes - 1)) // 2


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
    table: pd.DataFrame, subject: NDArray[np.intp], distinct: NDArray[np.bool_]
) -> Iterator[tuple[NDArray[np.intp], NDArray[np.bool_]]]:
    """The codes of each column that adds evidence, and which codes mean 0 or nothing."""
    first, restates = np.unique(subject, return_index=True)[1][subject], Restating(distinct)
    for _, column in table.items():
        codes, values = _codes(column)
        if (codes != codes[first]).any():
            numbers = np.asarray(pd.to_numeric(values.to_numpy(), errors="coerce"), float)
            if not restates(codes.astype(float) if np.isnan(numbers).all() else numbers[codes]):
                yield codes, ~(np.abs(numbers) > 0)
