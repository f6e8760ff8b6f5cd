"""The tables that aparcstats2table and asegstats2table write."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

import numpy as np
import pandas as pd

from mcidash.cohort.imaging.grid import Grid, Rows, check_widths, is_number, to_numbers
from mcidash.cohort.imaging.join import SUBJECT, Piece
from mcidash.cohort.imaging.subjects import from_folders
from mcidash.cohort.values import as_text
from mcidash.errors import InputError, listing
from mcidash.markers.anatomy import describe

_KIND = re.compile(
    r"(?P<side>[lr]h)\.(?P<atlas>\S+)\.(?P<measure>area|volume|thickness(?:std|\.T1)?|meancurv"
    r"|gauscurv|foldind|curvind)|measure[:.](?P<segment>\w+)",
    re.IGNORECASE,
)
_ETIV = {"EstimatedTotalIntraCranialVol", "IntraCranialVol"}
_NOT_SUBJECTS = {"total", "sum", "mean", "average", "median", "stdev"}


@lru_cache(maxsize=4096)
def canonical(name: str) -> str:
    """The one spelling of a column that FreeSurfer's versions spell differently."""
    if name in _ETIV:
        return "eTIV"
    if name.startswith(("lh_", "rh_")):
        return name.replace("&", "_and_")
    return name.replace("Thalamus-Proper", "Thalamus").replace("CorticalWhiteM", "CerebralWhiteM")


def _kind(cell: str) -> re.Match[str] | None:
    kind = _KIND.fullmatch(cell)
    return None if kind and describe(cell) else kind  # lh.insula.area is a marker


def _is_header(row: list[str]) -> bool:
    """R and pandas save an unnamed column of row numbers before the first."""
    return _kind(next(cell for cell in row if cell)) is not None


def is_table(grid: Grid) -> bool:
    return any(map(_is_header, grid.head))


def read_tables(grid: Grid) -> Iterator[Piece]:
    """A file's tables: people paste several under or beside one another."""
    rows = grid.rows
    tops = [i for i, row in enumerate(rows) if _is_header(row)]
    if not tops:
        raise InputError(f'"{grid.name}" has a quotation mark that is never closed. Remove it.')
    for top, bottom in pairwise([*tops, len(rows)]):
        header = rows[top]
        check_widths(rows[top:bottom], len(header), grid.name)
        kinds = {i: kind for i, cell in enumerate(header) if (kind := _kind(cell))}
        for left, right in pairwise([*kinds, len(header)]):
            block = [row[left:right] for row in rows[top:bottom] if any(row[left:right])]
            yield from _pieces(block, kinds[left], grid.name)


def _column(cell: str, kind: re.Match[str]) -> str:
    name = canonical(cell)
    if kind["segment"]:
        measure = kind["segment"].lower()
        summary = re.search(r"Vol|TIV|Holes", name)
        added = not describe(name) and name != "CSF" and not re.match(r"Left|Right|ctx|wm", name)
        return name if measure == "volume" or summary or added else f"{name} ({measure})"
    # With --parcid-only, a column has neither its hemisphere nor its measure.
    full = canonical(f"{kind['side'].lower()}_{cell}_{kind['measure'].lower()}")
    return full if describe(full) else name


def _pieces(rows: Rows, kind: re.Match[str], source: str) -> Iterator[Piece]:
    def regions(cells: list[str]) -> int:
        return sum(bool(c[:3] in ("lh_", "rh_") or describe(_column(c, kind))) for c in cells)

    if regions([row[0] for row in rows[1:9]]) > regions(rows[0][1:9]):  # written with --transpose
        rows = [list(column) for column in zip(*rows, strict=True)]
    if len(rows) < 2 or len(rows[0]) < 2:
        raise InputError(f'"{source}" holds no values. It may be cut short: make it again.')
    ids, *cells = zip(*rows[1:], strict=True)
    subjects = from_folders([re.sub(r"[/\\]stats([/\\][^/\\]*)?$", "", path) for path in ids])
    if not all(subjects):
        raise InputError(f'In "{source}", data row {subjects.index("") + 1} has no subject id.')
    if summaries := [subject for subject in subjects if subject.lower() in _NOT_SUBJECTS]:
        raise InputError(f'In "{source}", the row {listing(summaries)} is no subject. Remove it.')

    names, numeric, text = [], [], {}
    for cell, column in zip(rows[0][1:], cells, strict=True):
        if not cell and any(column):
            raise InputError(f'In "{source}", the column of {listing(column, 2)} has no name.')
        name = _column(cell, kind)
        name = f"{name} ({source})" if name == SUBJECT else name
        filled = [value for value in column if value]
        if describe(name) or (filled and sum(map(is_number, filled)) >= len(filled) / 2):
            names.append(name)
            numeric.append(column)
        elif filled:  # such as a diagnosis that was added by hand
            words = as_text(pd.Series(column))
            text[name] = [word if isinstance(word, str) else None for word in words]
    values = np.empty((len(ids), 0))
    if names:
        values = to_numbers([list(row) for row in zip(*numeric, strict=True)], names, source)

    atlas, times, places = kind["atlas"] or "", Counter(names), dict[str, int]()
    for i, name in enumerate(names):
        # FreeSurfer writes 0 for a region that a subject lacks, or that another version spells.
        if times[name] > 1 or re.fullmatch(r"[lr]h_.*_(thickness|volume|area)", name):
            values[values[:, i] == 0, i] = np.nan
        places.setdefault(name, i)
    first = list(places.values())
    yield Piece(source, subjects, list(places), values[:, first], atlas, text)
    for i in sorted(set(range(len(names))) - set(first)):
        yield Piece(source, subjects, [names[i]], values[:, [i]], atlas)
