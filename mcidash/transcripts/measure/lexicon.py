"""Word categories to count: the built-in ones, or those of the user's LIWC dictionary."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from mcidash.transcripts.measure import categories, liwc, words

if TYPE_CHECKING:
    from spacy.tokens import Doc


@dataclass(frozen=True)
class Lexicon:
    signature: str  # equal for lexicons that count alike
    categories: tuple[str, ...]
    marks: Callable[[Sequence[words.Word]], Iterable[words.Mark]]

    def count(self, docs: Iterable[Doc]) -> dict[str, int]:
        """How many words or phrases fall in each category."""
        seen = Counter(names for doc in docs for _, _, names in self.marks(words.split(doc)))
        counts = dict.fromkeys(self.categories, 0)
        for names, times in seen.items():
            for name in names:
                counts[name] += times
        return counts

    def find(self, doc: Doc, category: str) -> list[tuple[int, int]]:
        """Where each one that `count` counts starts and ends in `doc.text`."""
        marks = self.marks(words.split(doc))
        return sorted((start, end) for start, end, names in marks if category in names)


def load(path: Path | None) -> Lexicon:
    """The categories of a .dic or .dicx file, or without one the built-in set."""
    if path is None:
        signature = f"built-in {_digest(categories.NAMES, categories.LISTS)}"
        return Lexicon(signature, categories.NAMES, categories.marks)
    found = liwc.read(path)
    signature = f"LIWC dictionary {_digest(sorted(found.categories), found.entries)}"
    return Lexicon(signature, found.categories, found.marks)


def _digest(*content: object) -> str:
    return hashlib.sha256(repr(content).encode()).hexdigest()[:10]
