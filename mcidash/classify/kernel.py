"""The non-linear member of the blend: ridge regression with a Gaussian kernel."""

import numpy as np

from mcidash.fitting.discriminant import relevance
from mcidash.steps import Array, Params

_PENALTY = 0.5
_MAX_LANDMARKS = 300  # past this many subjects, similarity to a sample of them stands in (Nyström)


def fit(x: Array, label: Array) -> Params:
    centre = x.mean(axis=0)
    factors = relevance(x - centre, label)
    factors /= np.sqrt(2 * np.square((x - centre) * factors).sum(axis=1).mean()) or 1
    points = (x - centre) * factors
    landmarks = points[np.linspace(0, len(x) - 1, min(len(x), _MAX_LANDMARKS)).astype(int)]
    similar, among = _similarity(points, landmarks), _similarity(landmarks, landmarks)
    typical = similar.mean(axis=0)
    similar -= typical
    penalty = _PENALTY * max(1 - among.mean(), 1e-6) * (among + 1e-6 * np.eye(len(among)))
    weights = np.linalg.solve(similar.T @ similar + penalty, similar.T @ label)
    return {
        "kernel.centre": centre,
        "kernel.factors": factors,
        "kernel.landmarks": landmarks.astype(np.float32),
        "kernel.weights": weights,
        "kernel.offset": typical[None] @ weights,
    }


def apply(params: Params, x: Array) -> Array:
    points = (x - params["kernel.centre"]) * params["kernel.factors"]
    similar = _similarity(points, params["kernel.landmarks"].astype(np.float64))
    return similar @ params["kernel.weights"] - params["kernel.offset"]


def _similarity(points: Array, landmarks: Array) -> Array:
    lengths = np.square(points).sum(axis=-1)[..., None] + np.square(landmarks).sum(axis=-1)
    return np.exp(2 * points @ landmarks.T - lengths)
