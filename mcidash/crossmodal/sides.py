"""One table's training rows, as every crossmodal pipeline takes them."""

from dataclasses import dataclass

import numpy as np

from mcidash.crossmodal.selection import select
from mcidash.fitting.subjects import BySubject
from mcidash.steps import Array


class Side:
    def __init__(self, x: Array, subject: Array, label: Array, most: int, seed: int) -> None:
        """Rows with their subjects' codes, which the two tables share, and their labels."""
        self.x, self.subjects, self.most, self.seed = x, BySubject(subject), most, seed
        self.code, self.label = subject[self.subjects.first], label[self.subjects.first]
        self.means = self.subjects.mean(x).astype(np.float32)
        self.kept = self.select(self.label)

    def select(self, target: Array) -> Array:
        return select(self.means, self.label, target, self.most, self.seed)

    def shuffled(self, rng: np.random.Generator) -> "Side":
        """Everyone keeps their id and diagnosis, and gets the rows of someone drawn at random."""
        owner = rng.permutation(len(self.code))[self.subjects.who]
        return Side(self.x, self.code[owner], self.label[owner], self.most, self.seed)

    def position(self, codes: Array) -> Array:
        """Of these subjects among this side's, or -1."""
        found = np.minimum(self.code.searchsorted(codes), len(self.code) - 1)
        return np.where(self.code[found] == codes, found, -1)


@dataclass(frozen=True)
class Task:
    """What a pipeline learns from: the table that it reads, and the one that lends a hand."""

    own: Side
    other: Side
    rng: np.random.Generator
    anchors: int
    same_diagnosis: bool
