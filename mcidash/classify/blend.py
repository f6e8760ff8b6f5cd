"""The recipe behind `recommended`: four models of the subjects' summaries, blended.

Every subject counts once, however many conversations they have, and all of a subject's
conversations get the subject's probability.
"""

from collections.abc import Sequence

import numpy as np

from mcidash.fitting import design, squash, stacking
from mcidash.fitting.discriminant import Discriminants, selective_ridge
from mcidash.fitting.subjects import BySubject, folds
from mcidash.steps import Array, FitContext, Params, Rows


def fit(stack: Sequence[Rows], context: FitContext, *, with_covariates: bool) -> list[Params]:
    return [_fit_one(rows, with_covariates) for rows in stack]


def apply(params: Params, rows: Rows) -> Array:
    subjects = BySubject(rows.subject)
    scores = _scores(params, _summarize(subjects, squash.apply(params, rows.x)))
    return stacking.apply(params, scores, _covariates(params, subjects, rows))[..., subjects.who]


def shares(params: Params, rows: Rows, average: Rows) -> tuple[Array, Array]:
    """Against the average training subject. Average rows would lack all variation."""
    subjects = BySubject(rows.subject)
    summaries = _summarize(subjects, squash.apply(params, rows.x)) - params["centre"]
    of_means, of_squares = np.hsplit(summaries * (params["weights"] @ params["blend"]), 2)
    return params["intercept"].repeat(len(rows.x)), (of_means + of_squares)[subjects.who]


def _fit_one(rows: Rows, with_covariates: bool) -> Params:
    assert rows.label is not None
    subjects = BySubject(rows.subject)
    label = rows.label[subjects.first]
    params = squash.fit(rows.x) | (design.fit(rows) if with_covariates else {})
    x = squash.apply(params, rows.x)
    summaries = _summarize(subjects, x)
    means = summaries[:, : x.shape[1]]
    linear = Discriminants(means, subjects.deviations(x, means), label)

    def members(kept: Array) -> Params:
        centre = summaries[kept].mean(axis=0)
        straight = np.pad(linear.fit(kept)[1], ((0, x.shape[1]), (0, 0)))
        curved = selective_ridge(summaries[kept] - centre, label[kept], 0.5)
        return {"centre": centre, "weights": np.column_stack([straight, curved])}

    unseen = np.empty((len(label), 4))
    for fold in folds(label):
        unseen[fold] = _scores(members(~fold), summaries[fold])
    blend = stacking.fit(unseen, _covariates(params, subjects, rows), label)
    return params | members(np.ones(len(label), bool)) | blend


def _covariates(params: Params, subjects: BySubject, rows: Rows) -> Array:
    if "fill" not in params:
        return np.empty((len(subjects.sizes), 0))
    return subjects.mean(design.apply(params, rows))


def _summarize(subjects: BySubject, x: Array) -> Array:
    """Each subject's means, then mean squares.

    A score that is linear in these expects the same of a subject with few rows as with many. An
    SD, or a curve through the means, would read the row count, and with it who dropped out.
    """
    return np.concatenate([subjects.mean(x), subjects.mean(np.square(x))], axis=-1)


def _scores(params: Params, summaries: Array) -> Array:
    return (summaries - params["centre"]) @ params["weights"]
