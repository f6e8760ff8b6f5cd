"""Tells what each file is, and reads them all as one table."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from mcidash.cohort.files import TABLE_SUFFIXES, File, in_memory
from mcidash.cohort.imaging.connectome import (
    Matrix,
    connectome_piece,
    is_values,
    parse_matrix,
    resembles_matrix,
)
from mcidash.cohort.imaging.files import Selection, on_disk
from mcidash.cohort.imaging.freesurfer import is_table, read_tables
from mcidash.cohort.imaging.grid import Grid
from mcidash.cohort.imaging.join import SUBJECT, Piece, join
from mcidash.cohort.imaging.ordinary import ordinary_pieces, proposed_keys
from mcidash.cohort.imaging.stats import Stats, damaged, is_stats, parse_stats, stats_pieces
from mcidash.cohort.read import SeveralSheetsError, parse_table
from mcidash.cohort.values import id_key
from mcidash.errors import InputError, listing


@dataclass(frozen=True)
class Auxiliary:
    table: pd.DataFrame
    subject: str | None  # the id column; None for an ordinary table, which is left as it was
    notes: tuple[str, ...]


def read_auxiliary(paths: Sequence[str | Path], sheet: str | None = None) -> Auxiliary:
    """Read files, folders and zips from disk."""
    return _read(on_disk(paths), sheet)


def parse_auxiliary(files: Sequence[tuple[str, bytes]], sheet: str | None = None) -> Auxiliary:
    """Read files and zips from their names and contents."""
    return _read(in_memory(files), sheet)


@dataclass
class _Found:
    skipped: list[str]
    pieces: list[Piece] = field(default_factory=list)
    stats: list[Stats] = field(default_factory=list)
    matrices: list[Matrix] = field(default_factory=list)
    tables: list[tuple[str, pd.DataFrame]] = field(default_factory=list)


def _read(files: Iterator[File], sheet: str | None) -> Auxiliary:
    with ExitStack() as stack:
        found = _sort(Selection(files, stack), sheet)
    if found.pieces or found.stats or found.matrices or len(found.tables) > 1:
        table, notes = _joined(found)
        subject = SUBJECT
    elif found.tables:
        table, notes, subject = found.tables[0][1], [], None
    else:
        raise InputError(
            "No table, FreeSurfer result or connectome matrix was found"
            + (f" among {listing(found.skipped, 3)}." if found.skipped else ".")
        )
    if found.skipped:
        notes.append(f"Skipped as unrelated: {listing(sorted(found.skipped), 3)}.")
    return Auxiliary(table, subject, tuple(notes))


def _sort(selection: Selection, sheet: str | None) -> _Found:
    found, others = _Found(selection.skipped), []
    for file in selection.wanted:
        grid = Grid(file.read(), file.name, sheet)
        if is_stats(grid.text):
            if stats := parse_stats(file, grid.text):
                found.stats.append(stats)
            else:
                found.skipped.append(file.name)
        elif is_table(grid):
            found.pieces += read_tables(grid)
        elif file.path.endswith(".stats"):
            raise damaged(file)
        elif (matrix := parse_matrix(file, grid)) and matrix.certain:
            found.matrices.append(matrix)
        else:
            others.append((file, grid.head, matrix, len(grid.text)))

    # A square of numbers under a header is a matrix if another file has the same regions.
    atlases = Counter(frozenset(m.nodes) for m in (*found.matrices, *(o[2] for o in others)) if m)
    alone = len(selection.wanted) == 1
    for file, head, matrix, characters in others:
        first = head[0] if head else []
        if matrix and atlases[frozenset(matrix.nodes)] > 1:
            found.matrices.append(matrix)
        elif resembles_matrix(head, [m.nodes for m in found.matrices], alone):
            raise InputError(
                f'"{file.name}" looks like a connectome matrix, but is not a full square of '
                "numbers with the same regions along both sides. It may be cut short, or have an "
                "extra row or column. If it is a table, give it a row of column names."
            )
        else:
            # A list of subjects or of notes is unrelated, but a broken table is worth a message.
            strict = alone or (
                file.path.lower().endswith(TABLE_SUFFIXES) and (len(first) > 1 or not characters)
            )
            try:
                if strict or (len(first) > 1 and not is_values(first)):
                    found.tables.append((file.name, _table(file, sheet, alone)))
                    continue
            except InputError:
                if strict:
                    raise
            found.skipped.append(file.name)
    found.matrices.sort(key=lambda matrix: matrix.file.path)
    return found


def _table(file: File, sheet: str | None, alone: bool) -> pd.DataFrame:
    """Among several files, the sheet's name is only for the workbooks that leave a choice."""
    try:
        return parse_table(file.read(), file.name, sheet if alone else None)
    except SeveralSheetsError:
        return parse_table(file.read(), file.name, sheet)


def _joined(found: _Found) -> tuple[pd.DataFrame, list[str]]:
    def known() -> set[str]:
        return {id_key(subject) for piece in pieces for subject in piece.subjects}

    pieces, notes = stats_pieces(found.stats)
    pieces = found.pieces + pieces
    listed = [proposed_keys(table) for _, table in found.tables]
    if found.matrices:
        piece, more = connectome_piece(found.matrices, known().union(*listed))
        pieces, notes = [*pieces, piece], notes + more
    subjects = known() or max(listed, key=len)
    if not subjects:
        raise InputError(
            f"The tables {listing(name for name, _ in found.tables)} cannot be joined. Name the "
            f'column of ids in each "{SUBJECT}", or give one table only.'
        )
    ordinary, strangers = ordinary_pieces(found.tables, subjects)
    table, more = join(pieces + ordinary)
    if strangers:
        more.append(
            f"Left out {listing(strangers, 3)}: no column there has subject ids such as "
            f"{listing(table[SUBJECT][:2])}."
        )
    return table, notes + more
