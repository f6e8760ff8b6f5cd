"""Codes such as -999 that stand for a missing value among measurements."""

import numpy as np
from numpy.typing import NDArray

_NINES = [99, 999, 9999, 99999, 999999]
_OTHERS = [777, 888, 997, 998, 7777, 8888, 9997, 9998]  # for "refused" and "not asked"
_CODES = frozenset({-9, *_NINES, *_OTHERS, *(-code for code in (*_NINES, *_OTHERS, 77, 88))})
_FAR = 3  # times the range of the other values
_TAIL = 20  # times the next largest count
_FEWEST = 5  # other values, to have a range


def missing_codes(numbers: NDArray[np.float64]) -> NDArray[np.intp]:
    """The positions of such codes. A 999 among values of that size is a measurement."""
    if not len(numbers) or _CODES.isdisjoint((np.fmin.reduce(numbers), np.fmax.reduce(numbers))):
        return np.empty(0, np.intp)
    suspect = np.isin(numbers, list(_CODES))
    rest = numbers[~suspect & ~np.isnan(numbers)]
    codes, counts = np.unique(numbers[suspect], return_counts=True)
    found = [code for code, count in zip(codes, counts, strict=True) if _is_code(code, count, rest)]
    return np.flatnonzero(np.isin(numbers, found))


def _is_code(code: float, count: int, rest: NDArray[np.float64]) -> bool:
    if code <= -99 and (rest >= 0).all():
        return True
    if len(rest) < _FEWEST:
        return False
    low, high = float(rest.min()), float(rest.max())
    if code < 0:
        return low - code > _FAR * (high - low) or (low >= 0 and len(rest) >= 4 * _FEWEST)
    # Counts of rare events have long tails, and among thousands of columns one will end at 99.
    skewed = (rest == np.floor(rest)).all() and np.median(rest) <= high / 2
    in_tail = skewed and count == 1 and code < min(1000, _TAIL * high)
    return code - high > _FAR * (high - low) and not in_tail
