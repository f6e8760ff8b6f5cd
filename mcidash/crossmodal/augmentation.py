"""Algorithm 1 of Liu et al.: a row borrows the other table's markers from subjects it resembles."""

from collections.abc import Iterator

import numpy as np

from mcidash.crossmodal import aligner, detector
from mcidash.crossmodal.sides import Task
from mcidash.steps import Array, Params

_MOST_PAIRED_ROWS = 5000
_BLOCK = 2048  # rows scored against every anchor at once


def fit(task: Task) -> Params:
    own, other = task.own, task.other
    x, anchors = own.x[:, own.kept], other.means[:, other.kept]
    itself = other.position(own.code)[own.subjects.who]
    rows, anchor, aligned = pairs(task, itself)
    params = aligner.fit(x[rows], anchors, np.tile(np.arange(len(rows)), 2), anchor, aligned)
    params |= {"kept": own.kept, "borrowed": other.kept, "anchors": anchors}
    params |= {"anchor_codes": other.code, "most": np.array([task.anchors])}
    synthesized = synthesize(params, own.x, itself)
    return params | detector.fit(np.hstack([x, synthesized]), own.subjects, own.label)


def apply(params: Params, x: Array) -> Array:
    return detector.apply(params, np.hstack([x[:, params["kept"]], synthesize(params, x)]))


def pairs(task: Task, itself: Array) -> tuple[Array, Array, Array]:
    """The rows of subjects with both tables, an aligned and another anchor each, and which is."""
    rows = np.flatnonzero(itself >= 0)
    if len(rows) > _MOST_PAIRED_ROWS:
        rows = np.sort(task.rng.choice(rows, _MOST_PAIRED_ROWS, replace=False))
    label = task.other.label[itself[rows]]

    def draw(wanted: Array) -> Array:
        pools = [np.flatnonzero(task.other.label == value) for value in (0, 1)]
        return np.choose(wanted, [task.rng.choice(pool, len(rows)) for pool in pools])

    anchor = np.concatenate([draw(label) if task.same_diagnosis else itself[rows], draw(1 - label)])
    return rows, anchor, np.repeat([1, 0], len(rows))


def synthesize(params: Params, x: Array, itself: Array | None = None) -> Array:
    """The borrowed markers of each row."""
    return np.vstack([weights @ params["anchors"] for weights, _ in weigh(params, x, itself)])


def weigh(params: Params, x: Array, itself: Array | None = None) -> Iterator[tuple[Array, Array]]:
    """Block by block: each row's weights (rows, anchors), and whether no anchor scored above 0.5.

    `itself` is the anchor, or -1, that a training row must do without, as a new subject would.
    """
    for start in range(0, len(x), _BLOCK):
        block = slice(start, start + _BLOCK)
        scores = aligner.apply(params, x[block, params["kept"]], params["anchors"])
        allowed = np.arange(scores.shape[1]) != (-1 if itself is None else itself[block, None])
        scores *= allowed & (scores > 0.5)
        beyond = np.argsort(-scores, kind="stable")[:, params["most"][0] :]
        np.put_along_axis(scores, beyond, 0, axis=1)
        none = scores.max(axis=1) == 0
        scores += none[:, None] & allowed
        yield scores / scores.sum(axis=1, keepdims=True), none
