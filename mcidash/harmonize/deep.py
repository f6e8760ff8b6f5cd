"""A bounded adversarial harmonizer, which acts on one row at a time.

An encoder squeezes a row into a short code, and a decoder rebuilds the markers from it. An
adversary learns to name the subject from the code, while the encoder learns to leave it guessing.
Every term of the loss is at least 0, so there is a minimum.

An adversary only teaches how the training subjects differ. It is the narrow code that hides new
subjects too. A linear score of the diagnosis goes around both, so that it is kept.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce
from math import ceil, log
from operator import add

import numpy as np
import torch
from torch import Tensor

from mcidash.fitting.discriminant import principal_axes, ridge
from mcidash.fitting.subjects import BySubject
from mcidash.harmonize import targets
from mcidash.steps import Array, FitContext, Params, Rows, Sums
from mcidash.training.engine import Member, train
from mcidash.training.network import (
    Networks,
    cross_entropy,
    cross_entropy_error,
    initial,
    mean_square,
    outputs,
    read_through,
)

HIDDEN = 32
WIDEST_CODE = 128


def fit(
    stack: Sequence[Rows],
    context: FitContext,
    *,
    against: Sequence[str],
    strength: float,
    epochs: int,
) -> list[Params]:
    """With one row for every subject there is no style to tell from noise, and nothing to fit."""
    useful = [i for i, r in enumerate(stack) if against or len(np.unique(r.subject)) < len(r.x)]
    context = replace(context, rngs=[context.rngs[i] for i in useful])
    fits = _fit([stack[i] for i in useful], context, against, strength, epochs)
    fitted = dict(zip(useful, fits, strict=True))
    return [fitted.get(index, {}) for index in range(len(stack))]


def _fit(
    stack: Sequence[Rows], context: FitContext, against: Sequence[str], strength: float, epochs: int
) -> list[Params]:
    bypasses, members = [_diagnosis_score(rows) for rows in stack], []
    for rows, bypass, rng in zip(stack, bypasses, context.rngs, strict=True):
        hidden, rest = targets.classes(rows, against), rows.x - _bypassed(bypass, rows.x)
        sizes = [int(classes.max()) + 1 for classes in hidden]
        full = min(rest.shape[1], WIDEST_CODE)
        # New subjects can differ in any direction, but a covariate's classes in only a few.
        width = max(1, ceil(full * (1 - strength) ** 2.25), full - sum(sizes) if against else 0)
        axes = _linear_code(rest, hidden, width, (1000 if against else 2) * strength)
        members.append(Member(_start(rng, axes, sizes), (rest, *hidden)))
    trained = train(members, partial(_step, strength), context, epochs=epochs, learning_rate=1e-2)
    return [
        bypass | {name: value for name, value in params.items() if "adversary" not in name}
        for bypass, params in zip(bypasses, trained, strict=True)
    ]


def apply(params: Params, rows: Rows) -> Array:
    if not params:
        return rows.x
    kept = _bypassed(params, rows.x)
    rebuilt = outputs(params, _rebuild, rows.x - kept)
    return kept + rebuilt - _bypassed(params, rebuilt)


def as_sums(params: Params, rows: Rows, reader: Array) -> Sums:
    score, loadings = params["score"][:, None], params["loadings"][None]
    firsts = [params[f"{name}.0.weight"].T for name in ("linear", "bend")]
    *firsts, around = (w - score @ (loadings @ w) for w in (*firsts, reader))  # less the bypass
    read, width = read_through(params, "decoder.0", around), firsts[0].shape[1]
    bypass = torch.tensor(loadings @ reader, dtype=torch.float32).T

    def finish(networks: Networks, sums: Tensor) -> Tensor:
        scores, linear, bend = sums.split([1, width, HIDDEN], dim=1)
        code = networks["bend"].after_first(bend).add_(networks["linear"].after_first(linear))
        return networks["decoder"](code).addcmul_(scores, bypass)

    return Sums([(rows.x, np.hstack([score, *firsts]))], partial(outputs, read, finish))


def _diagnosis_score(rows: Rows) -> Params:
    """A least-squares score of the diagnosis, and how the markers follow it."""
    label = np.zeros(len(rows.x)) if rows.label is None else rows.label  # then nothing bypasses
    weights = ridge(rows.x, label, 1).astype(np.float32)
    scores = rows.x @ weights
    return {"score": weights, "loadings": scores @ rows.x / max(float(scores @ scores), 1e-20)}


def _bypassed(params: Params, x: Array) -> Array:
    return (x @ params["score"])[..., None] * params["loadings"]


def _linear_code(x: Array, hidden: list[Array], width: int, aversion: float) -> Array:
    """The axes with the most variance within classes, less `aversion` times that between them."""
    squares, axes = (part[..., : 4 * WIDEST_CODE] for part in principal_axes(x))
    merit = np.diag(squares)
    for classes in map(BySubject, hidden):
        means = classes.mean(x) @ axes
        merit -= (1 + aversion) * (means.T * classes.sizes) @ means
    best = axes @ np.linalg.eigh(-merit)[1][:, :width]
    return np.pad(best, ((0, 0), (0, width - best.shape[1]))).astype(np.float32)


def _start(rng: np.random.Generator, axes: Array, sizes: list[int]) -> Params:
    """The network starts as the linear code, so that few epochs are enough."""
    markers, width = axes.shape
    params = initial(rng, "linear", [markers, width]) | initial(rng, "decoder", [width, markers])
    params |= initial(rng, "bend", [markers, HIDDEN, width])
    params |= {"linear.0.weight": axes.T, "decoder.0.weight": axes}
    for name in ("linear.0.bias", "decoder.0.bias", "bend.1.weight", "bend.1.bias"):
        params[name][:] = 0
    for index, size in enumerate(sizes):
        params |= initial(rng, f"adversary{index}", [width, HIDDEN, size])
    return params


def _encode(networks: Networks, x: Tensor) -> Tensor:
    return networks["linear"](x).add_(networks["bend"](x))


def _rebuild(networks: Networks, x: Tensor) -> Tensor:
    return networks["decoder"](_encode(networks, x), like_input=True)


def _step(
    pressure: float, networks: Networks, share: Tensor, x: Tensor, *hidden: Tensor
) -> dict[str, Tensor]:
    """Squared change + cross-entropy + pressure × certainty, the last two averaged over targets.

    An adversary learns from the cross-entropy alone, and the encoder from the other two. Certainty
    is the divergence of the adversary's guess from an even one.
    """
    linear, decoder, bend, *adversaries = networks.values()
    code = _encode(networks, x)
    difference = decoder(code, like_input=True).sub_(x)
    change = mean_square(difference)
    decoder.learn(difference.mul_(share * (2 / x.shape[1])))
    total, each, losses, certainties = decoder.blame(difference), share / len(hidden), [], []
    for adversary, classes in zip(adversaries, hidden, strict=True):
        logits = adversary(code)
        guess, chances = logits.log_softmax(1), logits.softmax(1)
        losses.append(cross_entropy(guess, classes))
        certainties.append(-log(guess.shape[1]) - guess.mean(1, keepdim=True))
        adversary.blame((chances - 1 / guess.shape[1]).mul_(each * pressure), total)
        adversary.learn(cross_entropy_error(chances, classes, each))
    linear.learn(total)
    bend.learn(total)
    loss, certainty = (reduce(add, terms) / len(hidden) for terms in (losses, certainties))
    return {"change": change, "cross-entropy": loss, "certainty": certainty}
