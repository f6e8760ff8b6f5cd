"""Excel and OpenDocument workbooks."""

import re
from functools import partial, reduce
from itertools import chain
from typing import BinaryIO
from zipfile import ZipFile

import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from mcidash.cohort import limits
from mcidash.cohort.files import ZIP_SIGNATURE, open_package, panic_as
from mcidash.cohort.formats.text import header_position
from mcidash.errors import InputError, listing

SIGNATURES = (ZIP_SIGNATURE, b"\xd0\xcf\x11\xe0")
_EXTENT = re.compile(rb'<dimension ref="(?:\w+:)?([A-Z]{1,3})(\d{1,9})"')
_FILLED = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^<>/]*>')


class SeveralSheetsError(InputError):
    """A workbook holds more than one table, and none was named."""

    def __init__(self, name: str, sheets: list[str]) -> None:
        super().__init__(
            f'"{name}" has several sheets: {listing(sheets)}. Name the one to use, or save it as '
            "a file of its own."
        )
        self.sheets = sheets


def read(stream: BinaryIO, name: str, sheet: str | None) -> tuple[list[str], list[pa.ChunkedArray]]:
    """The header, and each column as text."""
    rows = sheet_cells(stream, name, sheet)
    header, *body = rows[header_position(rows) :]
    limits.check_shape(len(body), len(header))
    columns = zip(*body, strict=True) if body else [()] * len(header)
    return header, [pa.chunked_array([cells], pa.string()) for cells in columns]


def sheet_cells(stream: BinaryIO, name: str, sheet: str | None) -> list[list[str]]:
    """A workbook's one table, or the named one, as text. Error cells are blank."""
    if stream.read(4) == ZIP_SIGNATURE:
        _check_extents(open_package(stream, name))
    stream.seek(0)
    try:
        with panic_as("It is damaged."), CalamineWorkbook.from_filelike(stream) as book:
            cells = _chosen(book, name, sheet)
    except PasswordError as error:
        raise InputError("It has a password. Save a copy without one.") from error
    except CalamineError as error:
        raise InputError(f"It is not a workbook, or it is damaged ({error}).") from error
    _check_cells(cells.height, cells.width)
    return [
        [str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell) for cell in row]
        for row in cells.to_python()
    ]


def _chosen(book: CalamineWorkbook, name: str, wanted: str | None) -> CalamineSheet:
    """Hidden sheets, in which Excel and its add-ins keep lists, count only when named."""
    filled, first = [], None
    for about in book.sheets_metadata:
        shown = about.visible == SheetVisibleEnum.Visible or about.name == wanted
        if shown and about.typ == SheetTypeEnum.WorkSheet:
            cells = book.get_sheet_by_name(about.name, load_merged_cells=False)
            if min(cells.height, cells.width) > 1:
                if about.name == wanted:
                    return cells
                filled.append(about.name)
                first = cells if first is None else first
    if first is None:
        raise InputError("The workbook holds no table.")
    if wanted is not None:
        raise InputError(f'It has no table on a sheet "{wanted}", only on {listing(filled)}.')
    if len(filled) > 1:
        raise SeveralSheetsError(name, filled)
    return first


def _check_extents(package: ZipFile) -> None:
    """One stray cell far from the table makes a tiny file fill the memory.

    A sheet's stated extent also covers cells that are only formatted, so it is just a suspicion.
    """
    for member in package.namelist():
        if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", member):
            continue
        with package.open(member) as xml:
            stated = _EXTENT.search(block := xml.read(2**20))
            if stated and _column(stated[1]) * int(stated[2]) <= limits.SHEET_CELLS:
                continue
            rows = columns = 0
            for more in chain([block], iter(partial(xml.read, 2**20), b"")):
                if cells := _FILLED.findall(more):
                    rows = max(rows, int(cells[-1][1]))
                    columns = max(columns, *map(_column, {letters for letters, _ in cells}))
                    _check_cells(rows, columns)


def _column(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - 64, letters, 0)


def _check_cells(rows: int, columns: int) -> None:
    advice = (
        f"Its cells reach row {rows:,} and column {columns:,}. Delete any that lie outside the "
        "table, or save it as CSV."
    )
    limits.check_count("A sheet", rows * columns, limits.SHEET_CELLS, "cells", advice)
