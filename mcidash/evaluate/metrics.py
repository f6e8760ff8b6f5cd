"""AUC, F1, accuracy, sensitivity and specificity, as pure functions of the predictions.

Every metric is a ratio of five sums, the tallies. Keeping them for each subject in each split
makes it cheap to ask what a metric would be without that subject.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from mcidash.cohort.cohort import Cohort
from mcidash.evaluate.intervals import of_shares
from mcidash.evaluate.splits import held_out_share
from mcidash.steps import Array

METRICS = ("auc", "f1", "accuracy", "sensitivity", "specificity")
LEVELS = ("row", "subject")
TALLIES = ["positives", "negatives", "true_positives", "true_negatives", "pairs"]


def by_level(
    predictions: pd.DataFrame, levels: Sequence[str] = LEVELS
) -> Iterator[tuple[str, str, pd.DataFrame]]:
    """For each pipeline and level, what is scored: split, subject, label, score and the call.

    A subject's score is the mean probability of their rows, and their call the majority vote.
    """
    for pipeline, part in predictions.groupby("pipeline", sort=False):
        rows = pd.DataFrame(
            {
                "split": part.split,
                "subject": pd.factorize(part.subject)[0],
                "label": part.label,
                "score": part.probability,
                "called": part.probability > 0.5,
            }
        )
        if "row" in levels:
            yield pipeline, "row", rows
        if "subject" in levels:
            grouped = rows.groupby(["split", "subject"], as_index=False)
            subjects, ends = grouped.mean(), grouped.score.agg(["min", "max"])
            # The rounding of a mean must not break a tie between subjects with one same score.
            score = subjects.score.clip(ends["min"], ends["max"])
            yield pipeline, "subject", subjects.assign(score=score, called=subjects.called > 0.5)


def _above(scores: Array, others: Array) -> Array:
    """How many of the others each score exceeds, with ties counting half."""
    others = np.sort(others)
    return (others.searchsorted(scores, "left") + others.searchsorted(scores, "right")) / 2


def auc(positive: Array, scores: Array) -> Array:
    """(units,) and (..., units) -> (...)."""
    # Sorted queries are several times faster to look up.
    cases, controls = (np.sort(np.atleast_2d(scores)[:, own]) for own in (positive, ~positive))
    wins = [
        others.searchsorted(own, "left").sum() + others.searchsorted(own, "right").sum()
        for own, others in zip(cases, controls, strict=True)
    ]
    return np.reshape(wins, scores.shape[:-1]) / (2 * cases.shape[1] * controls.shape[1])


def tallies(units: pd.DataFrame) -> pd.DataFrame:
    """The tallies of each (split, subject). `pairs` counts their rightly ordered pairs."""
    positive, called = units.label.to_numpy() == 1, units.called.to_numpy()
    scores, pairs = units.score.to_numpy(), np.empty(len(units))
    for members in units.groupby("split").indices.values():
        cases, controls = members[positive[members]], members[~positive[members]]
        pairs[cases] = _above(scores[cases], scores[controls])
        pairs[controls] = _above(-scores[controls], -scores[cases])
    columns = np.column_stack([positive, ~positive, positive & called, ~positive & ~called, pairs])
    each = pd.DataFrame(columns, units.index, TALLIES)
    return each.groupby([units.split, units.subject]).sum()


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


def with_and_without(cells: pd.DataFrame) -> tuple[Array, Array]:
    """For each (split, subject): the split's metrics, and the same without that subject."""
    totals = cells.groupby("split").transform("sum").to_numpy()
    own = cells.assign(pairs=2 * cells.pairs).to_numpy()  # a pair goes from both of its ends
    return from_tallies(totals), from_tallies(totals - own)


def per_split(cells: pd.DataFrame) -> pd.DataFrame:
    """Tallies by (split, subject) -> metrics by split."""
    totals = cells.groupby("split").sum()
    return pd.DataFrame(from_tallies(totals.to_numpy()), totals.index, list(METRICS))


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
        labels = units.groupby("subject").label.first()
        fewest = subjects_behind(labels.sum(), (1 - labels).sum())
        scores = per_split(tallies(units))
        widened = share * _threshold_drift(scores)
        parts[pipeline, level] = of_shares(scores, widened, fewest, most_behind(fewest))
    return pd.concat(parts, names=["pipeline", "level", "metric"]).reset_index()
