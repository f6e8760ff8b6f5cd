"""Remove the linear effect of the covariates (Hoang et al. 2024, section 3.3)."""

from collections.abc import Sequence

import numpy as np

from mcidash.fitting import design
from mcidash.steps import Array, FitContext, Params, Rows


def fit(stack: Sequence[Rows], context: FitContext) -> list[Params]:
    return [_fit_one(rows) for rows in stack]


def apply(params: Params, rows: Rows) -> Array:
    return rows.x - (design.apply(params, rows) @ params["slopes"]).astype(np.float32)


def _fit_one(rows: Rows) -> Params:
    params = design.fit(rows)
    # Centred covariates stand in for an intercept. Where they are collinear, as a category's
    # indicators always are, lstsq picks the smallest solution; the residuals are the same.
    return params | {"slopes": np.linalg.lstsq(design.apply(params, rows), rows.x, rcond=1e-8)[0]}
