"""How often fresh classifiers can tell a conversation's speaker, site or age group."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from threading import Event
from typing import NamedTuple

import numpy as np

from mcidash.cohort.cohort import Cohort
from mcidash.evaluate.parallel import in_order, no_progress
from mcidash.evaluate.splits import all_rows, stream
from mcidash.steps import Array, FitContext, Rows
from mcidash.teach.population import place, turn

SPEAKERS = 20
_FEW = 3  # conversations of each subject that are enough, where the groups are large


class Guessed(NamedTuple):
    shares: list[float]  # of conversations, for each view of the markers
    chance: float  # of always naming the commonest group


def speakers(new: Cohort, views: Sequence[Callable[[Rows], Rows]], seed: int) -> Guessed:
    """Learn from half of each speaker's conversations, and guess the other half."""
    chosen, even = place(new) < SPEAKERS, turn(new) % 2 == 0
    return _guess(new, new.subject_codes, [chosen & even, chosen & ~even], views, seed)


def groups(
    new: Cohort, group: Array, views: Sequence[Callable[[Rows], Rows]], seed: int
) -> Guessed:
    """Learn from half of the subjects and guess the others, so that no voice gives it away."""
    chosen, first = turn(new) < _FEW, place(new) < len(new.subject_labels) / 2
    return _guess(new, group, [chosen & first, chosen & ~first], views, seed)


def _guess(
    new: Cohort,
    answer: Array,
    parts: list[Array],
    views: Sequence[Callable[[Rows], Rows]],
    seed: int,
) -> Guessed:
    """The better of two probes counts."""
    from mcidash.explain import probes  # loads torch

    rows, tasks = all_rows(new), []
    for view in views:
        # Harmonized apart, or an estimate shared by a subject's rows would link the two parts.
        train, test = (replace(view(rows.take(part)), subject=answer[part]) for part in parts)
        tasks.append((train, test))

    def attempt(probe: str, stop: Event) -> list[float]:
        rngs = [stream(seed, 0, probe) for _ in tasks]  # alike, so that equal views score the same
        return probes.accuracies(probe, tasks, FitContext(rngs, "cpu", stop))

    found = in_order(attempt, ["logistic", "trees"], [], no_progress, unit_bytes=rows.x.nbytes)
    sizes = np.unique(answer[parts[1]], return_counts=True)[1]
    return Guessed(np.max([*found], axis=0).tolist(), sizes.max() / sizes.sum())
