"""Train many small models as one.

Each weight has a leading axis for the stack's members, so a step is a few batched matrix products
however many members there are. Members share nothing else: each has its own rows, batch size,
shuffling, learning-rate schedule and AdamW moments, and ends where it would have ended alone.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import torch
from torch import Tensor

from mcidash.errors import InputError
from mcidash.steps import HISTORY, Array, FitContext, Params
from mcidash.training.network import Networks
from mcidash.training.schedule import Schedule

_BETA1, _BETA2, _EPSILON, _WEIGHT_DECAY = 0.9, 0.999, 1e-8, 0.01  # torch.optim.AdamW's defaults
_STEPS_PER_TRANSFER = 100


# (networks, share, *batch) has every network learn from a batch, and may return terms of the loss
# to keep. Each row's `share` of the loss, each term and each column of classes is
# (members, 1, rows), and the markers are (members, markers, rows).
Step = Callable[..., dict[str, Tensor] | None]


@dataclass(frozen=True)
class Member:
    start: Params  # initial weights
    data: tuple[Array, ...]  # arrays with one entry per training row


def train(
    members: Sequence[Member],
    step: Step,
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
        weights = _within_memory([members[i] for i in indices], step, part, epochs, learning_rate)
        trained.update(zip(indices, weights, strict=True))
    return [trained[index] for index in range(len(members))]


def _within_memory(
    members: Sequence[Member], step: Step, context: FitContext, epochs: int, learning_rate: float
) -> list[Params]:
    """A stack that is too large for its device is halved, and starts again."""
    states = [rng.bit_generator.state for rng in context.rngs]
    with suppress(torch.OutOfMemoryError):
        return _train_stack(members, step, context, epochs, learning_rate)
    for rng, state in zip(context.rngs, states, strict=True):
        rng.bit_generator.state = state
    if len(members) == 1:
        raise InputError("The GPU has too little free memory for even one split. Use the CPU.")
    return [
        params
        for half in (slice(len(members) // 2), slice(len(members) // 2, None))
        for params in _within_memory(
            members[half], step, replace(context, rngs=context.rngs[half]), epochs, learning_rate
        )
    ]


@torch.inference_mode()
def _train_stack(
    members: Sequence[Member], step: Step, context: FitContext, epochs: int, learning_rate: float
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
        name: view.view(len(members), *w.shape)
        for (name, w), view in zip(shapes.items(), views, strict=True)
    }
    networks = Networks(weights)
    gradient, mean, square = (torch.zeros_like(flat) for _ in range(3))

    data = [
        on_device(np.concatenate(part)) for part in zip(*(m.data for m in members), strict=True)
    ]
    schedules = [Schedule(len(member.data[0]), epochs) for member in members]
    sizes = np.array([[[schedule.batch]] for schedule in schedules])
    # Smaller batches are padded to the largest with rows that count for nothing.
    share = on_device(((np.arange(sizes.max()) < sizes) / sizes).astype(np.float32))
    steps = max(schedule.steps for schedule in schedules)
    rates = learning_rate * np.stack([s.decay(steps) for s in schedules], axis=1)[..., None]
    shrinks = on_device((1 - _WEIGHT_DECAY * rates).astype(np.float32))
    strides = on_device(rates.astype(np.float32))
    history: dict[str, Tensor] = defaultdict(lambda: flat.new_empty(steps, len(members), 1))

    for now, rows in enumerate(_batches(schedules, context, steps)):
        batch = [p.index_select(0, rows).view(len(members), share.shape[2], -1).mT for p in data]
        for name, term in (step(networks, share, *batch) or {}).items():
            torch.linalg.vecdot(term, share, out=history[HISTORY + name][now])
        torch.cat([part.flatten(1) for part in networks.gradients()], dim=1, out=gradient)
        mean.lerp_(gradient, 1 - _BETA1)
        square.mul_(_BETA2).addcmul_(gradient, gradient, value=1 - _BETA2)
        bias1, bias2 = 1 - _BETA1 ** (now + 1), (1 - _BETA2 ** (now + 1)) ** 0.5
        torch.sqrt(square, out=gradient).add_(_EPSILON * bias2)
        torch.div(mean, gradient, out=gradient)
        flat.mul_(shrinks[now]).addcmul_(gradient, strides[now], value=-bias2 / bias1)

    arrays = {name: weight.cpu().numpy() for name, weight in weights.items()}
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
