"""Square matrices of fibre counts, one for each subject, as columns."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mcidash.cohort.files import File
from mcidash.cohort.imaging.grid import Grid, Rows, is_number, to_numbers
from mcidash.cohort.imaging.join import Piece
from mcidash.cohort.imaging.subjects import from_files
from mcidash.errors import InputError, listing
from mcidash.markers.anatomy import describe

MAX_NODES = 120  # with a column for each connection: 7,140 of them
_ID = r"(.*[\W_])?(subj(ect)?|participant|patient|r?id|ptid)([\W_]?(id|no))?"


class Matrix(NamedTuple):
    file: File
    nodes: list[str]
    counts: NDArray[np.float64]  # symmetric, with a diagonal of zeros
    certain: bool  # that this is no ordinary table which happens to be square


def is_values(cells: Sequence[str]) -> bool:
    """Whether a row holds numbers rather than names. A header such as "id,1,2" does not."""
    filled = [cell for cell in cells if cell.lower() not in ("", "nan", "na", "inf", "-")]
    return bool(filled) and is_number(filled[0]) and sum(map(is_number, filled)) > len(filled) / 2


def resembles_matrix(head: Rows, atlases: Sequence[list[str]], alone: bool) -> bool:
    """Whether the first rows of a file that is no matrix suggest that it was meant as one."""
    if len(head) == 0 or len(first := head[0]) < 2:
        return False
    if first[0] and is_values(first):
        return alone or any(len(first) == len(nodes) for nodes in atlases)
    for i, header in enumerate(head[:2]):  # the rows are named as the columns are
        starts = {next(cell for cell in row if cell) for row in head[i + 1 :]}
        named = {cell for cell in starts.intersection(header) if not is_number(cell)}
        if len(named) >= max(3, 0.6 * len(head[i + 1 :])) and header[0] not in starts:
            return True
    counted = len(first) > 2 and is_values(first[1:])
    return any(
        len(set(nodes) & set(first)) > len(nodes) / 2 or (counted and len(first) == len(nodes) + 1)
        for nodes in atlases
    )


def parse_matrix(file: File, grid: Grid) -> Matrix | None:
    """None unless the file is square, with labels along neither side, one side or both."""
    width = max(map(len, grid.head), default=0)
    if width < 2 or not width - 1 <= grid.height <= 2 * width + 20:
        return None
    if (found := _layout(grid.rows)) is None:
        return None
    labels, body, certain = found
    if not certain and any(re.fullmatch(_ID, label, re.IGNORECASE) for label in labels):
        return None
    for i, row in enumerate(body):
        row[i] = row[i] if is_number(row[i]) else "0"  # such as NaN, Inf or a dash
    try:
        counts = to_numbers(body, labels or [str(i + 1) for i in range(len(body))], file.name)
    except InputError:
        if certain:
            raise
        return None
    nodes = _nodes(labels, len(body))
    above, below = np.nan_to_num(np.triu(counts, 1)), np.nan_to_num(np.tril(counts, -1))
    triangular = not above.any() or not below.any()
    certain = (
        certain
        or (len(body) > 2 and (triangular or np.allclose(above, below.T)))
        or not counts.diagonal().any()
        or all(describe(f"fibres:{node}") for node in nodes)
    )
    if len(set(nodes)) < len(nodes) or not all(nodes):
        if not certain:
            return None
        raise InputError(f'In "{file.name}", a region is unnamed, or two have the same name.')
    if triangular:
        half = np.triu(counts, 1) if above.any() else np.tril(counts, -1)
        counts = half + half.T
    else:
        counts = np.where(np.isnan(counts), counts.T, counts)
        counts = (counts + counts.T) / 2
    np.fill_diagonal(counts, 0)
    return Matrix(file, nodes, counts, bool(certain))


def _layout(rows: Rows) -> tuple[list[str], Rows, bool] | None:
    """The labels, the square of cells in their order, and whether the layout settles the matter."""
    if len(rows) < 2 or len({len(row) for row in rows[1:]}) > 1:
        return None
    first, height, width = rows[0], len(rows), len(rows[1])
    if height == width > 2 and len(first) in (width, width - 1):  # R leaves out the corner
        across, down = first[1 - width :], [row[0] for row in rows[1:]]
        if len(first) < width or not is_number(first[0]):
            by_label = {_loose(row[0]): row[1:] for row in rows[1:]}
            if sorted(map(_loose, across)) == sorted(map(_loose, down)):
                spelling = dict(zip(map(_loose, down), down, strict=True))  # R alters the header
                keys = list(map(_loose, across))
                return [spelling[key] for key in keys], [by_label[key] for key in keys], True
            if not first[0] and _is_counting(down):
                return across, [row[1:] for row in rows[1:]], False
    if len(first) != width:
        return None
    if height == width and is_values(first) and (first[0] or not _is_counting(first[1:])):
        return [], [row[:] for row in rows], True
    if height == width + 1 and (not is_values(first) or _is_counting(first)):
        return first, [row[:] for row in rows[1:]], False
    if height == width - 1 and is_values(first[1:]) and not is_number(first[0]):
        return [row[0] for row in rows], [row[1:] for row in rows], False
    return None


def _loose(label: str) -> str:
    return re.sub(r"^[xv](?=\d)|[\W_]", "", label.lower())


def _is_counting(labels: list[str]) -> bool:
    """Whether labels only number the nodes, as pandas and R do when they have none."""
    loose = list(map(_loose, labels))
    return any(loose == [str(i + start) for i in range(len(labels))] for start in (0, 1))


def _nodes(labels: list[str], count: int) -> list[str]:
    if not labels or _is_counting(labels):
        return [f"node{i + 1}" for i in range(count)]
    return [re.sub(r"Thalamus-Proper$", "Thalamus", n).replace("&", "_and_") for n in labels]


def connectome_piece(matrices: Sequence[Matrix], known: set[str]) -> tuple[Piece, list[str]]:
    """All subjects' columns, and notes on them. `known` helps to name the subjects."""
    first = matrices[0]
    nodes = first.nodes
    one, other = np.triu_indices(len(nodes) if len(nodes) <= MAX_NODES else 0, 1)
    rows = []
    for file, own, counts, _ in matrices:
        if len(own) != len(nodes):
            raise InputError(
                f'The matrices differ in size: "{first.file.name}" has {len(nodes)} regions and '
                f'"{file.name}" has {len(own)}. Give matrices of one atlas only.'
            )
        position = {node: i for i, node in enumerate(own)}
        if absent := [node for node in nodes if node not in position]:
            raise InputError(
                f'"{file.name}" lacks the regions {listing(absent, 3)} of "{first.file.name}". '
                "Label all matrices alike, or none of them."
            )
        order = np.array([position[node] for node in nodes])
        rows.append(np.concatenate([counts.sum(axis=1)[order], counts[order[one], order[other]]]))
    columns = [f"fibres:{node}" for node in nodes]
    columns += [f"fibres:{nodes[i]}~{nodes[j]}" for i, j in zip(one, other, strict=True)]
    subjects = from_files([matrix.file for matrix in matrices], known)
    note = (
        f"The matrices have {len(nodes)} regions, so only each region's total was kept. Single "
        f"connections are kept for up to {MAX_NODES} regions."
    )
    return Piece("the matrices", subjects, columns, np.array(rows)), [note] * (len(one) == 0)
