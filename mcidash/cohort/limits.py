"""How much input is accepted. Each limit is checked before the work that it guards."""

from mcidash.errors import InputError

MEGABYTES = 2048  # of a file, and of what is unpacked from it; as maxUploadSize in config.toml
ROWS = 5_000_000
COLUMNS = 100_000
CELLS = 200_000_000
SHEET_CELLS = 30_000_000  # a sheet is held whole, blanks included, at a high cost for each cell
FILES = 1_000_000  # in a zip, or among imaging folders; FreeSurfer writes some 400 for a subject
ZIP_DEPTH = 3
PATH_CHARACTERS = 1000  # of a file in a zip
TRANSCRIPTS = 100_000
TRANSCRIPT_MEGABYTES = 100  # of one transcript or dictionary
CORPUS_MEGABYTES = 4096


def check_size(what: str, size: int, megabytes: int | None = None, advice: str = "") -> None:
    """`what` begins the sentence. The limit is `MEGABYTES` unless another is given."""
    most = MEGABYTES if megabytes is None else megabytes
    if size > most * 2**20:
        raise InputError(f"{what} is larger than the limit of {most:,} MB. {advice}".strip())


def check_count(what: str, count: int, most: int, things: str, advice: str = "") -> None:
    if count > most:
        raise InputError(f"{what} has more than the limit of {most:,} {things}. {advice}".strip())


def check_shape(rows: int, columns: int, what: str = "The table") -> None:
    check_count(what, rows, ROWS, "rows")
    check_count(what, columns, COLUMNS, "columns")
    check_count(what, rows * columns, CELLS, "cells")
