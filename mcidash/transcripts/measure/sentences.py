"""The markers that come from parsed sentences, and which of them a transcript can support."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from mcidash.transcripts.measure.coherence import coherence
from mcidash.transcripts.measure.form import form
from mcidash.transcripts.measure.syntax import RATIOS, complexity
from mcidash.transcripts.measure.trees import sentences_of
from mcidash.transcripts.models import Models
from mcidash.transcripts.transcript import MOST_WORDS_PER_MARK

if TYPE_CHECKING:
    from spacy.tokens import Doc

FEWEST_VALUES = 3  # for a variance, and for coherence
# Without punctuation and capitals, these stay within 10% and correlate at 0.95 or more.
WITHOUT_PUNCTUATION = {"W", "VP", "C", "CP", "MLC", "CP/C", "word_length_mean", "word_length_var"}

UNPUNCTUATED = (
    "The speech has almost no full stops or question marks, so the markers that depend on where "
    "sentences end are missing."
)
NO_CLAUSES = "The speech has no main clause, so some ratios of syntactic complexity are missing."
TOO_SHORT = "The speech has too few sentences for some markers of sentence form or coherence."


def measure(
    models: Models, responses: Sequence[Sequence[Doc]]
) -> tuple[dict[str, float], list[str]]:
    """One speaker's markers, always under the same names, and why any are NaN.

    Each response is the parsed utterances of one uninterrupted turn.
    """
    answers = [sentences_of(response) for response in responses]
    sentences = [sentence for answer in answers for sentence in answer]
    markers = complexity(sentences)
    punctuated = markers["W"] <= MOST_WORDS_PER_MARK * sum(s.closed for s in sentences)
    for name, values in form(sentences).items():
        markers |= _moments(name, values, fewest=1)
    for name, values in coherence(models, answers if punctuated else []).items():
        markers |= _moments(name, values, fewest=FEWEST_VALUES)

    notes = []
    if not punctuated:
        notes.append(UNPUNCTUATED)
    unsupported = set() if punctuated else markers.keys() - WITHOUT_PUNCTUATION
    missing = {name for name, value in markers.items() if math.isnan(value)} - unsupported
    if missing & RATIOS.keys():
        notes.append(NO_CLAUSES)
    if missing - RATIOS.keys():
        notes.append(TOO_SHORT)
    return markers | dict.fromkeys(unsupported, math.nan), notes


def _moments(name: str, values: list[float], fewest: int) -> dict[str, float]:
    return {
        f"{name}_mean": float(np.mean(values)) if len(values) >= fewest else math.nan,
        f"{name}_var": float(np.var(values)) if len(values) >= FEWEST_VALUES else math.nan,
    }
