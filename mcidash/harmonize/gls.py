"""Remove the linear effect of the covariates (Hoang et al. 2024, section 3.3)."""

from collections.abc import Sequence

import numpy as np

from mcidash.harmonize import scaling
from mcidash.steps import Array, FitContext, Params, Rows


def fit(stack: Sequence[Rows], context: FitContext) -> list[Params]:
    return [_fit_one(rows) for rows in stack]


def apply(params: Params, rows: Rows) -> Array:
    centred = scaling.apply(params, _design(params, rows), np.float64)
    return rows.x - (centred @ params["slopes"]).astype(np.float32)


def _fit_one(rows: Rows) -> Params:
    params = {
        f"levels.{position}": np.unique(values[values != ""])
        for position, values in enumerate(rows.covariates.values())
        if values.dtype.kind == "U"
    }
    design = _design(params, rows)
    # An unknown value counts as the training average, so nothing is subtracted for it.
    params["fill"] = np.nansum(design, axis=0) / np.maximum((~np.isnan(design)).sum(axis=0), 1)
    params |= scaling.moments(design, params["fill"])
    centred = scaling.apply(params, design, np.float64)
    # Centred covariates stand in for an intercept. Where they are collinear, as a category's
    # indicators always are, lstsq picks the smallest solution; the residuals are the same.
    params["slopes"] = np.linalg.lstsq(centred, rows.x, rcond=1e-8)[0]
    return params


def _design(params: Params, rows: Rows) -> Array:
    """Covariates as numeric columns, NaN where blank or of a level that training lacked."""
    columns = []
    for position, values in enumerate(rows.covariates.values()):
        if (levels := params.get(f"levels.{position}")) is None:
            columns.append(values[:, None])
        else:
            indicators = values[:, None] == levels
            columns.append(np.where(indicators.any(axis=1, keepdims=True), indicators, np.nan))
    return np.hstack(columns)
