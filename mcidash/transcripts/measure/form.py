"""The length of words and the shape of sentences, as one value for each word or sentence."""

import re
from collections.abc import Sequence

from mcidash.transcripts.measure.syntax import NOUNS, SUBJECTS, is_predicate
from mcidash.transcripts.measure.trees import AUXILIARIES, Node, Sentence

WORD = re.compile(r"\w+(?:['’-]\w+)*")
ADVERBS = {"RB", "RBR", "RBS"}
OUTSIDE_VERB_PHRASE = {*SUBJECTS, "intj", "parataxis"}


def form(sentences: Sequence[Sentence]) -> dict[str, list[float]]:
    letters = (sum(map(str.isalpha, word)) for s in sentences for word in WORD.findall(s.text))
    spans = (_phrase_spans(sentence) for sentence in sentences)
    return {
        "word_length": [length for length in letters if length],
        "tree_depth": [max(map(_depth, sentence.roots)) for sentence in sentences],
        "phrase_span": [span for sentence in spans for span in sentence],
        "vp_span_ratio": [_in_verb_phrases(sentence) / sentence.words for sentence in sentences],
        "adv_vp_np": [float(_has_all_three(sentence)) for sentence in sentences],
    }


def _depth(root: Node) -> int:
    """Words on the longest chain of dependents."""
    depths: dict[Node | None, int] = {None: 0}
    for node in root.subtree():
        depths[node] = depths[node.head] + node.is_word
    return max(depths.values())


def _phrase_spans(sentence: Sentence) -> list[int]:
    """The words in each phrase, which is a word with others that depend on it."""
    sizes = {node: int(node.is_word) for node in sentence.nodes}
    for root in sentence.roots:
        for node in reversed(root.subtree()):
            if node.head:
                sizes[node.head] += sizes[node]
    return [size for size in sizes.values() if size > 1]


def _in_verb_phrases(sentence: Sentence) -> int:
    """A verb phrase runs from the first helper verb to the last of the verb's complements."""
    covered: set[Node] = set()
    for verb in filter(is_predicate, sentence.nodes):
        if verb in covered:
            continue
        covered.add(verb)
        start = min(node.position for node in [verb, *verb.children] if _is_verbal(node, verb))
        for child in verb.children:
            joins_clause = child.dep == "cc" and any(map(_is_joined_clause, verb.children))
            outside = joins_clause or _is_joined_clause(child) or child.dep in OUTSIDE_VERB_PHRASE
            if child.position >= start and not outside:
                covered.update(child.subtree())
    return sum(node.is_word for node in covered)


def _is_verbal(node: Node, verb: Node) -> bool:
    return node is verb or node.dep in AUXILIARIES


def _is_joined_clause(node: Node) -> bool:
    return node.dep == "conj" and node.has(*SUBJECTS)


def _has_all_three(sentence: Sentence) -> bool:
    return (
        any(node.tag in ADVERBS and node.dep == "advmod" for node in sentence.nodes)
        and any(map(is_predicate, sentence.nodes))
        and any(node.tag in NOUNS for node in sentence.nodes)
    )
