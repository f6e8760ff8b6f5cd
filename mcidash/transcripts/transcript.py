"""A conversation as every format is read into it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

# How "um", "er" and their kin are spelled.
HESITATION = r"u+h+m*|u+m+|e+r+m*|[ae]+h+m*|h+m+|mm+h?|mh"
# With more words than this to each closing mark, the marks are not where sentences end.
MOST_WORDS_PER_MARK = 60


class Utterance(NamedTuple):
    speaker: str
    # What was said, with its punctuation, fillers and retracings, and with no annotation code.
    text: str
    start: float | None = None  # in seconds
    end: float | None = None


@dataclass(frozen=True)
class Transcript:
    name: str  # of the conversation, unique within its file
    utterances: tuple[Utterance, ...]  # everyone's, in order
    # What the file says of each speaker: any of "role", "subject", "age", "sex" and "group".
    about: Mapping[str, Mapping[str, str]] = field(default_factory=dict)

    @property
    def speakers(self) -> list[str]:
        return list(dict.fromkeys(utterance.speaker for utterance in self.utterances))

    def responses(self, speaker: str) -> list[list[Utterance]]:
        """Each run of the speaker's utterances that nobody else interrupts."""
        runs = groupby(self.utterances, lambda utterance: utterance.speaker)
        return [list(run) for who, run in runs if who == speaker]
