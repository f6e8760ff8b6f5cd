"""The paper's classifiers: markers → 32 → 2, or markers → 2 with no hidden layer."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from scipy.special import expit
from torch import Tensor
from torch.linalg import vector_norm

from mcidash.steps import Array, FitContext, Params, Rows
from mcidash.training.engine import Member, train
from mcidash.training.network import Networks, initial, learn_classes, outputs


def fit(
    stack: Sequence[Rows], context: FitContext, *, hidden: int, epochs: int, penalty: bool
) -> list[Params]:
    members = []
    for rows, rng in zip(stack, context.rngs, strict=True):
        assert rows.label is not None
        widths = [width for width in (rows.x.shape[1], hidden, 2) if width]
        members.append(Member(initial(rng, "classifier", widths), (rows.x, rows.label)))
    return train(members, partial(_step, penalty), context, epochs=epochs)


def apply(params: Params, rows: Rows) -> Array:
    reader, log_odds = split(params)
    return expit(log_odds(rows.x @ reader))


def split(params: Params) -> tuple[Array, Callable[[Array], Array]]:
    def log_odds(sums: Array) -> Array:
        logits = outputs(params, lambda networks, x: networks["classifier"].after_first(x), sums)
        return np.subtract(logits[..., 1], logits[..., 0], dtype=np.float64)

    return params["classifier.0.weight"].T, log_odds


def _step(penalty: bool, networks: Networks, share: Tensor, x: Tensor, label: Tensor) -> None:
    """Cross-entropy, and with `penalty` also ‖W‖₂ / 2 + 0.0005 ‖W‖₁ for each layer."""
    network = networks["classifier"]
    learn_classes(network, share, x, label)
    if penalty:
        for (weight, _), (slopes, _) in zip(network.layers, network.gradients, strict=True):
            slopes.addcdiv_(weight, vector_norm(weight, dim=(1, 2), keepdim=True), value=0.5)
            slopes.add_(weight.sign(), alpha=5e-4)
