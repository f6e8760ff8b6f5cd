"""The one pipeline: impute, scale, harmonize, classify, fitted on training subjects alone."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from threading import Event
from typing import Any

import numpy as np
import pandas as pd

from mcidash.cohort.cohort import Cohort
from mcidash.errors import InputError
from mcidash.evaluate.parallel import Done, cores
from mcidash.evaluate.presets import Pipeline
from mcidash.evaluate.settings import Settings
from mcidash.evaluate.splits import held_out, stream, trained_on
from mcidash.fitting import scaling
from mcidash.harmonize import HARMONIZERS
from mcidash.steps import Array, FitContext, Method, Params, Rows


@dataclass(frozen=True)
class SplitFit:
    """All that one split's training subjects taught."""

    steps: dict[str, Params]  # "scaling", "harmonizer:NAME" and "classifier:PIPELINE"

    def scale(self, raw: Rows) -> Rows:
        return raw.with_x(scaling.apply(self.steps["scaling"], raw.x))

    def harmonize(self, name: str, scaled: Rows) -> Rows:
        params = self.steps.get(f"harmonizer:{name}", {})
        return scaled.with_x(HARMONIZERS[name].apply(params, scaled))

    def classify(self, pipeline: Pipeline, harmonized: Rows) -> Array:
        params = self.steps[f"classifier:{pipeline.name}"]
        return pipeline.methods[1].apply(params, harmonized)

    def predict(self, settings: Settings, scaled: Rows) -> dict[str, Array]:
        """Each pipeline's probabilities of impairment."""
        harmonized = {name: self.harmonize(name, scaled) for name in settings.harmonizers}
        return {p.name: self.classify(p, harmonized[p.harmonizer]) for p in settings.pipelines}


@dataclass(frozen=True)
class FinishedStack:
    fits: dict[int, SplitFit]  # by split
    predictions: pd.DataFrame  # empty if the cohort has no diagnoses


def run_stack(
    cohort: Cohort,
    rows: Rows,
    settings: Settings,
    splits: Sequence[int],
    stop: Event,
    share: float = 1,
    earlier: Mapping[int, SplitFit] | None = None,
) -> FinishedStack:
    """Fit every pipeline on these splits, and score the subjects that each split holds out.

    Training uses this `share` of the other subjects. Steps that `earlier` fits hold are reused.
    """
    labels = cohort.label.to_numpy() if cohort.labelled else None
    held = [held_out(cohort, settings.seed, split) for split in splits]
    used = (trained_on(cohort, settings.seed, split, share) for split in splits)
    fits = fit_stack(replace(rows, label=labels), used, settings, splits, stop, earlier)
    if labels is None:
        return FinishedStack(dict(zip(splits, fits, strict=True)), pd.DataFrame())

    def score(split: int, fit: SplitFit, mask: Array) -> pd.DataFrame:
        test = fit.scale(rows.take(mask))
        return prediction_table(cohort, split, mask, fit.predict(settings, test))

    tables = _each(settings.device, score, splits, fits, held)
    return FinishedStack(dict(zip(splits, fits, strict=True)), pd.concat(tables, ignore_index=True))


def fit_stack(
    rows: Rows,
    used: Iterable[Array],
    settings: Settings,
    splits: Sequence[int],
    stop: Event,
    earlier: Mapping[int, SplitFit] | None = None,
) -> list[SplitFit]:
    """Fit every pipeline on the labelled rows that each split has `used`."""
    fits, training = fit_scaling(rows, used, settings.device)
    for split, fit in zip(splits, fits, strict=True):
        fit.steps.update(earlier[split].steps if earlier else {})
    for name in settings.harmonizers:
        harmonized = fit_harmonizer(name, fits, training, settings, splits, stop)
        for pipeline in (p for p in settings.pipelines if p.harmonizer == name):
            step = f"classifier:{pipeline.name}"
            _fit_step(step, pipeline.methods[1], fits, harmonized, settings, splits, stop)
    return fits


def _each(device: str, work: Callable[..., Done], *arguments: Iterable[Any]) -> list[Done]:
    """A step on the CPU, split by split. A GPU's one stack has all the cores to itself."""
    if device == "cpu":
        return list(map(work, *arguments))
    with ThreadPoolExecutor(cores()) as pool:
        return list(pool.map(work, *arguments))


def fit_scaling(
    rows: Rows, used: Iterable[Array], device: str = "cpu"
) -> tuple[list[SplitFit], list[Rows]]:
    """Begin each split's fit, and return its scaled training rows too."""

    def begin(mask: Array) -> tuple[SplitFit, Rows]:
        raw = for_training(rows, mask)
        fit = SplitFit({"scaling": scaling.fit(raw.x)})
        return fit, fit.scale(raw)

    begun = _each(device, begin, used)
    return [fit for fit, _ in begun], [scaled for _, scaled in begun]


def for_training(rows: Rows, used: Array) -> Rows:
    return replace(rows.take(used), label=None if rows.label is None else rows.label[used])


def prediction_table(
    cohort: Cohort, split: int, held: Array, probabilities: dict[str, Array]
) -> pd.DataFrame:
    """From each pipeline's probabilities for the `held` rows."""
    for name, probability in probabilities.items():
        if not np.isfinite(probability).all():
            raise InputError(
                f'"{name}" gave no valid probability in split {split}: training diverged, or '
                "a marker has extreme values. Nothing was scored for that split."
            )
    rows = np.tile(np.flatnonzero(held), len(probabilities))
    return pd.DataFrame(
        {
            "pipeline": np.repeat(list(probabilities), held.sum()),
            "split": split,
            "row": cohort.label.index[rows],
            "subject": cohort.subject.array[rows],
            "label": cohort.label.to_numpy()[rows],
            "probability": np.concatenate(list(probabilities.values())),
        }
    )


def fit_harmonizer(
    name: str,
    fits: list[SplitFit],
    scaled: list[Rows],
    settings: Settings,
    splits: Sequence[int],
    stop: Event,
) -> list[Rows]:
    """Add it to each split's fit, and return the harmonized training rows."""
    method = HARMONIZERS[name]
    fitted = _fit_step(f"harmonizer:{name}", method, fits, scaled, settings, splits, stop)
    harmonized = _each(settings.device, method.apply_to_training, fitted, scaled)
    return list(map(Rows.with_x, scaled, harmonized))


def _fit_step(
    step: str,
    method: Method,
    fits: list[SplitFit],
    stack: list[Rows],
    settings: Settings,
    splits: Sequence[int],
    stop: Event,
) -> list[Params]:
    def fit_some(some: list[Rows], their_splits: Sequence[int]) -> list[Params]:
        # Keyed on the method alone, so a classifier starts alike behind every harmonizer.
        rngs = [stream(settings.seed, split, method.name) for split in their_splits]
        context = FitContext(rngs, settings.device, stop)
        return method.fit(some, context, settings.options[method.name])

    if all(step in fit.steps for fit in fits):
        return [fit.steps[step] for fit in fits]
    if method.uses_torch:
        fitted = fit_some(stack, splits)
    else:
        fitted = _each(settings.device, lambda rows, s: fit_some([rows], [s])[0], stack, splits)
    for fit, params in zip(fits, fitted, strict=True):
        fit.steps[step] = params
    return fitted
