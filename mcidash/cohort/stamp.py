"""A stamp in the eighth digit of harmonized values, by which the table is known again.

It needs no extra column and no record of the table, and survives sorting, renaming, deleting rows
and saving from a spreadsheet. Harmonizers compute to seven digits, so the eighth holds nothing.
"""

from enum import IntEnum

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]
_DIGITS = 8
_BLOCK = 5  # one value in so many bears the stamp by chance
_MOST_SDS = 1e-4  # that stamping may move a value
_ROWS = 400  # that are looked at
_EVIDENCE = 23  # a stamp is seen by chance in under one column in exp(23), or ten billion


class Stamp(IntEnum):
    FITTED = 1  # the harmonizer was fitted on this row's subject
    NEW = 2


def stamped(x: Floats, stamp: Stamp | NDArray[np.int64]) -> Floats:
    """The columns with a stamp, or each row's, except where they vary so little that it shows."""
    digits, power = _digits(x)
    wanted = np.copysign(_with_stamp(digits, stamp), x)
    # Either power is exact, so the value prints in eight digits.
    moved = wanted * 10 ** np.maximum(power, 0) / 10 ** np.maximum(-power, 0)
    slight = _BLOCK * 10**power <= _MOST_SDS * pd.DataFrame(x).std().to_numpy()
    return np.where((digits > 0) & slight, moved, x)


def bears(x: Floats, stamp: Stamp) -> bool:
    """Whether a column does, or in a table of few rows all of them together."""
    digits = _digits(x[:: 1 + len(x) // _ROWS])[0]
    together = [digits.reshape(-1, 1)] if len(x) < _ROWS / 10 else []
    return any(_evident(np.sort(part, axis=0), stamp) for part in (digits, *together))


def _evident(ordered: NDArray[np.int64], stamp: Stamp) -> bool:
    """By Chernoff's bound on the number of distinct values that bear it."""
    distinct = np.diff(ordered, axis=0, prepend=0) > 0
    count, hits = distinct.sum(0), (distinct & (ordered == _with_stamp(ordered, stamp))).sum(0)
    share = np.clip(hits / np.maximum(count, 1), 1 / _BLOCK, 1 - 1e-9)
    each = share * np.log(share * _BLOCK) + (1 - share) * np.log((1 - share) / (1 - 1 / _BLOCK))
    return bool((count * each > _EVIDENCE).any())


def _digits(x: Floats) -> tuple[NDArray[np.int64], Floats]:
    """The leading digits as a whole number, 0 for a blank, and the power of ten of the last."""
    size = np.abs(x)
    usable = np.isfinite(size) & (size > 1e-290)
    power = np.floor(np.log10(np.where(usable, size, 1))) - (_DIGITS - 1)
    return np.rint(np.where(usable, size, 0) / 10**power).astype(np.int64), power


def _with_stamp(digits: NDArray[np.int64], stamp: Stamp | NDArray[np.int64]) -> NDArray[np.int64]:
    """Changing this would leave the tables of earlier releases unrecognized."""
    block = digits // _BLOCK
    mixed = (block + 7919 * stamp) * 48271 % (2**31 - 1)
    return block * _BLOCK + mixed * mixed % (2**31 - 1) % _BLOCK
