"""Which ids of two tables are the same subject."""

import re
from collections.abc import Collection

import pandas as pd

from mcidash.cohort.values import id_key, match_key, without_session
from mcidash.errors import InputError, listing

_PART = re.compile(r"[-_ .]|(?<=\d)(?=[^\W\d_])")  # where a suffix can begin


def respell(ids: pd.Series, like: Collection[str]) -> pd.Series:
    """The ids, each in the spelling of `like` where it has that subject.

    BIDS sessions, such as S01_ses-2, are rows of one subject.
    """
    spelled, found = {id_key(text): text for text in like}, {}
    for text in ids.unique():
        person = text if id_key(text) in spelled else without_session(text)
        found[text] = spelled.setdefault(id_key(person), person)
    return ids.map(found)


def check_second_names(ids: Collection[str], paired: Collection[str]) -> None:
    """A held-out subject's second scan, under an id of its own, would be trained on."""
    known = {_loose(text): text for text in paired}
    for text in sorted(set(ids) - set(paired)):
        stems = [text, *(text[: cut.start()] for cut in _PART.finditer(text))]
        if person := next((known[key] for key in map(_loose, stems) if key in known), None):
            raise InputError(
                f'The ids "{person}" and "{text}" look like one person, who would then be both '
                "tested and trained on. Give all of a subject's rows one id, ending a "
                'second scan\'s in "_ses-2" if need be. If they are two people, make the ids '
                "clearly different."
            )


def unmatched_notes(main: Collection[str], auxiliary: Collection[str]) -> list[str]:
    alone = sorted(set(main) - set(auxiliary)), sorted(set(auxiliary) - set(main))
    notes = [
        f"Only in the {table} table: {len(ids)} subject(s), {listing(ids)}."
        for table, ids in zip(("main", "auxiliary"), alone, strict=True)
        if ids
    ]
    if similar := look_alikes(*alone):
        notes.append(f"Taken as different subjects, though their ids look alike: {similar}.")
    return notes


def look_alikes(first: Collection[str], second: Collection[str]) -> str:
    """Pairs of ids of which one is the other with more before or after it, or other punctuation."""
    found = []
    for ids, others in ((first, second), (second, first)):
        known = {_loose(text): text for text in others}
        for text in ids:
            words = _loose(text).split()
            parts = [words[:n] for n in range(len(words), 0, -1)] + [words[1:]]
            if key := next((key for key in map(" ".join, parts) if key in known), None):
                found.append(tuple(sorted((text, known[key]))))
    pairs = [f'"{a}" and "{b}"' for a, b in dict.fromkeys(found)]
    return "; ".join(pairs[:4]) + (f"; and {len(pairs) - 4} more" if len(pairs) > 4 else "")


def _loose(text: str) -> str:
    """An id's words and numbers, whatever stands between them."""
    return " ".join(map(match_key, re.findall(r"\d+|[^\W\d_]+", id_key(text)))) or text
