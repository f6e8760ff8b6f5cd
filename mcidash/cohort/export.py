"""Tables as CSV that a spreadsheet opens safely."""

from typing import Any

import pandas as pd
import pyarrow.compute as pc

# Where commas mark decimals, a spreadsheet starts a new cell at a semicolon, quoted or not.
_CELL = r'(^|[;\t\n])([ "]*)'
_SIGN = "[-+=@\uff0d\uff0b\uff1d\uff20]"  # and their full-width forms
_NUMBER = r"[-+](?:(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?%?)?"


def _defused(text: pd.Series) -> pd.Series:
    text = text.astype("str")
    if not text.str.contains(f"{_SIGN}|\r").any():
        return text
    text = text.str.replace("\r\n?", "\n", regex=True)  # left unquoted, it would end the row
    safe = text.str.replace(f"{_CELL}({_SIGN})", r"\1\2'\3", regex=True)
    return safe.mask(text.str.fullmatch(_NUMBER), text)


def restored(cells: Any) -> Any:
    """Arrow's text as it was before `csv_bytes`, so that an exported table can be read back."""
    if not pc.any(pc.match_substring(cells, "'")).as_py():
        return cells
    return pc.replace_substring_regex(cells, f"{_CELL}'({_SIGN})", r"\1\2\3")


def csv_bytes(table: pd.DataFrame, *, bom: bool = False) -> bytes:
    """UTF-8 CSV, with an apostrophe before any text that a spreadsheet would run as a formula.

    Excel needs the byte-order mark to show characters such as ±; scripts prefer none.
    """
    safe = table.apply(lambda c: c if pd.api.types.is_numeric_dtype(c) else _defused(c))
    header = _defused(pd.Series(table.columns)).tolist()
    text = safe.to_csv(index=False, header=header, lineterminator="\n")
    return text.encode("utf-8-sig" if bom else "utf-8")
