"""The built-in word categories, from the tagger's output, word lists and the words around."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from mcidash.markers.catalog import MARKERS, WORDS
from mcidash.transcripts.measure.words import Mark, Word, phrase
from mcidash.transcripts.transcript import HESITATION

NAMES = tuple(column for column, marker in MARKERS.items() if marker.family == WORDS)
_FILE = tomllib.loads(Path(__file__).with_name("categories.toml").read_text("utf-8"))
LISTS = {
    section: {name: sorted(text.split()) for name, text in lists.items()}
    for section, lists in _FILE.items()
}
_CUES = {name: frozenset(words) for name, words in LISTS["cues"].items()}
_HESITATION = re.compile(rf"{HESITATION}|u+h+-u+m+")
_CONTRACTION = re.compile(r".+(n't|'m|'re|'ve|'ll|'d|'s)")
_NONE: frozenset[str] = frozenset()
_FILLER = frozenset({"filler"})
_FUTURE = frozenset({"future", "auxverb", "verb", "funct"})
_NONFLUENCY = frozenset({"nonfl"})
_FRAGMENT = frozenset({"fragment"})


class Part(NamedTuple):
    """What the tagger says of one token of a word."""

    form: str  # "n't" is "not"
    lemma: str
    pos: str
    tag: str
    dependency: str


def _inverted(section: str) -> dict[str, set[str]]:
    inverted = defaultdict(set)
    for name, entries in LISTS[section].items():
        for entry in entries:
            inverted[entry].add(name)
    return dict(inverted)


_GRAMMAR, _MEANING, _WITHIN = map(_inverted, ("grammar", "meaning", "includes"))


def _with_wider(names: Iterable[str]) -> frozenset[str]:
    return frozenset(names).union(*(_with_wider(_WITHIN.get(name, ())) for name in names))


_PHRASES = {
    tuple(entry.split("_")): _with_wider(names) for entry, names in _MEANING.items() if "_" in entry
}
_PHRASE_STARTS = {words[:2] for words in _PHRASES}
_LONGEST_PHRASE = max(map(len, _PHRASES))

_TAGGED: dict[str, Callable[[Part], bool]] = {
    "verb": lambda part: part.pos in ("VERB", "AUX"),
    "auxverb": lambda part: part.pos == "AUX",
    "past": lambda part: part.tag == "VBD",
    "present": lambda part: part.tag in ("VBP", "VBZ"),
    "adverb": lambda part: part.pos == "ADV",
    "preps": lambda part: part.pos == "ADP" and part.form != "cause",
    "conj": lambda part: part.pos == "CCONJ",
    "number": lambda part: part.pos == "NUM",
    "noun": lambda part: part.pos == "NOUN",
    "proper_noun": lambda part: part.pos == "PROPN",
    "main_verb": lambda part: part.pos == "VERB",
    "adj": lambda part: part.pos == "ADJ",
    "modal": lambda part: part.tag == "MD",
    "ing_verb": lambda part: part.tag == "VBG",
    "passive": lambda part: part.dependency == "auxpass",
    "comparative": lambda part: part.tag in ("JJR", "JJS", "RBR", "RBS"),
    "subordinator": lambda part: part.pos == "SCONJ" and part.tag == "IN",
    "wh_word": lambda part: part.tag.startswith("W") and part.form != "that",
    "demonstrative": lambda part: part.form in _CUES["demonstrative"] and part.tag == "DT",
    "funct": lambda part: part.pos in ("DET", "PART", "PRON") and part.tag != "POS",
}


def _listed(lists: dict[str, set[str]], text: str, parts: Sequence[Part]) -> set[str]:
    """By the whole word; or by a token's form or lemma, alone or with its part of speech."""
    keys = [text]
    if text not in lists:
        keys += [key for part in parts for key in (part.form, part.lemma)]
    keys += [f"{key}/{part.pos}" for part in parts for key in (part.form, part.lemma)]
    return set().union(*(lists.get(key, ()) for key in keys))


@lru_cache(maxsize=2**16)
def _alone(text: str, tagged: tuple[tuple[str, ...], ...]) -> tuple[frozenset[str], frozenset[str]]:
    """A word's categories of grammar, and those of meaning, whatever stands around it."""
    if text.endswith("-"):
        return _FRAGMENT, _NONE
    if _HESITATION.fullmatch(text):
        return _NONFLUENCY, _NONE
    if text in LISTS["meaning"]["assent"]:
        return _NONE, _with_wider(_MEANING[text])
    parts = [Part(form, lemma.lower(), *rest) for form, lemma, *rest in tagged]
    # A compound is the kind of word that its end is, and "in-law" holds no preposition.
    compound = "-" in text
    if compound:
        parts = parts[-1:]
    grammar = {name for name, fits in _TAGGED.items() if any(map(fits, parts))}
    if compound and _with_wider(grammar) & {"funct"}:
        grammar = set()
    pieces = [] if compound else parts
    grammar |= _listed(_GRAMMAR, text, pieces)
    if _CONTRACTION.fullmatch(text) and parts[-1].tag != "POS":
        grammar.add("contraction")
    if sum(map(str.isalpha, text)) > 6:
        grammar.add("long_word")
    meaning = _listed(_MEANING, text.removesuffix("'s"), pieces)
    return _with_wider(grammar), _with_wider(meaning)


