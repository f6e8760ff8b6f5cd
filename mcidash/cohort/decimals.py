"""Numbers written with decimal commas or thousands separators, rewritten as plain ones."""

from collections import Counter

import pandas as pd

from mcidash.errors import InputError

_SPACES = "[ '’\u00a0\u202f]"


def _number(mark: str, thousands: str) -> str:
    whole = rf"(?:\d*|[1-9]\d{{0,2}}(?:(?:[{thousands}]|{_SPACES})\d{{3}})+)"
    return rf"[-+−]?{whole}(?:[{mark}]\d*)?(?:[eE][-+]?\d+)?(?: ?%)?"


_UNUSUAL = "[,'’\u00a0\u202f]|\\d \\d"
_OTHER = {".": ",", ",": "."}


def with_decimal_points(table: pd.DataFrame) -> pd.DataFrame:
    """Rewrite the numeric columns of a table of text.

    1,234 alone could be either, so its column decides the decimal mark, or failing that the table.
    """
    if not any(_is_unusual(cells) for _, cells in table.items()):
        return table
    fits = {}  # by column and decimal mark, the cells that are numbers
    for name, cells in table.items():
        has_digit = cells.str.contains(r"\d")
        found = {m: cells.str.fullmatch(_number(m, _OTHER[m])) & has_digit for m in _OTHER}
        if (found["."] | found[","]).sum() > has_digit.sum() / 2:
            fits[name] = found
    own = {name: _own_mark(found) for name, found in fits.items()}
    votes = Counter(own.values())
    dotted = sum(not own[name] and table[name].str.contains(".", regex=False).any() for name in own)
    # Dots as thousands separators are the rarer case, so one odd column cannot decide for them.
    usual = "," if votes[","] > votes["."] and votes[","] >= dotted else None
    usual = "." if votes["."] > votes[","] else usual

    rewritten = {}
    for name, found in fits.items():
        cells, mark = table[name], own[name] or usual or "."
        either = found["."] & found[","] & cells.str.contains("[.,]")
        grouped = cells.str.contains(_OTHER[mark], regex=False) & found[mark]
        if not own[name] and not usual:
            _refuse(cells[either & (grouped | (votes[","] > 0))])
        elif cells.str.contains(mark, regex=False).any() and not (grouped & ~either).any():
            _refuse(cells[either & grouped])  # 8,484 among values like 10.5 may be a slip
        plain = cells.str.replace(f"[{_OTHER[mark]}]|{_SPACES}", "", regex=True)
        rewritten[name] = plain.str.replace(",", ".").where(found[mark], cells)
    return pd.DataFrame({name: rewritten.get(name, table[name]) for name in table})


def _is_unusual(cells: pd.Series) -> bool:
    try:
        cells.astype("float64[pyarrow]")  # much faster than a search
    except ValueError:
        return bool(cells.str.contains(_UNUSUAL).any())
    return False


def _own_mark(fits: dict[str, pd.Series]) -> str | None:
    lean = fits[","].sum() - fits["."].sum()
    return None if lean == 0 else "," if lean > 0 else "."


def _refuse(ambiguous: pd.Series) -> None:
    if len(ambiguous):
        raise InputError(
            f'Column "{ambiguous.name}", data row {ambiguous.index[0] + 1}: the separator in '
            f'"{ambiguous.iloc[0]}" could mark decimals or thousands. Save all numbers with '
            "decimal points and no thousands separators."
        )
