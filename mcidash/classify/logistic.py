"""scikit-learn's logistic regression, solved to the optimum."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from mcidash.steps import Array, FitContext, Params, Rows


def fit(stack: Sequence[Rows], context: FitContext, *, strength: float) -> list[Params]:
    fits = []
    for rows in stack:
        # The default solver stalls on the nearly collinear output of a collapsed harmonizer.
        solver = "newton-cholesky" if rows.x.shape[1] <= 500 else "newton-cg"
        model = LogisticRegression(C=1 / strength, solver=solver, tol=1e-6)
        model.fit(rows.x.astype(np.float64), rows.label)
        fits.append({"weights": model.coef_[0], "intercept": model.intercept_})
    return fits


def apply(params: Params, rows: Rows) -> Array:
    return expit(_log_odds(params, rows))


def _log_odds(params: Params, rows: Rows) -> Array:
    return rows.x @ params["weights"] + params["intercept"]


def split(params: Params) -> tuple[Array, Callable[[Array], Array]]:
    return params["weights"][:, None], lambda sums: sums[..., 0] + params["intercept"]


def shares(params: Params, rows: Rows, average: Rows) -> tuple[Array, Array]:
    return _log_odds(params, average), (rows.x - average.x) * params["weights"]
