"""A file of any supported format as a table.

Cells of text files and workbooks stay text wherever a column could hold ids, so that 007
survives. `cohort.values` gives them their meaning once a column's role is known.
"""

import io
from collections import Counter
from pathlib import Path
from typing import Any, BinaryIO
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mcidash.cohort import limits
from mcidash.cohort.decimals import rewrite_numbers
from mcidash.cohort.export import restored
from mcidash.cohort.formats import parquet, statistical, text, workbook
from mcidash.cohort.formats.workbook import SeveralSheetsError
from mcidash.errors import InputError, listing, unopened

__all__ = ["UNNAMED", "SeveralSheetsError", "parse_table", "read_table", "tidy"]

UNNAMED = "Unnamed: "  # and its position, for a column without a name
_TEXT = pd.api.types.pandas_dtype("str")


def read_table(path: str | Path, sheet: str | None = None) -> pd.DataFrame:
    """Read a table from disk."""
    path = Path(path)
    try:
        with path.open("rb") as file:
            stream = file if file.seekable() else io.BytesIO(file.read())
            return _read(stream, path.name, sheet, path)
    except OSError as error:
        raise unopened(path, error) from error


def parse_table(data: bytes, name: str, sheet: str | None = None) -> pd.DataFrame:
    """Read a table from a file's content, which decides the format. `name` is for messages."""
    return _read(io.BytesIO(data), name, sheet, None)


def _read(stream: BinaryIO, name: str, sheet: str | None, path: Path | None) -> pd.DataFrame:
    limits.check_size(f'"{name}"', stream.seek(0, io.SEEK_END))
    stream.seek(0)
    start = stream.read(64)
    stream.seek(0)
    try:
        if start.startswith(parquet.SIGNATURE):
            return tidy(parquet.read(stream))
        if kind := statistical.kind_of(start):
            return tidy(statistical.read(stream, kind, path))
        if start.startswith(workbook.SIGNATURES):
            header, cells = workbook.read(stream, name, sheet)
        else:
            header, cells = text.read(stream)
        columns = _tidied(restored(pa.array(header, pa.string())).to_pylist(), cells)
        rewrite_numbers(columns)
        return _frame({n: restored(c) if _is_text(c) else c for n, c in columns.items()})
    except SeveralSheetsError:
        raise
    except (InputError, UnicodeError) as error:
        named = str(error).startswith(f'"{name}"')
        raise InputError(str(error) if named else f'Cannot read "{name}". {error}') from error
    finally:
        pa.default_memory_pool().release_unused()


def tidy(table: pd.DataFrame) -> pd.DataFrame:
    """Give a table unique, trimmed column names, and drop the rows that are wholly blank."""
    limits.check_shape(*table.shape)
    named_index = [name for name in table.index.names if name and name not in table.columns]
    table = table.reset_index(named_index) if named_index else table
    cells = [
        column.values
        if pd.api.types.is_numeric_dtype(column)
        else pa.chunked_array(column.astype(_TEXT))
        for _, column in table.items()
    ]
    return _frame(_tidied(list(table.columns), cells))


def _is_text(cells: Any) -> bool:
    return isinstance(cells, pa.ChunkedArray)


def _tidied(header: list[Any], cells: list[Any]) -> dict[str, Any]:
    """Text is in Arrow's arrays. `cells` is emptied, so that no column is in memory twice."""
    names = [normalize("NFC", " ".join(str(name).split())) for name in header]
    columns, blank_rows = {}, np.ones(len(cells[0]) if cells else 0, bool)
    given = []
    cells.reverse()
    for position, name in enumerate(names):
        column = _trimmed(cells.pop()) if _is_text(cells[-1]) else cells.pop()
        if not name or blank_rows.any():
            blank = column.is_null().to_numpy() if _is_text(column) else pd.isna(column)
            if not name and blank.all():
                continue
            blank_rows &= blank
        given.append((name or f"{UNNAMED}{position}", position))
        columns[given[-1][0]] = column
    if len(columns) < len(given):
        counts = Counter(name for name, _ in given)
        repeated = [name for name, count in counts.items() if count > 1]
        places = [str(position + 1) for name, position in given if name == repeated[0]]
        raise InputError(
            f"More than one column is named {listing(repeated)}: see columns {places[0]} and "
            f"{places[1]}. Rename them."
        )
    if blank_rows.all():
        raise InputError("The table has no data rows.")
    if blank_rows.any():
        kept = pa.array(~blank_rows)
        for name, column in columns.items():
            columns[name] = column.filter(kept) if _is_text(column) else column[~blank_rows]
    return columns


def _trimmed(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    cells = pc.utf8_trim_whitespace(cells)
    if pc.min(pc.binary_length(cells)).as_py() == 0:
        cells = pc.if_else(pc.equal(cells, ""), pa.scalar(None, cells.type), cells)
    return cells


def _frame(columns: dict[str, Any]) -> pd.DataFrame:
    arrays = {n: _TEXT.__from_arrow__(c) if _is_text(c) else c for n, c in columns.items()}
    return pd.DataFrame(arrays)
