"""Equation 1 of Hoang et al. (2024), as published.

One optimizer minimizes (squared change − subject cross-entropy) / 2 over both the harmonizer and
its subject head. Both gain from an ever larger cross-entropy, so training ends when the epochs
do, far from the original markers.
"""

from collections.abc import Sequence
from functools import reduce
from operator import add

from torch import Tensor
from torch.nn.functional import mse_loss

from mcidash.harmonize import targets
from mcidash.steps import Array, FitContext, Params, Rows
from mcidash.training.engine import Member, Tracked, Weights, train
from mcidash.training.network import cross_entropy, forward, initial, outputs

HIDDEN = 64


def fit(
    stack: Sequence[Rows], context: FitContext, *, against: Sequence[str], epochs: int
) -> list[Params]:
    members = []
    for rows, rng in zip(stack, context.rngs, strict=True):
        hidden, markers = targets.classes(rows, against), rows.x.shape[1]
        start = initial(rng, "harmonizer", [markers, HIDDEN, HIDDEN, markers])
        for index, classes in enumerate(hidden):
            start |= initial(rng, f"head{index}", [markers, int(classes.max()) + 1])
        members.append(Member(start, (rows.x, *hidden)))
    return [
        {name: value for name, value in params.items() if not name.startswith("head")}
        for params in train(members, _loss, context, epochs=epochs)
    ]


def apply(params: Params, rows: Rows) -> Array:
    return outputs(params, "harmonizer", rows.x)


def _loss(weights: Weights, x: Tensor, *hidden: Tensor) -> Tracked:
    x = x.mT.contiguous()
    harmonized = forward(weights, "harmonizer", x)
    # Not .mean(): its backward pass would divide a whole batch-sized tensor.
    change = mse_loss(harmonized, x, reduction="none").sum(1) / x.shape[1]
    errors = (
        cross_entropy(forward(weights, f"head{index}", harmonized), classes)
        for index, classes in enumerate(hidden)
    )
    error = reduce(add, errors)
    return Tracked((change - error) / 2, {"change": change, "cross-entropy": error})
