"""The papers' markers: column names, readable names, families and model-written definitions."""

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple


class Marker(NamedTuple):
    column: str  # empty for those of Liu et al. (2023), who publish no column names
    title: str
    family: str
    definition: str


WORDS = "Word categories"
_LINES = Path(__file__).with_name("glossary.tsv").read_text("utf-8").splitlines()
GLOSSARY = [Marker(**row) for row in csv.DictReader(_LINES, delimiter="\t")]
PAPER_MARKERS = {marker.column: marker for marker in GLOSSARY if marker.column}


def recognize(columns: Sequence[str]) -> dict[str, Marker]:
    """The columns that are the 99 markers of Hoang et al. (2024).

    A few matches are coincidence: "time" in a handwriting table is no word category.
    """
    known = {name: PAPER_MARKERS[name] for name in columns if name in PAPER_MARKERS}
    return known if len(known) >= 10 else {}


def titles(columns: Sequence[str]) -> dict[str, str]:
    """What to call each column."""
    known = recognize(columns)
    return {name: known[name].title if name in known else name for name in columns}
