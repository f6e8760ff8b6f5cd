"""A crossmodal evaluation's held-out predictions and fitted parameters."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import pandas as pd

from mcidash.cohort.modalities import Modalities
from mcidash.crossmodal import anchors, controls, rankings, tables
from mcidash.crossmodal.pipeline import Tested, unseen
from mcidash.crossmodal.splits import held_out, labelled_rows
from mcidash.evaluate.pipeline import FinishedStack, SplitFit
from mcidash.evaluate.result import gathered
from mcidash.evaluate.settings import Settings


@dataclass(frozen=True, eq=False)
class CrossmodalResult:
    modalities: Modalities = field(repr=False)
    settings: Settings
    # pipeline, split, row, subject, label, probability
    predictions: pd.DataFrame = field(repr=False)
    fits: dict[int, SplitFit] = field(repr=False)

    @classmethod
    def from_stacks(
        cls, modalities: Modalities, settings: Settings, stacks: Sequence[FinishedStack]
    ) -> "CrossmodalResult":
        return cls(modalities, settings, *gathered(settings, stacks))

    def metrics(self) -> pd.DataFrame:
        """Mean, SD and 95% interval by pipeline, level and metric."""
        return tables.metrics(self.modalities, self.predictions)

    def pipelines(self) -> pd.DataFrame:
        """What each pipeline reads, and how many subjects it is trained and tested on."""
        return tables.pipelines(self.modalities, self.settings)

    def compare(self) -> pd.DataFrame:
        """Each pipeline's paired difference in subject AUC from its baseline."""
        return tables.differences(self.modalities, self.predictions)

    def verdict(self) -> controls.Verdict:
        """Whether the auxiliary table helps a model that reads only the main one."""
        return controls.verdict(self.modalities, self.compare(), self.aligner())

    def aligner(self) -> pd.DataFrame:
        """Each aligner's AUC on held-out pairs, and how often it found no anchor."""
        return controls.aligner_scores(self.modalities, self._tested())

    def rankings(self) -> pd.DataFrame:
        """The detectors' coefficients, and how well synthesized markers match measured ones."""
        return rankings.rank(self.modalities, self._tested())

    def anchors(self) -> pd.DataFrame:
        """For each held-out subject, the anchors that they borrowed from, and the weights."""
        return anchors.used(self.modalities, self._tested())

    def _tested(self) -> Iterator[Tested]:
        rows = labelled_rows(self.modalities)
        for split, fit in self.fits.items():
            codes = held_out(self.modalities, self.settings.seed, split)
            yield unseen(fit, self.settings, rows, codes)
