"""The known markers: column names, readable names, families and model-written definitions."""

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple


class Marker(NamedTuple):
    column: str  # empty for the kinds of imaging marker
    title: str
    family: str
    definition: str
    source: str  # "hoang2024", "liu2023", or "mcidash" for those in neither paper


WORDS = "Word categories"
_LINES = Path(__file__).with_name("glossary.tsv").read_text("utf-8").splitlines()
GLOSSARY = [Marker(**row) for row in csv.DictReader(_LINES, delimiter="\t")]
MARKERS = {marker.column: marker for marker in GLOSSARY if marker.column}
PAPER_MARKERS = {name: marker for name, marker in MARKERS.items() if marker.source == "hoang2024"}
# In a table made from transcripts these describe the row, so no marker may take their names.
ROW_COLUMNS = (
    "file",
    "subject",
    "speaker",
    "conversation",
    "task",
    "age",
    "sex",
    "group",
    "made_with",
)


def recognize(columns: Sequence[str]) -> dict[str, Marker]:
    """The columns that are language markers of the glossary.

    A few matches are coincidence: "time" in a handwriting table is no word category.
    """
    known = {name: MARKERS[name] for name in columns if name in MARKERS}
    return known if len(known) >= 10 else {}


def titles(columns: Sequence[str]) -> dict[str, str]:
    """What to call each column."""
    known = recognize(columns)
    return {name: known[name].title if name in known else name for name in columns}
