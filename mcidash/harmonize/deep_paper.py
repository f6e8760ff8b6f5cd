"""Equation 1 of Hoang et al. (2024), as published.

One optimizer minimizes (squared change − subject cross-entropy) / 2 over both the harmonizer and
its subject head. Both gain from an ever larger cross-entropy, so training ends when the epochs
do, far from the original markers.
"""

from collections.abc import Sequence
from functools import partial, reduce
from operator import add

from torch import Tensor

from mcidash.harmonize import targets
from mcidash.steps import Array, FitContext, Params, Rows, Sums
from mcidash.training.engine import Member, train
from mcidash.training.network import (
    Network,
    Networks,
    cross_entropy,
    cross_entropy_error,
    initial,
    mean_square,
    outputs,
    read_through,
)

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
        for params in train(members, _step, context, epochs=epochs)
    ]


def apply(params: Params, rows: Rows) -> Array:
    return outputs(params, "harmonizer", rows.x)


def as_sums(params: Params, rows: Rows, reader: Array) -> Sums:
    read = read_through(params, "harmonizer.2", reader)
    finish = partial(outputs, read, lambda networks, x: networks["harmonizer"].after_first(x))
    return Sums([(rows.x, params["harmonizer.0.weight"].T)], finish)


def _step(networks: Networks, share: Tensor, x: Tensor, *hidden: Tensor) -> dict[str, Tensor]:
    """A head and the harmonizer's last layer are both linear, so they act as one narrower layer."""
    harmonizer, *heads = networks.values()
    difference = harmonizer(x, like_input=True).sub_(x)
    change, (weight, bias) = mean_square(difference), harmonizer.layers[-1]
    losses, joined, hidden_error = [], [], None
    for head, classes in zip(heads, hidden, strict=True):
        ((reader, offset),) = head.layers
        joined.append(both := Network([(reader @ weight, offset.baddbmm(reader, bias))]))
        logits = both(harmonizer.inputs[-1])
        losses.append(cross_entropy(logits.log_softmax(1), classes))
        # Not the exponential of the above, which is ten times as slow once it underflows.
        error = cross_entropy_error(logits.softmax(1), classes, share * -0.5)
        both.learn(error)
        hidden_error = both.blame(error, hidden_error)
    harmonizer.learn(difference.mul_(share / x.shape[1]), hidden_error)
    for head, both in zip(heads, joined, strict=True):
        ((slopes, shifts),) = both.gradients
        head.gradients = [((shifts * bias.mT).baddbmm_(slopes, weight.mT), shifts)]
        for own, part in zip(harmonizer.gradients[-1], (slopes, shifts), strict=True):
            own.baddbmm_(head.layers[0][0].mT, part)
    return {"change": change, "cross-entropy": reduce(add, losses)}
