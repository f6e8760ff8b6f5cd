"""How far a subject's probability would move with another training cohort and other conversations.

Both variances are jackknife estimates on the scale of log odds. A bootstrap would put copies of a
subject on both sides of the folds that some pipelines make within their training subjects.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit, stdtrit

from mcidash.evaluate.pipeline import SplitFit
from mcidash.evaluate.settings import Settings
from mcidash.model import scoring
from mcidash.model.info import ModelInfo
from mcidash.steps import Array, Rows

_GROUPS = 10  # a subject's conversations are left out a tenth at a time
_COHORT_WEIGHT = 4  # the training cohort's variance counts as this many of the subject's own


def bounds(
    info: ModelInfo, whole: SplitFit, refits: Sequence[SplitFit], raw: Rows, probability: Array
) -> tuple[Array, Array]:
    """Each subject's 95% interval."""
    again = [scoring.log_odds(scoring.of_subjects(fit, info.settings, raw)) for fit in refits]
    # Refits share most of their subjects, so they vary less than fits to fresh cohorts would.
    from_cohort = np.var(again, axis=0, ddof=1) * (1 - info.held_out_share) / info.held_out_share
    variance = from_cohort + _from_conversations(info, whole, raw)
    centre = scoring.log_odds(probability)
    half = stdtrit(len(refits) - 1, 0.975) * np.sqrt(variance)
    low, high = expit(centre - half), expit(centre + half)
    return np.minimum(low, probability), np.maximum(high, probability)


def conversation_variances(fit: SplitFit, settings: Settings, raw: Rows) -> pd.Series:
    """Between the log odds that a subject's conversations get singly, for those with several."""
    alone = scoring.of_rows(fit, settings, replace(raw, subject=np.arange(len(raw.x))))
    return pd.Series(scoring.log_odds(alone)).groupby(raw.subject).var().dropna()


def _from_conversations(info: ModelInfo, fit: SplitFit, raw: Rows) -> Array:
    """A few conversations say little about their own spread, so the cohort's is mixed in."""
    sizes = np.bincount(raw.subject)
    groups = np.minimum(sizes, _GROUPS)
    # Dealt out by their content, so that the order of the table's rows does not matter.
    order = np.lexsort((np.nansum(raw.x, axis=1), raw.subject))
    group = (np.argsort(order) - (sizes.cumsum() - sizes)[raw.subject]) % _GROUPS
    only = sizes[raw.subject] == 1
    kept = (raw.take((group != index) | only) for index in range(groups.max()))
    without = scoring.log_odds(np.array([scoring.of_subjects(fit, info.settings, k) for k in kept]))
    freedom = groups - 1
    own = freedom * without.var(axis=0, where=np.arange(len(without))[:, None] < groups)
    if info.conversation_variance is None:
        return own
    usual = info.conversation_variance / sizes
    return (freedom * own + _COHORT_WEIGHT * usual) / (freedom + _COHORT_WEIGHT)
