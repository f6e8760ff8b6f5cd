"""Tame outliers and skew as ranks would, at a fraction of their cost."""

import numpy as np

from mcidash.steps import Array, Params


def fit(x: Array) -> Params:
    ordered = np.sort(x.T.copy())
    low, median, high = (ordered[:, int(share * (len(x) - 1))] for share in (0.25, 0.5, 0.75))
    reach = 2 * np.where(high > low, high - low, 1)
    params = {"median": median.copy(), "reach": reach, "gain": np.ones_like(reach)}
    spread = apply(params, x).std(axis=0)
    return params | {"gain": 1 / np.where(spread > 1e-6, spread, np.inf)}


def apply(params: Params, x: Array) -> Array:
    """u / (1 + |u|), where u is the distance from the median in double interquartile ranges."""
    centred = x - params["median"]
    reach = np.abs(centred)
    reach += params["reach"]
    centred /= reach
    centred *= params["gain"]
    return centred
