"""What the files hold, joined into one row for each subject."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mcidash.cohort import limits
from mcidash.cohort.values import id_key, match_key
from mcidash.errors import InputError, listing

SUBJECT = "subject"


@dataclass(frozen=True)
class Piece:
    """Values of one kind, from one file."""

    source: str
    subjects: list[str]
    columns: list[str]
    values: NDArray[np.float64]
    atlas: str = ""  # of the columns that begin with lh_ or rh_
    text: dict[str, list[str | None]] = field(default_factory=dict)


def join(pieces: Sequence[Piece]) -> tuple[pd.DataFrame, list[str]]:
    """The table, and notes on it. A subject keeps the first spelling met."""
    pieces, renamed = _told_apart(pieces)
    spellings: dict[str, str] = {}
    subjects = [[spellings.setdefault(id_key(s), s) for s in p.subjects] for p in pieces]
    rows = {subject: i for i, subject in enumerate(spellings.values())}
    names = dict.fromkeys(name for piece in pieces for name in piece.columns)
    columns = {name: i for i, name in enumerate(names)}
    limits.check_shape(len(rows), len(columns), "The joined table")

    values = np.full((len(rows), len(columns)), np.nan)
    sources = np.zeros(values.shape, np.int32)
    for number, (piece, own) in enumerate(zip(pieces, subjects, strict=True)):
        at = np.array([columns[name] for name in piece.columns], dtype=np.intp)
        for subject, new in zip(own, piece.values, strict=True):
            row = rows[subject]
            old = values[row, at]
            for i in np.flatnonzero(np.abs(old - new) > 1e-5 * np.abs(old)):
                if not _rounded(old[i], new[i]):
                    first = pieces[sources[row, at[i]]].source, f"{old[i]:.12g}"
                    second = piece.source, f"{new[i]:.12g}"
                    raise _conflict(subject, piece.columns[i], first, second)
            empty = np.isnan(old)
            values[row, at[empty]], sources[row, at[empty]] = new[empty], number

    # Some values, such as the mean thickness, are the same, or nearly, whatever the atlas.
    for name, plain in renamed.items():
        own_values, plain_values = values[:, columns[name]], values[:, columns[plain]]
        if (np.isclose(own_values, plain_values, 1e-3) | np.isnan(own_values)).all():
            del names[name]
    numbers = pd.DataFrame(values[:, [columns[name] for name in names]], columns=list(names))
    text = _text(pieces, subjects, list(rows))
    if both := [name for name in text if name in names]:
        raise InputError(f"{listing(both)} holds numbers in one file and words in another.")
    table = pd.concat([text, numbers], axis="columns")

    notes = []
    if kept := [name for name in renamed if name in names]:
        notes.append(
            "Some regions were measured with more than one atlas or surface. The further columns "
            f'carry its name, as in "{kept[0]}".'
        )
    gaps = table.drop(columns=SUBJECT).isna().to_numpy()
    if gaps.any():
        notes.append(
            f"Some values are missing for {listing(table[SUBJECT][gaps.any(axis=1)])}, in columns "
            f"such as {listing([table.columns[1:][gaps.any(axis=0)][0]])}: a file, a row or a "
            "region is absent."
        )
    return table, notes


def _told_apart(pieces: Sequence[Piece]) -> tuple[list[Piece], dict[str, str]]:
    """Add the atlas to a name that another atlas has too. Also returns those names' plain forms."""
    owners: dict[str, str] = {}
    for piece in sorted(pieces, key=lambda piece: (piece.atlas != "aparc", piece.atlas)):
        if piece.atlas:
            owners = dict.fromkeys(piece.columns, piece.atlas) | owners
    renamed = {}

    def unique(name: str, atlas: str) -> str:
        if not atlas or owners[name] == atlas or not name.startswith(("lh_", "rh_")):
            return name
        renamed[longer := f"{name} ({atlas.removeprefix('aparc.')})"] = name
        return longer

    return [replace(p, columns=[unique(c, p.atlas) for c in p.columns]) for p in pieces], renamed


def _rounded(one: float, other: float) -> bool:
    """Whether one value is the other with fewer decimals. 2 for 2.4 is too coarse to count."""
    gap = abs(one - other)
    return gap < 0.005 * abs(one) and any(
        gap <= 0.501 * 10**-digits and (round(one, digits) == one or round(other, digits) == other)
        for digits in range(7)
    )


def _text(pieces: Sequence[Piece], subjects: list[list[str]], order: list[str]) -> pd.DataFrame:
    found: dict[str, dict[str, tuple[str, str]]] = {}
    for piece, own in zip(pieces, subjects, strict=True):
        for name, cells in piece.text.items():
            column = found.setdefault(name, {})
            for subject, cell in zip(own, cells, strict=True):
                if cell is not None:
                    first = column.setdefault(subject, (piece.source, cell))
                    if match_key(first[1]) != match_key(cell):
                        raise _conflict(subject, name, first, (piece.source, cell))
    columns = {n: [c[s][1] if s in c else None for s in order] for n, c in found.items()}
    return pd.DataFrame({SUBJECT: order} | columns, dtype="str")


def _conflict(subject: str, name: str, one: tuple[str, str], other: tuple[str, str]) -> InputError:
    return InputError(
        f'Subject "{subject}" has two values of "{name}": {one[1]} in "{one[0]}" and {other[1]} in '
        f'"{other[0]}". Keep one, or give two scans ids that end in "_ses-1" and "_ses-2".'
    )
