"""Stability selection: keep the markers that sparse models choose most often."""

import numpy as np

from mcidash.fitting import elastic
from mcidash.steps import Array

SHORTLIST = 4  # markers that compete for each place
_SUBSAMPLES = 50


def select(means: Array, label: Array, target: Array, most: int, seed: int) -> Array:
    """The `most` stable columns of the subjects' means, or all if there are no more."""
    if means.shape[1] <= most:
        return np.arange(means.shape[1])
    means = (means - means.mean(axis=0)).astype(np.float32)
    strength = np.abs(contrast(label, target) @ means)
    shortlist = np.argsort(-strength, kind="stable")[: SHORTLIST * most]
    rng, chosen = np.random.default_rng(seed), np.empty((_SUBSAMPLES, len(label)), bool)
    for members in (label == 0, label == 1):
        halves = np.tile(np.arange(members.sum()) % 2 == 0, (_SUBSAMPLES, 1))
        chosen[:, members] = rng.permuted(halves, axis=1)
    l1, l2 = np.linspace(0.2, 0.6, _SUBSAMPLES) * strength.max(), np.full(_SUBSAMPLES, 0.3)
    weights, _ = elastic.solve(means[:, shortlist], target, balanced(label, chosen), l1, l2, 3e-3)
    return np.sort(shortlist[np.argsort(-(weights != 0).mean(axis=0), kind="stable")[:most]])


def balanced(label: Array, chosen: Array) -> Array:
    """Shares (..., subjects) that give half to each diagnosis, among the chosen subjects."""
    impaired, unimpaired = chosen @ label, chosen @ (1 - label)
    return chosen / np.where(label == 1, impaired[..., None], unimpaired[..., None]) / 2


def contrast(label: Array, target: Array) -> Array:
    """Times a column, the slope of the loss at zero: a larger L1 penalty leaves the column out."""
    shares = balanced(label, np.ones(len(label), bool))
    return shares * (target - shares @ target)
