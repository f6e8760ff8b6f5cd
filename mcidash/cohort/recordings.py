"""The subject within a recording's name.

A pattern such as ID_* says where: ID is the subject, * any text and ? a letter. ID takes the most.
"""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mcidash.errors import InputError

_WILDCARDS = {"ID": "(?P<id>.+)", "*": ".+?", "?": r"\pL"}
_SHAPES = "ID_*", "ID_*_*", "ID_*_*_*", "*_ID", "*_ID_*", "*_*_ID", "*_ID_*_*"
_SEVERAL = 4
_ENOUGH = 20_000  # names of each diagnosis to look at


def subjects_in(names: pd.Series, pattern: str) -> pd.Series:
    """A name that does not fit the pattern is a subject as it stands."""
    if pattern.count("ID") != 1:
        raise InputError(f'The pattern "{pattern}" must say ID once, as in "ID_*".')
    parts = re.split(r"(ID|\*|\?)", pattern)
    # Arrow's matching takes linear time, whatever pattern a model file brings.
    regex = "".join(_WILDCARDS.get(part) or re.escape(part) for part in parts)
    text = pa.array(names, pa.large_string())
    found = pc.coalesce(pc.struct_field(pc.extract_regex(text, f"^{regex}$"), "id"), text)
    return pd.Series(pd.array(found, "str"), names.index)


def find_pattern(
    names: pd.Series, label: pd.Series, lasting: Sequence[pd.Series] = ()
) -> str | None:
    """The pattern that makes the fewest subjects, if the names look like recordings of people.

    Names such as C1-001 and C1-002 are not, if they differ in what is `lasting`, such as sex.
    """
    rows = pd.DataFrame({"text": names, "label": label}).drop_duplicates("text")
    rows = rows.sort_values("text").groupby("label").head(_ENOUGH)
    fewest = {}
    for pattern in _candidates(rows.text):
        people = subjects_in(rows.text, pattern)
        if _are_people(rows.text, people, rows.label, pattern.startswith("ID")) and not any(
            are_mixed(people, fact[rows.index], slips=1) for fact in lasting
        ):
            fewest[pattern] = people.nunique()
    return min(fewest, key=fewest.__getitem__, default=None)


def are_mixed(people: pd.Series, fact: pd.Series, slips: int = 0) -> bool:
    """Whether a fact differs within these people too often, compared with groups of strangers."""
    known = fact.notna() & people.notna()
    by_person = fact[known].groupby(people[known])
    sizes = by_person.size().value_counts()
    shares = fact[known].value_counts(normalize=True).to_numpy()[:, None]
    by_chance = (1 - (shares ** sizes.index.to_numpy()).sum(axis=0)) @ sizes.to_numpy()
    return bool((by_person.nunique() > 1).sum() > max(0.4 * by_chance, slips))


def _candidates(names: pd.Series) -> Iterator[str]:
    text = "\n".join(names.iloc[:: 1 + len(names) // 1000])
    marks = [mark for mark in "_- ./" if mark in text]
    yield from (shape.replace("_", mark) for shape in _SHAPES for mark in marks)
    words = pd.Series(re.findall(r"\d([A-Za-z]+)\d", text), dtype="str").mode()
    yield from (f"ID{word}*" for word in words[:1] if "ID" not in word)  # S01v2
    if re.search(r"\d[A-Za-z]$", text, re.MULTILINE):
        yield "ID?"


def _are_people(names: pd.Series, people: pd.Series, label: pd.Series, at_start: bool) -> bool:
    """A prefix such as control_ or a site's name makes few groups, or ones of mixed diagnoses."""
    group = pd.factorize(people)[0]
    size, impaired = np.bincount(group), np.bincount(group, label)
    shared, mixed = size > 1, (impaired > 0) & (impaired < size)
    if not shared.any() or are_mixed(people, label):
        return False
    alike = impaired[shared & ~mixed] > 0
    if min(alike.sum(), (~alike).sum()) >= _SEVERAL and size[shared].sum() >= len(names) / 2:
        return True
    # Too few repeat to tell by their diagnoses, but the same few endings follow many ids.
    endings = {name[len(person) :] for name, person in zip(names, people, strict=True)}
    return at_start and len(size) >= 2 * max(len(endings), _SEVERAL)
