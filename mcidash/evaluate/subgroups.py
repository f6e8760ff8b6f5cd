"""The metrics within groups of subjects (Table 4 of Hoang et al. 2024)."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mcidash.cohort.bands import MAX_GROUPS, groups
from mcidash.cohort.cohort import Cohort
from mcidash.errors import InputError, listing
from mcidash.evaluate.intervals import MIN_SUBJECTS, over_subjects
from mcidash.evaluate.metrics import METRICS, Tallies, most_behind, subjects_behind, tallies
from mcidash.evaluate.units import by_level, positions
from mcidash.steps import Array

_COLUMNS = [
    *("group", "impaired", "unimpaired", "pipeline", "level", "metric"),
    *("mean", "sd", "splits", "low", "high", "too_few"),
]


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
    grouped = groups(cohort.attributes[by], cohort.subject, cuts).cat
    if (count := len(grouped.categories)) > MAX_GROUPS:
        raise InputError(f'"{by}" makes {count} groups; the limit is {MAX_GROUPS}.')
    by_row = np.zeros(cohort.label.index.max() + 1, np.int8)
    by_row[cohort.label.index] = grouped.codes
    group, where = by_row[predictions.row], positions(predictions)
    lines = []
    for pipeline, _, rows in by_level(predictions, ["row"]):
        own = group[where[pipeline]]
        for code in np.flatnonzero(np.bincount(own)):
            members = rows.take(np.flatnonzero(own == code))
            subjects = members.of_subjects()
            sizes = subjects.subjects_by_class()
            share = sum(sizes) / len(cohort.subject_labels)
            for level, units in (("row", members), ("subject", subjects)):
                figures = _describe(tallies(units), subjects_behind(*sizes), share)
                keys = grouped.categories[code], *sizes, pipeline, level
                lines += [(*keys, *line) for line in zip(METRICS, *figures, strict=True)]
    return in_groups([pd.DataFrame(lines, columns=_COLUMNS)])


def in_groups(summaries: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Several pipelines' summaries as one, group by group."""
    table = pd.concat(summaries)
    return table.iloc[pd.factorize(table.group)[0].argsort(kind="stable")].reset_index(drop=True)


def _describe(cells: Tallies, fewest: Array, share: float) -> list[Array]:
    """For each metric: mean, sd, splits, low, high, too_few."""
    scores = cells.per_split().to_numpy()
    splits, total = np.isfinite(scores).sum(axis=0), np.nansum(scores, axis=0)
    mean = total / np.where(splits > 0, splits, np.nan)
    sd = np.sqrt(np.nansum(np.square(scores - mean), 0) / np.where(splits > 1, splits - 1, np.nan))
    without_each = _without_each_subject(cells, mean, splits)
    low, high = over_subjects(mean, without_each, fewest, most_behind(fewest), share)
    too_few = (fewest < MIN_SUBJECTS) | (splits == 0)
    mean, sd, low, high = np.where(too_few, np.nan, [mean, sd, low, high])
    return [mean, sd, splits, low, high, too_few]


def _without_each_subject(cells: Tallies, mean: Array, splits: Array) -> Array:
    """The `mean` over this many splits, had each subject not been scored: (subjects, metrics)."""
    before, after = cells.with_and_without()
    subjects, who = np.unique(cells.subject, return_inverse=True)
    total, count = (np.tile(1.0 * sums, (len(subjects), 1)) for sums in (mean * splits, splits))
    np.add.at(total, who, np.nan_to_num(after) - np.nan_to_num(before))
    np.add.at(count, who, 1.0 * np.isnan(before) - np.isnan(after))
    return np.divide(total, count, out=np.tile(mean, (len(total), 1)), where=count > 0)
