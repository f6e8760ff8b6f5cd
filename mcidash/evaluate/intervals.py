"""95% intervals that allow for the same subjects recurring from split to split."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from mcidash.steps import Array


def over_splits(values: pd.DataFrame, held_out_ratio: float) -> pd.DataFrame:
    """(splits, quantities) -> each quantity's mean, sd, low and high.

    The corrected t interval of Nadeau and Bengio. SD / √splits would shrink to nothing with more
    splits, although they bring no new subjects.
    """
    splits, mean, sd = len(values), values.mean(), values.std()
    half = stdtrit(splits - 1, 0.975) * sd * np.sqrt(1 / splits + held_out_ratio)
    return pd.DataFrame({"mean": mean, "sd": sd, "low": mean - half, "high": mean + half})


def over_subjects(estimate: Array, without_each: Array, fewest: Array) -> tuple[Array, Array]:
    """Bounds for shares, from their values with each subject left out: (subjects, shares).

    The jackknife variance gives an effective sample size, and that a Wilson interval, which stays
    inside 0 to 1. Where subjects agree perfectly there is no variance to go by, and the size is
    `fewest`, the number of subjects that the share rests on.
    """
    subjects = len(without_each)
    variance = (subjects - 1) * without_each.var(axis=0)
    size = np.divide(
        estimate * (1 - estimate), variance, out=fewest.astype(float), where=variance > 1e-12
    )
    return wilson(estimate, size, fewest)


def wilson(estimate: Array, size: Array, fewest: Array) -> tuple[Array, Array]:
    spread = stdtrit(fewest - 1, 0.975) ** 2 / np.where(size > 0, size, np.nan)
    centre = (estimate + spread / 2) / (1 + spread)
    half = np.sqrt(spread * estimate * (1 - estimate) + spread**2 / 4) / (1 + spread)
    return np.clip(centre - half, 0, estimate), np.clip(centre + half, estimate, 1)
