"""How a model's probabilities fare on subjects whom it never saw."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mcidash.evaluate import metrics
from mcidash.evaluate.decisions import Decisions
from mcidash.evaluate.intervals import MIN_SUBJECTS, over_subjects
from mcidash.evaluate.units import Units
from mcidash.steps import Array


@dataclass(frozen=True, eq=False)
class Validation:
    subjects: tuple[int, int]  # by label
    metrics: pd.DataFrame  # metric, value, low, high, and the subjects that it rests on
    calibration: pd.DataFrame  # as `Decisions.calibration`, of the bins large enough to judge


def validate(label: Array, probability: Array) -> Validation:
    """One entry for each subject. A subject is called impaired above a probability of 0.5.

    A metric is NaN without the class that it needs, and has no interval on too few subjects.
    """
    count, impaired = len(label), int(label.sum())
    units = Units(
        np.zeros(count, int), np.arange(count), label == 1, probability, probability > 0.5
    )
    whole, others = metrics.tallies(units).with_and_without()
    errors = np.square(probability - label)
    value = np.append(whole[0], errors.mean())
    without_each = np.column_stack([others, (errors.sum() - errors) / max(count - 1, 1)])
    behind = metrics.subjects_behind(impaired, count - impaired)
    fewest, most = np.append(behind, count), np.append(metrics.most_behind(behind), np.inf)
    table = pd.DataFrame({"metric": [*metrics.METRICS, "brier"], "value": value})
    # The model is fixed, so unlike in an evaluation its training adds no variance.
    low, high = over_subjects(value, without_each, fewest, most, share=0)
    enough = fewest >= MIN_SUBJECTS
    table = table.assign(low=low, high=high, subjects=fewest)
    table.loc[~enough, ["low", "high"]] = np.nan

    sizes = np.array([count - impaired, impaired])
    scored = Decisions(
        np.zeros(count), np.arange(count), label == 1, probability, np.ones(count), sizes
    )
    bins = scored.calibration().dropna()
    return Validation((count - impaired, impaired), table, bins if sizes.all() else bins[:0])
