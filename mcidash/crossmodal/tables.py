"""The paper's Tables 1 and 2, as pure functions of the predictions."""

import pandas as pd

from mcidash.cohort.modalities import Modalities
from mcidash.crossmodal.settings import PIPELINES, SHUFFLED
from mcidash.crossmodal.splits import held_out_counts, variance_share
from mcidash.evaluate import comparisons
from mcidash.evaluate.metrics import summarize
from mcidash.evaluate.settings import Settings

CANDIDATES = ("augmented", "recommended")


def metrics(modalities: Modalities, predictions: pd.DataFrame) -> pd.DataFrame:
    """Columns: pipeline, level, metric, mean, sd, low, high."""
    return summarize(modalities.both, predictions, variance_share(modalities))


def pipelines(modalities: Modalities, settings: Settings) -> pd.DataFrame:
    """Columns: pipeline, description, reads, and one split's training_ and test_subjects."""
    held, lines = sum(held_out_counts(modalities)), []
    for name in (pipeline.name for pipeline in settings.pipelines):
        kind = PIPELINES[name]
        subjects = len(getattr(modalities, kind.reads).subject_labels)
        lines.append((name, kind.describe(modalities), kind.reads, subjects - held, held))
    columns = ["pipeline", "description", "reads", "training_subjects", "test_subjects"]
    return pd.DataFrame(lines, columns=columns)


def differences(modalities: Modalities, predictions: pd.DataFrame) -> pd.DataFrame:
    """The columns of `comparisons.paired`, and the `question` that each line belongs to.

    Holm's correction is within a question, so that side questions cannot blunt the main one.
    """
    fusions = [name for name, kind in PIPELINES.items() if kind.reads == "both"]
    questions = {
        "helps": [(name, "main") for name in CANDIDATES],
        "control": [(name, name + SHUFFLED) for name in CANDIDATES],
        "reverse": [("auxiliary", "main"), ("auxiliary-augmented", "auxiliary")],
        "fusion": [(name, "main") for name in fusions],
    }
    scores, share = comparisons.scores(predictions), variance_share(modalities)
    parts = [
        comparisons.paired(
            modalities.both, scores, [pair for pair in pairs if set(pair) <= set(scores)], share
        ).assign(question=question)
        for question, pairs in questions.items()
    ]
    return pd.concat([part for part in parts if len(part)] or parts, ignore_index=True)
