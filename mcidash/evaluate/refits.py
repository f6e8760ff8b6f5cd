"""Questions that take new training: is a pipeline above chance, and would more subjects help?"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from threading import Event

import numpy as np
import pandas as pd

from mcidash.cohort.cohort import Cohort
from mcidash.errors import InputError
from mcidash.evaluate.comparisons import scores
from mcidash.evaluate.evaluation import stack_bytes, stacked
from mcidash.evaluate.intervals import of_shares
from mcidash.evaluate.parallel import Progress, in_order, no_progress
from mcidash.evaluate.pipeline import SplitFit, run_stack
from mcidash.evaluate.result import Result
from mcidash.evaluate.settings import Settings
from mcidash.evaluate.splits import all_rows, held_out_share, stream, trained_on
from mcidash.steps import Rows

SPLITS = 20
PERMUTATIONS, MAX_PERMUTATIONS = 99, 9999
_SHARES = (0.2, 0.4, 0.6, 0.8, 1)


def permutation_test(
    result: Result,
    pipeline: str | None = None,
    *,
    permutations: int = PERMUTATIONS,
    progress: Progress = no_progress,
) -> pd.DataFrame:
    """Subject AUC with the diagnoses shuffled between subjects, and everything refitted.

    Columns: pipeline, auc, null_mean, null_95 (its 95th percentile), p, permutations, splits.
    """
    nulls = null_aucs(result, pipeline, permutations=permutations, progress=progress)
    return summarize_nulls(nulls)


def check_permutations(count: int) -> None:
    if count not in range(19, MAX_PERMUTATIONS + 1):
        raise InputError(f"Permutations must be a whole number from 19 to {MAX_PERMUTATIONS:,}.")


def null_aucs(
    result: Result, pipeline: str | None, *, permutations: int, progress: Progress
) -> pd.DataFrame:
    """Columns: pipeline, permutation (0 for the true diagnoses), auc, splits."""
    check_permutations(permutations)
    result.cohort.require_labels()
    cohort, settings, splits = result.cohort, *_refitted(result, pipeline)
    rows = all_rows(cohort)

    def mean_aucs(permutation: int, stop: Event) -> pd.Series:
        labels = cohort.subject_labels
        if permutation:
            labels = stream(settings.seed, permutation, "permutation").permutation(labels)
        shuffled = replace(
            cohort, label=pd.Series(labels[cohort.subject_codes], cohort.label.index)
        )
        return _subject_aucs(refit(shuffled, rows, settings, splits, stop)).mean()

    found = in_order(
        mean_aucs,
        range(permutations + 1),
        settings.methods,
        progress,
        unit_bytes=stack_bytes(cohort, settings),
        device=settings.device,
    )
    table = pd.DataFrame(found).rename_axis("permutation").reset_index()
    return table.melt("permutation", var_name="pipeline", value_name="auc").assign(
        splits=len(splits)
    )


def summarize_nulls(nulls: pd.DataFrame) -> pd.DataFrame:
    lines = []
    for pipeline, part in nulls.groupby("pipeline", sort=False):
        true, shuffled = part.auc.iloc[0], part.auc.iloc[1:]
        lines.append(
            {
                "pipeline": pipeline,
                "auc": true,
                "null_mean": shuffled.mean(),
                "null_95": shuffled.quantile(0.95),
                "p": np.mean(part.auc >= true - 1e-12),  # the true diagnoses count as a shuffle
                "permutations": len(shuffled),
                "splits": part.splits.iloc[0],
            }
        )
    return pd.DataFrame(lines)


def learning_curve(
    result: Result, pipeline: str | None = None, *, progress: Progress = no_progress
) -> pd.DataFrame:
    """Subject AUC from fewer training subjects, on the same held-out ones.

    Columns: pipeline, subjects, mean, sd, low, high.
    """
    result.cohort.require_labels()
    cohort, settings, splits = result.cohort, *_refitted(result, pipeline)
    rows = all_rows(cohort)
    shares = {cohort.subject[trained_on(cohort, 0, 0, s)].nunique(): s for s in _SHARES}
    found = in_order(
        lambda share, stop: _subject_aucs(refit(cohort, rows, settings, splits, stop, share)),
        list(shares.values()),
        settings.methods,
        progress,
        unit_bytes=stack_bytes(cohort, settings),
        device=settings.device,
    )
    parts = {
        count: of_shares(aucs, held_out_share(cohort), cohort.fewest)
        for count, aucs in zip(shares, found, strict=True)
    }
    return pd.concat(parts, names=["subjects", "pipeline"]).swaplevel().reset_index()


def _refitted(result: Result, pipeline: str | None) -> tuple[Settings, list[int]]:
    settings = result.settings if pipeline is None else result.settings.only(pipeline)
    return settings, list(result.fits)[:SPLITS]


def refit(
    cohort: Cohort,
    rows: Rows,
    settings: Settings,
    splits: Sequence[int],
    stop: Event,
    share: float = 1,
    earlier: Mapping[int, SplitFit] | None = None,
) -> Result:
    """Train these splits, but for the steps of `earlier` fits, in the calling thread."""
    stacks = [
        run_stack(cohort, rows, settings, stack, stop, share, earlier)
        for stack in stacked(cohort, settings, splits)
    ]
    return Result.from_stacks(cohort, settings, stacks)


def _subject_aucs(result: Result) -> pd.DataFrame:
    return scores(result.predictions).rename_axis(columns=None)
