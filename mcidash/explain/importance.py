"""Permutation importance through the whole pipeline (Table 5 of Hoang et al. 2024)."""

import numpy as np
import pandas as pd
from scipy.special import expit

from mcidash.cohort.cohort import Cohort
from mcidash.errors import InputError
from mcidash.evaluate.intervals import over_splits
from mcidash.evaluate.metrics import auc
from mcidash.evaluate.parallel import Progress, in_order, no_progress
from mcidash.evaluate.result import Result
from mcidash.evaluate.splits import all_rows, held_out, held_out_share, stream
from mcidash.evaluate.units import LEVELS
from mcidash.explain.changes import Changes
from mcidash.explain.groups import members
from mcidash.steps import Array, Rows, as_names


def permutation_importance(
    result: Result,
    *,
    by: str = "marker",
    repeats: int | None = None,
    progress: Progress = no_progress,
) -> pd.DataFrame:
    """How far the held-out AUC drops when one marker is shuffled among the held-out rows.

    Columns: pipeline, level, marker, mean, sd, low, high, over the splits; most important first.
    `by` "family" or "cluster" shuffles such a group together, and `members` then lists it.
    By default there are enough `repeats` in each split to make 100 shuffles in all, up to ten.
    """
    return summarize(result.cohort, auc_drops(result, by, repeats=repeats, progress=progress))


def repeats_for(splits: int, repeats: int | None = None) -> int:
    if repeats is not None and repeats < 1:
        raise InputError("There must be at least one repeat.")
    return repeats or min(10, -(-100 // splits))


def auc_drops(
    result: Result, by: str, *, repeats: int | None = None, progress: Progress = no_progress
) -> pd.DataFrame:
    """Columns: pipeline, level, marker, split, drop, and a group's members."""
    result.cohort.require_labels()
    count, groups = repeats_for(len(result.fits), repeats), members(result.cohort, by)
    rows = all_rows(result.cohort)
    pipelines = [pipeline.name for pipeline in result.settings.explained]
    if not (pipelines and groups):
        return pd.DataFrame(columns=["pipeline", "level", "marker", "split", "drop"])
    position = {name: index for index, name in enumerate(result.cohort.markers)}
    columns = [[position[name] for name in group] for group in groups.values()]
    drops = in_order(
        lambda split, _: _split_drops(result, rows, columns, split, count),
        list(result.fits),
        result.settings.methods,
        progress,
        unit_bytes=2 * rows.x.nbytes,
    )
    index = pd.MultiIndex.from_product(
        [pipelines, LEVELS, groups, result.fits], names=["pipeline", "level", "marker", "split"]
    )
    table = pd.DataFrame({"drop": np.stack([*drops], axis=-1).ravel()}, index).reset_index()
    if by != "marker":
        listed = {name: as_names(group) for name, group in groups.items()}
        table["members"] = table.marker.map(listed).astype("category")
    return table


def summarize(cohort: Cohort, drops: pd.DataFrame) -> pd.DataFrame:
    if drops.empty:
        return pd.DataFrame(columns=["pipeline", "level", "marker", "mean", "sd", "low", "high"])
    parts = {
        key: over_splits(
            part.pivot(index="split", columns="marker", values="drop"), held_out_share(cohort)
        ).sort_values("mean", ascending=False, kind="stable")
        for key, part in drops.groupby(["pipeline", "level"], sort=False)
    }
    table = pd.concat(parts, names=["pipeline", "level", "marker"]).reset_index()
    if "members" in drops:
        table["members"] = table.marker.map(drops.groupby("marker").members.first().astype("str"))
    return table


def _split_drops(
    result: Result, rows: Rows, groups: list[list[int]], split: int, repeats: int
) -> Array:
    """(pipelines, levels, groups of columns)."""
    fit, settings = result.fits[split], result.settings
    held = held_out(result.cohort, settings.seed, split)
    # Imputing and scaling act on one cell at a time, so shuffling after them changes nothing.
    test = fit.scale(rows.take(held))
    positive = result.cohort.label.to_numpy()[held] == 1
    order = np.argsort(test.subject, kind="stable")
    _, starts, sizes = np.unique(test.subject[order], return_index=True, return_counts=True)
    positive_subject = positive[order][starts]

    def scores(log_odds: Array) -> Array:
        """(variants, rows) -> (levels, variants)."""
        risks = expit(log_odds)
        means = np.add.reduceat(risks[:, order], starts, axis=1) / sizes
        return np.array([auc(positive, risks), auc(positive_subject, means)])

    rng = stream(settings.seed, split, "importance")
    drops = np.zeros((len(settings.explained), len(LEVELS), len(groups)))
    for _ in range(repeats):
        shuffled = test.with_x(test.x[rng.permutation(len(test.x))])
        for pipeline, own in zip(settings.explained, drops, strict=True):
            changes = Changes(fit, pipeline, test, shuffled)
            own += scores(changes.log_odds(changes.before[None]))
            for first in range(0, len(groups), changes.block):
                some = slice(first, first + changes.block)
                sums = changes.of_groups(groups[some])
                sums += changes.before
                own[:, some] -= scores(changes.log_odds(sums))
    return drops / repeats
