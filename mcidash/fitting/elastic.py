"""Many elastic-net logistic regressions on one matrix, solved side by side.

Folds, subsamples and penalties differ only in their row weights and two numbers, so a step of all
of them is two matrix products. The method is FISTA, restarted whenever it overshoots.
It is fast only with columns of like scale and some L2 penalty, which `classify.elasticnet` lacks.
"""

import numpy as np

from mcidash.steps import Array

_MOST_STEPS = 20_000


def solve(
    x: Array, target: Array, shares: Array, l1: Array, l2: Array, tolerance: float = 1e-3
) -> tuple[Array, Array]:
    """Minimize Σ share × log loss + l1 |w|₁ + l2 |w|² / 2, for each of several problems.

    `x` is (rows, columns) and roughly centred, `target` (rows,) from 0 to 1, `shares`
    (problems, rows), and `l1` and `l2` (problems,). Returns the weights (problems, columns) and the
    intercepts (problems,), once no slope is further than `tolerance` from optimal.
    """
    x = np.column_stack([x, np.ones(len(x), x.dtype)])
    shares, signs = shares.astype(x.dtype) / 2, (2 * target - 1).astype(x.dtype)
    step = 4 / _largest_variance(x, 2 * shares.max(axis=0))
    threshold = (step * l1[:, None]).astype(x.dtype)
    decay = (1 / (1 + step * l2[:, None])).astype(x.dtype)
    weights = np.zeros((len(shares), x.shape[1]), x.dtype)
    ahead, run = weights, np.zeros((len(shares), 1), x.dtype)
    halves, pulls = np.ascontiguousarray(x.T) / 2, x * x.dtype.type(-step)
    for _ in range(_MOST_STEPS):
        errors = np.tanh(ahead @ halves)  # twice the probability, less one
        errors -= signs
        errors *= shares
        moved = errors @ pulls
        moved += ahead
        free = moved[:, :-1]
        free -= np.minimum(np.maximum(free, -threshold), threshold)
        free *= decay
        residual, change, weights = moved - ahead, moved - weights, moved
        if max(residual.max(), -residual.min()) <= tolerance * step * decay.min():
            break
        run = (run + 1) * (np.vecdot(residual, change) > 0)[:, None]
        change *= run / (run + 3)
        ahead = weights + change
    return weights[:, :-1], weights[:, -1]


def _largest_variance(x: Array, shares: Array) -> float:
    x = x * np.sqrt(shares)[:, None]
    return float(np.linalg.eigvalsh(x @ x.T if len(x) < x.shape[1] else x.T @ x)[-1])
