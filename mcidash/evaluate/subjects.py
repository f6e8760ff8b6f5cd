"""Each subject's held-out risk, and how often the model gets them wrong."""

import numpy as np
import pandas as pd

from mcidash.evaluate.units import by_level

# A subject is consistently misclassified if called wrongly in this share of this many splits.
MOSTLY, FEWEST_SPLITS = 0.8, 3


def risks(predictions: pd.DataFrame) -> pd.DataFrame:
    """Over the splits that held each subject out, of which a share called them `wrong`.

    Columns: pipeline, subject, label, splits, probability, lowest, highest, wrong, misclassified.
    """
    parts = {}
    for pipeline, _, units in by_level(predictions, ["subject"]):
        scores, splits = pd.Series(units.score).groupby(units.subject), np.bincount(units.subject)
        columns = {
            "label": np.sign(np.bincount(units.subject, units.positive)).astype("int64"),
            "splits": splits,
            "probability": scores.mean(),
            "lowest": scores.min(),
            "highest": scores.max(),
            "wrong": np.bincount(units.subject, units.called != units.positive) / splits,
        }
        parts[pipeline] = pd.DataFrame(columns).set_axis(units.ids).sort_index()
    table = pd.concat(parts, names=["pipeline", "subject"]).reset_index()
    return table.assign(misclassified=(table.wrong >= MOSTLY) & (table.splits >= FEWEST_SPLITS))
