"""Numbers written with decimal commas or thousands separators, rewritten as plain ones."""

import re
from collections import Counter
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mcidash.cohort.values import matching, plain_numbers
from mcidash.errors import InputError

_SPACES = "[ '’\u00a0\u202f]"
_UNUSUAL = "[,'’\u00a0\u202f]|\\d \\d"
_OTHER = {".": ",", ",": "."}
_HEAD = 20  # cells looked at for a decimal mark that is beyond doubt
_DECIMAL = re.compile(r"(?![-+]?[1-9]\d{0,2}[.,]\d{3}$)[-+]?\d*([.,])\d")
_LONGEST_ID = 12  # characters, of an id with a point in it

Fits = dict[str, NDArray[np.bool_]]  # by decimal mark, the cells that are numbers


def rewrite_numbers(columns: dict[str, Any]) -> None:
    """Rewrite the numeric ones among Arrow's columns of text, in place.

    1,234 alone could be either, so its column decides the decimal mark, or failing that the table.
    A column of fractions becomes an array of floats, which takes a third of the memory.
    """
    votes, doubtful, unusual = Counter[str | None](), [], False
    for name, cells in columns.items():
        found = (_DECIMAL.match(cell) for cell in cells[:_HEAD].to_pylist() if cell)
        mark = next((decimal[1] for decimal in found if decimal), None)
        if mark == "," and not pc.any(pc.match_substring(cells, ".")).as_py():
            cells = pc.replace_substring(cells, ",", ".")
        numbers = plain_numbers(cells)
        if numbers is None:
            doubtful.append(name)
            given = columns[name]
            unusual = unusual or bool(matching(given, _UNUSUAL).any() and _fits(given))
        elif mark:
            votes[mark] += 1
            columns[name] = cells if _may_be_ids(numbers, cells) else numbers
        elif pc.any(pc.match_substring(cells, ".")).as_py():
            doubtful.append(name)
    if unusual or votes[","]:
        _settle(columns, doubtful, votes)


def _may_be_ids(numbers: NDArray[np.float64], cells: pa.ChunkedArray) -> bool:
    """Whether spelling could matter: as numbers, the ids 1.1 and 1.10 would be one."""
    first = numbers[:1000]
    fractions = first[first - np.floor(first) > 0]
    if len(fractions) and fractions.min() < 1:
        return False
    short = pc.max(pc.binary_length(cells[:_HEAD])).as_py() <= _LONGEST_ID
    return not len(fractions) or bool(short and matching(cells, r"\.\d+0$|^0").any())


def _number(mark: str, thousands: str) -> str:
    whole = rf"(?:\d*|[1-9]\d{{0,2}}(?:(?:[{thousands}]|{_SPACES})\d{{3}})+)"
    return rf"^[-+−]?{whole}(?:[{mark}]\d*)?(?:[eE][-+]?\d+)?(?:{_SPACES}?%)?$"


def _fits(cells: pa.ChunkedArray) -> Fits:
    """Empty for a column of words."""
    has_digit = matching(cells, r"\d")
    found = {mark: matching(cells, _number(mark, _OTHER[mark])) & has_digit for mark in _OTHER}
    return found if (found["."] | found[","]).sum() > has_digit.sum() / 2 else {}


def _settle(columns: dict[str, Any], names: list[str], votes: Counter[str | None]) -> None:
    fits = {name: found for name in names if (found := _fits(columns[name]))}
    own = {name: _own_mark(found) for name, found in fits.items()}
    votes.update(own.values())
    dotted = sum(not own[name] and matching(columns[name], r"\.").any() for name in own)
    # Dots as thousands separators are the rarer case, so one odd column cannot decide for them.
    usual = "," if votes[","] > votes["."] and votes[","] >= dotted else None
    usual = "." if votes["."] > votes[","] else usual

    for name, found in fits.items():
        cells, mark = columns[name], own[name] or usual or "."
        has = {m: matching(cells, f"[{m}]") for m in _OTHER}
        either = found["."] & found[","] & (has["."] | has[","])
        grouped = has[_OTHER[mark]] & found[mark]
        if not own[name] and not usual:
            _refuse(name, cells, either & (grouped | (votes[","] > 0)))
        elif has[mark].any() and not (grouped & ~either).any():
            _refuse(name, cells, either & grouped)  # 8,484 among values like 10.5 may be a slip
        plain = pc.replace_substring_regex(cells, f"[{_OTHER[mark]}]|{_SPACES}", "")
        columns[name] = pc.if_else(found[mark], pc.replace_substring(plain, ",", "."), cells)


def _own_mark(fits: Fits) -> str | None:
    lean = int(fits[","].sum()) - int(fits["."].sum())
    return None if lean == 0 else "," if lean > 0 else "."


def _refuse(name: str, cells: pa.ChunkedArray, ambiguous: NDArray[np.bool_]) -> None:
    if ambiguous.any():
        row = int(ambiguous.argmax())
        raise InputError(
            f'Column "{name}", data row {row + 1}: the separator in "{cells[row]}" could mark '
            "decimals or thousands. Save all numbers with decimal points and no thousands "
            "separators."
        )
