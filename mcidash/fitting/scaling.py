"""Imputation and z-scoring, the steps before any harmonizer."""

import numpy as np

from mcidash.steps import Array, Params


def fit(x: Array) -> Params:
    """Learn each marker's median, and its mean and SD once blanks are filled with that median."""
    ordered = np.sort(x.T.copy())  # blanks go last; several times faster than np.nanmedian
    known = np.maximum((~np.isnan(ordered)).sum(axis=1), 1)
    markers = np.arange(len(ordered))
    median = np.nan_to_num(ordered[markers, (known - 1) // 2] + ordered[markers, known // 2]) / 2
    return {"fill": median} | moments(x, median)


def moments(x: Array, fill: Array) -> Params:
    filled = np.where(np.isnan(x), fill, x)
    mean, spread = filled.mean(axis=0), filled.std(axis=0)
    # Rounding leaves a constant column a tiny SD; judge that against the column's own size.
    return {"mean": mean, "spread": np.where(spread > 1e-10 * np.abs(mean), spread, 0)}


def apply(params: Params, x: Array, dtype: type = np.float32) -> Array:
    """A column that was constant in training always scores 0: no model knows what it means."""
    z = np.where(np.isnan(x), params["fill"], x)
    z -= params["mean"]
    z /= np.where(params["spread"] > 0, params["spread"], np.inf)
    return z.astype(dtype, order="C")
