"""How much of the markers each covariate, and the site, still explains in held-out subjects."""

import numpy as np
import pandas as pd

from mcidash.evaluate.result import Result
from mcidash.evaluate.splits import all_rows, held_out
from mcidash.fitting.subjects import BySubject
from mcidash.steps import Array, covariate_arrays

SPLITS = 30
LEFT = "explained_by:"  # starts the column of each covariate


def covariates_left(result: Result) -> pd.DataFrame:
    """Shares of the harmonized markers' variance: (harmonizers, covariates and the site)."""
    cohort, rows = result.cohort, all_rows(result.cohort)
    attributes, names = covariate_arrays(cohort.attributes), result.settings.before_and_after
    shares = []
    for split in list(result.fits)[:SPLITS]:
        held, fit = held_out(cohort, result.settings.seed, split), result.fits[split]
        scaled = fit.scale(rows.take(held))
        for name in names:
            x = fit.harmonize(name, scaled).x
            shares.append([explained(x, scaled.subject, v[held]) for v in attributes.values()])
    table = pd.DataFrame(shares, names * (len(shares) // len(names)), list(attributes), float)
    return table.groupby(level=0, sort=False).mean().add_prefix(LEFT)


def explained(x: Array, subject: Array, values: Array) -> float:
    """The share of variance that the values explain, less what they would by chance.

    This is adjusted R², averaged over markers, with a subject's mean as the observation: their
    rows are not independent. A subject with several values gives an observation for each.
    """
    known = values != "" if values.dtype.kind == "U" else ~np.isnan(values)
    levels, level = np.unique(values[known], return_inverse=True)
    if len(levels) < 2:
        return np.nan
    x, cells = x[known], BySubject(subject[known] * len(levels) + level)
    level = level[cells.first]
    design = np.eye(len(levels))[level] if values.dtype.kind == "U" else levels[level, None]
    design, means = (part - part.mean(axis=0) for part in (design, cells.mean(x)))
    slopes, _, rank, _ = np.linalg.lstsq(design, means, rcond=1e-8)
    if len(means) - rank < 3:
        return np.nan
    unexplained = np.square(means - design @ slopes).sum(axis=0) / (len(means) - 1 - rank)
    total = x.var(axis=0, dtype=np.float64)
    shares = (means.var(axis=0, ddof=1) - unexplained)[total > 1e-10] / total[total > 1e-10]
    return float(shares.mean()) if len(shares) else np.nan
