"""Recognize training conversations when they come back, without keeping them or their ids."""

from hashlib import blake2b

import numpy as np

from mcidash.steps import Array, Params

# A row with less to tell it apart could be guessed from its digest, or be someone else's by chance.
_LEAST_BITS = 48
_MOST_BITS_PER_CELL = 16


def fit(x: Array, fingerprint: str) -> Params:
    """The cohort's fingerprint makes the salt, so that two cohorts' digests cannot be matched."""
    salt = np.frombuffer(blake2b(fingerprint.encode(), digest_size=16).digest(), np.uint8)
    cells = _canonical(x)
    distinctive = sum(map(_bits, cells.T), np.zeros(len(x))) >= _LEAST_BITS
    return {
        "salt": salt,
        "digests": np.unique(_digests(cells[distinctive], salt)),
        "share": distinctive.mean().reshape(1),
    }


def apply(params: Params, x: Array) -> Array:
    """Which rows were trained on."""
    return np.isin(_digests(_canonical(x), params["salt"]), params["digests"])


def _canonical(x: Array) -> Array:
    """Single precision survives a change of file format. Zero and blank get one spelling each."""
    cells = np.clip(x, -1e37, 1e37).astype("<f4") + 0
    return np.where(np.isnan(cells), np.float32(np.inf), cells)


def _bits(column: Array) -> Array:
    """How surprising each cell is: by its frequency, or if unique by the column's resolution."""
    values, which, counts = np.unique(column, return_inverse=True, return_counts=True)
    bits, gaps = np.log2(len(column) / counts), np.diff(values[np.isfinite(values)])
    if len(gaps):
        resolution = np.log2(np.median(gaps) * len(gaps)) - np.log2(gaps.min())
        bits = np.where(counts == 1, np.maximum(bits, resolution), bits)
    return np.minimum(bits, _MOST_BITS_PER_CELL)[which]


def _digests(cells: Array, salt: Array) -> Array:
    each = (blake2b(row.tobytes(), digest_size=8, salt=salt.tobytes()).digest() for row in cells)
    return np.frombuffer(b"".join(each), "<i8")
