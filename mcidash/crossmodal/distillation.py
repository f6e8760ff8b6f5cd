"""The recipe behind `recommended`: the other table teaches how severe each case is.

A diagnosis says only on which side of a line a subject falls. A teacher's score says how far, and
the main table's model learns more from that, if the main markers follow it too. Inner folds decide
how much to listen, down to not at all, which gives `main` exactly.
"""

import numpy as np

from mcidash.crossmodal import detector, plain
from mcidash.crossmodal.sides import Side, Task
from mcidash.fitting.discriminant import Discriminants, selective_ridge
from mcidash.fitting.subjects import folds
from mcidash.steps import Array, Params

VOICES = np.array([0, 0.4, 1])  # how much of the teacher's severity goes into the target
_PRIOR = np.array([1, 1.65, 1.65])  # of each voice, once the markers are seen to follow severity
_LEAST_CREDIT = 0.02
# In standard errors, among subjects left out: how clearly the teacher must tell diagnoses apart,
# and how clearly the main markers must follow its severity within a diagnosis.
_TEACHER_Z, _STUDENT_Z = 2, 1.25


def fit(task: Task, alone: Params) -> Params:
    """`alone` is the fit of the main table by itself."""
    own, severity = task.own, _severity(task)
    targets = [_soften(own.label, voice * severity) for voice in VOICES]
    credit = _credit(own, severity, targets)
    if credit.argmax() == 0:
        return alone | {"voice": np.zeros(1)}
    heard = np.flatnonzero(credit > _LEAST_CREDIT)
    credit = credit[heard] / credit[heard].sum()
    fits = [plain.learn(own, own.select(targets[i]), targets[i]) if i else alone for i in heard]
    kept = np.unique(np.concatenate([fit["kept"] for fit in fits]))
    weights = np.zeros((len(fits), len(kept)))
    for row, fit in zip(weights, fits, strict=True):
        row[kept.searchsorted(fit["kept"])] = fit["weights"]
    intercepts = np.concatenate([fit["intercept"] for fit in fits])
    blended = detector.average(weights, intercepts, own.means[:, kept], credit)
    return blended | {"kept": kept, "voice": credit[None] @ VOICES[heard]}


def _credit(side: Side, severity: Array, targets: list[Array]) -> Array:
    """Each voice's share of the model. Listening to noise costs AUC, so doubt favours silence."""
    silence, taught = np.eye(len(VOICES))[0], severity != 0
    if not taught.any():
        return silence
    unseen = _unseen_scores(side, targets)
    label, scores = side.label[taught], unseen[1, taught]
    within = scores - (np.bincount(label, scores) / np.maximum(np.bincount(label), 1))[label]
    follows = detector.correlation(within, severity[taught])
    if follows * np.sqrt(max(len(label) - 2, 0)) < _STUDENT_Z:
        return silence
    credit = _PRIOR * detector.credit_for(unseen, side.label)
    return credit / credit.sum()


def _severity(task: Task) -> Array:
    """Each subject's distance from their diagnosis's mean score, in gaps between the diagnoses.

    It is 0 for a subject that the other table lacks, and for all if the teacher is no good.
    """
    x, label = task.other.means - task.other.means.mean(axis=0), task.other.label
    severity, unseen = np.zeros(len(task.own.label)), np.empty(len(label))
    for fold in folds(label):
        centre = x[~fold].mean(axis=0)
        unseen[fold] = (x[fold] - centre) @ selective_ridge(x[~fold] - centre, label[~fold], 1)
    if detector.correlation(unseen, label) * np.sqrt(len(label)) < _TEACHER_Z:
        return severity
    # Refitting on its own scores draws the teacher towards what the markers have in common.
    scores = x @ selective_ridge(x, x @ selective_ridge(x, label, 5), 5)
    gap = scores[label == 1].mean() - scores[label == 0].mean()
    position = task.other.position(task.own.code)
    for value in (0, 1):
        members = (position >= 0) & (task.own.label == value)
        taught = scores[position[members]]
        severity[members] = (taught - taught.mean()) / gap
    return severity


def _soften(label: Array, severity: Array) -> Array:
    distance = label - 0.5 + severity
    return np.clip(0.5 + distance / max(2 * np.quantile(np.abs(distance), 0.9), 1), 0, 1)


def _unseen_scores(side: Side, targets: list[Array]) -> Array:
    """(targets, subjects), from closed-form models of all the markers.

    The detector's own folds would not do: its markers were selected with every subject in view.
    """
    linear = Discriminants(side.means, side.subjects.deviations(side.x, side.means), side.label)
    scores = np.array([linear.unseen_scores(target) for target in targets])
    return (scores / (scores.std(axis=1, keepdims=True) + 1e-12)).sum(axis=2)
