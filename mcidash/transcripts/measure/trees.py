"""Parsed utterances as sentences of plain tree nodes, which are quick to walk."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from mcidash.transcripts.measure.parsing import HIDDEN

if TYPE_CHECKING:
    from spacy.tokens import Doc

AUXILIARIES = ("aux", "auxpass")
END = re.compile(r"(?<!\.)\.$|[?!]$")  # of a token that closes a sentence; "..." is a pause


@dataclass(slots=True, eq=False)
class Node:
    position: int  # among the tokens of its utterance
    text: str  # in lower case
    tag: str  # Penn Treebank
    dep: str  # its relation to its head
    is_word: bool  # false for punctuation, and for what follows the hyphen in "well-known"
    head: Node | None = None
    children: list[Node] = field(default_factory=list)

    def has(self, *deps: str) -> bool:
        return any(child.dep in deps for child in self.children)

    def subtree(self) -> list[Node]:
        """The node and all below it, each after its head."""
        nodes = [self]
        for node in nodes:
            nodes += node.children
        return nodes


@dataclass(slots=True)
class Sentence:
    text: str = ""  # without hesitations
    nodes: list[Node] = field(default_factory=list)
    words: int = 0
    closed: bool = False  # by a full stop, question mark or exclamation mark

    @property
    def roots(self) -> list[Node]:
        """Several, where the parser finds that a sentence runs on."""
        return [node for node in self.nodes if node.head is None]


def sentences_of(response: Sequence[Doc]) -> list[Sentence]:
    """A sentence ends at its closing mark, or with its utterance unless the next continues it."""
    sentences: list[Sentence] = []
    for doc in response:
        for sentence in _split(doc):
            if sentences and not sentences[-1].closed and sentence.text[0].islower():
                begun = sentences.pop()
                sentence = Sentence(
                    f"{begun.text} {sentence.text}",
                    begun.nodes + sentence.nodes,
                    begun.words + sentence.words,
                    sentence.closed,
                )
            sentences.append(sentence)
    return sentences


def _split(doc: Doc) -> list[Sentence]:
    strings = doc.vocab.strings
    table = doc.to_array(["ORTH", "TAG", "DEP", "SPACY", "HEAD", "SENT_START"])
    heads, starts = table[:, 4:].astype("int64").T.tolist()
    rows = table[:, :4].tolist()
    text = "".join(strings[orth] + " " * space for orth, _, _, space in rows)
    hidden = {i for match in HIDDEN.finditer(text) for i in range(*match.span())}

    sentences = [Sentence()]
    nodes: dict[int, Node] = {}
    offset, starting = 0, False
    for i, (orth, tag, dep, space) in enumerate(rows):
        token, start = strings[orth], offset
        offset += len(token) + space
        starting |= starts[i] == 1
        sentence = sentences[-1]
        if start in hidden:
            sentence.text += "" if sentence.text.endswith(" ") else " "
            continue
        if starting and sentence.closed:
            sentences.append(sentence := Sentence())
        starting = False
        spoken = token.isalnum() or any(map(str.isalnum, token))
        hyphenated = start > 1 and text[start - 1] == "-" and text[start - 2].isalnum()
        nodes[i] = Node(i, token.lower(), strings[tag], strings[dep], spoken and not hyphenated)
        sentence.nodes.append(nodes[i])
        sentence.words += nodes[i].is_word
        sentence.text += token + " " * space
        sentence.closed = bool(END.search(token)) or (sentence.closed and not spoken)
    for i, node in nodes.items():
        if heads[i]:
            head = i + heads[i]
            # Now and then the parser hangs a subject on "was" in "it was raining".
            node.head = nodes[head + heads[head] if nodes[head].dep in AUXILIARIES else head]
            node.head.children.append(node)
    for sentence in sentences:
        sentence.text = sentence.text.strip()
    return [sentence for sentence in sentences if sentence.words]
