"""How well a subject can be told from their markers (Table 2 of Hoang et al. 2024)."""

from itertools import product
from threading import Event

import numpy as np
import pandas as pd

from mcidash.evaluate.parallel import Progress, in_order, no_progress
from mcidash.evaluate.result import Result
from mcidash.evaluate.splits import all_rows, held_out, stream
from mcidash.explain import probes
from mcidash.steps import Array, FitContext, Rows

SPLITS = 5
MAX_SUBJECTS = 100
MAX_ROWS_PER_SUBJECT = 200
_KEYS = ["harmonizer", "subjects", "probe"]
_MEANS = ["chance", "count", "change"]


def subject_identification(result: Result, *, progress: Progress = no_progress) -> pd.DataFrame:
    """The accuracy of fresh classifiers that name the subject of a conversation.

    Columns: harmonizer, subjects ("seen" or "unseen" by the harmonizer), probe, mean, sd, chance,
    count (of subjects) and change (mean squared change of the z-scored markers). It is empty if
    subjects have no repeated conversations.
    """
    rows = all_rows(result.cohort)
    found = in_order(
        lambda unit, stop: identify(result, rows, *unit, stop),
        list(product(result.settings.before_and_after, ("seen", "unseen"))),
        result.settings.methods,
        progress,
        unit_bytes=SPLITS * 2 * rows.x[: MAX_SUBJECTS * MAX_ROWS_PER_SUBJECT].nbytes + 2**28,
    )
    return (
        pd.concat(found)
        .groupby(_KEYS, sort=False, as_index=False)
        .agg(mean=("accuracy", "mean"), sd=("accuracy", "std"), **{n: (n, "mean") for n in _MEANS})
    )


def best_probe(identification: pd.DataFrame) -> pd.DataFrame:
    """For each harmonizer and kind of subjects, the row of the probe that did best."""
    ranked = identification.sort_values("mean", ascending=False, kind="stable")
    return ranked.drop_duplicates(["harmonizer", "subjects"])


def marker_change(result: Result, name: str | None) -> float:
    """The mean squared change of the held-out subjects' z-scores, over the first splits.

    With no name, that of erasing them: setting every marker to its training mean.
    """
    rows, changes = all_rows(result.cohort), []
    for split, fit in list(result.fits.items())[:SPLITS]:
        scaled = fit.scale(rows.take(held_out(result.cohort, result.settings.seed, split)))
        after = fit.harmonize(name, scaled) if name else scaled.with_x(0 * scaled.x)
        changes.append(_change(scaled, after))
    return float(np.mean(changes))


def _change(before: Rows, after: Rows) -> float:
    return float(np.square(after.x - before.x, dtype=np.float64).mean())


def identify(result: Result, rows: Rows, name: str, seen: str, stop: Event) -> pd.DataFrame:
    """A row for each probe on each of the first splits."""
    seed, tasks, facts, rngs = result.settings.seed, [], [], []
    for split, fit in list(result.fits.items())[:SPLITS]:
        rng = stream(seed, split, f"identity {seen}")
        eligible = held_out(result.cohort, seed, split) == (seen == "unseen")
        if (parts := _divide(rows.subject, eligible, rng)) is None:
            continue
        # Harmonized apart, or an estimate shared by a subject's rows would link the two parts.
        scaled = [fit.scale(rows.take(part)) for part in parts]
        train, test = (fit.harmonize(name, part) for part in scaled)
        sizes = np.unique(test.subject, return_counts=True)[1]
        tasks.append((train, test))
        facts.append((sizes.max() / sizes.sum(), len(sizes), _change(scaled[1], test)))
        rngs.append(rng)
    context = FitContext(rngs, "cpu", stop)
    records = [
        (name, seen, probe, accuracy, *fact)
        for probe in probes.PROBES
        for accuracy, fact in zip(probes.accuracies(probe, tasks, context), facts, strict=True)
    ]
    numbers = ["accuracy", *_MEANS]
    return pd.DataFrame(records, columns=[*_KEYS, *numbers]).astype(dict.fromkeys(numbers, float))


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
