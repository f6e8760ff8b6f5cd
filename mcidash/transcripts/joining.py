"""Joining the output of another program, such as L2SCA or LIWC, to a table of markers."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import PureWindowsPath

import pandas as pd

from mcidash.cohort.read import UNNAMED
from mcidash.cohort.values import as_numbers, as_text, is_numeric, match_key
from mcidash.errors import InputError, listing
from mcidash.markers.catalog import ROW_COLUMNS


def join(table: pd.DataFrame, other: pd.DataFrame, name: str) -> tuple[pd.DataFrame, list[str]]:
    """The table with the other's numeric columns, and notes for the user. `name` is the other's."""
    named = [column for column in other.columns if not _is_saved_index(other[column])]
    other = other[named or other.columns].drop_duplicates()
    headings = {column.casefold().replace(" ", ""): column for column in other.columns}
    key = headings.get("filename", headings.get("file", other.columns[0]))
    files = as_text(other[key]).fillna("").tolist()
    rows = _match(table, files, name)
    offered = [column for column in other.columns if column not in (key, headings.get("segment"))]
    columns = [c for c in offered if c.casefold() not in ROW_COLUMNS and is_numeric(other[c])]
    if not columns:
        raise InputError(f'"{name}" has no column of markers to join.')
    try:
        numbers = pd.DataFrame({column: as_numbers(other[column]) for column in columns}, rows)
    except InputError as error:
        raise InputError(f'Cannot join "{name}". {error}') from error
    theirs = numbers[numbers.index >= 0].reindex(range(len(table))).set_axis(table.index)
    replaced = [column for column in columns if column in table]
    joined = pd.concat([table.drop(columns=replaced), theirs], axis="columns")

    matched = set(rows)
    remarks = {
        "Its columns replace those of the same name": replaced,
        "Its columns are left blank for the conversations that it lacks": [
            conversation for at, conversation in enumerate(table.conversation) if at not in matched
        ],
        "Its rows that match no conversation are left out": [
            file for file, row in zip(files, rows, strict=True) if row < 0
        ],
        "Its columns that are not markers are left out": [c for c in offered if c not in columns],
    }
    notes = [f'"{name}": {remark}: {listing(items)}.' for remark, items in remarks.items() if items]
    return joined[list(dict.fromkeys([*table.columns, *columns]))], notes


def _is_saved_index(column: pd.Series) -> bool:
    return str(column.name).startswith(UNNAMED) and is_numeric(column)


def _path(text: str) -> PureWindowsPath:
    """It splits at either slash. macOS stores the accents of file names apart from the letters."""
    return PureWindowsPath(unicodedata.normalize("NFC", text).casefold())


def _positions(names: Iterable[str]) -> dict[str, list[int]]:
    positions = defaultdict(list)
    for position, name in enumerate(names):
        positions[name].append(position)
    return positions


def _match(table: pd.DataFrame, files: list[str], name: str) -> list[int]:
    """The position in the table of each file's conversation, or -1."""
    conversations = _positions(_path(text).name for text in table.conversation)
    sources = _positions(_path(text).stem for text in table.file)
    numbered = _positions(
        match_key(text) for text in table.conversation
    )  # a spreadsheet's 7 for 007
    rows = []
    for file in files:
        path = _path(file)
        # Only .txt is surely an extension: "s1.2" may be a conversation's whole name.
        whole = path.name.removesuffix(".txt")
        found = conversations.get(whole) or conversations.get(path.stem) or sources.get(path.stem)
        found = found or numbered.get(match_key(file))
        if found and len(found) > 1:
            raise InputError(
                f'In "{name}", {listing([file])} could be any of the conversations '
                f"{listing(table.conversation.iloc[found])}. Run the program on the exported "
                "texts, which are named after their conversations."
            )
        rows.append(found[0] if found else -1)
    if max(rows) < 0:
        raise InputError(
            f'No file in "{name}" matches a conversation. It has {listing(files, 3)}, and the '
            f"conversations are {listing(table.conversation, 3)}."
        )
    if repeated := [row for row, times in Counter(rows).items() if row >= 0 and times > 1]:
        raise InputError(
            f'"{name}" has more than one row for {listing(table.conversation.iloc[repeated])}. '
            "Run the program on each text once, without cutting it into segments."
        )
    return rows
