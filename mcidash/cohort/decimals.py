"""Numbers written with decimal commas or thousands separators, rewritten as plain ones."""

import pandas as pd

from mcidash.errors import InputError

_SPACES = "[ '’\u00a0\u202f]"


def _number(mark: str, thousands: str) -> str:
    whole = rf"(?:\d*|[1-9]\d{{0,2}}(?:(?:[{thousands}]|{_SPACES})\d{{3}})+)"
    return rf"[-+−]?{whole}(?:[{mark}]\d*)?(?:[eE][-+]?\d+)?(?: ?%)?"


_WITH_POINT = _number(".", ",")
_WITH_COMMA = _number(",", ".")


def with_decimal_points(table: pd.DataFrame) -> pd.DataFrame:
    """Rewrite the numeric columns of a table of text.

    The decimal mark is decided for the whole table, because 1,234 alone could be either.
    """
    unusual = "[,']|[’\u00a0\u202f]|\\d \\d"
    suspects = [name for name in table if table[name].str.contains(unusual).any()]
    if not suspects:
        return table
    point = table.apply(lambda column: column.str.fullmatch(_WITH_POINT) & column.notna())
    comma = table.apply(lambda column: column.str.fullmatch(_WITH_COMMA) & column.notna())
    has_digit = table.apply(lambda column: column.str.contains(r"\d"))
    point, comma = point & has_digit, comma & has_digit
    numeric = [name for name in table if (point | comma)[name].sum() > has_digit[name].sum() / 2]
    for_point = (point & ~comma)[numeric].to_numpy().sum()
    for_comma = (comma & ~point)[numeric].to_numpy().sum()

    rewritten = {}
    for name in numeric:
        cells = table[name]
        # A column that speaks for itself outweighs the rest of the table.
        own = int((comma & ~point)[name].sum() - (point & ~comma)[name].sum())
        lean = own or for_comma - for_point
        ambiguous = cells[point[name] & cells.str.contains(",")]
        if lean == 0 and len(ambiguous):
            raise InputError(
                f'Column "{name}", data row {ambiguous.index[0] + 1}: the comma in '
                f'"{ambiguous.iloc[0]}" could mark decimals or thousands. Save the numbers '
                "with decimal points and no thousands separators."
            )
        fits, thousands = (comma[name], ".") if lean > 0 else (point[name], ",")
        plain = cells.str.replace(f"[{thousands}]|{_SPACES}", "", regex=True).str.replace(",", ".")
        rewritten[name] = plain.where(fits, cells)
    return pd.DataFrame({name: rewritten.get(name, table[name]) for name in table})
