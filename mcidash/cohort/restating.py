"""Markers that follow from others, as a percentile does, or a ratio of two counts.

Rows that agree on the counts agree on the ratio too, so it is no further sign of a copy.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

_OWN = 0.05  # the share of its variance below which a marker only restates others
_SAMPLE = 2000  # rows
_REMEMBERED = 30  # markers


class Restating:
    """Is shown one column after another, and looks at the `distinct` rows."""

    def __init__(self, distinct: NDArray[np.bool_]) -> None:
        self._rows = np.flatnonzero(distinct)[:: 1 + distinct.sum() // _SAMPLE]
        self._earlier = [np.empty((0, len(self._rows)))] * 2  # orthonormal: ranks, and logarithms

    def __call__(self, column: NDArray[np.float64]) -> bool:
        cells = pd.Series(column[self._rows]).where(np.isfinite)
        shares = []
        for kind, values in enumerate((cells.rank(), np.log(cells) if cells.min() > 0 else cells)):
            earlier = self._earlier[kind]
            rest = ((values - values.mean()) / values.std()).fillna(0).to_numpy()
            rest = rest - (earlier @ rest) @ earlier
            shares.append(rest @ rest / max(cells.count(), 1))
            if shares[-1] > 1e-9 and len(earlier) < _REMEMBERED:
                self._earlier[kind] = np.vstack([earlier, rest / np.linalg.norm(rest)])
        return bool(min(shares) < _OWN)
