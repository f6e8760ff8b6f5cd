"""95% intervals that allow for the same subjects recurring from split to split."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from mcidash.steps import Array

MIN_SUBJECTS = 5  # of each class that a figure rests on; with fewer it cannot be judged


def standard_error(values: pd.DataFrame, held_out_share: Array | float) -> pd.Series:
    """Of each mean over splits: (splits, quantities) -> (quantities,).

    SD / √splits would shrink to nothing with more splits, although they bring no new subjects.
    Scoring all subjects would leave `held_out_share` of one split's variance. Each subject also
    helps train the models that score the others, which up to doubles that. Nadeau and Bengio
    allow a quarter more instead, and cover under 90% when the signal is weak.
    """
    return values.std() * np.sqrt(1 / len(values) + 2 * held_out_share)


def over_splits(values: pd.DataFrame, held_out_share: Array | float) -> pd.DataFrame:
    """(splits, quantities) -> each quantity's mean, sd, and t interval as low and high."""
    mean, half = values.mean(), standard_error(values, held_out_share)
    half *= stdtrit(len(values) - 1, 0.975)
    return pd.DataFrame({"mean": mean, "sd": values.std(), "low": mean - half, "high": mean + half})


def of_shares(
    values: pd.DataFrame,
    held_out_share: Array | float,
    fewest: Array | int,
    most: Array | float = np.inf,
) -> pd.DataFrame:
    """The same for quantities from 0 to 1, whose variance shrinks towards either end.

    Splits that all agree, as on a perfect score, give no variance but no certainty either. The
    sample size is then `fewest`, the number of subjects that a quantity rests on. It is never
    more than `most`.
    """
    mean, variance = values.mean(), standard_error(values, held_out_share) ** 2
    size = (mean * (1 - mean) / variance).mask(variance < 1e-20, fewest)
    low, high = wilson(mean.to_numpy(), np.minimum(size.to_numpy(), most), np.array(len(values)))
    return pd.DataFrame({"mean": mean, "sd": values.std(), "low": low, "high": high})


def over_subjects(
    estimate: Array, without_each: Array, fewest: Array, most: Array | float, share: float
) -> tuple[Array, Array]:
    """Bounds for shares, from their values with each subject left out: (subjects, shares).

    The jackknife variance gives an effective sample size, and that a Wilson interval, which stays
    inside 0 to 1. Where subjects agree perfectly there is no variance to go by, and the size is
    `fewest`, the number of subjects that it rests on. It is never more than `most`.

    These subjects are also this `share` of those who trained the models, which adds as much again.
    """
    subjects = len(without_each)
    variance = (1 + share) * (subjects - 1) * without_each.var(axis=0)
    size = np.divide(
        estimate * (1 - estimate), variance, out=fewest.astype(float), where=variance > 1e-12
    )
    return wilson(estimate, np.minimum(size, most), fewest)


def wilson(estimate: Array, size: Array, fewest: Array) -> tuple[Array, Array]:
    spread = stdtrit(fewest - 1, 0.975) ** 2 / np.where(size > 0, size, np.nan)
    centre = (estimate + spread / 2) / (1 + spread)
    half = np.sqrt(spread * estimate * (1 - estimate) + spread**2 / 4) / (1 + spread)
    return np.clip(centre - half, 0, estimate), np.clip(centre + half, estimate, 1)
