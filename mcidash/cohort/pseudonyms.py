"""A cohort without its subject ids, for what leaves the user's computer."""

import hashlib
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from string import ascii_uppercase

from mcidash.cohort.cohort import SIMULATED_PREFIX, Cohort

_ABOUT_COLUMNS = re.compile(
    r"(Auxiliary table\. )?(Set aside|Not used as markers|Used as markers)|Left out \S+ conv"
    r"|Left out for another"
)


def pseudonyms(ids: Iterable[str], salt: str, *, simulated: bool) -> dict[str, str]:
    """In letters, which nobody will take for a real id, and in an order that says nothing."""
    order = sorted(set(ids), key=lambda id_: hashlib.sha256((salt + id_).encode()).digest())
    prefix = SIMULATED_PREFIX if simulated else "anon-"
    return {id_: prefix + _letters(number) for number, id_ in enumerate(order)}


def _letters(number: int) -> str:
    rest, last = divmod(number, len(ascii_uppercase))
    return (_letters(rest - 1) if rest else "") + ascii_uppercase[last]


def without_ids(cohort: Cohort, names: Mapping[str, str], harmless: Collection[str]) -> Cohort:
    """`harmless` words, such as names of columns and methods, may stay quoted in the notes."""
    notes = tuple(_censored(note, harmless) for note in cohort.notes)
    # A covariate such as "spouse" can hold ids. Bare numbers there are more likely codes.
    worded = {id_: name for id_, name in names.items() if not id_.isdigit()}
    attributes = cohort.attributes.replace(worded)
    return replace(cohort, subject=cohort.subject.map(names), attributes=attributes, notes=notes)


def _censored(note: str, harmless: Collection[str]) -> str:
    """Notes quote whatever comes from the user, so anything else in quotes may be an id."""
    if _ABOUT_COLUMNS.match(note) or set(re.findall(r'"(.*?)"', note, re.DOTALL)) <= {*harmless}:
        return note
    return re.sub(r'".*"( and \d+ more)?', "[names withheld]", note, flags=re.DOTALL)
