"""A column's cells as numbers or as categories."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mcidash.errors import InputError, listing

# "None" and "-" are absent on purpose: both are in use as diagnoses.
_BLANK = ["", "na", "n/a", "nan", "null", ".", "#n/a", "<na>"]
_BLANK_NUMBER = [
    *_BLANK, "none", "-", "--", "–", "—", "?", "missing", "#div/0!", "#value!", "#num!", "#null!",
]  # fmt: skip
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"


def match_key(text: str) -> str:
    """What spellings of one id or category share: MCI and mci, or 007, 7 and 7.0."""
    text = " ".join(text.casefold().split())
    whole = re.fullmatch(r"0*(\d+?)(?:\.0+)?", text)
    return whole[1] if whole else text


def id_key(text: str) -> str:
    """The same between tables, of which one may put "sub-" before every id, as BIDS does."""
    return match_key(match_key(text).removeprefix("sub-"))


def without_session(text: str) -> str:
    """The subject in a BIDS name such as S01_ses-2."""
    return re.sub(r"_ses-[^\W_]+$", "", text, flags=re.IGNORECASE)


def as_text(column: pd.Series) -> pd.Series:
    """Cells as text, with NaN for the ones that say they are missing."""
    text = column.astype("str")
    if pd.api.types.is_float_dtype(column):
        text = text.str.removesuffix(".0")
    return text.mask(text.str.lower().isin(_BLANK))


def as_categories(column: pd.Series) -> pd.Series:
    """Cells as text, with each category under its commonest spelling."""
    text = as_text(column)
    commonest: dict[str, str] = {}
    spellings = text.value_counts().index
    merged = {
        spelling: commonest.setdefault(match_key(spelling), spelling) for spelling in spellings
    }
    return text.map(merged).astype("str")


def _parse(column: pd.Series) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """The numbers in a column, and which cells are neither a finite number nor blank."""
    try:
        numbers = column.astype("float64[pyarrow]").to_numpy(np.float64, na_value=np.nan)
        return numbers, np.isinf(numbers)
    except ValueError:
        text = column.astype("str").str.lower().str.replace("−", "-")
    percent = text.str.endswith("%").to_numpy()
    digits = text.str.removesuffix("%").str.strip()
    numbers = digits.where(digits.str.fullmatch(_NUMBER)).astype("float64").to_numpy()
    blank = (text.isna() | text.isin(_BLANK_NUMBER)).to_numpy()
    # Among bare numbers, 12% could mean 12 or 0.12.
    mixed = percent & (~percent & (np.abs(numbers) > 0)).any()
    return np.where(percent, numbers / 100, numbers), (~np.isfinite(numbers) & ~blank) | mixed


def is_numeric(column: pd.Series) -> bool:
    """Whether most of the filled cells are numbers."""
    numbers, stray = _parse(column)
    return bool(np.isfinite(numbers).sum() >= stray.sum())


def as_numbers(column: pd.Series) -> NDArray[np.float64]:
    """Cells as numbers, with NaN for blanks. Any other cell is an error."""
    numbers, stray = _parse(column)
    if stray.any():
        first = int(stray.argmax())
        raise InputError(
            f'Column "{column.name}", data row {column.index[first] + 1}: '
            f"{listing([column.iloc[first]])} is not a number. Correct or empty the cell, or "
            "leave the column out."
        )
    return numbers
