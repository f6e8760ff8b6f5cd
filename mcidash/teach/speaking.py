"""How speaking style hides diagnosis."""

from dataclasses import dataclass

from mcidash.cohort.cohort import Cohort
from mcidash.evaluate.evaluation import evaluate
from mcidash.steps import Array
from mcidash.teach import guessing
from mcidash.teach.lesson import NOTICEABLE, Slider, Takeaway
from mcidash.teach.population import divide, predict, simulate, subject_auc, subject_scores

STYLE = Slider("Strength of personal style", (0, 0.25, 0.5, 0.75, 1, 1.5, 2), 1)
STUDY, NEW = 76, 400


@dataclass(frozen=True)
class Speaking:
    cohort: Cohort  # the new subjects
    style: float
    scores: Array  # of each of them
    auc: float
    auc_without_style: float
    identified: float
    chance: float

    @property
    def takeaway(self) -> Takeaway:
        if not self.style:
            finding = f"With no personal style, the diagnosis shows at AUC {self.auc:.2f}."
        elif self.auc_without_style - self.auc > NOTICEABLE:
            finding = (
                f"The impairment is unchanged, yet style takes the AUC from "
                f"{self.auc_without_style:.2f} to {self.auc:.2f}."
            )
        else:
            finding = f"This little style hardly hides the diagnosis: the AUC is {self.auc:.2f}."
        return Takeaway(
            finding,
            f"Among {guessing.SPEAKERS} speakers, one conversation gives away who is talking "
            f"{self.identified:.0%} of the time. Blind guessing would score {self.chance:.0%}.",
        )


def run(style: float, seed: int) -> Speaking:
    new, probabilities = _detect(style, seed)
    guessed = guessing.speakers(new, [lambda rows: rows], seed)
    return Speaking(
        new,
        style,
        subject_scores(new, probabilities),
        subject_auc(new, probabilities),
        subject_auc(*_detect(0, seed)),
        guessed.shares[0],
        guessed.chance,
    )


def _detect(style: float, seed: int) -> tuple[Cohort, Array]:
    population = simulate(
        seed, subjects=STUDY + NEW, conversations=16, markers=20, effect=0.8, style=style
    )
    study, new = divide(population, STUDY)
    (probabilities,) = predict(evaluate(study, ["none"], splits=1, seed=seed), new).values()
    return new, probabilities
