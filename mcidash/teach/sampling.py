"""Why 16 test subjects give wide intervals."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mcidash.cohort.cohort import Cohort
from mcidash.evaluate.evaluation import evaluate
from mcidash.evaluate.intervals import over_subjects
from mcidash.evaluate.metrics import METRICS, tallies
from mcidash.evaluate.splits import stream
from mcidash.evaluate.units import Units
from mcidash.steps import Array
from mcidash.teach.lesson import Slider, Takeaway
from mcidash.teach.population import divide, predict, simulate, subject_auc, subject_scores

TESTED = Slider("Test subjects in each study", (10, 16, 24, 32, 64, 128, 256, 512), 16)
STUDY, NEW, STUDIES = 74, 2000, 40


@dataclass(frozen=True)
class Sampling:
    cohort: Cohort  # those who trained the model
    tested: int
    truth: float
    studies: pd.DataFrame  # columns: auc, low, high

    @property
    def covers(self) -> pd.Series:
        return (self.studies.low <= self.truth) & (self.truth <= self.studies.high)

    @property
    def takeaway(self) -> Takeaway:
        studies = self.studies
        return Takeaway(
            f"With {self.tested} test subjects, one and the same model scores anywhere from "
            f"{studies.auc.min():.2f} to {studies.auc.max():.2f}.",
            f"Its true AUC is {self.truth:.2f}. Each subject decides 1 in {self.tested // 2} of "
            "the comparisons that make up an AUC. A typical 95% interval is "
            f"{(studies.high - studies.low).median():.2f} wide, and {self.covers.sum()} of the "
            f"{len(studies)} intervals hold the truth.",
        )


def run(tested: int, seed: int) -> Sampling:
    population = simulate(
        seed, subjects=STUDY + NEW, conversations=8, markers=20, effect=0.45, style=0.43
    )
    study, new = divide(population, STUDY)
    (probabilities,) = predict(evaluate(study, ["none"], splits=1, seed=seed), new).values()
    scores, rng = subject_scores(new, probabilities), stream(seed, 0, "studies")
    # With replacement, the new subjects are the population itself, and their AUC is exact.
    drawn = [rng.choice(scores[new.subject_labels == c], (STUDIES, tested // 2)) for c in (0, 1)]
    return Sampling(study, tested, subject_auc(new, probabilities), intervals(*drawn))


def intervals(unimpaired: Array, impaired: Array) -> pd.DataFrame:
    """Each diagnosis's scores (studies, subjects) -> each study's auc, low and high."""
    scores, each = np.hstack([unimpaired, impaired]), impaired.shape[1]
    study, subject = np.indices(scores.shape).reshape(2, -1)
    cells = tallies(Units(study, subject, subject >= each, scores.ravel(), scores.ravel() > 0.5))
    aucs, without_each = (
        part[:, METRICS.index("auc")].reshape(scores.shape).T for part in cells.with_and_without()
    )
    # No test subject trained the model, so nothing is added for that.
    low, high = over_subjects(aucs[0], without_each, np.full(len(scores), each), np.inf, share=0)
    return pd.DataFrame({"auc": aucs[0], "low": low, "high": high})
