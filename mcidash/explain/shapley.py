"""SHAP values: each original marker's share of a held-out subject's score.

The players are the markers, each with all of a subject's conversations. An absent marker stands at
its training average, and covariates stay as they are.
"""

from collections.abc import Sequence
from threading import Event

import numpy as np
import pandas as pd
from scipy.special import expit

from mcidash.evaluate.parallel import Progress, in_order, no_progress
from mcidash.evaluate.pipeline import SplitFit
from mcidash.evaluate.presets import Pipeline
from mcidash.evaluate.result import Result
from mcidash.evaluate.splits import all_rows, held_out, stream
from mcidash.explain.changes import Changes, shares
from mcidash.explain.importance import repeats_for
from mcidash.fitting.subjects import BySubject
from mcidash.steps import Array, Rows

COLUMNS = ["log_odds", "probability", "base_log_odds", "base_probability"]
_ORDER_CELLS = 500_000  # rows × markers × orders in a split


def shap_values(
    result: Result,
    pipelines: Sequence[str] = (),
    *,
    repeats: int | None = None,
    progress: Progress = no_progress,
) -> pd.DataFrame:
    """Columns: pipeline, subject, marker, log_odds, probability, base_log_odds, base_probability.

    Each is a mean over the subject's conversations and the splits that held them out. The base and
    the markers' `probability` add up to the subject's held-out probability. Where there is no
    formula, each split samples `repeats` orders of the markers for each row, forwards and back.
    """
    result.cohort.require_labels()
    settings = result.settings
    named = [pipelines] if isinstance(pipelines, str) else pipelines
    chosen = (settings.only(*named) if named else settings).explained
    return explain(result, chosen, repeats_for(len(result.fits), repeats), progress)


def explain(
    result: Result, pipelines: Sequence[Pipeline], repeats: int, progress: Progress
) -> pd.DataFrame:
    if not pipelines:
        return pd.DataFrame(columns=["pipeline", "subject", "marker", *COLUMNS])
    cohort, rows = result.cohort, all_rows(result.cohort)
    seed = result.settings.seed

    def of_split(split: int, _: Event) -> tuple[Array, Array]:
        fit = result.fits[split]
        test = fit.scale(rows.take(held_out(cohort, seed, split)))
        means = [
            _of_subjects(fit, p, test, repeats, stream(seed, split, "SHAP")) for p in pipelines
        ]
        return np.unique(test.subject), np.stack(means)

    times = np.zeros(len(cohort.subject_labels))
    sums = np.zeros((len(pipelines), len(times), 2, 1 + rows.x.shape[1]))
    methods, room = result.settings.methods, 4 * rows.x.nbytes
    for codes, means in in_order(of_split, list(result.fits), methods, progress, unit_bytes=room):
        times[codes] += 1
        sums[:, codes] += means

    means = np.moveaxis(sums[:, times > 0] / times[times > 0, None, None], 2, 0)
    ids = cohort.subject.groupby(cohort.subject_codes).first()[times > 0]
    index = pd.MultiIndex.from_product(
        [[p.name for p in pipelines], ids, cohort.markers.columns],
        names=["pipeline", "subject", "marker"],
    )
    terms = means[..., 1:]
    columns = [*terms, *np.broadcast_to(means[..., :1], terms.shape)]
    table = {name: values.ravel() for name, values in zip(COLUMNS, columns, strict=True)}
    return pd.DataFrame(table, index).reset_index()


def _of_subjects(
    fit: SplitFit, pipeline: Pipeline, test: Rows, repeats: int, rng: np.random.Generator
) -> Array:
    """(subjects, log-odds and probability, the base and then the markers)."""
    if pipeline.additive:
        base, terms = shares(fit, pipeline, test)
    else:
        changes = Changes(fit, pipeline, test.with_x(np.zeros_like(test.x)), test)
        base, terms = _by_sampling(changes, test.x.shape[1], repeats, rng)
    subjects = BySubject(test.subject)
    alike = pipeline.methods[1].pools_rows  # then a subject's first row can stand for them all
    used = subjects.first if alike else slice(None)
    odds = base[used].astype(np.float64), terms[used].astype(np.float64)
    both = np.stack([np.column_stack(scale) for scale in (odds, _as_probabilities(*odds, rng))])
    return (both if alike else subjects.mean(both)).swapaxes(0, 1)


def _by_sampling(
    changes: Changes, markers: int, repeats: int, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Each row's log-odds with no marker (rows,), and the markers' shares (rows, markers).

    Each row has orders of its own, so that their errors cancel in a subject's mean.
    """
    base, end = changes.log_odds(np.stack([changes.before, changes.after]))
    rows = np.arange(len(base))
    terms = np.zeros((markers, len(rows)))
    for _ in range(repeats):
        orders = rng.permuted(np.tile(np.arange(markers), (len(rows), 1)), axis=1).T
        # After each marker: the log-odds with those so far, less those with all the others.
        gaps, so_far = [(base - end)[None]], np.zeros_like(changes.before)
        for first in range(0, markers, changes.block):
            path = changes.of_markers(orders[first : first + changes.block])
            for step in path:
                step += so_far
                so_far = step
            forwards, backwards = changes.before + path, changes.after - path
            gaps.append(changes.log_odds(forwards) - changes.log_odds(backwards))
        gaps[-1][-1] = end - base  # free of the path's rounding
        terms[orders, rows] += np.diff(np.concatenate(gaps), axis=0)
    return base, terms.T / (2 * repeats)


def _as_probabilities(base: Array, terms: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """Shapley values of the probability, when the markers' log-odds are added in random orders.

    Scaling the log-odds instead would let markers that cancel out claim over 100% each.
    """
    markers, end = terms.shape[1], base + terms.sum(axis=1)
    orders, steps = int(np.clip(_ORDER_CELLS // terms.size, 2, 64)), np.zeros(terms.T.shape)
    for order in (rng.permutation(markers) for _ in range(orders)):
        path = np.vstack([0 * base, terms.T[order]]).cumsum(axis=0)
        steps[order] += np.diff(expit(base + path) - expit(end - path), axis=0)  # and backwards
    return expit(base), steps.T / (2 * orders)
