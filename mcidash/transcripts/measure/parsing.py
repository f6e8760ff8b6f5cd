"""Tags, lemmas and dependencies of utterances.

Import spaCy elsewhere only under TYPE_CHECKING: imported from here, it comes without torch.
"""

from __future__ import annotations

import re
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, cast

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from mcidash.errors import InputError
from mcidash.transcripts.models import Models, unusable
from mcidash.transcripts.transcript import HESITATION

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.pipeline import AttributeRuler
    from spacy.tokens import Doc

    Step = Callable[[Doc], Doc]

# Not "uh-huh" or "mm-hmm", which are answers, nor "5 mm" or "the ER".
_SOUND = rf"(?<![\w'’-])(?!ER\b|(?i:err)\b|(?<=\d )mm)(?i:{HESITATION})(?!['’-]?\w)"
# What the parser is not shown: hesitations with the punctuation that sets them off, and blanks.
HIDDEN = re.compile(
    rf"(?:^|(?<=[.?!] ))(?:{_SOUND}[\s,.?!…]*)+"
    rf"|(?:,\s*)?{_SOUND}(?:\s*,)?"
    r"|^\s+|\s\s+|[^\S ]"
)
ANNOTATIONS: list[int | str] = ["TAG", "POS", "MORPH", "LEMMA", "DEP", "HEAD"]
BATCH = 128


def parse(models: Models, texts: Sequence[str]) -> list[Doc]:
    """One Doc over the whole of each text. Equal texts share theirs, so do not change it."""
    nlp, attributes, lemmatizer, threads = _load(models.parser)
    if any(len(text) > nlp.max_length for text in texts):
        raise InputError("One utterance has over a million characters. Break it into lines.")
    docs = {text: nlp.make_doc(text) for text in dict.fromkeys(texts)}
    shown = {text: _shown(text, doc) for text, doc in docs.items()}
    fluent = {text: _excerpt(doc, shown[text]) for text, doc in docs.items()}
    # The parser advances a batch in step, so texts of like length finish together.
    ordered = sorted(fluent, key=lambda text: len(fluent[text]))
    with threads.limit(limits=1, user_api="blas"):
        parsed = nlp.pipe((fluent[text] for text in ordered), batch_size=BATCH)
        for text, doc in zip(ordered, parsed, strict=True):
            lemmatizer(attributes(doc))
            if doc is not docs[text]:
                _annotate(docs[text], shown[text], doc)
    return [docs[text] for text in texts]


@cache
def _load(folder: Path) -> tuple[Language, Step, Step, ThreadpoolController]:
    with _without_torch():
        import spacy
        from thinc.api import NumpyOps

        from mcidash.transcripts.measure.attributes import Attributes
    try:
        nlp = spacy.load(folder, exclude=["ner", "senter"])
    except (OSError, ValueError) as error:
        raise unusable(folder) from error
    _, ruler = nlp.remove_pipe("attribute_ruler")
    _, lemmatizer = nlp.remove_pipe("lemmatizer")
    # NumPy multiplies matrices up to twice as fast as the BLIS that spaCy comes with.
    ops = NumpyOps(use_blis=False)
    for _, component in nlp.pipeline:
        for layer in component.model.walk():  # type: ignore[attr-defined]
            layer.ops = ops
    return nlp, Attributes(cast("AttributeRuler", ruler)), lemmatizer, ThreadpoolController()


@contextmanager
def _without_torch() -> Iterator[None]:
    """Thinc imports torch if it can, at a cost of seconds, though this parser has no use for it."""
    thread = threading.get_ident()

    class Refusal:
        def find_spec(self, name: str, path: object, target: object = None) -> None:
            if name == "torch" and threading.get_ident() == thread:
                raise ModuleNotFoundError(name=name)

    refusal = Refusal()
    sys.meta_path.insert(0, refusal)
    try:
        yield
    finally:
        sys.meta_path.remove(refusal)


def _shown(text: str, doc: Doc) -> NDArray[np.intp]:
    """The positions of the tokens that the parser sees."""
    hidden = np.zeros(len(text), bool)
    for match in HIDDEN.finditer(text):
        hidden[match.start() : match.end()] = True
    return np.flatnonzero(~hidden[doc.to_array("IDX").astype(np.intp)])


def _excerpt(doc: Doc, shown: NDArray[np.intp]) -> Doc:
    """The shown tokens, with a sentence starting after each full stop."""
    from spacy.tokens import Doc

    rows = doc.to_array(["ORTH", "NORM", "SPACY"])
    words = [doc.vocab.strings[orth] for orth in rows[shown, 0].tolist()]
    if len(shown) < len(doc):
        # A token is followed by a space if any of the hidden ones after it is.
        spaces = np.maximum.reduceat(rows[:, 2], shown).astype(bool).tolist()
        doc = Doc(doc.vocab, words, spaces).from_array(["NORM"], rows[shown, 1])
    for i, word in enumerate(words[:-1]):
        if word in (".", "?", "!") and words[i + 1][0].isalnum():
            doc[i + 1].is_sent_start = True
    return doc


def _annotate(doc: Doc, shown: NDArray[np.intp], parsed: Doc) -> None:
    """Copy the parse of the shown tokens, and hang each hidden one on the next of them."""
    strings, positions = doc.vocab.strings, np.arange(len(doc))
    rows = np.zeros((len(doc), len(ANNOTATIONS)), np.uint64)
    rows[shown] = parsed.to_array(ANNOTATIONS)
    anchors = shown if len(shown) else positions[:1]
    heads = anchors[np.searchsorted(anchors, positions).clip(max=len(anchors) - 1)]
    heads[shown] = shown[np.arange(len(shown)) + rows[shown, -1].astype(np.int64)]
    rows[:, -1] = (heads - positions).astype(np.uint64)
    for i in set(range(len(doc))).difference(shown.tolist()):
        token = doc[i]
        if token.is_space:
            tag, pos, dep = "_SP", "SPACE", "dep"
        elif token.is_alpha:
            tag, pos, dep = "UH", "INTJ", "intj"
        else:
            tag, pos, dep = ",", "PUNCT", "punct"
        dep = "ROOT" if heads[i] == i else dep
        morph = doc.vocab.morphology.add("")
        rows[i, :-1] = strings.add(tag), strings[pos], morph, token.lower, strings.add(dep)
    doc.from_array(ANNOTATIONS, rows)  # type: ignore[arg-type]
