"""How well a subject can be told from their markers (Table 2 of Hoang et al. 2024)."""

from contextlib import closing
from threading import Event

import numpy as np
import pandas as pd

from mcidash.evaluate.parallel import Progress, in_parallel, no_progress
from mcidash.evaluate.result import Result
from mcidash.evaluate.splits import all_rows, held_out, stream
from mcidash.explain import probes
from mcidash.steps import Array, FitContext, Rows

SPLITS = 10
MAX_SUBJECTS = 100
MAX_ROWS_PER_SUBJECT = 200
_STACK = 5
_KEYS = ["harmonizer", "subjects", "probe"]


def subject_identification(result: Result, *, progress: Progress = no_progress) -> pd.DataFrame:
    """The accuracy of fresh classifiers that name the subject of a conversation.

    Columns: harmonizer, subjects ("seen" or "unseen" by the harmonizer), probe, mean, sd, chance,
    count (of subjects) and change (mean squared change of the z-scored markers). It is empty if
    subjects have no repeated conversations.
    """
    rows, splits = all_rows(result.cohort), list(result.fits)[:SPLITS]
    units = [
        (name, seen, splits[start : start + _STACK])
        for name in dict.fromkeys(["none", *result.settings.harmonizers])
        for seen in ("seen", "unseen")
        for start in range(0, len(splits), _STACK)
    ]
    work = in_parallel(
        lambda index, stop: (index, _identify(result, rows, *units[index], stop)),
        range(len(units)),
        result.settings.methods,
        unit_bytes=_STACK * 2 * rows.x[: MAX_SUBJECTS * MAX_ROWS_PER_SUBJECT].nbytes,
    )
    found = {}
    progress(0, len(units))
    with closing(work):
        for index, records in work:
            found[index] = records
            progress(len(found), len(units))
    table = pd.DataFrame(
        [record for index in sorted(found) for record in found[index]],
        columns=[*_KEYS, "accuracy", "chance", "count", "change"],
    )
    return table.groupby(_KEYS, sort=False, as_index=False).agg(
        mean=("accuracy", "mean"),
        sd=("accuracy", "std"),
        **{name: (name, "mean") for name in ("chance", "count", "change")},
    )


def _identify(
    result: Result, rows: Rows, name: str, seen: str, splits: list[int], stop: Event
) -> list[tuple[object, ...]]:
    seed, tasks, facts, rngs = result.settings.seed, [], [], []
    for split in splits:
        rng, fit = stream(seed, split, f"identity {seen}"), result.fits[split]
        eligible = held_out(result.cohort, seed, split) == (seen == "unseen")
        if (parts := _divide(rows.subject, eligible, rng)) is None:
            continue
        # Harmonized apart, or an estimate shared by a subject's rows would link the two parts.
        scaled = [fit.scale(rows.take(part)) for part in parts]
        train, test = (fit.harmonize(name, part) for part in scaled)
        sizes = np.unique(test.subject, return_counts=True)[1]
        change = np.square(test.x - scaled[1].x, dtype=np.float64).mean()
        tasks.append((train, test))
        facts.append((sizes.max() / sizes.sum(), len(sizes), change))
        rngs.append(rng)
    context = FitContext(rngs, "cpu", stop)
    return [
        (name, seen, probe, accuracy, *fact)
        for probe in probes.PROBES
        for accuracy, fact in zip(probes.accuracies(probe, tasks, context), facts, strict=True)
    ]


def _divide(subject: Array, eligible: Array, rng: np.random.Generator) -> list[Array] | None:
    """Rows to train and to test a probe on: a fifth of each subject's go to the test."""
    repeated = np.flatnonzero(np.bincount(subject[eligible]) > 1)
    if len(repeated) < 2:
        return None
    train, test = [], []
    for code in rng.permutation(repeated)[:MAX_SUBJECTS]:
        own = rng.permutation(np.flatnonzero(subject == code))[:MAX_ROWS_PER_SUBJECT]
        cut = max(1, round(len(own) / 5))
        test.append(own[:cut])
        train.append(own[cut:])
    return [np.concatenate(train), np.concatenate(test)]
