"""Lexical diversity: how varied someone's lemmas are."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from mcidash.transcripts.measure import words

if TYPE_CHECKING:
    from spacy.tokens import Doc

_WINDOW = 50
_SAMPLE = 42
_THRESHOLD = 0.72
_SHORTEST_FACTOR = 10
_STRIDE = 32  # words by which all unfinished factors grow at once
_COLUMNS = (
    "ttr", "root_ttr", "log_ttr", "maas", "msttr", "mattr", "hdd",
    "mtld", "mtld_ma_wrap", "mtld_ma_bid",
)  # fmt: skip

Integers = NDArray[np.int64]


def measure(docs: Iterable[Doc]) -> dict[str, float]:
    """The ten measures, with NaN for those that need more words."""
    return of_lemmas([_lemma(word) for doc in docs for word in words.split(doc)])


def _lemma(word: words.Word) -> str:
    """So "don't" and "didn't" are one lemma, and so are "Ann" and "Ann's"."""
    lemmas = [token.lemma_ for token in word.tokens if token.tag_ != "POS"]
    return words.spelling("".join(lemmas))


def of_lemmas(lemmas: Sequence[str]) -> dict[str, float]:
    numbers: dict[str, int] = {}
    text = np.array([numbers.setdefault(lemma, len(numbers)) for lemma in lemmas], np.int64)
    n, types = len(text), len(numbers)
    found = dict.fromkeys(_COLUMNS, math.nan)
    if n >= 1:
        found.update(ttr=types / n, root_ttr=types / math.sqrt(n))
    if n >= 2:
        found.update(log_ttr=math.log(types, n), maas=math.log10(n / types) / math.log10(n) ** 2)
    if n >= _SAMPLE:
        found["hdd"] = _hdd(text)
    if n >= _WINDOW:
        found.update(_windowed(text), **_mtlds(text))
    return found


def _hdd(text: Integers) -> float:
    left = len(text) - np.arange(_SAMPLE)
    missed = (1 - np.bincount(text)[:, None] / left).clip(0).prod(axis=1)
    return float((1 - missed).sum() / _SAMPLE)


def _last_seen(text: Integers) -> Integers:
    """Where each word last occurred, or -1. It is new to any stretch that starts after that."""
    order = np.argsort(text, kind="stable")
    again = text[order[1:]] == text[order[:-1]]
    seen = np.full(len(text), -1)
    seen[order[1:][again]] = order[:-1][again]
    return seen


def _windowed(text: Integers) -> dict[str, float]:
    n, seen, at = len(text), _last_seen(text), np.arange(len(text))
    new_to_segment = seen < at - at % _WINDOW
    new_to_windows = (np.minimum(at, n - _WINDOW) - np.maximum(seen, at - _WINDOW)).clip(0)
    return {
        "msttr": float(new_to_segment[: n - n % _WINDOW].mean()),
        "mattr": float(new_to_windows.sum() / (_WINDOW * (n - _WINDOW + 1))),
    }


def _factors(text: Integers) -> Integers:
    """The length of the factor from each word, wrapping round; over len(text) if it never ends."""
    n, seen = len(text), _last_seen(np.tile(text, 2))
    factors = np.full(n, n + 1)
    starts, types = np.arange(n), np.zeros(n, np.int64)
    for done in range(0, n, _STRIDE):
        lengths = np.arange(done, min(done + _STRIDE, n)) + 1
        new = seen[starts[:, None] + (lengths - 1)] < starts[:, None]
        so_far = types[:, None] + new.cumsum(axis=1)
        worn = (so_far / lengths <= _THRESHOLD) & (lengths >= _SHORTEST_FACTOR)
        ended = worn.any(axis=1)
        factors[starts[ended]] = lengths[worn[ended].argmax(axis=1)]
        starts, types = starts[~ended], so_far[~ended, -1]
        if not len(starts):
            break
    return factors


def _mtld(text: Integers, factors: Integers) -> float:
    n, start, whole = len(text), 0, 0
    while start < n and start + factors[start] <= n:
        start, whole = start + factors[start], whole + 1
    rest = text[start:]
    ratio = len(np.unique(rest)) / len(rest) if len(rest) else 1
    total = whole + min((1 - ratio) / (1 - _THRESHOLD), 1)
    return n / total if total else math.nan


def _mtlds(text: Integers) -> dict[str, float]:
    n = len(text)
    forward, backward = _factors(text), _factors(text[::-1])
    unwrapped = [factors[np.arange(n) + factors <= n] for factors in (forward, backward)]
    ahead, back = (float(factors.mean()) if len(factors) else math.nan for factors in unwrapped)
    return {
        "mtld": (_mtld(text, forward) + _mtld(text[::-1], backward)) / 2,
        "mtld_ma_wrap": float(forward.mean()) if forward.max() <= n else math.nan,
        "mtld_ma_bid": (ahead + back) / 2,
    }
