"""A covariate as named groups: its categories, or bands of its values."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from mcidash.errors import InputError, listing

NOT_RECORDED = "Not recorded"
MAX_GROUPS = 50


def is_continuous(values: pd.Series) -> bool:
    """Numbers with more than a few distinct values; a sex coded 1 and 2 is a category."""
    return bool(values.dtype.kind == "f" and values.nunique() > 4)


def default_cuts(values: pd.Series, subject: pd.Series) -> list[float]:
    """Cuts that put about a third of the subjects in each band, rounded to suit the spread."""
    means = values.groupby(subject).mean().dropna()
    digits = 1 - int(np.floor(np.log10(values.max() - values.min())))
    thirds = means.quantile([1 / 3, 2 / 3], interpolation="higher").round(digits)
    return sorted({float(cut) for cut in thirds if cut > values.min()})


def parse_cuts(text: str) -> list[float]:
    """Read cuts typed as "80, 85"."""
    words = [word for word in re.split(r"[\s,;]+", text) if word]
    if wrong := [word for word in words if not re.fullmatch(r"-?\d*\.?\d+(e[-+]?\d+)?", word)]:
        raise InputError(f"{listing(wrong)}: give numbers separated by commas, such as 80, 85.")
    return sorted({float(word) for word in words})


def groups(values: pd.Series, subject: pd.Series, cuts: Sequence[float] | None = None) -> pd.Series:
    """Each row's group, as an ordered categorical. Each cut is the lowest value of a band."""
    if cuts is not None and values.dtype.kind != "f":
        raise InputError(f'"{values.name}" holds categories, which cannot be cut into bands.')
    if cuts is None and is_continuous(values):
        cuts = default_cuts(values, subject)
    if cuts is None:
        grouped = values.astype("category")
        if values.dtype.kind == "f":
            grouped = grouped.cat.rename_categories(lambda code: f"{code:.12g}")
    else:
        edges = sorted(set(cuts))
        grouped = pd.cut(values, [-np.inf, *edges, np.inf], right=False, labels=_names(edges))
    if NOT_RECORDED not in grouped.cat.categories:
        grouped = grouped.cat.add_categories(NOT_RECORDED)
    return grouped.fillna(NOT_RECORDED).cat.remove_unused_categories()


def _names(cuts: list[float]) -> list[str]:
    if not cuts:
        return ["All"]
    between = [f"{low:.12g} to under {high:.12g}" for low, high in pairwise(cuts)]
    return [f"Under {cuts[0]:.12g}", *between, f"{cuts[-1]:.12g} and over"]
