"""Elastic-net logistic regression, with the penalty weighed against subjects rather than rows.

This is scikit-learn's objective with C = subjects / (strength × rows). Its only solver for that,
SAGA, takes hundreds of passes on correlated markers, so a quasi-Newton method is used instead.
"""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.special import expit

from mcidash.classify.logistic import apply, shares, split
from mcidash.steps import Array, FitContext, Params, Rows

__all__ = ["apply", "fit", "shares", "split"]


def fit(
    stack: Sequence[Rows], context: FitContext, *, strength: float, l1_ratio: float
) -> list[Params]:
    return [_fit_one(rows, strength / len(np.unique(rows.subject)), l1_ratio) for rows in stack]


def _fit_one(rows: Rows, penalty: float, l1_ratio: float) -> Params:
    assert rows.label is not None
    centre = rows.x.mean(axis=0, dtype=np.float64)
    x, y, markers = rows.x - centre, rows.label, rows.x.shape[1]
    l1, l2 = penalty * l1_ratio, penalty * (1 - l1_ratio)

    # With each weight written as the difference of two non-negative parts, the L1 term is smooth.
    def objective(parts: Array) -> tuple[float, Array]:
        weights = parts[:markers] - parts[markers:-1]
        scores = x @ weights + parts[-1]
        errors = (expit(scores) - y) / len(y)
        slope = errors @ x + l2 * weights
        loss = np.mean(np.logaddexp(0, scores) - y * scores)
        value = loss + l2 * weights @ weights / 2 + l1 * parts[:-1].sum()
        return value, np.concatenate([l1 + slope, l1 - slope, [errors.sum()]])

    parts = minimize(
        objective,
        np.zeros(2 * markers + 1),
        jac=True,
        method="L-BFGS-B",
        bounds=Bounds(np.append(np.zeros(2 * markers), -np.inf), np.inf),
        options={"ftol": 1e-12, "gtol": 1e-6},
    ).x
    weights = parts[:markers] - parts[markers:-1]
    return {"weights": weights, "intercept": parts[-1:] - centre @ weights}
