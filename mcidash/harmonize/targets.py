"""What a deep harmonizer is to hide: the subject, or covariates cut into classes."""

import re
from collections.abc import Sequence

import numpy as np

from mcidash.steps import Array, Rows


def classes(rows: Rows, against: Sequence[str]) -> list[Array]:
    """For each target, each row's class as 0, 1, ... Blanks are a class of their own."""
    values = [_binned(name, rows.covariates[name]) for name in against] or [rows.subject]
    return [np.unique(column, return_inverse=True)[1] for column in values]


def _binned(name: str, values: Array) -> Array:
    """The authors' bins of equal width: three for education, and five for age or anything else."""
    if values.dtype.kind == "U":
        return values
    bins, known = 3 if re.search("edu|school", name, re.I) else 5, values[~np.isnan(values)]
    if len(np.unique(known)) <= bins:
        return values
    edges = np.linspace(known.min(), known.max(), bins + 1)[1:-1]
    return np.where(np.isnan(values), -1, np.digitize(values, edges))
