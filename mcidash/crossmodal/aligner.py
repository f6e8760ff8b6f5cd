"""Gradient-boosted trees that score pairs of a row and an anchor.

The model is scikit-learn's GradientBoostingClassifier with its defaults, on binned columns. No
pair is ever written out: a question is about the row or about the anchor, so a leaf is a set of
rows times a set of anchors, and the scores of all pairs are one matrix product.
"""

import numpy as np
from scipy.special import expit

from mcidash.steps import Array, Params

TREES, DEPTH, RATE, BINS = 100, 3, 0.1, 16
_LEAVES = 2**DEPTH
# A tree's questions are numbered level by level. On the way to each leaf: which, and the answer.
_BELOW = DEPTH - np.arange(DEPTH)[:, None]
_ASKED = ((np.arange(_LEAVES) + _LEAVES) >> _BELOW) - 1
_ANSWER = (np.arange(_LEAVES) >> (_BELOW - 1)) % 2 == 1


def fit(rows: Array, anchors: Array, row: Array, anchor: Array, aligned: Array) -> Params:
    """Pair i is `rows[row[i]]` with `anchors[anchor[i]]`. Half of the pairs are `aligned`."""
    sides = [_Side(rows, row), _Side(anchors, anchor)]
    column = np.concatenate([[0], sides[0].column, sides[1].column + rows.shape[1]])
    threshold = np.concatenate([[np.inf], sides[0].threshold, sides[1].threshold])
    # Question 0 sends every pair one way, for a node that nothing divides.
    answers = np.vstack([np.zeros((1, len(row)), bool), *(side.answers for side in sides)])
    asked, values = np.empty((TREES, _LEAVES - 1), np.int64), np.empty((TREES, _LEAVES))
    scores, pairs = np.zeros(len(row)), np.arange(len(row))
    divisions: dict[bytes, _Division] = {}  # many trees begin with the same questions
    for tree in range(TREES):
        probability = expit(scores)
        error, node = aligned - probability, np.zeros(len(row), np.int64)
        for nodes in (2**level for level in range(DEPTH)):
            way = asked[tree, : nodes - 1].tobytes()
            if way not in divisions:
                divisions[way] = _Division(sides, node, nodes)
            best = asked[tree, nodes - 1 : 2 * nodes - 1] = divisions[way].best_questions(error)
            node = 2 * node + answers[best[node], pairs]
        curvature = np.bincount(node, probability * (1 - probability), _LEAVES)
        values[tree] = RATE * np.bincount(node, error, _LEAVES) / np.maximum(curvature, 1e-12)
        scores += values[tree, node]
    return {"asks": column[asked], "threshold": threshold[asked], "leaves": values}


def apply(params: Params, rows: Array, anchors: Array) -> Array:
    """The probability that each pair is aligned: (rows, anchors)."""
    by_row = _reaches(params, rows, params["asks"])
    by_anchor = _reaches(params, anchors, params["asks"] - rows.shape[1])
    values = params["leaves"].astype(np.float32).reshape(-1, 1)
    return expit(by_row.T.astype(np.float32) @ (by_anchor * values))


def _reaches(params: Params, x: Array, column: Array) -> Array:
    """The leaves (leaves, rows) that these rows can reach, if the other side's answers allow."""
    own = (column >= 0) & (column < x.shape[1])
    above = np.ascontiguousarray(x.T)[column * own] > params["threshold"][..., None]
    allowed = (above[:, _ASKED] == _ANSWER[..., None]) | ~own[:, _ASKED, None]
    return allowed.all(axis=1).reshape(-1, len(x))


class _Side:
    """Every question "is this column above that threshold?" about the rows, or the anchors."""

    def __init__(self, x: Array, member: Array) -> None:
        self.member, ordered = member, np.sort(x.T)
        ranks = (np.arange(1, BINS) * len(x) // BINS).clip(1, len(x) - 1)
        low = ordered[:, np.unique(ranks) - 1]
        above = x.T[:, None] > low[..., None]
        following = np.take_along_axis(ordered, np.minimum((~above).sum(-1), len(x) - 1), 1)
        new = (following > low) & (np.diff(low, prepend=-np.inf) > 0)
        self.column, self.threshold = np.nonzero(new)[0], ((low + following.astype(float)) / 2)[new]
        self.answers = above[new][:, member]
        self._above = np.ascontiguousarray(above[new].T, np.float32)

    def sums_above(self, node: Array, nodes: int, values: Array | None) -> Array:
        """Of the pairs' values, or their number: (nodes, questions)."""
        size = len(self._above)
        by_member = np.bincount(node * size + self.member, values, nodes * size)
        return by_member.astype(np.float32).reshape(nodes, size) @ self._above


class _Division:
    """The pairs, divided among the nodes of one level."""

    def __init__(self, sides: list[_Side], node: Array, nodes: int) -> None:
        self.sides, self.node, self.nodes = sides, node, nodes
        self.sizes = np.maximum(np.bincount(node, minlength=nodes), 1)
        above = self._sums_above(None)
        balance = above * (self.sizes[:, None].astype(np.float32) - above)
        self._scale = (balance > 0) / np.maximum(balance, 1)

    def _sums_above(self, values: Array | None) -> Array:
        sums = [side.sums_above(self.node, self.nodes, values) for side in self.sides]
        return np.concatenate([np.zeros((self.nodes, 1), np.float32), *sums], axis=1)

    def best_questions(self, error: Array) -> Array:
        """For each node, the question that takes most off the squared error."""
        means = np.bincount(self.node, error, self.nodes) / self.sizes
        gain = self._sums_above(error - means[self.node])
        gain *= gain
        gain *= self._scale
        return gain.argmax(axis=1)
