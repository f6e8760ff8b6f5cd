"""Readable names for the columns of FreeSurfer tables and connectomes."""

import re
from typing import NamedTuple

from mcidash.markers.regions import CORTEX, DESIKAN, DESTRIEUX, PAIRED, SUMMARIES, UNPAIRED, Region

__all__ = ["DESIKAN", "Anatomy", "describe"]


class Anatomy(NamedTuple):
    title: str
    region: str  # without the hemisphere
    hemisphere: str  # "Left", "Right" or ""
    lobe: str


class _Place(NamedTuple):
    hemisphere: str
    region: Region

    def __str__(self) -> str:
        return f"{self.hemisphere.lower()} {self.region.name}".strip()


def _key(name: str) -> str:
    """What spellings share: G&S and G_and_S, or 3rd-Ventricle and R's X3rd.Ventricle."""
    words = re.findall(r"[a-z\d]+", re.sub(r"^x(?=\d)", "", name.lower()))
    return " ".join(word for word in words if word != "and")


def _keyed(regions: dict[str, Region]) -> dict[str, Region]:
    return {_key(name): region for name, region in regions.items()}


_SIDES = {"lh": "Left", "rh": "Right", "left": "Left", "right": "Right"}
_CORTICAL = _keyed(DESIKAN | DESTRIEUX | CORTEX)
_PAIRED, _UNPAIRED, _SUMMARIES = _keyed(PAIRED), _keyed(UNPAIRED), _keyed(SUMMARIES)
_SURFACE_MEASURES = {
    "thickness": "Thickness", "volume": "Volume", "area": "Surface area",
    "thicknessstd": "Thickness variation", "meancurv": "Mean curvature",
    "gauscurv": "Gaussian curvature", "foldind": "Folding index", "curvind": "Curvature index",
}  # fmt: skip
_SEGMENT_MEASURES = {
    "mean": "Mean intensity", "std": "Intensity variation", "max": "Highest intensity",
    "snr": "Signal-to-noise ratio", "nvoxels": "Voxel count",
}  # fmt: skip
_OTHER_SUMMARIES = {
    "brainsegvol to etiv": ("Share of intracranial volume", "brain"),
    "maskvol to etiv": ("Share of intracranial volume", "brain mask"),
    "surfaceholes": ("Defect count", "reconstructed surface"),
}


def describe(column: str) -> Anatomy | None:
    """What a column measures and where, or None if it is no imaging marker.

    A cortical region needs its hemisphere and its measure, so "insula" alone is not one.
    """
    if nodes := re.fullmatch(r"fibres[:.](.+)", column):
        return _fibres(nodes[1])
    # `cohort.imaging` adds an atlas or a measure in brackets to names that would clash.
    name, qualifier = column, ""
    if bracketed := re.fullmatch(r"(.+) \((.+)\)", column):
        name, qualifier = bracketed.groups()
    key = _key(name)
    region, _, measure = key.rpartition(" ")
    if measure in _SURFACE_MEASURES and (place := _cortex(region) or _segment(region)):
        return _anatomy(_SURFACE_MEASURES[measure], place, qualifier)
    if place := _segment(key):
        if qualifier in _SEGMENT_MEASURES:
            return _anatomy(_SEGMENT_MEASURES[qualifier], place)
        return None if qualifier else _anatomy("Volume", place)
    return None if qualifier else _summary(key)


def _anatomy(measure: str, place: _Place, atlas: str = "") -> Anatomy:
    title = f"{measure} of {place}" + (f" ({atlas})" if atlas else "")
    name = place.region.name
    return Anatomy(title, name[0].upper() + name[1:], place.hemisphere, place.region.lobe)


def _cortex(key: str) -> _Place | None:
    side, _, name = key.removeprefix("ctx ").partition(" ")
    return _Place(_SIDES[side], _CORTICAL[name]) if side in _SIDES and name in _CORTICAL else None


def _segment(key: str) -> _Place | None:
    side, _, name = key.partition(" ")
    if side in _SIDES and name in _PAIRED:
        return _Place(_SIDES[side], _PAIRED[name])
    if side == "wm" and (above := _cortex(name)):
        return above._replace(region=Region(f"{above.region.name} white matter", "White matter"))
    return _Place("", _UNPAIRED[key]) if key in _UNPAIRED else None


def _summary(key: str) -> Anatomy | None:
    side = _SIDES.get(key[:2], "")
    name = key[2:] if side else key
    if name in _OTHER_SUMMARIES:
        measure, region = _OTHER_SUMMARIES[name]
        return _anatomy(measure, _Place(side, Region(region, "Whole brain")))
    return _anatomy("Volume", _Place(side, _SUMMARIES[name])) if name in _SUMMARIES else None


def _fibres(nodes: str) -> Anatomy | None:
    places = [_cortex(key) or _segment(key) for key in map(_key, nodes.split("~"))]
    match places:
        case [_Place() as place]:
            return _anatomy("Fibre count", place)
        case [_Place() as one, _Place() as other]:
            region = f"{one.region.name} and {other.region.name}"
            title = f"Fibre count between {one} and {other}"
            return Anatomy(title, region[0].upper() + region[1:], "", "Connections")
    return None
