"""Which rows a model sees at each step, and at what learning rate."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mcidash.steps import Array

FULL_BATCH = 512
MIN_BATCHES = 8


def batch_size(rows: int) -> int:
    """The paper's 512 rows, or fewer where that leaves an epoch under eight steps.

    The recipe counts epochs. With one batch an epoch, a small cohort would get a tenth of the
    paper's steps and stop close to its random start.
    """
    return min(FULL_BATCH, max(1, rows // MIN_BATCHES))


@dataclass(frozen=True)
class Schedule:
    """One member's passes over its own rows. Rows short of a last full batch sit an epoch out."""

    rows: int
    epochs: int

    @property
    def batch(self) -> int:
        return batch_size(self.rows)

    @property
    def steps(self) -> int:
        return self.epochs * (self.rows // self.batch)

    def decay(self, steps: int) -> Array:
        """Cosine decay from 1 over the member's own steps, then 0 while the others finish."""
        return (1 + np.cos(np.pi * np.minimum(np.arange(steps) / self.steps, 1))) / 2

    def batches(self, rng: np.random.Generator) -> Iterator[Array]:
        for _ in range(self.epochs):
            used = self.rows // self.batch * self.batch
            yield from rng.permutation(self.rows)[:used].reshape(-1, self.batch)
