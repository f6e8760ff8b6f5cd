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
    chosen = np.zeros(len(cohort.subject_labels), bool)
    for subjects in drawn(cohort, seed, split):
        chosen[subjects[: fifth(len(subjects))]] = True
    return chosen[cohort.subject_codes]


def trained_on(cohort: Cohort, seed: int, split: int, share: float = 1) -> Array:
    """The rows of this share of each diagnosis's other subjects, and of at least three."""
    chosen = np.zeros(len(cohort.subject_labels), bool)
    for subjects in drawn(cohort, seed, split):
        others = subjects[fifth(len(subjects)) :]
        chosen[others[: max(3, round(share * len(others)))]] = True
    return chosen[cohort.subject_codes]


def drawn(cohort: Cohort, seed: int, split: int) -> list[Array]:
    """Each diagnosis's subjects, in the split's random order."""
    labels = cohort.subject_labels
    draw = stream(seed, split, "split").permutation(len(labels))
    return [draw[labels[draw] == label] for label in (0, 1)]


def held_out_share(cohort: Cohort) -> float:
    """The share of the subjects that a split holds out."""
    held = sum(fifth(int(count)) for count in np.bincount(cohort.subject_labels))
    return held / len(cohort.subject_labels)


def fifth(count: int) -> int:
    return -(-count // 5)


def all_rows(cohort: Cohort) -> Rows:
    """The cohort's raw markers, without labels."""
    markers = np.ascontiguousarray(cohort.markers.to_numpy(np.float64))
    covariates = covariate_arrays(cohort.attributes)
    site = None if cohort.site is None else covariates.pop(cohort.site)
    return Rows(markers, cohort.subject_codes, covariates, site=site)
