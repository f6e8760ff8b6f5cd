"""Columns that say when a conversation took place."""

import re

import pandas as pd

from mcidash.cohort.values import as_text

# Model-written. Not "time", which is a word category and a measure of handwriting.
_NAMED = re.compile(
    r"(.*[ _.-])?(date|day|week|month|year|session|visit|wave|recording|conversation|task|trial)"
    r"([ _.-].*)?",
    re.IGNORECASE,
)


def orderings(table: pd.DataFrame) -> dict[str, pd.Series]:
    """The suitably named columns that hold numbers, or dates written year first.

    03/04/2020 could be March or April, so no order is drawn from such dates.
    """
    found = {}
    for name in filter(_NAMED.fullmatch, table):
        text = as_text(table[name])
        dates = text.where(text.str.match(r"\d{4}-\d"))
        for values in (
            pd.to_numeric(text, errors="coerce"),
            pd.to_datetime(dates, errors="coerce", format="ISO8601", utc=True),
        ):
            if values.count() == text.count() > 0:
                found[name] = values
    return found
