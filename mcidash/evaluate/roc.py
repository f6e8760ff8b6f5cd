"""ROC curves averaged over splits."""

import numpy as np
import pandas as pd

from mcidash.evaluate.metrics import by_level
from mcidash.steps import Array

_GRID = np.linspace(0, 1, 201)


def mean_curves(predictions: pd.DataFrame) -> pd.DataFrame:
    """Columns: pipeline, level, false_positive_rate, and the splits' mean sensitivity there."""
    parts = {}
    for pipeline, level, units in by_level(predictions):
        label, score = units.label.to_numpy(), units.score.to_numpy()
        curves = [_curve(label[i], score[i]) for i in units.groupby("split").indices.values()]
        parts[pipeline, level] = pd.DataFrame(
            {"sensitivity": np.append(0, np.mean(curves, axis=0))}, np.append(0, _GRID)
        )
    return pd.concat(parts, names=["pipeline", "level", "false_positive_rate"]).reset_index()


def _curve(label: Array, score: Array) -> Array:
    _, rank = np.unique(-score, return_inverse=True)
    hits, alarms = (np.append(0, np.bincount(rank, w).cumsum()) for w in (label, 1 - label))
    return np.interp(_GRID, alarms / alarms[-1], hits / hits[-1])
