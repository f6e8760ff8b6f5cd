"""What a word is: what a person would count, so "don't" and "well-known" are one each."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token


_LETTERS = r"[^\W_]+(?:[\u0300-\u036f]+[^\W_]*)*"  # accents may be characters of their own
_JOINT = r"['’_-]|(?<=\d)[.,:](?=\d)|(?<=\b\w)\.(?=\w\b)"  # as in it's, 3.5 and U.S.
# A last hyphen belongs to the word and marks it as broken off.
WORD = re.compile(rf"{_LETTERS}(?:(?:{_JOINT}){_LETTERS})*(?:-(?![-\w]))?")


class Word(NamedTuple):
    text: str  # as `spelling` gives it
    start: int  # in characters
    end: int
    punctuation: str  # between it and the next word
    tokens: list[Token]  # at least one; spaCy cuts "don't" in two


# Where a word or phrase starts and ends, in characters, and the categories it counts towards.
Mark = tuple[int, int, frozenset[str]]


def spelling(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower().replace("’", "'")


def in_text(text: str) -> int:
    return len(WORD.findall(text))


def count(docs: Iterable[Doc]) -> int:
    return sum(in_text(doc.text) for doc in docs)


def split(doc: Doc) -> list[Word]:
    """An utterance's words, each with the tokens that it overlaps."""
    tokens = list(doc)
    text = "".join([token.text_with_ws for token in tokens])
    starts = [*(token.idx for token in tokens), len(text)]
    spans = [match.span() for match in WORD.finditer(text)]
    following = [*(start for start, _ in spans), len(text)][1:]
    found = []
    first = 0
    for (start, end), next_start in zip(spans, following, strict=True):
        while starts[first + 1] <= start:
            first += 1
        stop = first + 1
        while starts[stop] < end:
            stop += 1
        punctuation = text[end:next_start].strip()
        found.append(Word(spelling(text[start:end]), start, end, punctuation, tokens[first:stop]))
    return found


def phrase(words: Sequence[Word], start: int, length: int) -> tuple[str, ...]:
    """So many words from a position; none if punctuation parts them or they do not all exist."""
    run = words[start : start + length]
    if start < 0 or len(run) < length or any(word.punctuation for word in run[:-1]):
        return ()
    return tuple(word.text for word in run)
