"""AUC, F1, accuracy, sensitivity and specificity, as pure functions of the predictions.

Every metric is a ratio of five sums, the tallies. Keeping them for each subject in each split
makes it cheap to ask what a metric would be without that subject.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from mcidash.cohort.cohort import Cohort
from mcidash.evaluate.intervals import of_shares
from mcidash.evaluate.splits import held_out_share
from mcidash.evaluate.units import Units, by_level
from mcidash.steps import Array

METRICS = ("auc", "f1", "accuracy", "sensitivity", "specificity")
_METRIC_INDEX = pd.Index(METRICS)


def auc(positive: Array, scores: Array) -> Array:
    """(units,) and (..., units) -> (...)."""
    # Sorted queries are several times faster to look up.
    cases, controls = (np.sort(np.atleast_2d(scores)[:, own]) for own in (positive, ~positive))
    wins = [
        others.searchsorted(own, "left").sum() + others.searchsorted(own, "right").sum()
        for own, others in zip(cases, controls, strict=True)
    ]
    return np.reshape(wins, scores.shape[:-1]) / (2 * cases.shape[1] * controls.shape[1])


@dataclass(frozen=True, eq=False)
class Tallies:
    """For each subject in each split that held them out, in the order of the splits."""

    split: Array
    subject: Array
    # (cells, 5): positives, negatives, true positives, true negatives, and rightly ordered pairs
    sums: Array

    @cached_property
    def _totals(self) -> tuple[Array, Array, Array]:
        splits, starts, position = np.unique(self.split, return_index=True, return_inverse=True)
        return splits, position, np.add.reduceat(self.sums, starts)

    def per_split(self) -> pd.DataFrame:
        splits, _, totals = self._totals
        return pd.DataFrame(from_tallies(totals), pd.Index(splits, name="split"), _METRIC_INDEX)

    def with_and_without(self) -> tuple[Array, Array]:
        """For each cell: the split's metrics, and the same without that subject."""
        _, position, totals = self._totals
        own = self.sums * [1, 1, 1, 1, 2]  # a pair goes from both of its ends
        return from_tallies(totals)[position], from_tallies(totals[position] - own)


def tallies(units: Units) -> Tallies:
    cell, split, subject = units.cells
    outcome = 4 * cell + 2 * units.positive + units.called
    rejections, alarms, misses, hits = np.bincount(outcome, None, 4 * len(split)).reshape(-1, 4).T
    pairs = np.bincount(cell, _rightly_ordered(units))
    sums = np.column_stack([hits + misses, rejections + alarms, hits, rejections, pairs])
    return Tallies(split, subject, sums)


def _rightly_ordered(units: Units) -> Array:
    """How many of the other class each unit is on the right side of, with ties counting half."""
    parts = units.by_split()
    order = np.concatenate([part[units.score[part].argsort()] for part in parts])
    score, positive = units.score[order], units.positive[order]
    sizes = [len(part) for part in parts]
    ends = np.cumsum([0, *sizes])
    new = np.append(True, score[1:] != score[:-1])
    new[ends[:-1]] = True
    ties = np.append(np.flatnonzero(new), len(score))  # where each run of equal scores starts
    cases = np.append(0, positive.cumsum())  # before each position
    controls = np.arange(len(cases)) - cases
    lower_cases, lower_controls = (
        np.repeat((before[ties[:-1]] + before[ties[1:]]) / 2, np.diff(ties))
        for before in (cases, controls)
    )
    pairs = np.empty(len(order))
    pairs[order] = np.where(
        positive,
        lower_controls - np.repeat(controls[ends[:-1]], sizes),
        np.repeat(cases[ends[1:]], sizes) - lower_cases,
    )
    return pairs


def from_tallies(totals: Array) -> Array:
    """(..., tallies) -> (..., metrics), NaN where a class that the metric needs is absent."""
    positives, negatives, hits, rejections, pairs = np.moveaxis(totals, -1, 0)
    called = hits + negatives - rejections
    fractions = [
        (pairs / 2, positives * negatives),  # each pair was counted from both of its ends
        (2 * hits, (positives + called) * (positives > 0)),
        (hits + rejections, positives + negatives),
        (hits, positives),
        (rejections, negatives),
    ]
    return np.stack([top / np.where(bottom > 0, bottom, np.nan) for top, bottom in fractions], -1)


def subjects_behind(impaired: int, unimpaired: int) -> Array:
    """For each metric, how many subjects it rests on."""
    return np.array(
        [min(impaired, unimpaired), impaired, impaired + unimpaired, impaired, unimpaired]
    )


def most_behind(fewest: Array) -> Array:
    """A share of calls is no more certain than if each subject had been called once."""
    return np.array([np.inf, fewest[2], *fewest[2:]])


def _threshold_drift(scores: pd.DataFrame) -> Array:
    """A factor on each metric's variance, for sensitivity trading against specificity.

    That trade shows training moving the threshold, which the splits understate: they share most
    of their training subjects.
    """
    trade = np.nan_to_num(min(scores.corr().sensitivity.specificity, 0))
    return 1 + 3 * trade**2 * np.isin(METRICS, ["f1", "sensitivity", "specificity"])


def summarize(
    cohort: Cohort, predictions: pd.DataFrame, share: float | None = None
) -> pd.DataFrame:
    """Columns: pipeline, level, metric, mean, sd, low, high. `share` is the held-out one."""
    share, parts = share or held_out_share(cohort), {}
    for pipeline, level, units in by_level(predictions):
        fewest = subjects_behind(*units.subjects_by_class())
        scores = tallies(units).per_split()
        widened = share * _threshold_drift(scores)
        parts[pipeline, level] = of_shares(scores, widened, fewest, most_behind(fewest))
    return pd.concat(parts, names=["pipeline", "level", "metric"]).reset_index()
