"""A column's cells as numbers or as categories."""

import re
from contextlib import suppress
from string import ascii_lowercase
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mcidash.cohort.codes import missing_codes
from mcidash.errors import InputError, listing

# Model-written, with Excel's errors in English, German, French, Spanish, Italian and Dutch.
_ERRORS = (
    "#n/a #div/0! #value! #num! #null! #ref! #name? #nv #wert! #zahl! #bezug! #valeur! #nombre! "
    "#n/d #¡div/0! #¡valor! #valore! #n/b #deel/0! #waarde!"
)
# "None" and "-" are absent on purpose: both are in use as diagnoses.
_BLANK = ["", "na", "n/a", "nan", "null", ".", "<na>", *_ERRORS.split()]
_BLANK += [f".{letter}" for letter in ascii_lowercase]  # as Stata and SAS export missing codes
_BLANK_NUMBER = pa.array([*_BLANK, "none", "-", "--", "–", "—", "?", "missing"])
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_NEARLY = rf"^(?:[<>≤≥]=? ?{_NUMBER}|\({_NUMBER}\)|{_NUMBER}-)$"  # <0.5, (0.5) and 0.5-
_HEAD = 100  # cells tried first, since Arrow takes long to fail on a column of words


def match_key(text: str) -> str:
    """What spellings of one id or category share: MCI and mci, or 007, 7 and 7.0."""
    text = " ".join(normalize("NFKC", text).casefold().split())
    whole = re.fullmatch(r"(\d+)(?:\.0+)?", text)
    return whole[1].lstrip("0") or "0" if whole else text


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


def matching(cells: pa.ChunkedArray, pattern: str) -> NDArray[np.bool_]:
    return pc.match_substring_regex(cells, pattern).fill_null(False).to_numpy()


def plain_numbers(cells: pa.ChunkedArray) -> NDArray[np.float64] | None:
    """Text as numbers, quickly, if every cell is a finite number in the usual form or is blank."""
    if len(cells) > 10 * _HEAD and plain_numbers(cells[:_HEAD]) is None:
        return None
    for prepared in (lambda: cells, lambda: _blanked(cells)):
        with suppress(pa.ArrowInvalid):
            numbers = prepared().cast(pa.float64()).to_numpy()
            return None if np.isinf(numbers).any() else numbers
    return None


def _blanked(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    blank = pc.is_in(pc.ascii_lower(cells), _BLANK_NUMBER)
    return pc.if_else(blank, pa.scalar(None, cells.type), cells)


def parse_numbers(cells: pa.ChunkedArray) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """The numbers in a column of text, and which cells are neither a finite number nor blank."""
    if (numbers := plain_numbers(cells)) is not None:
        return numbers, np.zeros(len(numbers), bool)
    text = pc.replace_substring(pc.ascii_lower(_blanked(cells)), "−", "-")
    percent = matching(text, "%$")
    digits = pc.replace_substring_regex(text, r"\s*%$", "") if percent.any() else text
    numbers = pc.if_else(matching(digits, f"^{_NUMBER}$"), digits, pa.scalar(None, text.type))
    numbers = numbers.cast(pa.float64()).to_numpy()
    # Among bare numbers, 12% could mean 12 or 0.12.
    mixed = percent & (~percent & (np.abs(numbers) > 0)).any()
    stray = ~np.isfinite(numbers) & text.is_valid().to_numpy()
    return np.where(percent, numbers / 100, numbers), stray | mixed


def _text(column: pd.Series) -> pa.ChunkedArray:
    array = column.array if isinstance(column.dtype, pd.StringDtype) else column.astype("str").array
    cells = pa.array(array)
    return cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])


def _parse(column: pd.Series) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    if column.dtype.kind not in "fiub":
        return parse_numbers(_text(column))
    plain = isinstance(column.dtype, np.dtype)
    numbers = np.array(column.values, float) if plain else column.to_numpy(float, na_value=np.nan)
    return numbers, np.isinf(numbers)


def is_numeric(column: pd.Series) -> bool:
    """Whether most of the filled cells are numbers, or were meant as numbers."""
    if column.dtype.kind in "fiub":
        return True
    numbers, stray = _parse(column)
    found, others = np.count_nonzero(np.isfinite(numbers)), np.count_nonzero(stray)
    nearly = matching(_text(column), _NEARLY).sum() if 0 < found < others else 0
    return bool(found + nearly >= others - nearly)


def not_a_number(name: object, row: int, cell: object) -> InputError:
    return InputError(
        f'Column "{name}", data row {row + 1}: {listing([cell])} is not a number. Correct or '
        "empty the cell, or leave the column out."
    )


def as_numbers(column: pd.Series) -> NDArray[np.float64]:
    """Cells as numbers, with NaN for blanks. Any other cell, or a code like -999, is an error."""
    numbers, stray = _parse(column)
    if stray.any():
        first = int(stray.argmax())
        raise not_a_number(column.name, column.index[first], column.iloc[first])
    if len(coded := missing_codes(numbers)):
        code = numbers[coded[0]]
        raise InputError(
            f'Column "{column.name}", data row {column.index[coded[0]] + 1}: {code:.0f} looks like '
            f"a code for a missing value, which {len(coded)} cell(s) of this column hold. Empty "
            f"them, or leave the column out. If it was measured, write it as {code:.0f}.001."
        )
    return numbers
