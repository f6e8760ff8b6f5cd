"""The reference that markers have to beat: logistic regression of subjects on their covariates."""

from collections.abc import Sequence

import numpy as np

from mcidash.fitting import design, stacking
from mcidash.fitting.subjects import BySubject
from mcidash.steps import Array, FitContext, Params, Rows


def fit(stack: Sequence[Rows], context: FitContext) -> list[Params]:
    fits = []
    for rows in stack:
        assert rows.label is not None
        subjects, params = BySubject(rows.subject), design.fit(rows)
        covariates = subjects.mean(design.apply(params, rows))
        fits.append(
            params | stacking.fit(covariates[:, :0], covariates, rows.label[subjects.first])
        )
    return fits


def apply(params: Params, rows: Rows) -> Array:
    subjects = BySubject(rows.subject)
    # One row's value, where all agree: a mean's rounding would break ties between like subjects.
    each = design.apply(params, rows)
    first = each[subjects.first]
    covariates = first + subjects.mean(each - first[subjects.who])
    probability = stacking.apply(params, covariates[:, :0], covariates)[subjects.who]
    return np.broadcast_to(probability, rows.x.shape[:-1])
