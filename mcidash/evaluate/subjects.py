"""Each subject's held-out risk, and how often the model gets them wrong."""

import pandas as pd

from mcidash.evaluate.units import by_level

# A subject is consistently misclassified if called wrongly in this share of this many splits.
MOSTLY, FEWEST_SPLITS = 0.8, 3


def risks(predictions: pd.DataFrame) -> pd.DataFrame:
    """Over the splits that held each subject out, of which a share called them `wrong`.

    Columns: pipeline, subject, label, splits, probability, lowest, highest, wrong, misclassified.
    """
    parts = [
        pd.DataFrame(
            {
                "pipeline": pipeline,
                "subject": units.ids[units.subject],
                "label": units.positive.astype("int64"),
                "score": units.score,
                "wrong": units.called != units.positive,
            }
        ).sort_values("subject", kind="stable")
        for pipeline, _, units in by_level(predictions, ["subject"])
    ]
    table = (
        pd.concat(parts)
        .groupby(["pipeline", "subject"], sort=False, as_index=False)
        .agg(
            label=("label", "first"),
            splits=("score", "size"),
            probability=("score", "mean"),
            lowest=("score", "min"),
            highest=("score", "max"),
            wrong=("wrong", "mean"),
        )
    )
    return table.assign(misclassified=(table.wrong >= MOSTLY) & (table.splits >= FEWEST_SPLITS))
