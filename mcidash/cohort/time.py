"""Columns that say when a conversation took place."""

import re

import pandas as pd

from mcidash.cohort.values import as_text
from mcidash.errors import InputError, listing

# Model-written. Not "time", which is a word category and a measure of handwriting.
_NAMED = re.compile(
    r"(.*[ _.-])?(date|day|week|month|year|session|visit|wave|recording|conversation|task|trial)"
    r"([ _.-].*)?",
    re.IGNORECASE,
)


def orderings(table: pd.DataFrame) -> dict[str, pd.Series]:
    """The suitably named columns that hold numbers, or dates written year first."""
    found = {name: _in_time(as_text(table[name])) for name in filter(_NAMED.fullmatch, table)}
    return {name: values for name, values in found.items() if values is not None}


def visits(column: pd.Series, subject: pd.Series) -> pd.Series:
    """The same, or the last number in names that a subject's rows otherwise share, as in V2."""
    text = as_text(column)
    if (when := _in_time(text)) is None:
        # In a table made from transcripts, 001-2~2 is another task of visit 001-2.
        parts = text.str.extract(r"^(.*?)(\d+)\D*?(?:~\d+)?$")
        when = pd.to_numeric(parts[1]).where(parts[0].groupby(subject).transform("nunique") == 1)
    if when.isna().any():
        row = when.isna().idxmax()
        raise InputError(
            f'Column "{column.name}", data row {row + 1}: {listing(text.fillna("")[[row]])} does '
            "not put the visits in order. Use numbers, or dates written year first."
        )
    return when


def _in_time(text: pd.Series) -> pd.Series | None:
    """03/04/2020 could be March or April, so no order is drawn from such dates."""
    dates = text.where(text.str.match(r"\d{4}-\d"))
    for values in (
        pd.to_datetime(dates, errors="coerce", format="ISO8601", utc=True),
        pd.to_numeric(text, errors="coerce"),
    ):
        if values.count() == text.count() > 0:
            return values
    return None
