"""Figures as people read them."""

import math
from collections.abc import Iterable
from typing import Any

METRIC_TITLES = {
    "auc": "AUC",
    "f1": "F1",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "accuracy": "Accuracy",
}
LEVEL_TITLES = {"subject": "Subject", "row": "Conversation"}
NO_VALUE = "–"
NOT_DIAGNOSIS = "For research, not diagnosis."  # stated wherever a person's risk appears
TOO_FEW = "too few to judge"


def number(value: float, digits: int) -> str:
    return f"{value:z.{digits}f}".replace("-", "−")


def mean_sd(mean: float, sd: float, digits: int = 2) -> str:
    if math.isnan(mean):
        return NO_VALUE
    return number(mean, digits) + ("" if math.isnan(sd) else f" ± {number(sd, digits)}")


def with_interval(row: Any, digits: int = 2, layout: str = "\n{}") -> str:
    """Mean ± SD of a row with mean, sd, low and high, then its interval if it has one."""
    shown = mean_sd(row.mean, row.sd, digits)
    if math.isnan(row.low):
        return shown
    return shown + layout.format(f"{number(row.low, digits)} to {number(row.high, digits)}")


def difference(value: float, low: float, high: float, layout: str = "\n{}") -> str:
    """A signed difference, then its interval if it has one."""
    shown, *bounds = (f"{v:+z.2f}".replace("-", "−") for v in (value, low, high))
    return shown if math.isnan(low) else shown + layout.format(" to ".join(bounds))


def p_value(p: float) -> str:
    if math.isnan(p):
        return NO_VALUE
    return f"{p:.2f}" if p >= 0.1 else f"{p:.3f}" if p >= 0.001 else f"{p:.1g}"


def in_words(items: Iterable[object]) -> str:
    """As in "a, b and c"."""
    *others, last = map(str, items)
    return f"{', '.join(others)} and {last}" if others else last
