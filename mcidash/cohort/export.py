"""Tables as CSV that a spreadsheet opens safely."""

import pandas as pd

_FORMULA = r"[=+\-@\t\r]"
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?%?|[-+]"


def _defused(text: pd.Series) -> pd.Series:
    text = text.astype("str")
    formula = text.str.match(_FORMULA) & ~text.str.fullmatch(_NUMBER)
    return text.mask(formula, "'" + text) if formula.any() else text


def csv_bytes(table: pd.DataFrame, *, bom: bool = False) -> bytes:
    """UTF-8 CSV, with an apostrophe before any text that a spreadsheet would run as a formula.

    Excel needs the byte-order mark to show characters such as ±; scripts prefer none.
    """
    safe = table.apply(lambda c: c if pd.api.types.is_numeric_dtype(c) else _defused(c))
    header = _defused(pd.Series(table.columns)).tolist()
    text = safe.to_csv(index=False, header=header, lineterminator="\n")
    return text.encode("utf-8-sig" if bom else "utf-8")
