"""A CSV, TSV, Excel or Parquet file as a table.

Cells of text files and workbooks stay text, so an id such as 007 survives. `cohort.values` gives
them their meaning once a column's role is known.
"""

import csv
import io
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv
from charset_normalizer import from_bytes
from python_calamine import CalamineError, CalamineWorkbook

from mcidash.cohort.decimals import with_decimal_points
from mcidash.errors import InputError, listing, unopened

MAX_MEGABYTES = 1024
_HEAD = 50  # rows looked at to find the delimiter and the header
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class SeveralSheetsError(InputError):
    """A workbook holds more than one table, and none was named."""

    def __init__(self, sheets: list[str]) -> None:
        super().__init__(
            f"The workbook has several sheets: {listing(sheets)}. Name the one to use."
        )
        self.sheets = sheets


def read_table(path: str | Path, sheet: str | None = None) -> pd.DataFrame:
    """Read a table from disk."""
    path = Path(path)
    try:
        if path.stat().st_size > MAX_MEGABYTES * 2**20:
            raise InputError(f'"{path}" is larger than the limit of {MAX_MEGABYTES} MB.')
        data = path.read_bytes()
    except OSError as error:
        raise unopened(path, error) from error
    return parse_table(data, path.name, sheet)


def parse_table(data: bytes, name: str, sheet: str | None = None) -> pd.DataFrame:
    """Read a table from a file's content, which decides the format. `name` is for messages."""
    try:
        if data.startswith(b"PAR1"):
            return tidy(pd.read_parquet(io.BytesIO(data)))
        if data.startswith(WORKBOOK_SIGNATURES):
            return with_decimal_points(tidy(_workbook(data, sheet)))
        return with_decimal_points(tidy(_delimited(data)))
    except SeveralSheetsError:
        raise
    except (
        InputError,
        CalamineError,
        pa.ArrowException,
        csv.Error,
        OSError,
        UnicodeError,
    ) as error:
        raise InputError(f'Cannot read "{name}". {error}') from error


def tidy(table: pd.DataFrame) -> pd.DataFrame:
    """Give a table unique, trimmed column names, and drop the rows that are wholly blank."""
    named_index = [name for name in table.index.names if name and name not in table.columns]
    table = table.reset_index(named_index) if named_index else table
    names = [" ".join(str(name).split()) for name in table.columns]
    if repeated := [name for name, count in Counter(names).items() if name and count > 1]:
        raise InputError(f"More than one column is named {listing(repeated)}. Rename them.")

    columns = {}
    blank_rows = pd.Series(True, index=table.index).to_numpy()
    for position, (name, (_, column)) in enumerate(zip(names, table.items(), strict=True)):
        if not pd.api.types.is_numeric_dtype(column):
            column = column.astype("str").str.strip()
            column = column.mask(column == "")
        blank = column.isna().to_numpy()
        blank_rows = blank_rows & blank
        if name or not blank.all():
            columns[name or f"Unnamed: {position}"] = column.reset_index(drop=True)
    if blank_rows.all():
        raise InputError("The table has no data rows.")
    return pd.DataFrame(columns)[~blank_rows].reset_index(drop=True)


def _header_position(rows: Sequence[Sequence[str]]) -> int:
    """The first row about as full as the fullest; rows above it are titles.

    The first cell is not counted: a title fills it and a saved index leaves it empty.
    """
    filled = [sum(bool(cell.strip()) for cell in row[1:]) for row in rows[:_HEAD]]
    if not any(filled):
        raise InputError(
            "It holds no table of two or more columns. Use CSV, TSV, Excel or Parquet."
        )
    return next(i for i, count in enumerate(filled) if count >= 0.75 * max(filled))


def _workbook(data: bytes, sheet: str | None) -> pd.DataFrame:
    rows = sheet_cells(data, sheet)
    header, *body = rows[_header_position(rows) :]
    return pd.DataFrame(body, columns=header, dtype="str")


def sheet_cells(data: bytes, sheet: str | None) -> list[list[str]]:
    """A workbook's one table, or the named one, as text."""
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets = {
        name: book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names
    }
    filled = [name for name, cells in sheets.items() if min(cells.height, cells.width) > 1]
    if not filled:
        raise InputError("The workbook holds no table.")
    if sheet is None and len(filled) > 1:
        raise SeveralSheetsError(filled)
    if sheet is not None and sheet not in filled:
        raise InputError(f'It has no table on a sheet "{sheet}", only on {listing(filled)}.')
    return [
        [str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell) for cell in row]
        for row in sheets[sheet or filled[0]].to_python()
    ]


def _first_rows(head: str, delimiter: str) -> list[tuple[list[str], int]]:
    """Each row's fields, and the position in the text at which it ends."""
    stream = io.StringIO(head, newline="")
    reader = csv.reader(stream, delimiter=delimiter, skipinitialspace=True)
    return [(row, stream.tell()) for row in islice(reader, _HEAD)]


def _delimiter(head: str) -> str:
    """The delimiter that cuts the largest share of rows alike; commas lose ties."""

    def agreement(delimiter: str) -> float:
        widths = Counter(len(row) for row, _ in _first_rows(head, delimiter) if row)
        return max((n / widths.total() for width, n in widths.items() if width > 1), default=0)

    return max("\t;|,", key=agreement)


def _check_quotes(body: str, delimiter: str) -> None:
    """A quote that is never closed would silently swallow the rows after it."""
    rows = 0
    try:
        for row in csv.reader(io.StringIO(body, newline=""), delimiter=delimiter, strict=True):
            rows += bool(row)
    except csv.Error as error:
        raise InputError(
            f"Data row {rows + 1} has a cell that begins with a quotation mark and does not end "
            "with one. Remove the mark."
        ) from error


def decode(data: bytes) -> str | None:
    found = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    return None if found is None else str(found)


def _delimited(data: bytes) -> pd.DataFrame:
    text = decode(data)
    if text is None or "\0" in text:
        raise InputError("It is not a CSV, TSV, Excel or Parquet file.")
    head = text[: 2**22]
    delimiter = _delimiter(head)
    rows = _first_rows(head, delimiter)
    header, end = rows[_header_position([row for row, _ in rows])]
    body = text[end:]

    uneven = []

    def note_uneven(row: pyarrow.csv.InvalidRow) -> str:
        if row.text.strip(delimiter + " "):
            uneven.append(row)
        return "skip"

    keys = [str(position) for position in range(len(header))]
    table = pyarrow.csv.read_csv(
        io.BytesIO(body.encode() + b"\n"),
        pyarrow.csv.ReadOptions(column_names=keys, use_threads=False, block_size=2**24),
        pyarrow.csv.ParseOptions(
            delimiter=delimiter, newlines_in_values=True, invalid_row_handler=note_uneven
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(keys, pa.string())),
    )
    if '"' in body and table.num_rows < sum(map(bool, body.splitlines())):
        _check_quotes(body, delimiter)
    if uneven:
        row = uneven[0]
        raise InputError(
            f"Data row {row.number} has {row.actual_columns} fields where the header has "
            f"{row.expected_columns}. It begins {listing([row.text])}."
        )
    return table.to_pandas().set_axis(header, axis="columns")
