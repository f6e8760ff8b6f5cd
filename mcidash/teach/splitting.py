"""Why splitting by row inflates AUC."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mcidash.cohort.cohort import Cohort
from mcidash.evaluate.comparisons import scores
from mcidash.evaluate.evaluation import evaluate
from mcidash.evaluate.metrics import auc
from mcidash.evaluate.splits import held_out
from mcidash.steps import Array
from mcidash.teach.lesson import NOTICEABLE, Slider, Takeaway
from mcidash.teach.population import divide, predict, simulate, turn

CONVERSATIONS = Slider("Conversations per subject", (1, 2, 3, 5, 10, 20, 30), 10)
STUDY, NEW, SPLITS = 40, 400, 10
_NEW_CONVERSATIONS = 5  # more would hardly sharpen the true AUC


@dataclass(frozen=True)
class Splitting:
    cohort: Cohort
    tested: dict[str, Array]  # by "row" and "subject": the rows that the first split holds out
    reported: dict[str, float]  # by the same: conversation AUC, as the mean over splits
    truth: float  # the conversation AUC, in new subjects, of the models split by row

    @property
    def familiar(self) -> float:
        """The share of test rows whose speaker was also trained on, in a split by row."""
        tested, subject = self.tested["row"], self.cohort.subject
        return float(subject[tested].isin(subject[~tested]).mean())

    @property
    def takeaway(self) -> Takeaway:
        excess = round(self.reported["row"], 2) - round(self.truth, 2)  # as the chart has them
        if not self.familiar:
            finding = "With one conversation each, a row is a subject, and nothing leaks."
        elif excess > NOTICEABLE:
            finding = f"Splitting by row overstates the AUC by {excess:.2f}."
        else:
            finding = "Speakers leak into the test, but in this cohort the AUC is not inflated."
        return Takeaway(
            finding,
            f"By row, {self.familiar:.0%} of test conversations come from a speaker whom the model "
            f"has met. A study of {STUDY} subjects can also be off by luck, in either direction.",
        )


def run(conversations: int, seed: int) -> Splitting:
    most = int(max(CONVERSATIONS.positions))
    population = simulate(
        seed, subjects=STUDY + NEW, conversations=most, markers=40, effect=0.4, style=1
    )
    study, new = divide(population, STUDY)
    study, new = study.take(turn(study) < conversations), new.take(turn(new) < _NEW_CONVERSATIONS)
    # The mistake itself: every conversation passes for a subject of its own.
    ids = study.subject + "/" + pd.Series(turn(study), study.subject.index).astype(str)
    cohorts = {"row": replace(study, subject=ids), "subject": study}
    results = {by: evaluate(c, ["none"], splits=SPLITS, seed=seed) for by, c in cohorts.items()}
    (probabilities,) = predict(results["row"], new).values()
    return Splitting(
        study,
        {by: held_out(cohort, seed, 0) for by, cohort in cohorts.items()},
        {by: scores(result.predictions, "row").mean().item() for by, result in results.items()},
        float(np.mean([auc(new.label.to_numpy() == 1, each) for each in probabilities])),
    )
