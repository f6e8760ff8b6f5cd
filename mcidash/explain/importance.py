"""Permutation importance through the whole pipeline (Table 5 of Hoang et al. 2024)."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mcidash.cohort.cohort import Cohort
from mcidash.errors import InputError
from mcidash.evaluate.intervals import over_splits
from mcidash.evaluate.metrics import LEVELS, auc
from mcidash.evaluate.parallel import Progress, gather, no_progress
from mcidash.evaluate.result import Result
from mcidash.evaluate.splits import all_rows, held_out, held_out_share, stream
from mcidash.steps import Array, Rows

_BLOCK_CELLS = 2**19  # shuffled copies of the held-out rows that go through at once


def permutation_importance(
    result: Result, *, repeats: int | None = None, progress: Progress = no_progress
) -> pd.DataFrame:
    """How far the held-out AUC drops when one marker is shuffled among the held-out rows.

    Columns: pipeline, level, marker, mean, sd, low, high, over the splits; most important first.
    By default there are enough `repeats` in each split to make 100 shuffles in all, up to ten.
    """
    return summarize(result.cohort, auc_drops(result, repeats=repeats, progress=progress))


def auc_drops(
    result: Result, *, repeats: int | None = None, progress: Progress = no_progress
) -> pd.DataFrame:
    """Columns: pipeline, level, marker, split, drop."""
    count = min(10, -(-100 // len(result.fits))) if repeats is None else repeats
    if count < 1:
        raise InputError("Permutation importance needs at least one repeat.")
    rows = all_rows(result.cohort)
    pipelines = [p.name for p in result.settings.pipelines if not p.is_reference]
    if not pipelines:
        return pd.DataFrame(columns=["pipeline", "level", "marker", "split", "drop"])
    explained = replace(result, settings=result.settings.only(*pipelines))
    drops = gather(
        lambda split, _: _split_drops(explained, rows, split, count),
        list(result.fits),
        result.settings.methods,
        progress,
        unit_bytes=2 * rows.x.nbytes,
    )
    index = pd.MultiIndex.from_product(
        [pipelines, LEVELS, result.cohort.markers.columns, result.fits],
        names=["pipeline", "level", "marker", "split"],
    )
    values = np.stack(drops, axis=-1)
    return pd.DataFrame({"drop": values.ravel()}, index).reset_index()


def summarize(cohort: Cohort, drops: pd.DataFrame) -> pd.DataFrame:
    if drops.empty:
        return pd.DataFrame(columns=["pipeline", "level", "marker", "mean", "sd", "low", "high"])
    parts = {
        key: over_splits(
            part.pivot(index="split", columns="marker", values="drop"), held_out_share(cohort)
        ).sort_values("mean", ascending=False, kind="stable")
        for key, part in drops.groupby(["pipeline", "level"], sort=False)
    }
    return pd.concat(parts, names=["pipeline", "level", "marker"]).reset_index()


def _split_drops(result: Result, rows: Rows, split: int, repeats: int) -> Array:
    """(pipelines, levels, markers)."""
    fit, settings = result.fits[split], result.settings
    held = held_out(result.cohort, settings.seed, split)
    # Imputing and scaling act on one cell at a time, so shuffling after them changes nothing.
    test = fit.scale(rows.take(held))
    positive = result.cohort.label.to_numpy()[held] == 1
    order = np.argsort(test.subject, kind="stable")
    _, starts, sizes = np.unique(test.subject[order], return_index=True, return_counts=True)
    positive_subject = positive[order][starts]

    def scores(variants: Array) -> Array:
        """(variants, rows, markers) -> (pipelines, levels, variants)."""
        aucs = []
        for risks in fit.predict(settings, test.with_x(variants)).values():
            means = np.add.reduceat(risks[:, order], starts, axis=1) / sizes
            aucs.append(
                [[auc(positive, r) for r in risks], [auc(positive_subject, m) for m in means]]
            )
        return np.array(aucs)

    rng = stream(settings.seed, split, "importance")
    markers = test.x.shape[1]
    block = np.tile(test.x, (int(np.clip(_BLOCK_CELLS // test.x.size, 1, markers)), 1, 1))
    intact = scores(block)[..., :1]
    drops = np.zeros((*intact.shape[:2], markers))
    for _ in range(repeats):
        shuffled = test.x[rng.permutation(len(test.x))]
        for first in range(0, markers, len(block)):
            columns = np.arange(first, min(first + len(block), markers))
            block[columns - first, :, columns] = shuffled[:, columns].T
            drops[..., columns] += intact - scores(block)[..., : len(columns)]
            block[columns - first, :, columns] = test.x[:, columns].T
    return drops / repeats
