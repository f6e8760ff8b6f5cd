"""How `deep` trained, and what other strengths would have hidden and cost."""

from threading import Event

import numpy as np
import pandas as pd

from mcidash.errors import InputError
from mcidash.evaluate.comparisons import scores
from mcidash.evaluate.evaluation import stack_bytes
from mcidash.evaluate.parallel import Progress, in_order, no_progress
from mcidash.evaluate.presets import alone, pair
from mcidash.evaluate.refits import refit
from mcidash.evaluate.result import Result
from mcidash.evaluate.splits import all_rows
from mcidash.explain.identity import identify, marker_change
from mcidash.steps import HISTORY

SPLITS = 10
_STRENGTHS = (0.1, 0.3, 0.5, 0.7, 0.9)


def strength_curve(result: Result, *, progress: Progress = no_progress) -> pd.DataFrame:
    """`deep` with `logistic` at several strengths, on the first splits; 0 is no harmonizer.

    Columns: strength, identified (among unseen subjects), chance, change, auc (of subjects).
    """
    cohort, rows, splits = result.cohort, all_rows(result.cohort), list(result.fits)[:SPLITS]
    if "deep" not in result.settings.harmonizers:
        raise InputError('The strength curve needs a run with the harmonizer "deep".')
    settings, fits = result.settings, {split: result.fits[split] for split in splits}
    options = settings.options["deep"]

    def point(strength: float, stop: Event) -> dict[str, float]:
        name = "deep" if strength else "none"
        pipeline = pair(name, "logistic") if cohort.labelled else alone(name)
        tried = settings.with_pipelines([pipeline])
        if strength:
            tried.options["deep"] = options | {"strength": strength}
        earlier = fits if strength in (0, options["strength"]) else None
        trial = refit(cohort, rows, tried, splits, stop, earlier=earlier)
        probes = identify(trial, rows, name, "unseen", stop).groupby("probe")
        return {
            "strength": strength,
            "identified": probes.accuracy.mean().max(),
            "chance": probes.chance.mean().max(),
            "change": marker_change(trial, name),
            "auc": scores(trial.predictions).mean().item() if cohort.labelled else np.nan,
        }

    strengths = sorted({0, *_STRENGTHS, options["strength"]})
    unit = stack_bytes(cohort, settings)
    points = in_order(
        point, strengths, settings.methods, progress, unit_bytes=unit, device=settings.device
    )
    return pd.DataFrame(points, dtype=float)


def training_losses(result: Result) -> pd.DataFrame:
    """The deep harmonizers' mean losses over splits. Columns: harmonizer, term, epoch, loss."""
    lines = []
    for harmonizer in result.settings.harmonizers:
        fits = [fit.steps.get(f"harmonizer:{harmonizer}", {}) for fit in result.fits.values()]
        for name in sorted(
            {name for params in fits for name in params if name.startswith(HISTORY)}
        ):
            curve = np.array([params[name] for params in fits if params], np.float64).mean(axis=0)
            term = name.removeprefix(HISTORY)
            lines += [(harmonizer, term, epoch, loss) for epoch, loss in enumerate(curve, 1)]
    return pd.DataFrame(lines, columns=["harmonizer", "term", "epoch", "loss"])
