"""How markers are made: the models and word categories, and what one speaker gets from them."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from mcidash.transcripts.measure import diversity, lexicon, parsing, sentences, timing, words
from mcidash.transcripts.models import Models
from mcidash.transcripts.transcript import Transcript

# Raise it with any change that alters a marker's values, so that models refuse the new ones.
VERSION = 1


class Measured(NamedTuple):
    categories: dict[str, int]
    words: int
    others: dict[str, float]
    notes: list[str]

    def markers(self, *, counts: bool) -> dict[str, float]:
        factor = 1 if counts else 100 / self.words if self.words else math.nan
        return {name: count * factor for name, count in self.categories.items()} | self.others


@dataclass(frozen=True)
class Recipe:
    models: Models
    dictionary: Path | None

    @property
    def lexicon(self) -> lexicon.Lexicon:
        return _lexicon(self.dictionary, self.dictionary and self.dictionary.stat().st_mtime_ns)

    @cached_property
    def signature(self) -> str:
        return f"mcidash markers {VERSION}; {self.models.signature}; {self.lexicon.signature}"

    def measure(self, transcript: Transcript, speaker: str) -> Measured:
        responses = transcript.responses(speaker)
        docs = parsing.parse(self.models, [said.text for each in responses for said in each])
        left = iter(docs)
        grouped = [list(islice(left, len(each))) for each in responses]
        of_sentences, notes = sentences.measure(self.models, grouped)
        others = of_sentences | diversity.measure(docs) | timing.measure(transcript, speaker)
        return Measured(self.lexicon.count(docs), words.count(docs), others, notes)

    def highlight(
        self, transcript: Transcript, speaker: str, category: str
    ) -> list[tuple[str, list[tuple[int, int]]]]:
        """Each of the speaker's utterances, and where in it the category's words are."""
        texts = [said.text for said in transcript.utterances if said.speaker == speaker]
        docs = parsing.parse(self.models, texts)
        return [(doc.text, self.lexicon.find(doc, category)) for doc in docs]


@lru_cache(maxsize=2)
def _lexicon(dictionary: Path | None, changed: object) -> lexicon.Lexicon:
    return lexicon.load(dictionary)
