"""Who is unlike the training cohort, judged from the cohort's means and variances alone.

A subject's mean of each marker is measured in SDs of the training subjects' means, widened for a
subject with fewer conversations. Two distances sum that up: the average over the markers, and the
largest. Their limits come from training subjects who were left out of the means and variances.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from mcidash.errors import listing
from mcidash.fitting.subjects import folds
from mcidash.steps import Array, Params, Rows

_TAIL = 0.01  # of the fitted distribution of each distance, beyond its limit
_SINGLES = 10  # of each training subject's conversations are also judged one at a time
_MORE_BLANKS = 0.2  # than the training cohort's share of blank cells
_COVARIATE_SDS = 4
_FLOOR_SDS = 6  # of a marker's logarithm


@dataclass(frozen=True)
class _Means:
    """Of each subject's filled cells: (subjects, markers)."""

    mean: pd.DataFrame
    count: pd.DataFrame

    @classmethod
    def of(cls, x: Array, subject: Array) -> "_Means":
        grouped = pd.DataFrame(x).groupby(subject)
        return cls(grouped.mean(), grouped.count())

    def take(self, which: Array) -> "_Means":
        return _Means(self.mean[which], self.count[which])

    @property
    def noise(self) -> pd.DataFrame:
        """The share of one conversation's variance that is left in each mean."""
        return 1 / self.count.where(self.count > 0)

    def moments(self) -> Params:
        parts = {"centre": self.mean.mean(), "between": self.mean.var(), "noise": self.noise.mean()}
        return {name: part.to_numpy() for name, part in parts.items()}

    def deviations(self, params: Params) -> pd.DataFrame:
        """NaN for a marker that the subject lacks, or that did not vary in training."""
        extra = (self.noise - params["noise"]).clip(lower=0) * params["within"]
        spread = np.sqrt(params["between"] + extra)
        return (self.mean - params["centre"]) / spread.where(spread > 1e-10 * abs(params["centre"]))


def fit(raw: Rows, label: Array) -> Params:
    """`label` is each subject's."""
    means = _Means.of(raw.x, raw.subject)
    within = {"within": pd.DataFrame(raw.x).groupby(raw.subject).var().mean().fillna(0).to_numpy()}
    first = pd.Series(raw.subject).groupby(raw.subject).cumcount().to_numpy() < _SINGLES
    singles = _Means.of(raw.x[first], np.arange(first.sum()))
    limits = []
    for judged, who in ((means, np.arange(len(label))), (singles, raw.subject[first])):
        unseen = (
            judged.take(fold[who]).deviations(means.take(~fold).moments() | within)
            for fold in folds(label)
        )
        logs = np.log1p(_distances(pd.concat(unseen)))
        reach = stdtrit(len(label) - 1, 1 - _TAIL) * np.sqrt(1 + 1 / len(label))
        limits.append(np.expm1(logs.mean() + reach * logs.std()))
    numbers = {
        f"covariate.{position}": _plausible(pd.Series(values))
        for position, values in enumerate(raw.covariates.values())
        if values.dtype.kind == "f"
    }
    overall = {
        "floor": _floor(raw.x),
        "limits": np.array(limits),  # (all of a subject's conversations or one, distances)
        "usual_noise": np.mean(1 / np.bincount(raw.subject), keepdims=True),
        "blank": np.isnan(raw.x).mean().reshape(1),
    }
    return means.moments() | within | numbers | overall


def reasons(params: Params, markers: Sequence[str], raw: Rows) -> Iterator[tuple[int, str]]:
    """A subject's code, and one way in which they are unlike the cohort."""
    means, sizes = _Means.of(raw.x, raw.subject), np.bincount(raw.subject)
    deviations = means.deviations(params).set_axis(markers, axis=1)
    beyond = _distances(deviations).to_numpy() > _limits(params, sizes)
    for code in np.flatnonzero(beyond.any(axis=1)).tolist():
        own = deviations.iloc[code].dropna().sort_values(key=abs, ascending=False)
        named = own[own.abs() >= own.abs().iloc[0] / 2].head(3)
        each = ", ".join(
            f"{name} ({abs(z):,.1f} SD {'above' if z > 0 else 'below'})"
            for name, z in named.items()
        )
        yield code, f"{'Unusual overall, most of all in' if beyond[code, 0] else 'Unusual'} {each}."
    tiny = means.mean.to_numpy() < params["floor"]
    for code in np.flatnonzero(tiny.any(axis=1)).tolist():
        names = listing(np.array(markers)[tiny[code]], 3)
        yield code, f"Under a tenth of the usual value, perhaps in other units: {names}."
    blank = 1 - means.count.mean(axis=1).to_numpy() / sizes
    for code in np.flatnonzero(blank > params["blank"] + _MORE_BLANKS).tolist():
        yield code, f"{blank[code]:.0%} of the marker values are blank."
    for position, (name, values) in enumerate(raw.covariates.items()):
        if values.dtype.kind == "f":
            low, high = params[f"covariate.{position}"]
            for row in np.flatnonzero((values < low) | (values > high)):
                yield raw.subject[row], f"{name} is far outside the training cohort's values."


def table_notes(params: Params, markers: Sequence[str], raw: Rows) -> Iterator[str]:
    """What is amiss with whole columns, as when they are in other units."""
    means, names = _Means.of(raw.x, raw.subject), np.array(markers)
    if len(empty := names[means.count.sum() == 0]):
        yield f"{listing(empty)}: blank throughout, so taken as the training cohort's median."
    shift, level = means.deviations(params).median().abs(), means.mean.mean()
    largest = _limits(params, np.bincount(raw.subject))[:, 1].mean()
    # Dividing a marker that varies widely moves it by few SDs.
    large = (shift > 2) | (level.abs() < abs(params["centre"]) / 8)
    moved = shift[large & (shift * np.sqrt(means.mean.count()) > largest)]
    if len(moved):
        order = moved.sort_values(ascending=False).index
        yield (
            f"Check the units and how these markers were measured: {listing(names[order])}. "
            f'The whole table differs in them from the training cohort. "{names[order[0]]}" '
            f"averages {level[order[0]]:.3g} here, and {params['centre'][order[0]]:.3g} there."
        )


def _plausible(covariate: pd.Series) -> Array:
    """The lowest and highest value to accept. Two values are codes, as for sex, with no third."""
    if covariate.nunique() <= 2:
        return np.array([covariate.min(), covariate.max()])
    return covariate.mean() + _COVARIATE_SDS * covariate.std() * np.array([-1, 1])


def _floor(x: Array) -> Array:
    """For markers that are always positive: zero may be only a few of their SDs away."""
    logs = pd.DataFrame(np.log(np.where(x > 0, x, np.nan)))
    floor = np.exp(logs.mean() - np.maximum(_FLOOR_SDS * logs.std(), np.log(10)))
    return np.where((x <= 0).any(axis=0), np.nan, floor)


def _distances(deviations: pd.DataFrame) -> pd.DataFrame:
    return pd.concat([deviations.abs().mean(axis=1), deviations.abs().max(axis=1)], axis=1)


def _limits(params: Params, sizes: Array) -> Array:
    """(subjects, distances). Means of fewer conversations have longer tails."""
    ends = [params["usual_noise"].item(), 1]
    return np.column_stack([np.interp(1 / sizes, ends, pair) for pair in params["limits"].T])
