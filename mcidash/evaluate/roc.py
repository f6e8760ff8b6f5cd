"""ROC curves averaged over splits."""

import numpy as np
import pandas as pd

from mcidash.evaluate.units import by_level
from mcidash.steps import Array

_GRID = np.linspace(0, 1, 201)


def mean_curves(predictions: pd.DataFrame) -> pd.DataFrame:
    """Columns: pipeline, level, false_positive_rate, and the splits' mean sensitivity there."""
    parts = {}
    for pipeline, level, units in by_level(predictions):
        curves = [_curve(units.positive[i], units.score[i]) for i in units.by_split()]
        parts[pipeline, level] = pd.DataFrame(
            {"sensitivity": np.append(0, np.mean(curves, axis=0))}, np.append(0, _GRID)
        )
    return pd.concat(parts, names=["pipeline", "level", "false_positive_rate"]).reset_index()


def _curve(positive: Array, score: Array) -> Array:
    order = np.argsort(-score)
    ends = np.append(0, np.flatnonzero(np.diff(score[order], append=np.inf)) + 1)  # of equal scores
    hits = np.append(0, positive[order].cumsum())[ends]
    return np.interp(_GRID, (ends - hits) / (ends - hits)[-1], hits / hits[-1])
