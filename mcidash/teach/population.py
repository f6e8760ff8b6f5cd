"""A simulated population: a few subjects make up a study, and many more show what is true."""

import numpy as np
import pandas as pd

from mcidash.cohort.cohort import Cohort
from mcidash.cohort.simulate import draw_conversations, draw_people
from mcidash.evaluate.metrics import auc
from mcidash.evaluate.result import Result
from mcidash.evaluate.splits import all_rows
from mcidash.fitting.subjects import BySubject
from mcidash.steps import Array

PLOTTED = ["MLS", "mtld"]  # two of the markers that impairment lowers


def simulate(
    seed: int, *, subjects: int, conversations: int, markers: int, effect: float, style: float
) -> Cohort:
    """Half are impaired. A seed gives the same people and noise at every effect and style."""
    rng = np.random.default_rng(seed)
    people = draw_people(rng, subjects // 2, subjects // 2, rows=10).assign(rows=conversations)
    impaired = people.diagnosis == "MCI"
    return as_cohort(draw_conversations(rng, people, impaired, markers, effect, style))


def as_cohort(table: pd.DataFrame) -> Cohort:
    """Without the screening of uploads, which would set aside the markers of a strong effect."""
    about = table.filter(["subject", "diagnosis", "age", "sex", "education"])
    markers = table.drop(columns=about.columns).astype(float)
    label = (table.diagnosis == "MCI").astype("int64")
    return Cohort(markers, table.subject, label, table.filter(["age"]), None, "MCI", "Unimpaired")


def place(cohort: Cohort) -> Array:
    """For each row, its subject's place in a queue in which the diagnoses alternate."""
    labels = pd.Series(cohort.subject_labels)
    return (2 * labels.groupby(labels).cumcount() + labels).to_numpy()[cohort.subject_codes]


def turn(cohort: Cohort) -> Array:
    """For each row, how many conversations of its subject came before."""
    return cohort.label.groupby(cohort.subject_codes).cumcount().to_numpy()


def divide(population: Cohort, subjects: int) -> tuple[Cohort, Cohort]:
    """A study of this many subjects, and the rest, who are new to it."""
    inside = place(population) < subjects
    return population.take(inside), population.take(~inside)


def predict(result: Result, new: Cohort) -> dict[str, Array]:
    """Each pipeline's probabilities for new conversations: (splits, rows)."""
    rows = all_rows(new)
    found = [fit.predict(result.settings, fit.scale(rows)) for fit in result.fits.values()]
    return {name: np.array([each[name] for each in found]) for name in found[0]}


def subject_scores(cohort: Cohort, probabilities: Array) -> Array:
    """One model's probabilities for the rows -> (subjects,), as in `cohort.subject_labels`."""
    return BySubject(cohort.subject_codes).mean(probabilities.reshape(-1, 1))[:, 0]


def subject_auc(cohort: Cohort, probabilities: Array) -> float:
    return float(auc(cohort.subject_labels == 1, subject_scores(cohort, probabilities)))
