"""The paper's classifiers: markers → 32 → 2, or markers → 2 with no hidden layer."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit
from torch import Tensor
from torch.linalg import vector_norm

from mcidash.steps import Array, FitContext, Params, Rows
from mcidash.training.engine import Member, Weights, train
from mcidash.training.network import cross_entropy, forward, initial, outputs


def fit(
    stack: Sequence[Rows], context: FitContext, *, hidden: int, epochs: int, penalty: bool
) -> list[Params]:
    members = []
    for rows, rng in zip(stack, context.rngs, strict=True):
        assert rows.label is not None
        widths = [width for width in (rows.x.shape[1], hidden, 2) if width]
        members.append(Member(initial(rng, "classifier", widths), (rows.x, rows.label)))
    return train(members, _penalized_loss if penalty else _loss, context, epochs=epochs)


def apply(params: Params, rows: Rows) -> Array:
    return expit(log_odds(params, rows))


def log_odds(params: Params, rows: Rows) -> Array:
    logits = outputs(params, "classifier", rows.x).astype(np.float64)
    return logits[..., 1] - logits[..., 0]


def _loss(weights: Weights, x: Tensor, label: Tensor) -> Tensor:
    return cross_entropy(forward(weights, "classifier", x.mT), label)


def _penalized_loss(weights: Weights, x: Tensor, label: Tensor) -> Tensor:
    matrices = [value.flatten(1) for name, value in weights.items() if name.endswith("weight")]
    return _loss(weights, x, label) + sum(
        0.5 * vector_norm(w, 2, 1, keepdim=True) + 5e-4 * vector_norm(w, 1, 1, keepdim=True)
        for w in matrices
    )
