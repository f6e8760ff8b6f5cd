"""One table alone."""

from mcidash.crossmodal import detector
from mcidash.crossmodal.sides import Side, Task
from mcidash.steps import Array, Params


def fit(task: Task) -> Params:
    return learn(task.own, task.own.kept, task.own.label)


def learn(side: Side, kept: Array, target: Array) -> Params:
    return {"kept": kept} | detector.fit(side.x[:, kept], side.subjects, side.label, target)


def apply(params: Params, x: Array) -> Array:
    return detector.apply(params, x[:, params["kept"]])
