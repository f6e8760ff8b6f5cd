"""Markers that belong together, and so hide each other's importance when shuffled one by one."""

import numpy as np
import pandas as pd

from mcidash.cohort.cohort import Cohort
from mcidash.errors import InputError, listing
from mcidash.markers.catalog import recognize

KINDS = ("marker", "family", "cluster")
CLUSTER = "Cluster"  # and a number
LEAST_CORRELATION = 0.6
_MOST_ROWS = 5000


def members(cohort: Cohort, by: str) -> dict[str, list[str]]:
    """Each group's markers. Only the papers' markers have a family, and a cluster has several."""
    if by not in KINDS:
        raise InputError(f'"{by}" is none of {listing(KINDS)}.')
    names = list(cohort.markers)
    if by == "marker":
        return {name: [name] for name in names}
    if by == "cluster":
        return {f"{CLUSTER} {n}": group for n, group in enumerate(_clusters(cohort.markers), 1)}
    families: dict[str, list[str]] = {}
    for name, marker in recognize(names).items():
        families.setdefault(marker.family, []).append(name)
    return families


def _clusters(markers: pd.DataFrame) -> list[list[str]]:
    """By average linkage on the absolute rank correlation, largest first."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    if markers.shape[1] < 2:
        return []
    ranks = markers.sample(min(len(markers), _MOST_ROWS), random_state=0).rank()
    unit = np.nan_to_num((ranks - ranks.mean()).to_numpy())
    unit /= np.maximum(np.linalg.norm(unit, axis=0), 1e-12)
    distance = squareform(np.maximum(1 - np.abs(unit.T @ unit), 0), checks=False)
    cluster = fcluster(linkage(distance, "average"), 1 - LEAST_CORRELATION, "distance")
    groups = [list(markers.columns[cluster == number]) for number in pd.unique(cluster)]
    return sorted((group for group in groups if len(group) > 1), key=len, reverse=True)
