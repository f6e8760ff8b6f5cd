"""Which numeric columns must not become markers unless the user insists."""

from dataclasses import dataclass
from math import lgamma, log

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mcidash.cohort import names
from mcidash.cohort.read import UNNAMED

Floats = NDArray[np.float64]
_APART = "it gives the diagnosis away without a single error"
_NEARLY = "it is all but a copy of the diagnosis"
_CLINICAL = "it is named like a diagnosis or a clinical score, and nearly gives the diagnosis away"
_ONE_SIDED = "it is filled in for one diagnosis only"
_ROW_NUMBER, _ID = "it looks like a row number", "it looks like a subject id"
_MOST_CODES = 6
_COPY, _CLINICAL_COPY = 0.95, 0.9  # the mean of sensitivity and specificity
_LUCK = log(0.01)
_GLANCE = 200  # subjects or rows that rule most columns out
_FEWEST_SERIAL = 16  # fewer whole numbers can be consecutive by chance


@dataclass(frozen=True, eq=False)
class BySubject:
    """Each column's range within each subject, which is all that most checks need."""

    names: list[str]
    ids: pd.Index
    label: NDArray[np.int64]  # -1 where a subject's diagnosis changed
    low: Floats  # (columns, subjects), NaN where all their rows are blank
    high: Floats

    @classmethod
    def of(cls, table: pd.DataFrame, subject: pd.Series, label: pd.Series) -> "BySubject":
        codes, ids = pd.factorize(subject)
        low = high = table.to_numpy(np.float64).T
        order = np.argsort(codes, kind="stable")
        starts = np.flatnonzero(np.diff(codes[order], prepend=-1))
        if len(ids) < len(codes):
            x = low if (np.diff(codes) >= 0).all() else low.take(order, axis=1)
            low, high = (end.reduceat(x, starts, axis=1) for end in (np.fmin, np.fmax))
        return cls(list(table), ids, label.to_numpy()[order[starts]], low, high)

    @property
    def constant(self) -> NDArray[np.bool_]:
        return ~np.any(self.high > self.low, axis=1)


def screen(markers: pd.DataFrame, spans: BySubject, *, auxiliary: bool) -> dict[str, str]:
    """The columns to set aside, each with its reason."""
    reasons = giveaways(spans) | _serial_numbers(markers, spans)
    empty = np.isnan(spans.low).all(axis=1)
    reasons |= dict.fromkeys(markers.columns[empty], "it is empty")
    reasons |= {name: _ROW_NUMBER for name in spans.names if name.startswith(UNNAMED)}
    if not auxiliary:
        return reasons
    # A scan may well separate the diagnoses of a few subjects, so only codes count as giveaways.
    reasons = {
        name: reason
        for name, reason in reasons.items()
        if reason != _APART or markers[name].nunique() <= _MOST_CODES
    }
    # Exports of scans come with demographics and test scores, which would pass for imaging.
    described = names.describing(spans.names)
    if len(described) < len(spans.names):  # or they are what the table is about
        reasons |= dict.fromkeys(
            described, "it is named like a fact about the subject or the visit"
        )
    return reasons