def marks(words: Sequence[Word]) -> Iterator[Mark]:
    """Every word and phrase that counts, with its categories."""
    alone = [
        _alone(w.text, tuple([(t.norm_, t.lemma_, t.pos_, t.tag_, t.dep_) for t in w.tokens]))
        for w in words
    ]
    texts = [word.text for word in words]
    at = 0
    while at < len(words):
        listed = _phrase_at(words, texts, at)
        idiom = None if listed else _idiom_at(words, at)
        length, names = listed or idiom or (1, alone[at][1])
        stop = at + length
        yield words[at].start, words[stop - 1].end, names
        if not idiom and "filler" not in names:
            for inside in range(at, stop):
                yield words[inside].start, words[inside].end, alone[inside][0]
        at = stop
    grammar = [names for names, _ in alone]
    yield from _repetitions([w for w, g in zip(words, grammar, strict=True) if g != _NONFLUENCY])
    yield from _not_knowing(words, grammar)


def _phrase_at(
    words: Sequence[Word], texts: list[str], at: int
) -> tuple[int, frozenset[str]] | None:
    if tuple(texts[at : at + 2]) in _PHRASE_STARTS:
        for length in range(_LONGEST_PHRASE, 1, -1):
            if names := _PHRASES.get(phrase(words, at, length)):
                return length, names
    return None


def _neighbours(words: Sequence[Word], start: int, stop: int) -> tuple[str, str]:
    """The words on either side; empty at an edge, at punctuation and at a hesitation."""
    pairs = phrase(words, start - 1, 2)[:1], phrase(words, stop - 1, 2)[1:]
    before, after = ("" if _HESITATION.fullmatch(text) else text for text in map("".join, pairs))
    return before, after


def _idiom_at(words: Sequence[Word], at: int) -> tuple[int, frozenset[str]] | None:
    """The length and all the categories of an expression whose words lose their usual sense."""
    word = words[at]
    if word.text in ("like", "well", "right", "sure"):
        before, after = _neighbours(words, at, at + 1)
        opens = not before or before in _CUES["opener"]
        token = word.tokens[0]
        if word.text == "like":
            aside = token.pos_ == "INTJ" or (token.pos_ != "VERB" and not after)
            return (1, _FILLER) if aside else None
        if word.text == "well":
            aside = opens or (token.pos_ == "INTJ" and before not in _CUES["before_adverb_well"])
            return (1, _FILLER) if aside else None
        if opens and (not after or after in _CUES["opener"] or token.pos_ == "INTJ"):
            return 1, _FILLER if "?" in word.punctuation else frozenset({"assent"})
    elif word.text in ("you", "i", "kind", "sort"):
        pair = phrase(words, at, 2)
        if pair in (("you", "know"), ("i", "mean")):
            before, after = _neighbours(words, at, at + 2)
            literal = before in _CUES[f"before_{pair[1]}"] or after in _CUES[f"after_{pair[1]}"]
            return None if literal else (2, _FILLER)
        if pair in (("kind", "of"), ("sort", "of")):
            literal = _neighbours(words, at, at + 2)[0] in _CUES["before_kind"]
            return None if literal else (2, _with_wider(["tentat"]))
    elif word.text == "gonna":
        return 1, _FUTURE
    elif word.text == "going" and phrase(words, at, 2) == ("going", "to"):
        return (2, _FUTURE) if words[at + 1].tokens[0].tag_ == "TO" else None
    return None


def _repetitions(words: Sequence[Word]) -> Iterator[Mark]:
    """One to three words said again at once, within a sentence and not for emphasis."""
    texts = [word.text for word in words]
    at = 1
    while at < len(words):
        step = 1
        for length in (1, 2, 3):
            if (
                length <= at
                and texts[at] == texts[at - length]
                and texts[at : at + length] == texts[at - length : at]
                and not _CUES["doubled"].issuperset(texts[at : at + length])
                and not any(
                    word.punctuation in (".", "?", "!")
                    for word in words[at - length : at + length - 1]
                )
            ):
                yield words[at].start, words[at + length - 1].end, frozenset({"repetition"})
                step = length
                break
        at += step


def _not_knowing(words: Sequence[Word], grammar: Sequence[frozenset[str]]) -> Iterator[Mark]:
    """Such as "don't know" and "can't quite remember", but not "no, remember"."""
    for at, word in enumerate(words):
        if word.text in _CUES["knowing"]:
            start = at - 1
            while start >= 0 and (
                words[start].text in _CUES["between"] or "nonfl" in grammar[start]
            ):
                start -= 1
            denied = start >= 0 and "negate" in grammar[start] and words[start].text != "no"
            if denied and words[start].punctuation in ("", ","):
                yield words[start].start, word.end, frozenset({"dont_know"})
