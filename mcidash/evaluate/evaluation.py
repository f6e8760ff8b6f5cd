"""Run every pipeline over every split."""

from collections.abc import Callable, Collection, Generator, Mapping, Sequence
from contextlib import closing
from functools import partial
from itertools import groupby

from mcidash.cohort.cohort import Cohort
from mcidash.evaluate.parallel import Progress, in_parallel, no_progress, spare_bytes
from mcidash.evaluate.pipeline import FinishedStack, run_stack
from mcidash.evaluate.result import Result
from mcidash.evaluate.settings import Settings, plan
from mcidash.evaluate.splits import all_rows
from mcidash.steps import OptionValue
from mcidash.training.schedule import batch_size

_CACHED_CELLS = 256_000  # a stack's batch of markers that still fits a core's cache
_SLOW_ROWS = 4000
_CPU_STACK_BYTES = 2**29


def evaluate(
    cohort: Cohort,
    harmonizers: Sequence[str] = (),
    classifiers: Sequence[str] = (),
    *,
    presets: Sequence[str] = (),
    splits: int = 100,
    seed: int = 0,
    device: str = "auto",
    options: Mapping[str, Mapping[str, OptionValue]] | None = None,
    progress: Progress = no_progress,
) -> Result:
    """Score every harmonizer with every classifier on identical subject-wise splits.

    `presets` add named pipelines, and `options` maps a method's name to its options.
    `progress(done, total)` is called as splits finish; an exception raised in it cancels the work.
    """
    settings = plan(
        cohort,
        harmonizers,
        classifiers,
        presets=presets,
        splits=splits,
        seed=seed,
        device=device,
        options=options,
    )
    return evaluate_as_planned(cohort, settings, progress)


def evaluate_as_planned(cohort: Cohort, settings: Settings, progress: Progress) -> Result:
    stacks: list[FinishedStack] = []
    run_splits(cohort, settings, stacks.append, progress)
    return Result.from_stacks(cohort, settings, stacks)


def run_splits(
    cohort: Cohort,
    settings: Settings,
    keep: Callable[[FinishedStack], None],
    progress: Progress,
    finished: Collection[int] = (),
) -> None:
    """Fit the splits that are not `finished`, and hand each stack of them to `keep`."""
    # Where stacks are slow, two single splits go ahead, so that there is soon something to show.
    slow = settings.device == "cpu" and len(cohort.markers) > _SLOW_ROWS
    ahead = min(2, settings.splits) if slow else 0
    planned = [[split] for split in range(ahead)]
    planned += stacked(cohort, settings, range(ahead, settings.splits))
    stacks = in_parallel(
        partial(run_stack, cohort, all_rows(cohort), settings),
        still_to_do(planned, finished),
        settings.methods,
        unit_bytes=stack_bytes(cohort, settings),
        device=settings.device,
    )
    collect(stacks, keep, progress, len(finished), settings.splits)


def still_to_do(planned: list[list[int]], finished: Collection[int]) -> list[list[int]]:
    """Each stack is a run of consecutive splits, since its files are named for its two ends."""
    return [
        list(run)
        for splits in planned
        for done, run in groupby(splits, finished.__contains__)
        if not done
    ]


def collect(
    stacks: Generator[FinishedStack, None, None],
    keep: Callable[[FinishedStack], None],
    progress: Progress,
    done: int,
    total: int,
) -> None:
    progress(done, total)
    with closing(stacks):
        for stack in stacks:
            keep(stack)
            done += len(stack.fits)
            progress(done, total)


def stacked(cohort: Cohort, settings: Settings, splits: Sequence[int]) -> list[list[int]]:
    return in_stacks(splits, _stack_size(cohort, settings))


def in_stacks(splits: Sequence[int], size: int) -> list[list[int]]:
    return [list(splits[start : start + size]) for start in range(0, len(splits), size)]


def stack_bytes(cohort: Cohort, settings: Settings) -> int:
    """A stack's members, and three double-precision copies of the markers on the way there."""
    return _stack_size(cohort, settings) * _member_bytes(cohort) + 24 * cohort.markers.size


def _member_bytes(cohort: Cohort) -> int:
    """Scaled, harmonized and stacked copies of the rows, and a network's state and activations."""
    rows, markers = cohort.markers.shape
    return 4 * markers * (3 * rows + 8 * batch_size(rows) + 1500)


def _stack_size(cohort: Cohort, settings: Settings) -> int:
    """On a GPU, all that fit this computer's memory; the engine sees to the GPU's own."""
    size = min(settings.splits, spare_bytes() // _member_bytes(cohort))
    if settings.device == "cpu":
        rows, markers = cohort.markers.shape
        cached = max(5, _CACHED_CELLS // (batch_size(rows) * max(markers, 64)))
        size = min(
            size, _CPU_STACK_BYTES // _member_bytes(cohort), cached, 25, -(-settings.splits // 2)
        )
    return max(1, size)
