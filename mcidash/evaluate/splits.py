"""Subject-wise, stratified splits, and the random streams that belong to each."""

import zlib

import numpy as np

from mcidash.cohort.cohort import Cohort
from mcidash.steps import Array, Rows, covariate_arrays


def stream(seed: int, split: int, purpose: str) -> np.random.Generator:
    """Random numbers that depend on nothing else in the run, such as its other pipelines."""
    return np.random.default_rng([seed, split, zlib.crc32(purpose.encode())])


def held_out(cohort: Cohort, seed: int, split: int) -> Array:
    """Which rows a split holds out: all those of a fifth of each diagnosis, rounded up."""
    rng = stream(seed, split, "split")
    labels = cohort.subject_labels
    draw = rng.permutation(len(labels))
    chosen = np.zeros(len(labels), bool)
    for label in (0, 1):
        subjects = draw[labels[draw] == label]
        chosen[subjects[: _fifth(len(subjects))]] = True
    return chosen[cohort.subject_codes]


def held_out_ratio(cohort: Cohort) -> float:
    """Held-out subjects per training subject."""
    held = sum(_fifth(int(count)) for count in np.bincount(cohort.subject_labels))
    return held / (len(cohort.subject_labels) - held)


def _fifth(count: int) -> int:
    return -(-count // 5)


def all_rows(cohort: Cohort) -> Rows:
    """The cohort's raw markers, without labels."""
    markers = np.ascontiguousarray(cohort.markers.to_numpy(np.float64))
    return Rows(markers, cohort.subject_codes, covariate_arrays(cohort.covariates))