def giveaways(spans: BySubject) -> dict[str, str]:
    """Facts about the subject, such as a clinical score, that tell the diagnosis.

    A measurement varies between a subject's rows and takes many values. It stays however strong.
    """
    sides = [spans.label == value for value in (0, 1)]
    if not (spans.names and all(side.any() for side in sides)):
        return {}
    filled = np.array([(~np.isnan(spans.low) & side).sum(axis=1) for side in sides])
    low, high = (
        np.array([end.reduce(values.compress(side, axis=1), axis=1) for side in sides])
        for end, values in ((np.fmin, spans.low), (np.fmax, spans.high))
    )
    apart = (low[0] > high[1]) | (low[1] > high[0])
    fact = spans.constant | (low == high).any(axis=0)
    share = filled / np.array([[side.sum()] for side in sides])
    one_sided = (share.min(axis=0) == 0) & (share.max(axis=0) >= 0.8)
    glance = np.sort(spans.low[:, :_GLANCE], axis=1)
    coded = (np.diff(glance, axis=1) > 0).sum(axis=1) < _MOST_CODES
    coded &= (spans.high > spans.low).mean(axis=1) < 0.5
    # Among few subjects and many markers, some marker separates the diagnoses by luck.
    tries, everyone, found = log(len(spans.names)), [int(side.sum()) for side in sides], {}
    for i, name in enumerate(spans.names):
        clinical = names.is_clinical(name, coded=coded[i])
        if one_sided[i]:
            most = int(filled[:, i].max())
            own = _log_ways(everyone[filled[:, i].argmax()], most)
            if tries + own - _log_ways(sum(everyone), most) < _LUCK:
                found[name] = _ONE_SIDED
        elif apart[i] and (fact[i] or clinical or names.is_when(name)):
            exact = (low[:, i] == high[:, i]).all() and filled[:, i].tolist() == everyone
            if exact or tries + log(2) - _log_ways(filled[:, i].sum(), filled[0, i]) < _LUCK:
                found[name] = _APART
        elif coded[i] and _tells(spans, i, _COPY, tries, coded=True):
            found[name] = _NEARLY
        elif clinical and _tells(spans, i, _CLINICAL_COPY, 0, coded=coded[i]):
            found[name] = _CLINICAL
    return found


def _tells(spans: BySubject, i: int, least: float, tries: float, *, coded: bool) -> bool:
    """Whether the best reading of its codes, or else its best cut, is that good beyond luck."""
    known = (spans.label >= 0) & ~np.isnan(spans.low[i])
    label = spans.label[known]
    total, impaired = len(label), int(label.sum())
    if impaired in (0, total):
        return False
    for column in (spans.low[i], spans.high[i]):
        values, which = np.unique(column[known], return_inverse=True)
        coded = coded and len(values) <= _MOST_CODES
        lean = np.bincount(which, np.where(label == 1, 1 / impaired, -1 / (total - impaired)))
        accuracy = (1 + (lean[lean > 0].sum() if coded else np.abs(lean.cumsum()).max())) / 2
        if accuracy < least - 1e-9:
            return False
    readings = len(values) * log(2) if coded else log(2 * len(values))
    errors = _log_ways(total, round((1 - accuracy) * total))
    return bool(tries + readings + errors - _log_ways(total, impaired) < _LUCK)


def _log_ways(total: int, chosen: int) -> float:
    return lgamma(total + 1) - lgamma(chosen + 1) - lgamma(total - chosen + 1)


def _serial_numbers(markers: pd.DataFrame, spans: BySubject) -> dict[str, str]:
    """Whole numbers that count the rows or name the subjects, in whatever order the table is."""
    x, constant, found = markers.to_numpy(np.float64).T, spans.constant, {}
    whole = ~np.any(x[:, :_GLANCE] % 1 > 0, axis=1)
    numbers = pd.to_numeric(
        spans.ids[:_GLANCE].str.replace(r"^.*?(\d+)\D*$", r"\1", regex=True), "coerce"
    )
    for i in np.flatnonzero(whole):
        name, values = spans.names[i], spans.low[i] if constant[i] else x[i]
        if not _all_differ(values[:_GLANCE]) or not _all_differ(values):
            continue
        steps = np.diff(np.sort(values[~np.isnan(values)]))
        if len(steps) < len(values) / 2:
            continue
        # A table that is sorted by a marker would not keep each subject's rows together.
        several = not constant[i] and len(values) >= 2 * len(spans.ids)
        grouped = several and (spans.low[i, 1:] > spans.high[i, :-1]).all()
        in_order = (np.diff(values) >= 1).all() and (grouped or (steps == 1).mean() > 0.5)
        serial = len(steps) + 1 >= _FEWEST_SERIAL and (steps == 1).mean() >= 0.75
        same = constant[i] and np.array_equal(values[:_GLANCE], numbers)
        if in_order or serial or same or names.is_id(name):
            per_row = len(values) == len(markers) and not (same or names.is_id(name))
            found[name] = _ROW_NUMBER if per_row or not constant[i] else _ID
    ranks = len(found) > max(2, len(spans.names) / 2)  # the markers have been replaced by theirs
    return {} if ranks else found


def _all_differ(values: Floats) -> bool:
    return not (np.diff(np.sort(values)) == 0).any()
