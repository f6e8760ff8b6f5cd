"""Paired differences between pipelines, which were scored on the same splits."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from mcidash.cohort.cohort import Cohort
from mcidash.errors import InputError, listing
from mcidash.evaluate import metrics
from mcidash.evaluate.intervals import standard_error
from mcidash.evaluate.splits import held_out_share
from mcidash.evaluate.units import LEVELS, by_level
from mcidash.steps import Array

_COLUMNS = ["pipeline", "reference", "difference", "low", "high", "p", "p_holm", "verdict"]
_SENTENCES = {
    "better": "{0} is better than {1} in {measure}.",
    "worse": "{0} is worse than {1} in {measure}.",
    "unclear": "With {limit}, we can't tell whether {0} is better or worse than {1} in {measure}.",
}
_FEW_SPLITS = 10


def scores(predictions: pd.DataFrame, level: str = "subject", metric: str = "auc") -> pd.DataFrame:
    """One metric: (splits, pipelines). The columns' axis bears its name."""
    for given, known in ((level, LEVELS), (metric, metrics.METRICS)):
        if given not in known:
            raise InputError(f'"{given}" is none of {listing(known)}.')
    table = pd.DataFrame(
        {
            pipeline: metrics.tallies(units).per_split()[metric]
            for pipeline, _, units in by_level(predictions, [level])
        }
    )
    name = metric.upper() if metric in ("auc", "f1") else metric
    return table.rename_axis(columns=f"{'conversation' if level == 'row' else level} {name}")


def compare(cohort: Cohort, values: pd.DataFrame, reference: str | None = None) -> pd.DataFrame:
    """Each pipeline's `scores` against the reference's, or against every other's."""
    if reference is None:
        return paired(cohort, values, list(combinations(values, 2)))
    if reference not in values:
        raise InputError(f'There is no pipeline "{reference}". This run has {listing(values, 20)}.')
    return paired(cohort, values, [(name, reference) for name in values if name != reference])


def paired(
    cohort: Cohort,
    values: pd.DataFrame,
    pairs: Sequence[tuple[str, str]],
    share: float | None = None,
) -> pd.DataFrame:
    """Columns: pipeline, reference, difference, low, high, p, p_holm, verdict, sentence."""
    if not pairs:
        return pd.DataFrame(columns=[*_COLUMNS, "sentence"])
    gaps = pd.DataFrame({index: values[a] - values[b] for index, (a, b) in enumerate(pairs)})
    # Where pipelines hardly ever disagree, as near a perfect score, the splits show almost no
    # variance. No difference is known more finely than half a subject of the rarer diagnosis.
    finest = 0.5 / cohort.fewest
    error = np.hypot(standard_error(gaps, share or held_out_share(cohort)), finest)
    mean, half = gaps.mean(), stdtrit(len(gaps) - 1, 0.975) * error
    table = pd.DataFrame(pairs, columns=["pipeline", "reference"])
    table = table.assign(
        difference=mean, low=(mean - half).clip(-1), high=(mean + half).clip(None, 1)
    )
    table["p"] = 2 * stdtr(len(gaps) - 1, -mean.abs() / error)
    table["p_holm"] = holm(table.p.to_numpy())
    direction = np.where(table.difference > 0, "better", "worse")
    table["verdict"] = np.where(table.p_holm < 0.05, direction, "unclear")
    limit = (
        "so few splits" if len(gaps) < _FEW_SPLITS else f"{len(cohort.subject_labels):,} subjects"
    )
    sentences = [
        _SENTENCES[verdict].format(*pair, limit=limit, measure=values.columns.name)
        for verdict, pair in zip(table.verdict, pairs, strict=True)
    ]
    return table[_COLUMNS].assign(sentence=sentences)


def holm(p: Array) -> Array:
    """P-values adjusted so that the chance of any false finding among them is held."""
    order, adjusted = np.argsort(p), np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)
