"""A file's cells before anything is known about its header, and those cells as numbers."""

import csv
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from python_calamine import CalamineError

from mcidash.cohort.decimals import with_decimal_points
from mcidash.cohort.read import WORKBOOK_SIGNATURES, SeveralSheetsError, decode, sheet_cells
from mcidash.cohort.values import as_numbers
from mcidash.errors import InputError, listing

Rows = list[list[str]]
_HEAD = 20  # lines looked at to tell what a file is
_NUMBER = re.compile(r"[-+−]?[.,]?\d[\d.,'’\s]*([eE][-+]?\d+)?")


class Grid:
    """Only `head` is split at first, since a large ordinary table is read elsewhere."""

    def __init__(self, data: bytes, name: str, sheet: str | None) -> None:
        self.name, self.text = name, ""
        self._cells: Rows = []
        if data.startswith(WORKBOOK_SIGNATURES):
            self._cells = _sheet(data, sheet)
        elif not data.startswith(b"PAR1"):
            self.text = decode(data) or ""

    @cached_property
    def _lines(self) -> list[str]:
        # MRtrix and NumPy write comments, but #N/A is a cell.
        return [line for line in self.text.splitlines() if not re.match(r"#+(\s|$)|\s*$", line)]

    @cached_property
    def head(self) -> Rows:
        return _trimmed(self._cells[:_HEAD] or self._split(self._lines[:_HEAD]))

    @cached_property
    def rows(self) -> Rows:
        return _trimmed(self._cells or self._split(self._lines))

    @property
    def height(self) -> int:
        """At least the number of rows."""
        return len(self._cells or self._lines)

    def _split(self, lines: list[str]) -> Rows:
        longest = max(self._lines[:_HEAD], key=len, default="")
        delimiter = next((mark for mark in "\t;|," if mark in longest), " ")
        if delimiter == " ":
            lines = [line.strip() for line in lines]
        if not any('"' in line for line in lines):
            return [line.split(None if delimiter == " " else delimiter) for line in lines]
        try:
            return list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
        except csv.Error:
            return []


def _sheet(data: bytes, sheet: str | None) -> Rows:
    """Nothing where the sheet is in doubt or unreadable: `parse_table` then says why."""
    with suppress(CalamineError, InputError):
        try:
            return sheet_cells(data, None)
        except SeveralSheetsError:
            return sheet_cells(data, sheet)
    return []


def _trimmed(rows: Rows) -> Rows:
    """Without titles, blank rows, and blank columns at either side."""
    rows = [cells for row in rows if any(cells := list(map(str.strip, row)))]
    while rows and sum(map(bool, rows[0])) == 1 and not any(map(is_number, rows[0])):
        del rows[0]
    start, stop = 0, max(map(len, rows), default=0)
    while rows and not any(row[start] for row in rows):
        start += 1
    while rows and not any(any(row[stop - 1 : stop]) for row in rows):
        stop -= 1
    return [row[start:stop] for row in rows]


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def check_widths(rows: Rows, width: int, name: str) -> None:
    for row in rows:
        if len(row) != width:
            raise InputError(
                f'In "{name}", the row that begins {listing(row[:1])} has {len(row)} cells where '
                f"{width} are expected. The file may be cut short: copy or make it again."
            )


def to_numbers(rows: Rows, columns: Sequence[str], name: str) -> NDArray[np.float64]:
    """Rows of equal width as numbers, with NaN for blanks. The names are for messages."""
    try:
        numbers = np.array(rows, dtype=np.float64)
        if not np.isinf(numbers).any():
            return numbers  # far faster than what follows
    except ValueError:
        pass
    keys = [c if columns.count(c) == 1 else f"{c} ({i + 1})" for i, c in enumerate(columns)]
    try:
        table = with_decimal_points(pd.DataFrame(rows, columns=keys, dtype="str"))
        return np.column_stack([as_numbers(cells) for _, cells in table.items()])
    except InputError as error:
        raise InputError(f'Cannot read "{name}". {error}') from error
