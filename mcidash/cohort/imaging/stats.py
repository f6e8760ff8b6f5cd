"""FreeSurfer's .stats files, under the column names of FreeSurfer's own tables."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mcidash.cohort.files import File
from mcidash.cohort.imaging.files import is_own_stats
from mcidash.cohort.imaging.freesurfer import canonical
from mcidash.cohort.imaging.join import Piece
from mcidash.cohort.imaging.subjects import from_folders
from mcidash.errors import InputError, listing

_SURFACE = {"ThickAvg": "thickness", "GrayVol": "volume", "SurfArea": "area"}
_SURFACE_SUMMARIES = {
    "MeanThickness": "{}_MeanThickness_thickness", "WhiteSurfArea": "{}_WhiteSurfArea_area",
    "BrainSegVolNotVent": "BrainSegVolNotVent", "eTIV": "eTIV",
}  # fmt: skip
_NOT_IN_TABLES = {"VentricleChoroidVol", "unknown", "Unknown", "corpuscallosum", "Medial_wall"}
# These files do not state their length, but the standard atlases always end alike.
_STANDARD = {"aparc", "aparc.pial", "aparc.DKTatlas", "aparc.DKTatlas40", "aparc.a2009s"}
_LAST_REGIONS = {"insula", "transversetemporal", "S_temporal_transverse"}


class Stats(NamedTuple):
    file: File
    named: str  # the subject according to the header
    atlas: str
    values: dict[str, float]


def is_stats(text: str) -> bool:
    return text.lstrip().startswith("#") and (
        "# ColHeaders" in text or "# generating_program" in text
    )


def parse_stats(file: File, text: str) -> Stats | None:
    """None for the kinds of .stats file that hold neither aparc nor aseg results."""
    header: dict[str, str] = {}
    measures, rows = {}, []
    for line in text.splitlines():
        line = line.strip()
        if line.startswith("# Measure "):
            fields = line.split(",")
            if len(fields) > 4:
                measures[fields[1].strip()] = fields[-2]
        elif line.startswith("#"):
            key, _, value = line[1:].strip().partition(" ")
            header[key] = value.strip()
        elif line:
            rows.append(line.split())
    names = header.get("ColHeaders", "").split()
    stated = header.get("NRows", str(len(rows)))
    if not rows or stated != str(len(rows)) or any(len(row) != len(names) for row in rows):
        raise damaged(file)
    table = dict(zip(names, zip(*rows, strict=True), strict=True))
    regions, atlas = table.get("StructName", ()), ""

    if regions and "Volume_mm3" in table:
        measures = {"eTIV" if name == "ICV" else name: cell for name, cell in measures.items()}
        cells = dict(zip(regions, table["Volume_mm3"], strict=True)) | measures
        cells = {name: cell for name, cell in cells.items() if name not in _NOT_IN_TABLES}
    elif regions and table.keys() & _SURFACE:
        side, atlas = _surface(file, header)
        if "TableCol" in header and atlas in _STANDARD and regions[-1] not in _LAST_REGIONS:
            raise damaged(file)
        cells = {
            f"{side}_{region}_{measure}": cell
            for column, measure in _SURFACE.items()
            for region, cell in zip(regions, table.get(column, ()), strict=False)
            if region not in _NOT_IN_TABLES
        }
        cells |= {
            n.format(side): measures[m] for m, n in _SURFACE_SUMMARIES.items() if m in measures
        }
    else:
        return None
    if len(set(regions)) < len(regions):
        raise damaged(file)
    try:
        values = {canonical(name): float(cell) for name, cell in cells.items()}
    except ValueError as error:
        raise damaged(file) from error
    return Stats(file, header.get("subjectname", ""), atlas, values)


def _surface(file: File, header: dict[str, str]) -> tuple[str, str]:
    """The hemisphere and the atlas. Results on the pial surface count as an atlas of their own."""
    name = file.path.rpartition("/")[2]
    own = re.search(r"([lr]h)\.([\w.-]+?)(?: ?\(\d+\)| copy)?\.stats$", name)
    annotation = re.search(r"[lr]h\.([\w.-]+)\.annot$", header.get("AnnotationFile", ""))
    side = header.get("hemi") or (own[1] if own else "")
    if side not in ("lh", "rh"):
        raise InputError(
            f'Nothing says which hemisphere "{file.name}" describes. Give it FreeSurfer\'s name '
            'for it, such as "lh.aparc.stats".'
        )
    if own and (is_own_stats(file.path) or not annotation):
        return side, own[2]
    pial = "pial" in name or header.get("cmdline", "").endswith(" pial")
    return side, (annotation[1] if annotation else "aparc") + (".pial" if pial else "")


def damaged(file: File) -> InputError:
    return InputError(
        f'"{file.name}" is damaged or cut short. Copy it again, or leave it out if FreeSurfer did '
        "not finish for this subject."
    )


def stats_pieces(found: Sequence[Stats]) -> tuple[list[Piece], list[str]]:
    """The pieces, and notes on them.

    The folder outranks the header, as in FreeSurfer's tables: a folder is renamed to give a
    subject their study id, while the header keeps the name that the scan was processed under.
    """
    homes = {
        stats.file.path: home
        for stats in found
        if is_own_stats(stats.file.path)
        and (home := f"/{stats.file.path}".rsplit("/", 2)[0])
        and not (home.lower().endswith(".zip") and stats.named)
    }
    folders = dict(zip(homes, from_folders(list(homes.values())), strict=True)) if homes else {}
    pieces, renamed = [], {}
    for file, named, atlas, values in found:
        named = from_folders([named])[0]
        subject = folders.get(file.path) or named
        if not subject:
            raise InputError(
                f'Nothing says whose results "{file.name}" holds. Put it in a folder named '
                '"stats", inside a folder named after the subject.'
            )
        if named and named != subject:
            renamed[subject] = named
        row = np.array([list(values.values())])
        pieces.append(
            Piece(file.name, [subject], list(values), np.where(np.isinf(row), np.nan, row), atlas)
        )
    if not renamed:
        return pieces, []
    return pieces, [
        f"The folder names {listing(renamed, 3)} were used as subject ids, although FreeSurfer "
        f"processed these scans as {listing(renamed.values(), 3)}."
    ]
