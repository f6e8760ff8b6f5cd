"""Train many small models as one.

Each weight has a leading axis for the stack's members, so a step is a few batched matrix products
however many members there are. Members share nothing else: each has its own rows, batch size,
shuffling, learning-rate schedule and AdamW moments, and ends where it would have ended alone.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass
from itertools import islice

import numpy as np
import torch
from torch import Tensor

from mcidash.steps import HISTORY, Array, FitContext, Params
from mcidash.training.schedule import Schedule

Weights = dict[str, Tensor]

_BETA1, _BETA2, _EPSILON, _WEIGHT_DECAY = 0.9, 0.999, 1e-8, 0.01  # torch.optim.AdamW's defaults
_STEPS_PER_TRANSFER = 100


@dataclass(frozen=True)
class Tracked:
    """A loss, and terms of it to return beside the weights."""

    total: Tensor
    terms: dict[str, Tensor]


# (weights, *batch) -> each row's loss, (members, batch size)
Loss = Callable[..., Tensor | Tracked]


@dataclass(frozen=True)
class Member:
    start: Params  # initial weights
    data: tuple[Array, ...]  # arrays with one entry per training row


def train(
    members: Sequence[Member],
    loss: Loss,
    context: FitContext,
    *,
    epochs: int,
    learning_rate: float = 1e-3,
) -> list[Params]:
    """Minimize each member's mean loss with AdamW and cosine decay, and return its weights."""
    by_shape: dict[object, list[int]] = {}
    for index, member in enumerate(members):
        by_shape.setdefault(tuple(w.shape for w in member.start.values()), []).append(index)
    trained: dict[int, Params] = {}
    for indices in by_shape.values():
        part = FitContext([context.rngs[i] for i in indices], context.device, context.stop)
        weights = _train_stack([members[i] for i in indices], loss, part, epochs, learning_rate)
        trained.update(zip(indices, weights, strict=True))
    return [trained[index] for index in range(len(members))]


def _train_stack(
    members: Sequence[Member], loss: Loss, context: FitContext, epochs: int, learning_rate: float
) -> list[Params]:
    def on_device(array: Array) -> Tensor:
        # Row by row in memory, or drawing a batch costs several times as much.
        return torch.from_numpy(np.ascontiguousarray(array)).to(context.device)

    # The weights are views of one (members, parameters) tensor, which AdamW updates in one go.
    flat = on_device(
        np.stack([np.concatenate([w.ravel() for w in m.start.values()]) for m in members])
    )
    shapes = members[0].start
    views = flat.split([w.size for w in shapes.values()], dim=1)
    weights = {
        name: view.view(len(members), *w.shape).detach().requires_grad_()
        for (name, w), view in zip(shapes.items(), views, strict=True)
    }
    mean, square = torch.zeros_like(flat), torch.zeros_like(flat)

    data = [
        on_device(np.concatenate(part)) for part in zip(*(m.data for m in members), strict=True)
    ]
    schedules = [Schedule(len(member.data[0]), epochs) for member in members]
    sizes = np.array([[schedule.batch] for schedule in schedules])
    # Smaller batches are padded to the largest with rows that count for nothing.
    row_share = on_device(((np.arange(sizes.max()) < sizes) / sizes).astype(np.float32))
    steps = max(schedule.steps for schedule in schedules)
    rates = learning_rate * np.stack([s.decay(steps) for s in schedules], axis=1)[..., None]
    shrinks = on_device((1 - _WEIGHT_DECAY * rates).astype(np.float32))
    strides = on_device(rates.astype(np.float32))
    history: dict[str, Tensor] = defaultdict(lambda: flat.new_empty(steps, len(members)))

    for step, rows in enumerate(_batches(schedules, context, steps)):
        batch = [part.index_select(0, rows).unflatten(0, row_share.shape) for part in data]
        each = loss(weights, *batch)
        if isinstance(each, Tracked):
            for name, term in each.terms.items():
                history[HISTORY + name][step] = (term.detach() * row_share).sum(1)
            each = each.total
        parts = torch.autograd.grad((each * row_share).sum(), list(weights.values()))
        gradient = torch.cat([part.flatten(1) for part in parts], dim=1)
        mean.lerp_(gradient, 1 - _BETA1)
        square.mul_(_BETA2).addcmul_(gradient, gradient, value=1 - _BETA2)
        bias1, bias2 = 1 - _BETA1 ** (step + 1), (1 - _BETA2 ** (step + 1)) ** 0.5
        flat.mul_(shrinks[step]).addcdiv_(
            mean * strides[step], square.sqrt().add_(_EPSILON * bias2), value=-bias2 / bias1
        )

    arrays = {name: weight.detach().cpu().numpy() for name, weight in weights.items()}
    curves = {name: values.cpu().numpy() for name, values in history.items()}
    return [
        {name: array[i].copy() for name, array in arrays.items()}
        | {name: v[: own.steps, i].reshape(epochs, -1).mean(axis=1) for name, v in curves.items()}
        for i, own in enumerate(schedules)
    ]


def _batches(schedules: list[Schedule], context: FitContext, steps: int) -> Iterator[Tensor]:
    """For each step, every member's batch as positions in the concatenated data."""
    streams = [s.batches(rng) for s, rng in zip(schedules, context.rngs, strict=True)]
    offsets = np.cumsum([0, *(schedule.rows for schedule in schedules[:-1])])[:, None]
    width = max(schedule.batch for schedule in schedules)
    for done in range(0, steps, _STEPS_PER_TRANSFER):
        if context.stop.is_set():
            raise CancelledError
        count = min(_STEPS_PER_TRANSFER, steps - done)
        block = np.zeros((count, len(schedules), width), np.int64)
        for member, stream in enumerate(streams):
            if batches := list(islice(stream, count)):
                block[: len(batches), member, : schedules[member].batch] = batches
        yield from torch.from_numpy(block + offsets).flatten(1).to(context.device)
