"""What a speaker's label says of their part in a conversation. The lists are model-written."""

import re
from functools import lru_cache
from typing import Literal
from unicodedata import normalize

Part = Literal["participant", "interviewer", "companion"]

NO_LABEL = "(no label)"
UNNAMED = "(unnamed speakers)"  # turns are marked, by dashes for one, but nobody is named

_PARTS: dict[Part, str] = {
    "participant": "participant|par|patient|pat|pt|subject|subj|interviewee|respondent|client"
    "|examinee|target adult|target child",
    "interviewer": "interviewer|int|investigator|inv|moderator|mod|doctor|dr|doc|gp|physician"
    "|clinician|examiner|exa|experimenter|researcher|therapist|psychologist|neurologist|nurse"
    "|assessor|tester|facilitator|host|ellie|agent|assistant|bot",
    "companion": "caregiver|carer|companion|informant|partner|spouse|wife|husband|mother|father"
    "|daughter|son|sister|brother|relative|friend|interpreter|other|visitor",
}
_LABELS = {part: re.compile(rf"(?:the )?(?:{names}) ?\d*") for part, names in _PARTS.items()}
_NUMBERED = re.compile(
    r"(?:speaker|spkr?|channel|ch|voice|unknown)(?: ?(?:\d+|[a-z]|one|two|three|speaker))?"
)


@lru_cache  # asked for every row of a table
def plain(label: str) -> str:
    """What all spellings of one label have in common."""
    return " ".join(re.findall(r"[^\W_]+", normalize("NFKC", label).casefold())) or label


def part_of(label: str) -> Part | None:
    """The part that a label such as "Patient 2" or "Jane (interviewer)" names."""
    pieces = [plain(piece) for piece in label.split("(")]
    # Pat is also a first name, so it is an abbreviation only in capitals.
    pieces = [piece for piece in pieces if piece != "pat" or label.isupper()]
    return next((part for part, it in _LABELS.items() if any(map(it.fullmatch, pieces))), None)


def is_numbered(label: str) -> bool:
    """Whether this is a label that transcription software hands out, as "Speaker 1" is."""
    return _NUMBERED.fullmatch(plain(label)) is not None


@lru_cache
def is_personal(label: str) -> bool:
    """Whether an id can stand for one person across files. "2", "B" and "Patient" cannot."""
    if is_numbered(label) or re.fullmatch(r"\d\d?|[a-z]|s ?\d", plain(label)):
        return False
    return part_of(label) is None or re.search(r"\d\d", label) is not None


def split_part(stem: str) -> tuple[str, str]:
    """A file name such as "visit1_doctor" as its conversation and its speaker, who may be ""."""
    found = re.fullmatch(r"(.+)[-_ .]([A-Za-z]{3,})", stem)
    return (found[1], found[2].capitalize()) if found and part_of(found[2]) else (stem, "")
