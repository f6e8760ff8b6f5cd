"""The logistic regression that turns out-of-fold scores, and covariates, into probabilities."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from mcidash.steps import Array, Params

_DISAGREEMENT = 4  # draws the scores' weights together, which matters in small cohorts
_OVERALL = 0.5
# A weak score can come out reversed by chance. It then gives the base rate, in the right order.
_LEAST = 0.05


def fit(scores: Array, covariates: Array, label: Array) -> Params:
    """(subjects, scores), (subjects, standardized covariates) and (subjects,)."""
    count, unit = scores.shape[1], scores.sum(axis=1).std() or 1
    x = np.column_stack([scores / unit, covariates, np.ones(len(label))])

    def objective(weights: Array) -> tuple[float, Array]:
        logits, own, others = x @ weights, weights[:count], weights[count:-1]
        mean = own.sum() / max(count, 1)
        apart, stiffness = own - mean, _DISAGREEMENT / (1 + mean**2)
        penalty = stiffness * apart @ apart + _OVERALL * mean**2 + others @ others
        on_mean = mean * (_OVERALL - stiffness * apart @ apart / (1 + mean**2))
        slope = np.concatenate([stiffness * apart + on_mean / max(count, 1), others, [0]])
        loss = np.sum(np.logaddexp(0, logits) - label * logits)
        return loss + penalty / 2, (expit(logits) - label) @ x + slope

    start = (np.arange(x.shape[1]) < count).astype(float)
    bounds = [(_LEAST if is_score else None, None) for is_score in start]
    weights = minimize(objective, start, jac=True, bounds=bounds, options={"ftol": 1e-12}).x
    return {"blend": weights[:count] / unit, "slopes": weights[count:-1], "intercept": weights[-1:]}


def apply(params: Params, scores: Array, covariates: Array) -> Array:
    return expit(scores @ params["blend"] + covariates @ params["slopes"] + params["intercept"])
