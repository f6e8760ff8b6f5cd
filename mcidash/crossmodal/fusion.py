"""The paper's Table 2: models that read both tables, and so learn only from subjects with both."""

import numpy as np

from mcidash.crossmodal import detector
from mcidash.crossmodal.selection import SHORTLIST, contrast, select
from mcidash.crossmodal.sides import Task
from mcidash.fitting.subjects import BySubject
from mcidash.steps import Array, Params

# For each: whether it reads the markers side by side, and whether their products.
JOINT = {"ConFusion": (True, False), "InterFusion": (False, True), "InterConFusion": (True, True)}
VOTING = "VotingAvgFusion"


def fit(task: Task, name: str, products: Array | None = None) -> Params:
    """`products` are those of an earlier fit to this task, to save selecting them again."""
    own, other = task.own, task.other
    partner = other.position(own.code)
    paired, rows = partner >= 0, partner[own.subjects.who] >= 0
    subjects, label = BySubject(own.subjects.who[rows]), own.label[paired]
    x, means = own.x[rows][:, own.kept], other.means[partner[paired]][:, other.kept]
    params = {"kept": own.kept, "borrowed": other.kept}
    if name == VOTING:
        second = detector.fit(means, BySubject(np.arange(len(label))), label)
        params |= {f"other.{key}": value for key, value in second.items()}
        return params | detector.fit(x, subjects, label)
    if not JOINT[name][1]:
        products = np.empty((2, 0), np.int64)
    elif products is None:
        products = _products(subjects.mean(x), means, label, own.most + other.most, own.seed)
    params["products"] = products
    return params | detector.fit(_features(params, name, x, means[subjects.who]), subjects, label)


def apply(params: Params, name: str, x: Array, other: Array) -> Array:
    """`other` has, for each row, its subject's mean in the other table."""
    x, other = x[:, params["kept"]], other[:, params["borrowed"]]
    if name == VOTING:
        second = {key: params[f"other.{key}"] for key in ("weights", "intercept")}
        return (detector.apply(params, x) + detector.apply(second, other)) / 2
    return detector.apply(params, _features(params, name, x, other))


def _features(params: Params, name: str, x: Array, other: Array) -> Array:
    first, second = params["products"]
    return np.hstack([*([x, other] if JOINT[name][0] else []), x[:, first] * other[:, second]])


def _products(x: Array, other: Array, label: Array, most: int, seed: int) -> Array:
    """The pairs of columns (2, products) whose products stability selection keeps.

    One matrix product shortlists them, so the whole outer product is never held for any subject.
    """
    strength = np.abs((x.T * contrast(label, label)) @ other)
    shortlist = np.argsort(-strength, axis=None, kind="stable")[: SHORTLIST * most]
    first, second = pairs = np.array(np.unravel_index(shortlist, strength.shape))
    return pairs[:, select(x[:, first] * other[:, second], label, label, most, seed)]
