"""Classifiers, trained afresh, that try to name a row's subject."""

from collections.abc import Sequence

import numpy as np
from sklearn.tree import ExtraTreeClassifier
from torch import Tensor

from mcidash.fitting import scaling
from mcidash.steps import FitContext, Rows
from mcidash.training.engine import Member, train
from mcidash.training.network import Networks, initial, learn_classes, outputs

PROBES = ("logistic", "mlp", "trees")
_HIDDEN = {"logistic": [], "mlp": [64]}
_TREES = 50


def accuracies(probe: str, tasks: Sequence[tuple[Rows, Rows]], context: FitContext) -> list[float]:
    """Train on the first rows of each pair, and score on the second."""
    if probe == "trees":
        return [_trees(*task, rng) for task, rng in zip(tasks, context.rngs, strict=True)]
    members, tests = [], []
    for (training, test), rng in zip(tasks, context.rngs, strict=True):
        subjects, who = np.unique(training.subject, return_inverse=True)
        # Rescaled, so that a harmonizer cannot hide subjects by shrinking or inflating markers.
        scale = scaling.fit(training.x.astype(np.float64))
        start = initial(rng, "probe", [training.x.shape[1], *_HIDDEN[probe], len(subjects)])
        members.append(Member(start, (scaling.apply(scale, training.x.astype(np.float64)), who)))
        tests.append((scaling.apply(scale, test.x.astype(np.float64)), subjects, test.subject))
    trained = train(members, _step, context, epochs=40, learning_rate=1e-2)
    return [
        float(np.mean(subjects[outputs(params, "probe", x).argmax(axis=1)] == truth))
        for params, (x, subjects, truth) in zip(trained, tests, strict=True)
    ]


def _trees(training: Rows, test: Rows, rng: np.random.Generator) -> float:
    """scikit-learn's forest of them resets the warning filters, which is not safe in threads."""
    seeds = np.random.RandomState(int(rng.integers(2**31))).randint(2**31 - 1, size=_TREES)
    # Leaves of several rows, in a large sample, identify as well and take a fraction of the memory.
    leaf = 1 + len(training.x) // 1000
    # Each row twice, where rows are so few that scikit-learn would take the ids for measurements.
    rows = np.tile(np.arange(len(training.x)), 2 if len(training.x) < 200 else 1)
    x, who = training.x[rows], training.subject[rows]
    trees = (ExtraTreeClassifier(min_samples_leaf=leaf, random_state=s).fit(x, who) for s in seeds)
    votes = np.sum([tree.predict_proba(test.x) for tree in trees], axis=0)
    return float(np.mean(np.unique(who)[votes.argmax(axis=1)] == test.subject))


def _step(networks: Networks, share: Tensor, x: Tensor, who: Tensor) -> None:
    learn_classes(networks["probe"], share, x, who)
