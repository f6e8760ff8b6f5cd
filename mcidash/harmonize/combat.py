"""ComBat (Johnson, Li and Rabinovic 2007): each site's shift and spread, by empirical Bayes.

marker = mean + covariates' effect + site's shift + site's spread × noise. The diagnosis takes no
part, so new rows need none.
"""

from collections.abc import Sequence

import numpy as np

from mcidash.fitting import design
from mcidash.steps import Array, FitContext, Params, Rows

_ITERATIONS, _TOLERANCE = 200, 1e-6


def fit(stack: Sequence[Rows], context: FitContext) -> list[Params]:
    return [_fit_one(rows) for rows in stack]


def apply(params: Params, rows: Rows) -> Array:
    """Rows of a blank site, or of one that was not fitted, come back as they are."""
    assert rows.site is not None
    expected = params["intercept"] + design.apply(params, rows) @ params["slopes"]
    harmonized = rows.x.copy()
    for site, shift, spread in zip(
        params["sites"], params["shifts"], params["spreads"], strict=True
    ):
        own = rows.site == site
        residuals = rows.x[..., own, :] - expected[own] - shift
        harmonized[..., own, :] = residuals / spread + expected[own]
    return harmonized


def _fit_one(rows: Rows) -> Params:
    assert rows.site is not None
    # From a single subject, a site cannot be told from the person.
    sites = np.array(
        [s for s in np.unique(rows.site) if s and len(np.unique(rows.subject[rows.site == s])) > 1],
        dtype=str,
    )
    params = design.fit(rows)
    used = np.isin(rows.site, sites)
    x, covariates = rows.x[used].astype(np.float64), design.apply(params, rows)[used]
    member = rows.site[used, None] == sites
    share = member / member.sum(axis=0)

    # Slopes within sites. A covariate that only tells the sites apart then gets none.
    within = covariates - member @ (share.T @ covariates)
    slopes = np.linalg.lstsq(np.where(np.abs(within) > 1e-9, within, 0), x, rcond=1e-8)[0]
    adjusted = x - covariates @ slopes
    intercept = adjusted.sum(axis=0) / max(len(x), 1)
    residuals = adjusted - member @ (share.T @ adjusted)
    pooled = np.sqrt(np.square(residuals).sum(axis=0) / max(len(x), 1))
    varies = pooled > 1e-6

    shifts, variances = np.zeros((len(sites), len(pooled))), np.ones((len(sites), len(pooled)))
    if len(sites) > 1 and varies.any():
        standard = (adjusted - intercept)[:, varies] / pooled[varies]
        for index, own in enumerate(member.T):
            shifts[index, varies], variances[index, varies] = _posterior(standard[own])
    fitted = {"sites": sites, "shifts": shifts * pooled, "spreads": np.sqrt(variances)}
    return params | fitted | {"intercept": intercept, "slopes": slopes}


def _posterior(x: Array) -> tuple[Array, Array]:
    """One site's mean and variance of each marker, drawn towards those of its other markers."""
    rows, mean, variance = len(x), x.mean(axis=0), x.var(axis=0, ddof=1)
    squares = (rows - 1) * variance
    variance = np.where(variance > 1e-10, variance, 1)
    if len(mean) < 2 or variance.var() < 1e-12:  # too little to learn a prior from
        return mean, variance
    # A normal prior for the means and an inverse gamma for the variances, by their moments.
    centre, width = mean.mean(), mean.var(ddof=1)
    shape = 2 + variance.mean() ** 2 / variance.var(ddof=1)
    scale = variance.mean() * (shape - 1)
    for _ in range(_ITERATIONS):
        shift = (width * rows * mean + variance * centre) / (width * rows + variance)
        previous = variance
        variance = ((squares + rows * (mean - shift) ** 2) / 2 + scale) / (rows / 2 + shape - 1)
        if np.allclose(variance, previous, _TOLERANCE, 0):
            break
    return shift, variance
