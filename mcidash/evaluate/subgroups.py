"""The metrics within groups of subjects (Table 4 of Hoang et al. 2024)."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mcidash.cohort.bands import MAX_GROUPS, groups
from mcidash.cohort.cohort import Cohort
from mcidash.errors import InputError, listing
from mcidash.evaluate.intervals import MIN_SUBJECTS, over_subjects
from mcidash.evaluate.metrics import (
    by_level,
    most_behind,
    per_split,
    subjects_behind,
    tallies,
    with_and_without,
)
from mcidash.steps import Array


def summarize(
    cohort: Cohort, predictions: pd.DataFrame, by: str, cuts: Sequence[float] | None = None
) -> pd.DataFrame:
    """Columns: group, impaired, unimpaired, pipeline, level, metric, mean, sd, splits, low, high,
    and too_few, which leaves the figures blank.

    `impaired` and `unimpaired` count the group's subjects that have been held out, and `splits`
    the splits that held out the classes that the metric needs.
    """
    if by not in cohort.attributes:
        known = listing(cohort.attributes) or "none"
        raise InputError(f'"{by}" is not a covariate or the site. This cohort has: {known}.')
    group = groups(cohort.attributes[by], cohort.subject, cuts).loc[predictions.row]
    if (count := len(group.cat.categories)) > MAX_GROUPS:
        raise InputError(f'"{by}" makes {count} groups; the limit is {MAX_GROUPS}.')
    parts = {}
    for name, members in predictions.groupby(group.array, observed=True):
        labels = members.groupby("subject").label.first()
        impaired, unimpaired = int(labels.sum()), int((1 - labels).sum())
        fewest = subjects_behind(impaired, unimpaired)
        for pipeline, level, units in by_level(members):
            table = _describe(tallies(units), fewest, len(labels) / len(cohort.subject_labels))
            parts[name, impaired, unimpaired, pipeline, level] = table
    names = ["group", "impaired", "unimpaired", "pipeline", "level", "metric"]
    return pd.concat(parts, names=names).reset_index()


def _describe(cells: pd.DataFrame, fewest: Array, share: float) -> pd.DataFrame:
    scores = per_split(cells)
    mean = scores.mean()
    without_each, most = _without_each_subject(cells, scores), most_behind(fewest)
    low, high = over_subjects(mean.to_numpy(), without_each, fewest, most, share)
    columns = {"mean": mean, "sd": scores.std(), "splits": scores.count(), "low": low, "high": high}
    table = pd.DataFrame(columns).assign(too_few=(fewest < MIN_SUBJECTS) | mean.isna())
    table.loc[table.too_few, ["mean", "sd", "low", "high"]] = np.nan
    return table


def _without_each_subject(cells: pd.DataFrame, scores: pd.DataFrame) -> Array:
    """The mean over splits, had each subject not been scored: (subjects, metrics)."""
    before, after = with_and_without(cells)

    def by_subject(values: Array) -> Array:
        return pd.DataFrame(values, cells.index).groupby("subject").sum().to_numpy()

    total = scores.sum().to_numpy() + by_subject(after) - by_subject(before)
    count = scores.count().to_numpy() + by_subject(~np.isnan(after)) - by_subject(~np.isnan(before))
    estimate = np.tile(scores.mean().to_numpy(), (len(total), 1))
    return np.divide(total, count, out=estimate, where=count > 0)
