"""No harmonization."""

from collections.abc import Sequence

from mcidash.steps import Array, FitContext, Params, Rows


def fit(stack: Sequence[Rows], context: FitContext) -> list[Params]:
    return [{} for _ in stack]


def apply(params: Params, rows: Rows) -> Array:
    return rows.x
