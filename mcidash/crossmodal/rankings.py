"""The paper's Table 3: the detectors' coefficients, with how far each can be trusted."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import pandas as pd

from mcidash.cohort.modalities import Modalities
from mcidash.crossmodal import augmentation
from mcidash.crossmodal.pipeline import Tested, Unseen
from mcidash.crossmodal.settings import PIPELINES
from mcidash.evaluate.intervals import MIN_SUBJECTS
from mcidash.markers.anatomy import describe
from mcidash.steps import Array, Params

RANKED = ("main", "auxiliary", "augmented", "auxiliary-augmented", "recommended")
PREFIX = "AUG: "
TOP = 10
_AGREEMENT = [
    name + end for name in ("agreement", "within_diagnosis") for end in ("", "_low", "_high")
]


def rank(modalities: Modalities, tested: Iterable[Tested]) -> pd.DataFrame:
    """Each feature that a detector was offered; by pipeline, largest coefficient first.

    Columns: pipeline, feature, marker, synthesized, coefficient, sd, same_sign, top_ten; for
    synthesized features agreement and within_diagnosis, each with its _low and _high; for
    anatomical ones region, hemisphere and lobe.
    """
    markers = [list(cohort.markers) for cohort in modalities.cohorts]
    coefficients: dict[str, list[pd.Series]] = defaultdict(list)
    agreements: dict[str, _Agreement] = {}
    for split in tested:
        for name in (name for name in RANKED if name in split.pipelines):
            params, (own, other) = split.pipelines[name], split.sides(name)
            width = own.x.shape[1]
            columns = np.concatenate([params["kept"], width + params.get("borrowed", np.arange(0))])
            coefficients[name].append(pd.Series(params["weights"], columns))
            if "borrowed" in params:
                if name not in agreements:
                    agreements[name] = _Agreement(len(modalities.subjects), other.x.shape[1])
                agreements[name].add(params, split, own, other)

    parts = []
    for name, each in coefficients.items():
        mine, theirs = markers[:: -1 if PIPELINES[name].reads == "auxiliary" else 1]
        table = _stability(pd.concat(each, axis=1).fillna(0))
        table.insert(0, "marker", np.array([*mine, *theirs], object)[table.index])
        table.insert(1, "synthesized", table.index >= len(mine))
        table.insert(0, "feature", table.marker.mask(table.synthesized, PREFIX + table.marker))
        table.insert(0, "pipeline", name)
        if name in agreements:
            table = table.join(agreements[name].table().rename(index=len(mine).__add__))
        parts.append(table)
    table = pd.concat(parts, ignore_index=True)
    table = table.reindex(columns=list(dict.fromkeys([*table, *_AGREEMENT])))
    anatomy = {name: describe(name) for name in table.marker.unique()}
    for field in ("region", "hemisphere", "lobe"):
        table[field] = table.marker.map({k: getattr(v, field, "") for k, v in anatomy.items()})
    return table


def _stability(weights: pd.DataFrame) -> pd.DataFrame:
    """(features, splits). A split that left a feature out counts as a coefficient of 0."""
    weights = weights.sort_index()
    mean, size = weights.mean(axis=1), weights.abs()
    table = pd.DataFrame(
        {
            "coefficient": mean,
            "sd": weights.std(axis=1),
            "same_sign": weights.mul(mean, axis=0).gt(0).mean(axis=1),
            "top_ten": ((size.rank(ascending=False, method="first") <= TOP) & (size > 0)).mean(
                axis=1
            ),
        }
    )
    return table.sort_values("coefficient", key=abs, ascending=False, kind="stable")


class _Agreement:
    """The correlation of synthesized with measured values in held-out subjects, over the splits.

    Each split is centred on its own. Synthesis leans towards the training subjects' mean, which
    moves away from the held-out ones', and that alone would make the correlation negative.
    """

    def __init__(self, subjects: int, markers: int) -> None:
        self.products = np.zeros((2, 3, markers))  # overall, and within each diagnosis
        self.seen = np.zeros((subjects, markers), bool)

    def add(self, params: Params, split: Tested, own: Unseen, other: Unseen) -> None:
        columns = params["borrowed"]
        made = own.subjects.mean(augmentation.synthesize(params, own.x))
        filled = ~np.isnan(other.raw.x[:, columns])
        share = other.subjects.mean(filled.astype(np.float32))
        real = other.subjects.mean(other.x[:, columns] * filled) / np.where(share > 0, share, 1)
        known = share > 0
        self.seen[split.codes[:, None], columns] |= known
        self.products[0][:, columns] += _products(made, real, known)
        for label in (0, 1):
            members = known & (split.label == label)[:, None]
            self.products[1][:, columns] += _products(made, real, members)

    def table(self) -> pd.DataFrame:
        cross, made, real = self.products.swapaxes(0, 1)
        subjects = self.seen.sum(axis=0)
        # A synthesized value that never varies predicts nothing.
        r = np.where(made > 1e-8, cross, 0) / np.sqrt(np.maximum(made * real, 1e-20))
        r = np.where((subjects >= MIN_SUBJECTS) & (real > 1e-8), r, np.nan)
        centre = np.arctanh(r.clip(-0.999, 0.999))
        half = 1.96 / np.sqrt(np.maximum(subjects - [[3], [4]], 1))  # Fisher's interval
        columns = np.stack([r, np.tanh(centre - half), np.tanh(centre + half)], axis=1)
        return pd.DataFrame(columns.reshape(len(_AGREEMENT), -1).T, columns=_AGREEMENT)


def _products(made: Array, real: Array, known: Array) -> Array:
    """The cross-product and the two sums of squares of the known values, about their means."""
    count = np.maximum(known.sum(axis=0), 1)
    made, real = ((v - (v * known).sum(axis=0) / count) * known for v in (made, real))
    return np.array([made * real, made**2, real**2]).sum(axis=1)
