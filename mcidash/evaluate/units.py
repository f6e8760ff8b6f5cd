"""Held-out predictions as what is scored: conversations, or subjects."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from mcidash.steps import Array

LEVELS = ("row", "subject")


@dataclass(frozen=True, eq=False)
class Units:
    """Conversations or subjects, each as often as a split held it out."""

    split: Array
    subject: Array  # codes from 0
    positive: Array
    score: Array
    called: Array
    ids: Array = field(default_factory=lambda: np.empty(0))  # by code

    def take(self, which: Array) -> "Units":
        names = "split", "subject", "positive", "score", "called"
        return replace(self, **{name: getattr(self, name)[which] for name in names})

    @cached_property
    def cells(self) -> tuple[Array, Array, Array]:
        """Each unit's cell, and each cell's split and subject, in that order."""
        count = self.subject.max() + 1
        cell, keys = pd.factorize(self.split * count + self.subject, sort=True)
        return cell, *np.divmod(keys, count)

    def of_subjects(self) -> "Units":
        """A subject's score is the mean of their rows', and their call the majority vote."""
        cell, split, subject = self.cells
        sizes, some = np.bincount(cell), np.empty(len(split), np.int64)
        some[cell] = np.arange(len(cell))
        # About one of them, or rounding would break a tie between subjects with one same score.
        score = self.score[some] + np.bincount(cell, self.score - self.score[some][cell]) / sizes
        called = np.bincount(cell, self.called) > sizes / 2
        return Units(split, subject, self.positive[some], score, called, self.ids)

    def subjects_by_class(self) -> tuple[int, int]:
        """How many are impaired, and how many not."""
        seen = np.bincount(self.subject) > 0
        impaired = int(np.count_nonzero(np.bincount(self.subject, self.positive)))
        return impaired, int(seen.sum()) - impaired

    def by_split(self) -> list[Array]:
        order = np.argsort(self.split, kind="stable")
        return np.split(order, np.flatnonzero(np.diff(self.split[order])) + 1)


def by_level(
    predictions: pd.DataFrame, levels: Sequence[str] = LEVELS
) -> Iterator[tuple[str, str, Units]]:
    """What is scored, for each pipeline and level."""
    for pipeline, where in positions(predictions).items():
        part = predictions.iloc[where]
        subject, ids = pd.factorize(part.subject)
        score = part.probability.to_numpy()
        label, split = part.label.to_numpy() == 1, part.split.to_numpy(np.int64)
        rows = Units(split, subject, label, score, score > 0.5, np.asarray(ids))
        for level in levels:
            yield pipeline, level, rows if level == "row" else rows.of_subjects()


def positions(predictions: pd.DataFrame) -> dict[str, Array | slice]:
    """Of each pipeline's rows. They usually lie together, and then need no copy."""
    codes, names = pd.factorize(predictions.pipeline)
    if (codes[1:] >= codes[:-1]).all():
        ends = codes.searchsorted(np.arange(len(names) + 1))
        return dict(zip(names, map(slice, ends, ends[1:]), strict=False))
    return {name: np.flatnonzero(codes == code) for code, name in enumerate(names)}
