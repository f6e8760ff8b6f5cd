"""Covariates as standardized numeric columns, with an indicator for each category."""

import numpy as np

from mcidash.fitting import scaling
from mcidash.steps import Array, Params, Rows


def fit(rows: Rows) -> Params:
    params = {
        f"levels.{position}": np.unique(values[values != ""])
        for position, values in enumerate(rows.covariates.values())
        if values.dtype.kind == "U"
    }
    columns = _columns(params, rows)
    known = np.maximum((~np.isnan(columns)).sum(axis=0), 1)
    params["fill"] = np.nansum(columns, axis=0) / known
    return params | scaling.moments(columns, params["fill"])


def apply(params: Params, rows: Rows) -> Array:
    """A blank, or a level that training lacked, counts as the training average: 0."""
    return scaling.apply(params, _columns(params, rows), np.float64)


def _columns(params: Params, rows: Rows) -> Array:
    columns = [np.empty((len(rows.subject), 0))]
    for position, values in enumerate(rows.covariates.values()):
        if (levels := params.get(f"levels.{position}")) is None:
            columns.append(values[:, None])
        else:
            indicators = values[:, None] == levels
            columns.append(np.where(indicators.any(axis=1, keepdims=True), indicators, np.nan))
    return np.hstack(columns)
