"""An evaluation's held-out predictions and fitted parameters."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from mcidash.cohort.cohort import Cohort
from mcidash.evaluate import comparisons, metrics, roc, subgroups, subjects
from mcidash.evaluate.decisions import Decisions
from mcidash.evaluate.pipeline import FinishedStack, SplitFit
from mcidash.evaluate.settings import Settings


@dataclass(frozen=True, eq=False)
class Result:
    cohort: Cohort = field(repr=False)
    settings: Settings
    # pipeline, split, row, subject, label, probability
    predictions: pd.DataFrame = field(repr=False)
    fits: dict[int, SplitFit] = field(repr=False)

    @classmethod
    def from_stacks(
        cls, cohort: Cohort, settings: Settings, stacks: Sequence[FinishedStack]
    ) -> "Result":
        return cls(cohort, settings, *gathered(settings, stacks))

    @property
    def _scored(self) -> pd.DataFrame:
        self.cohort.require_labels()
        return self.predictions

    def metrics(self) -> pd.DataFrame:
        """Mean, SD and 95% interval over the splits, by pipeline, level and metric."""
        return metrics.summarize(self.cohort, self._scored)

    def compare(
        self, reference: str | None = None, *, level: str = "subject", metric: str = "auc"
    ) -> pd.DataFrame:
        """Paired differences from one pipeline, or between all, with Holm's correction."""
        scores = comparisons.scores(self._scored, level, metric)
        return comparisons.compare(self.cohort, scores, reference)

    def decisions(self, pipeline: str, *, level: str = "subject") -> Decisions:
        """One pipeline's calibration, net benefit and results at any threshold."""
        return Decisions.of(self.cohort, self._scored, pipeline, level)

    def subjects(self) -> pd.DataFrame:
        """Each subject's held-out probability, and how often they were called wrongly."""
        return subjects.risks(self._scored)

    def roc(self) -> pd.DataFrame:
        """Mean ROC curve over the splits, by pipeline and level."""
        return roc.mean_curves(self._scored)

    def subgroups(self, by: str, cuts: Sequence[float] | None = None) -> pd.DataFrame:
        """The metrics within each group of a covariate or the site. `cuts` start new bands."""
        return subgroups.summarize(self.cohort, self._scored, by, cuts)


def gathered(
    settings: Settings, stacks: Sequence[FinishedStack]
) -> tuple[pd.DataFrame, dict[int, SplitFit]]:
    """Predictions by pipeline, split and row, in whatever order their stacks finished."""
    stacks = sorted(stacks, key=lambda stack: min(stack.fits))
    fits = {split: fit for stack in stacks for split, fit in stack.fits.items()}
    parts = [
        table[table.pipeline == pipeline.name]
        for pipeline in settings.pipelines
        for table in (stack.predictions for stack in stacks)
        if not table.empty
    ]
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(), fits
