"""What a pipeline's probabilities are worth: calibration, thresholds and net benefit.

Predictions are pooled over the splits, each weighted so that a subject, or a row, counts once
however often it was held out. Intervals come from leaving out one subject at a time.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mcidash.cohort.cohort import Cohort
from mcidash.errors import InputError, listing
from mcidash.evaluate.intervals import MIN_SUBJECTS, of_shares, over_subjects
from mcidash.evaluate.units import LEVELS, by_level, positions
from mcidash.steps import Array


@dataclass(frozen=True, eq=False)
class Decisions:
    """One pipeline's held-out probabilities, at one level."""

    split: Array
    subject: Array  # codes from 0
    impaired: Array
    score: Array
    weight: Array
    scored: Array  # how many unimpaired and impaired cases have been held out

    @classmethod
    def of(
        cls, cohort: Cohort, predictions: pd.DataFrame, pipeline: str, level: str = "subject"
    ) -> "Decisions":
        where = positions(predictions)
        if pipeline not in where or level not in LEVELS:
            known = listing(where, 20)
            raise InputError(f"Choose a pipeline from {known}, and a level from {listing(LEVELS)}.")
        ((_, _, units),) = by_level(predictions.iloc[where[pipeline]], [level])
        label = units.positive.astype(int)
        weight = 1 / np.bincount(units.cells[2])[units.subject]
        scored = np.bincount(label, weight)
        # With few splits, those held out so far stand in for the rest of their diagnosis.
        cases = np.bincount(cohort.label if level == "row" else cohort.subject_labels)
        split, subject, score = units.split, units.subject, units.score
        return cls(split, subject, label == 1, score, weight * (cases / scored)[label], scored)

    @property
    def prevalence(self) -> float:
        return float(np.average(self.impaired, weights=self.weight))

    def brier(self) -> pd.DataFrame:
        """A mean over splits, like the other metrics.

        Columns: brier, sd, low, high, and the base_rate_brier of giving everyone the prevalence.
        """
        by_split = pd.DataFrame(np.square(self.score - self.impaired)).groupby(self.split).mean()
        subjects = self.subject.max() + 1
        held = pd.Series(self.subject).groupby(self.split).nunique().mean()
        # Doubled, since all splits inherit much the same over- or underconfidence from the cohort.
        table = of_shares(by_split, 2 * held / subjects, subjects).rename(columns={"mean": "brier"})
        return table.assign(base_rate_brier=self.prevalence * (1 - self.prevalence))

    def calibration(self) -> pd.DataFrame:
        """Equally full bins. Columns: predicted, observed, low, high, subjects."""
        count = int(np.clip((self.subject.max() + 1) // 15, 3, 10))
        shares = np.arange(1, count) / count
        cuts = np.quantile(self.score, shares, method="inverted_cdf", weights=self.weight)
        bins = np.searchsorted(cuts, self.score)
        lines = []
        for own in (bins == index for index in np.unique(bins)):
            subjects = len(np.unique(self.subject[own]))
            predicted = np.average(self.score[own], weights=self.weight[own])
            observed = self._mean(self.impaired, own, subjects)
            lines.append((predicted, *observed, subjects))
        return pd.DataFrame(lines, columns=["predicted", "observed", "low", "high", "subjects"])

    def net_benefit(self) -> pd.DataFrame:
        """The decision curve (Vickers and Elkin). Columns: threshold, net_benefit, treat_all."""
        thresholds, order = np.arange(1, 100) / 100, np.argsort(-self.score)
        above = np.searchsorted(-self.score[order], -thresholds)
        hits, alarms = (
            np.append(0, (self.weight * which)[order].cumsum())[above] / self.weight.sum()
            for which in (self.impaired, ~self.impaired)
        )
        odds = thresholds / (1 - thresholds)
        everyone = self.prevalence - (1 - self.prevalence) * odds
        columns = {"net_benefit": hits - alarms * odds, "treat_all": everyone}
        return pd.DataFrame({"threshold": thresholds} | columns)

    def confusion(self, threshold: float = 0.5) -> pd.DataFrame:
        """Expected counts. Columns: label, called_impaired, called_unimpaired."""
        called = self._called(threshold)
        lines = [
            (label, self.weight[own & called].sum(), self.weight[own & ~called].sum())
            for label, own in ((1, self.impaired), (0, ~self.impaired))
        ]
        return pd.DataFrame(lines, columns=["label", "called_impaired", "called_unimpaired"])

    def predictive_values(
        self, threshold: float = 0.5, prevalence: float | None = None
    ) -> pd.DataFrame:
        """Columns: metric (sensitivity, specificity, ppv, npv), value, low, high.

        The bounds of a predictive value take both of those it comes from, and so are cautious.
        """
        share = self.prevalence if prevalence is None else prevalence
        if not 0 < share < 1:
            raise InputError("The prevalence must be between 0 and 1.")
        called = self._called(threshold)
        sensitivity, specificity = (
            np.array(
                self._mean(called == self.impaired, self.impaired == label, self.scored[label])
            )
            for label in (1, 0)
        )
        found, cleared = share * sensitivity, (1 - share) * specificity
        lines = {"sensitivity": sensitivity, "specificity": specificity}
        for name, right, wrong in (
            ("ppv", found, 1 - share - cleared),
            ("npv", cleared, share - found),
        ):
            lines[name] = right / np.where(right + wrong > 1e-12, right + wrong, np.nan)
        table = pd.DataFrame(lines, ["value", "low", "high"]).T
        return table.rename_axis("metric").reset_index()

    def _called(self, threshold: float) -> Array:
        if not 0 <= threshold <= 1:
            raise InputError("The threshold must be from 0 to 1.")
        return self.score > threshold

    def _mean(self, values: Array, among: Array, most: float) -> tuple[float, float, float]:
        """The weighted mean of values from 0 to 1, with bounds from at most `most` cases.

        All are NaN if it rests on too few subjects to judge.
        """
        weight = self.weight * among
        tops, bottoms = (
            np.bincount(self.subject, weight * values),
            np.bincount(self.subject, weight),
        )
        tops, bottoms = tops[bottoms > 0], bottoms[bottoms > 0]
        mean = min(1, tops.sum() / bottoms.sum())
        if len(tops) < MIN_SUBJECTS:
            return np.nan, np.nan, np.nan
        without_each = (tops.sum() - tops) / (bottoms.sum() - bottoms)
        share = len(tops) / (self.subject.max() + 1)
        low, high = over_subjects(
            np.array([mean]), without_each[:, None], np.array([len(tops)]), most, share
        )
        return mean, low.item(), high.item()
