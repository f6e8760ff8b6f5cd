"""A file's cells before anything is known about its header, and those cells as numbers."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import dropwhile

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from mcidash.cohort import limits
from mcidash.cohort.decimals import rewrite_numbers
from mcidash.cohort.formats import parquet, statistical, workbook
from mcidash.cohort.formats.text import decode
from mcidash.cohort.values import not_a_number, parse_numbers
from mcidash.errors import InputError, listing

Rows = list[list[str]]
_HEAD = 20  # lines looked at to tell what a file is
_NUMBER = re.compile(r"[-+−]?[.,]?\d[\d.,'’\s]*([eE][-+]?\d+)?")


class Grid:
    """Only `head` is split at first, since a large ordinary table is read elsewhere."""

    def __init__(self, data: bytes, name: str, sheet: str | None) -> None:
        self.name, self.text = name, ""
        self._cells: Rows = []
        if data.startswith(workbook.SIGNATURES):
            self._cells = _sheet(data, name, sheet)
        elif not data.startswith(parquet.SIGNATURE) and not statistical.kind_of(data):
            lines = max(data.count(b"\n"), data.count(b"\r"))
            limits.check_shape(lines - 1, 1, f'"{name}"')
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
        if delimiter != " ":
            limits.check_shape(len(lines) - 1, longest.count(delimiter) + 1, f'"{self.name}"')
        else:
            lines = [line.strip() for line in lines]
        if not any('"' in line for line in lines):
            return [line.split(None if delimiter == " " else delimiter) for line in lines]
        try:
            return list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
        except csv.Error:
            return []


def _sheet(data: bytes, name: str, sheet: str | None) -> Rows:
    """Nothing where the sheet is in doubt or unreadable: `parse_table` then says why."""
    with suppress(InputError):
        try:
            return workbook.sheet_cells(io.BytesIO(data), name, None)
        except workbook.SeveralSheetsError:
            return workbook.sheet_cells(io.BytesIO(data), name, sheet)
    return []


def _trimmed(rows: Rows) -> Rows:
    """Without titles, blank rows, and blank columns at either side."""
    rows = [cells for row in rows if any(cells := list(map(str.strip, row)))]
    rows = list(dropwhile(lambda r: sum(map(bool, r)) == 1 and not any(map(is_number, r)), rows))
    start = min(map(_leading_blanks, rows), default=0)
    stop = max((len(row) - _leading_blanks(reversed(row)) for row in rows), default=0)
    return [row[start:stop] for row in rows]


def _leading_blanks(cells: Iterable[str]) -> int:
    return next(position for position, cell in enumerate(cells) if cell)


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
    times = Counter(columns)
    table = {
        key if times[key] == 1 else f"{key} ({i + 1})": pa.chunked_array([cells], pa.string())
        for i, (key, cells) in enumerate(zip(columns, zip(*rows, strict=True), strict=True))
    }
    try:
        rewrite_numbers(table)
        return np.column_stack([_numbers(*column) for column in table.items()])
    except InputError as error:
        raise InputError(f'Cannot read "{name}". {error}') from error


def _numbers(name: str, cells: pa.ChunkedArray | NDArray[np.float64]) -> NDArray[np.float64]:
    if isinstance(cells, np.ndarray):
        return cells
    numbers, stray = parse_numbers(cells)
    if stray.any():
        row = int(stray.argmax())
        raise not_a_number(name, row, cells[row])
    return numbers
