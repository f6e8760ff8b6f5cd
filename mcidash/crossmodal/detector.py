"""The elastic-net detector that ends every crossmodal pipeline, so that all are tuned alike.

Picking one penalty by cross-validation is a lottery among so few subjects. The fits of six are
averaged instead, each in proportion to how well it scored subjects that it had not seen.
"""

from itertools import product

import numpy as np
from scipy.special import expit, softmax

from mcidash.crossmodal.selection import balanced, contrast
from mcidash.fitting import elastic
from mcidash.fitting.subjects import BySubject, folds
from mcidash.steps import Array, Params

# L1 is a share of the penalty that would drop every marker.
L1, L2 = np.array(list(product((0.02, 0.15, 0.4), (0.03, 0.3)))).T
FOLDS = 5


def fit(x: Array, subjects: BySubject, label: Array, target: Array | None = None) -> Params:
    """Rows (rows, columns), and each subject's label. A soft `target` may be learned instead.

    Every subject of a diagnosis counts the same, and so do the two diagnoses.
    """
    target = label if target is None else target
    centre = x.mean(axis=0)
    x = (x - centre).astype(np.float32)
    means, unseen = subjects.mean(x), np.array(folds(label, FOLDS))
    shares = balanced(label, np.vstack([~unseen, np.ones(len(label), bool)]))
    l1 = np.tile(L1, len(shares)) * np.abs(contrast(label, target) @ means).max()
    by_row = np.repeat(shares / subjects.sizes, len(L1), axis=0)[:, subjects.who]
    weights, intercepts = elastic.solve(
        x, target[subjects.who], by_row, l1, np.tile(L2, len(shares)), 2e-3
    )
    scores = (weights @ means.T + intercepts[:, None]).reshape(len(shares), len(L1), -1)
    credit = credit_for((scores[:-1] * unseen[:, None]).sum(axis=0), target)
    final = weights[-len(L1) :].astype(np.float64)
    return average(final, intercepts[-len(L1) :] - final @ centre, means, credit)


def apply(params: Params, x: Array) -> Array:
    return expit(x @ params["weights"] + params["intercept"])


def correlation(scores: Array, target: Array) -> Array:
    """Of each row of scores with the target. A constant has none."""
    scores, target = scores - scores.mean(axis=-1, keepdims=True), target - target.mean()
    return scores @ target / (np.linalg.norm(scores, axis=-1) * np.linalg.norm(target) + 1e-12)


def credit_for(unseen: Array, target: Array) -> Array:
    """Shares for models, by the likelihood of a line through their scores (models, subjects)."""
    explained = np.clip(correlation(unseen, target), 0, 0.999) ** 2
    return softmax(-len(target) / 2 * np.log1p(-explained))


def average(weights: Array, intercepts: Array, means: Array, credit: Array) -> Params:
    """Models (models, columns) as one. A model's say is its credit, however large its weights."""
    spread = (means @ weights.T).std(axis=0) + 1e-12
    factors = credit * ((credit @ spread) / spread)
    return {"weights": factors @ weights, "intercept": factors[None] @ intercepts}
