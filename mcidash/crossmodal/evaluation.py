"""Run the crossmodal pipelines over every split."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial

from mcidash.cohort.modalities import Modalities
from mcidash.crossmodal.pipeline import run_stack
from mcidash.crossmodal.result import CrossmodalResult
from mcidash.crossmodal.settings import plan
from mcidash.evaluate import cluster
from mcidash.evaluate.evaluation import collect, in_stacks, still_to_do
from mcidash.evaluate.parallel import Progress, in_parallel, in_processes, no_progress
from mcidash.evaluate.pipeline import FinishedStack
from mcidash.evaluate.settings import Settings
from mcidash.steps import OptionValue

_STACK = 5  # only a harmonizer gains from larger stacks, and the first results would wait


def crossmodal(
    modalities: Modalities,
    pipelines: Sequence[str] = (),
    *,
    harmonizer: str = "none",
    splits: int = 100,
    seed: int = 0,
    device: str = "auto",
    options: Mapping[str, Mapping[str, OptionValue]] | None = None,
    progress: Progress = no_progress,
) -> CrossmodalResult:
    """Score all the crossmodal pipelines, or `main` and the named ones, on identical splits.

    `harmonizer` is fitted to the main table first. The rest is as for `evaluate`.
    """
    settings = plan(
        modalities,
        pipelines,
        harmonizer=harmonizer,
        splits=splits,
        seed=seed,
        device=device,
        options=options,
    )
    stacks: list[FinishedStack] = []
    run_splits(modalities, settings, stacks.append, progress)
    return CrossmodalResult.from_stacks(modalities, settings, stacks)


def run_splits(
    modalities: Modalities,
    settings: Settings,
    keep: Callable[[FinishedStack], None],
    progress: Progress,
    finished: Collection[int] = (),
) -> None:
    fit = partial(run_stack, modalities, settings)
    splits = range(settings.splits)  # two go ahead singly, so that there is soon something to show
    units = still_to_do(in_stacks(splits[:2], 1) + in_stacks(splits[2:], _STACK), finished)
    size = 48 * _STACK * sum(cohort.markers.size for cohort in modalities.cohorts)
    # Each process loads the libraries again, torch above all, which a short job cannot repay.
    short = settings.splits <= 2 * _STACK or any(method.uses_torch for method in settings.methods)
    if short or cluster.connected():
        stacks = in_parallel(fit, units, settings.methods, unit_bytes=size, device=settings.device)
    else:
        stacks = in_processes(fit, units, unit_bytes=size)
    collect(stacks, keep, progress, len(finished), settings.splits)
