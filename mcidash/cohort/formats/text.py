"""Text files, and tables in them with commas, semicolons, tabs or bars between the cells."""

import csv
import io
from collections import Counter
from collections.abc import Sequence
from itertools import islice, pairwise
from typing import BinaryIO, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from charset_normalizer import from_bytes

from mcidash.cohort import limits
from mcidash.errors import InputError, listing

FORMATS = "CSV, TSV, Excel, SPSS, Stata, SAS or Parquet"
_ENCODINGS = {"utf_8": "utf_8_sig", "utf_16": "utf_16", "cp1252": "cp1252"}  # and their codecs
_HEAD = 50  # rows looked at to find the delimiter and the header
_BLOCK = 2**24  # bytes, and so the longest row

# Cut at the wrong delimiter, a whole row of a wide table is one field.
csv.field_size_limit(max(csv.field_size_limit(), _BLOCK))


def _encoding(data: bytes) -> str | None:
    """The first that is valid. Ranked by how the text looks, UTF-8 can lose to Windows-1252."""
    found = from_bytes(data, cp_isolation=[*_ENCODINGS], threshold=100, preemptive_behaviour=False)
    valid = {name for match in found for name in match.could_be_from_charset}
    return next((codec for name, codec in _ENCODINGS.items() if name in valid), None)


def decode(data: bytes) -> str | None:
    """None for what is not text."""
    encoding = _encoding(data)
    return text if encoding and "\0" not in (text := data.decode(encoding, "replace")) else None


def header_position(rows: Sequence[Sequence[str]]) -> int:
    """The first row about as full as the fullest; rows above it are titles.

    The first cell is not counted: a title fills it and a saved index leaves it empty.
    """
    filled = [sum(map(bool, map(str.strip, row[1:]))) for row in rows[:_HEAD]]
    if not any(filled):
        raise InputError(f"It holds no table of two or more columns. Use {FORMATS}.")
    return next(i for i, count in enumerate(filled) if count >= 0.75 * max(filled))


class _Survey(NamedTuple):
    encoding: str
    lines: int
    quoted: bool


def _survey(stream: BinaryIO) -> _Survey:
    """In blocks, so that a large file is never in memory beside its cells."""
    sample, lines, quoted = b"", 0, False
    while block := stream.read(_BLOCK):
        block += b"" if b"\0" in block else stream.readline(_BLOCK)  # no character is cut in two
        sample = sample or (b"" if block.isascii() else block)
        lines += block.count(b"\n") or block.count(b"\r")
        quoted = quoted or b'"' in block
        limits.check_shape(lines - 1, 1)
    if not (encoding := _encoding(sample)):
        raise _not_text()
    return _Survey(encoding, lines, quoted)


def _not_text() -> InputError:
    return InputError(f"It is not a {FORMATS} file, or it is damaged.")


def read(stream: BinaryIO) -> tuple[list[str], list[pa.ChunkedArray]]:
    """The header, and each column as text."""
    encoding, lines, quoted = _survey(stream)
    stream.seek(0)
    head = stream.read(_BLOCK // 2).decode(encoding, "ignore")
    if "\0" in head:
        raise _not_text()
    delimiter = max("\t;|,", key=lambda mark: _agreement(head, mark))  # commas lose ties
    first = _first_rows(head, delimiter)
    rows = [row for row, _ in first]
    numbered = _has_row_numbers(rows, delimiter)
    position = 0 if numbered else header_position(rows)
    header, end = [""] * numbered + rows[position], first[position][1]
    if not any(rows[position + 1 :]) and len(rows) < _HEAD:
        raise InputError("The table has no data rows.")
    limits.check_shape(lines - position - 1, len(header))

    stream.seek(0)
    body = pa.transcoding_input_stream(pa.PythonFile(_Unclosed(stream), "r"), encoding, "utf-8")
    body.read(len(head[:end].encode()))
    columns, uneven = _columns(body, delimiter, len(header))
    if quoted and (uneven or (len(columns[0]) + position + 1 < lines and _spans_lines(columns))):
        stream.seek(0)
        _check_quotes(io.TextIOWrapper(stream, encoding, newline=""), end, delimiter)
    if uneven:
        raise InputError(
            f"Data row {uneven.number} has {uneven.actual_columns} fields where the header has "
            f"{uneven.expected_columns}. It begins {listing([uneven.text])}."
        )
    return header, columns


class _Unclosed:
    """Arrow closes a stream that it has read."""

    closed = False

    def __init__(self, stream: BinaryIO) -> None:
        self.read = stream.read

    def close(self) -> None:
        pass


def _first_rows(head: str, delimiter: str) -> list[tuple[list[str], int]]:
    """Each row's fields, and the position in the text at which it ends."""
    stream = io.StringIO(head, newline="")
    reader = csv.reader(stream, delimiter=delimiter, skipinitialspace=True)
    return [(row, stream.tell()) for row in islice(reader, _HEAD)]


def _agreement(head: str, delimiter: str) -> float:
    """The share of rows that the delimiter cuts alike. R's header may be one field short."""
    rows = [row for row, _ in _first_rows(head, delimiter) if row] if delimiter in head else []
    if _has_row_numbers(rows, delimiter):
        return 1
    widths = Counter(map(len, rows))
    return max((n / len(rows) for width, n in widths.items() if width > 1), default=0)


def _has_row_numbers(lines: list[list[str]], delimiter: str) -> bool:
    """R's write.table numbers the rows, and leaves no place for the numbers in the header.

    Between commas, the extra field could as well come from a decimal comma.
    """
    rows = [row for row in lines[1:] if row]
    if delimiter == "," or len(rows) < 2 or len(lines[0]) < 2:
        return False
    if not all(len(row) == len(lines[0]) + 1 and row[0].isdecimal() for row in rows):
        return False
    numbers = [(len(row[0]), row[0]) for row in rows]
    return any(row[-1] for row in rows) and all(a < b for a, b in pairwise(numbers))


def _columns(
    body: pa.NativeFile, delimiter: str, width: int
) -> tuple[list[pa.ChunkedArray], pyarrow.csv.InvalidRow | None]:
    """The columns, or else the first row of another width."""
    uneven = []

    def on_uneven(row: pyarrow.csv.InvalidRow) -> str:
        if row.text.strip(delimiter + " "):
            uneven.append(row)
        return "error" if uneven else "skip"

    keys = [str(position) for position in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            body,
            pyarrow.csv.ReadOptions(column_names=keys, use_threads=False, block_size=_BLOCK),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter, newlines_in_values=True, invalid_row_handler=on_uneven
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(keys, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
            ),
        )
    except UnicodeError as error:
        raise InputError("It mixes two encodings of text. Save it again as UTF-8.") from error
    except pa.ArrowInvalid as error:
        if uneven:
            return [], uneven[0]
        raise InputError(
            "A row has no end, as after a quotation mark that is never closed."
        ) from error
    return table.columns, None


def _spans_lines(columns: list[pa.ChunkedArray]) -> bool:
    return any(pc.any(pc.match_substring_regex(cells, "[\r\n]")).as_py() for cells in columns)


def _check_quotes(text: io.TextIOWrapper, start: int, delimiter: str) -> None:
    """A quote that is never closed would silently swallow the rows after it."""
    rows = 0
    try:
        text.read(start)
        for row in csv.reader(text, delimiter=delimiter, strict=True):
            rows += bool(row)
    except csv.Error as error:
        raise InputError(
            f"Data row {rows + 1} has a cell that begins with a quotation mark and does not end "
            "with one. Remove the mark."
        ) from error
