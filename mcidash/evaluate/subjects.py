"""Each subject's held-out risk, and how often the model gets them wrong."""

import pandas as pd

from mcidash.evaluate.metrics import by_level

# A subject is consistently misclassified if called wrongly in this share of this many splits.
MOSTLY, FEWEST_SPLITS = 0.8, 3


def risks(predictions: pd.DataFrame) -> pd.DataFrame:
    """Over the splits that held each subject out, of which a share called them `wrong`.

    Columns: pipeline, subject, label, splits, probability, lowest, highest, wrong, misclassified.
    """
    parts = {}
    for pipeline, _, units in by_level(predictions, ["subject"]):
        ids = predictions.subject[predictions.pipeline == pipeline].unique()
        units = units.assign(subject=ids[units.subject], wrong=units.called != units.label)
        parts[pipeline] = units.groupby("subject").agg(
            label=("label", "first"),
            splits=("split", "size"),
            probability=("score", "mean"),
            lowest=("score", "min"),
            highest=("score", "max"),
            wrong=("wrong", "mean"),
        )
    table = pd.concat(parts, names=["pipeline"]).reset_index().astype({"label": "int64"})
    return table.assign(misclassified=(table.wrong >= MOSTLY) & (table.splits >= FEWEST_SPLITS))
