"""spaCy's rules for part of speech, morphology and irregular lemmas, matched with a memo."""

from spacy.matcher import Matcher
from spacy.pipeline import AttributeRuler
from spacy.tokens import Doc

MOST_REMEMBERED = 100_000


class Attributes:
    """Does what the ruler does, which tries every rule on every token.

    Most rules look at one token's spelling, tag and dependency alone, so their outcome is known
    once that combination has been seen.
    """

    def __init__(self, ruler: AttributeRuler) -> None:
        self.ruler = ruler
        self.alone, self.in_context = Matcher(ruler.vocab), Matcher(ruler.vocab)
        self.numbers: dict[int, int] = {}  # later rules override earlier ones
        self.known: dict[tuple[int, ...], list[int]] = {}
        for number, rule in enumerate(ruler.patterns):
            key = ruler.vocab.strings.add(str(number))
            self.numbers[key] = number
            patterns: list[list[dict[str, object]]] = rule["patterns"]  # type: ignore[assignment]
            single = all(len(pattern) == 1 for pattern in patterns)
            (self.alone if single else self.in_context).add(key, patterns)

    def __call__(self, doc: Doc) -> Doc:
        if len(self.known) > MOST_REMEMBERED:
            self.known.clear()
        matches = self.in_context(doc, allow_missing=True)
        for i, token in enumerate(map(tuple, doc.to_array(["ORTH", "TAG", "DEP"]).tolist())):
            if token not in self.known:
                found = self.alone(doc[i : i + 1], allow_missing=True)
                self.known[token] = [key for key, _, _ in found]
            matches += [(key, i, i + 1) for key in self.known[token]]
        self.ruler.set_annotations(doc, sorted((self.numbers[m[0]], *m) for m in matches))
        return doc
