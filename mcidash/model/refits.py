"""A model's fits: one to everybody, and several that each leave out a fifth of the subjects."""

from dataclasses import replace
from threading import Event

import numpy as np

from mcidash.cohort.cohort import Cohort
from mcidash.cohort.modalities import Modalities
from mcidash.crossmodal import pipeline as crossmodal
from mcidash.crossmodal.splits import labelled_rows
from mcidash.evaluate.evaluation import in_stacks, stack_bytes, stacked
from mcidash.evaluate.parallel import Progress, in_order
from mcidash.evaluate.pipeline import SplitFit, fit_stack
from mcidash.evaluate.settings import MAX_SPLITS, Settings
from mcidash.evaluate.splits import all_rows, fifth, held_out, stream
from mcidash.steps import Array

WHOLE = MAX_SPLITS  # the number of the fit that holds nobody out, which no split has
_STACK = 5  # small enough for progress to show


def fit_all(
    data: Cohort | Modalities, settings: Settings, progress: Progress
) -> dict[int, SplitFit]:
    cohort, units = main_cohort(data), [[WHOLE]]
    for stack in stacked(cohort, settings, range(settings.splits)):
        units += in_stacks(stack, _STACK)
    stacks = in_order(
        lambda splits, stop: dict(zip(splits, _fit(data, settings, splits, stop), strict=True)),
        units,
        settings.methods,
        progress,
        unit_bytes=stack_bytes(cohort, settings),
        device=settings.device,
    )
    return {split: fit for stack in stacks for split, fit in stack.items()}


def main_cohort(data: Cohort | Modalities) -> Cohort:
    return data.main if isinstance(data, Modalities) else data


def held_rows(data: Cohort | Modalities, seed: int, split: int) -> Array:
    """The rows of the main table that a fit leaves out."""
    if isinstance(data, Modalities):
        return np.isin(data.row_codes[0], _held_codes(data, seed, split))
    return held_out(data, seed, split) & (split != WHOLE)


def _fit(
    data: Cohort | Modalities, settings: Settings, splits: list[int], stop: Event
) -> list[SplitFit]:
    if isinstance(data, Cohort):
        rows = replace(all_rows(data), label=data.label.to_numpy())
        used = (~held_rows(data, settings.seed, split) for split in splits)
        return fit_stack(rows, used, settings, splits, stop)
    (pipeline,) = settings.pipelines
    if pipeline.name == "recommended":  # which builds on the fit of the main table alone
        settings = settings.with_pipelines([pipeline.model_copy(update={"name": "main"}), pipeline])
    held = [_held_codes(data, settings.seed, split) for split in splits]
    return crossmodal.fit_stack(labelled_rows(data), held, settings, splits, stop)


def _held_codes(modalities: Modalities, seed: int, split: int) -> Array:
    """A fifth of each diagnosis among those with both tables, and among those with only either.

    A crossmodal run holds out only subjects with both, but everyone else sways a model too.
    """
    people = modalities.subjects.sample(frac=1, random_state=stream(seed, split, "split"))
    paired = people.index.isin(modalities.paired_codes)
    kinds = people.groupby([people.label, paired, people.main_rows > 0]).label
    sizes = kinds.transform("size")
    counts = np.where(paired, sizes.map(fifth), (sizes / 5).round())
    return people.index[(kinds.cumcount() < counts) & (split != WHOLE)].to_numpy()
