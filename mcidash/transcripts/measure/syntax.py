"""Lu's (2010) units of syntactic complexity, counted on dependency trees."""

import math
from collections import Counter
from collections.abc import Iterable

from mcidash.transcripts.measure.trees import AUXILIARIES, Node, Sentence

COUNTS = ("W", "S", "VP", "C", "T", "DC", "CT", "CP", "CN")
RATIOS = {"MLS": ("W", "S"), "MLT": ("W", "T"), "MLC": ("W", "C")} | {
    f"{above}/{below}": (above, below)
    for above, below in [
        ("C", "S"), ("VP", "T"), ("C", "T"), ("DC", "C"), ("DC", "T"), ("T", "S"),
        ("CT", "T"), ("CP", "T"), ("CP", "C"), ("CN", "T"), ("CN", "C"),
    ]
}  # fmt: skip

TENSED = {"VBD", "VBP", "VBZ", "MD"}
VERBS = TENSED | {"VB", "VBG", "VBN"}
NOUNS = {"NN", "NNS", "NNP", "NNPS", "PRP", "CD", "DT", "WP"}
SUBJECTS = ("nsubj", "nsubjpass", "csubj", "csubjpass", "expl")
# A verb in one of these roles heads no phrase of its own: "has left", "a broken cup".
NOT_PREDICATES = {*AUXILIARIES, "amod", "compound", "nmod", "prep", "intj", "case"}
DESCRIPTIONS = {"amod", "poss", "prep", "relcl", "acl", "appos"}


def complexity(sentences: Iterable[Sentence]) -> dict[str, float]:
    """The nine counts and the fourteen ratios."""
    total: Counter[str] = Counter()
    for sentence in sentences:
        total.update(count(sentence))
    return with_ratios({name: float(total[name]) for name in COUNTS})


def with_ratios(counts: dict[str, float]) -> dict[str, float]:
    return counts | {
        name: counts[above] / counts[below] if counts[below] else math.nan
        for name, (above, below) in RATIOS.items()
    }


def is_predicate(node: Node) -> bool:
    return node.tag in VERBS and node.dep not in NOT_PREDICATES


def count(sentence: Sentence) -> dict[str, int]:
    counts = dict.fromkeys(COUNTS, 0) | {"W": sentence.words, "S": 1}
    complex_units: set[Node] = set()
    for root in sentence.roots:
        unit: dict[Node, Node] = {}  # the head of the T-unit that each node lies in
        for node in root.subtree():
            unit[node] = unit[node.head] if node.head else node
            counts["CP"] += _is_coordinate_phrase(node)
            if not is_predicate(node):
                counts["CN"] += _is_complex_noun(node)
            elif not _shares_subject(node):
                counts["VP"] += not _is_reduced_relative(node)
                counts["CN"] += _is_nominal_clause(node)
                if _is_clause(node):
                    counts["C"] += 1
                    if (node.head is None or unit[node] is node.head) and _stands_alone(node):
                        counts["T"] += 1
                        unit[node] = node
                    elif _is_dependent(node):
                        counts["DC"] += 1
                        complex_units.add(unit[node])
    if not counts["VP"] and _is_fragment(sentence):
        counts["C"] = counts["T"] = 1
    # A dependent clause said on its own lies in no T-unit.
    counts["CT"] = min(len(complex_units), counts["T"])
    return counts


def _is_fragment(sentence: Sentence) -> bool:
    """Punctuated as a sentence, and more than a bare noun, adjective or interjection."""
    return sentence.closed and any(root.tag in ("IN", "RB", "WP") for root in sentence.roots)


def _is_clause(verb: Node) -> bool:
    """It has a tense and a subject, or is a command."""
    first = next((child for child in verb.children if child.dep in AUXILIARIES), verb)
    if verb.head is None and (first.tag == "VB" or (first.tag == "VBN" and verb.has(*SUBJECTS))):
        return True  # the tagger often takes a main verb's past tense for a participle
    return first.tag in TENSED and (verb.dep in ("ROOT", "relcl") or verb.has(*SUBJECTS))


def _shares_subject(node: Node) -> bool:
    """The second verb of "she came and left"."""
    return (
        node.dep == "conj"
        and node.head is not None
        and (is_predicate(node.head) or node.head.dep in ("acomp", "attr", "dobj", "pobj"))
        and not node.has(*SUBJECTS)
    )


def _is_reduced_relative(verb: Node) -> bool:
    return verb.dep == "acl" and not verb.has(*AUXILIARIES, *SUBJECTS)


def _is_introduced(verb: Node) -> bool:
    """By "that", "because", "when", "what" or the like."""
    return any(
        child.dep == "mark" or any(node.tag[:1] == "W" for node in [child, *child.children])
        for child in verb.children
        if child.position < verb.position
    )


def _stands_alone(verb: Node) -> bool:
    """Joined to a main clause by "and" or "but", or merely set beside it."""
    if verb.head is None:
        return not verb.has("mark")
    # Of two clauses side by side, the parser makes the first a complement of the second.
    beside = verb.dep in ("ccomp", "advcl", "dep") and verb.position < verb.head.position
    return (verb.dep == "conj" or beside) and not _is_introduced(verb)


def _is_dependent(verb: Node) -> bool:
    return verb.dep not in ("parataxis", "conj") or _is_introduced(verb)


def _is_nominal_clause(verb: Node) -> bool:
    """A clause as subject or object, as in "I know that it rained", or "walking" as subject."""
    if verb.dep in ("csubj", "csubjpass"):
        return True
    return verb.dep == "ccomp" and _is_clause(verb) and not _stands_alone(verb)


def _is_complex_noun(node: Node) -> bool:
    return (
        node.tag in NOUNS
        and node.dep not in ("compound", "poss", "conj", "appos", "nmod")
        and any(child.dep in DESCRIPTIONS and child.tag != "PRP$" for child in node.children)
    )


def _is_coordinate_phrase(node: Node) -> bool:
    """The word before the conjunction, unless what it joins are clauses or prepositions."""
    if node.tag in ("IN", "TO") or not any(child.tag == "CC" for child in node.children):
        return False
    return any(
        child.dep == "conj" and (not is_predicate(child) or _shares_subject(child))
        for child in node.children
    )
