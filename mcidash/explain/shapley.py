"""SHAP values: each original marker's share of a held-out subject's score.

The players are the markers, each with all of a subject's conversations. An absent marker stands at
its training average, and covariates stay as they are.
"""

from collections.abc import Sequence
from threading import Event

import numpy as np
import pandas as pd
from scipy.special import expit

from mcidash.evaluate.parallel import Progress, gather, no_progress
from mcidash.evaluate.pipeline import SplitFit
from mcidash.evaluate.presets import Pipeline
from mcidash.evaluate.result import Result
from mcidash.evaluate.splits import all_rows, held_out, stream
from mcidash.explain.importance import BLOCK_CELLS, repeats_for
from mcidash.fitting.subjects import BySubject
from mcidash.steps import Array, Rows

COLUMNS = ["log_odds", "probability", "base_log_odds", "base_probability"]
_ORDER_CELLS = 500_000  # rows × markers × orders in a split
# For each pipeline, each row's log-odds with no marker (rows,), and the shares (rows, markers).
Shares = list[tuple[Array, Array]]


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
    formula, each split samples `repeats` orders of the markers, forwards and backwards.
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
    exact, sampled = ([p for p in pipelines if p.additive == kind] for kind in (True, False))
    times = np.zeros(len(cohort.subject_labels))
    sums = np.zeros((len(pipelines), len(times), 2, 1 + rows.x.shape[1]))
    for done, (split, fit) in enumerate(result.fits.items()):
        progress(done, len(result.fits))
        test = fit.scale(rows.take(held_out(cohort, result.settings.seed, split)))
        seed = int(stream(result.settings.seed, split, "SHAP").integers(2**32))
        shares = [_by_formula(fit, pipeline, test) for pipeline in exact]
        shares += _by_sampling(fit, sampled, test, repeats, seed) if sampled else []
        subjects, codes = BySubject(test.subject), np.unique(test.subject)
        times[codes] += 1
        for pipeline, (base, terms) in zip([*exact, *sampled], shares, strict=True):
            # Where a subject's rows all have one score, the first can stand for them.
            alike = pipeline.methods[1].pools_rows
            used = subjects.first if alike else slice(None)
            odds = base[used].astype(np.float64), terms[used].astype(np.float64)
            scales = odds, _as_probabilities(*odds, np.random.default_rng(seed))
            both = np.stack([np.column_stack(scale) for scale in scales])
            means = both if alike else subjects.mean(both)
            sums[pipelines.index(pipeline), codes] += means.swapaxes(0, 1)
    progress(len(result.fits), len(result.fits))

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


def _by_formula(fit: SplitFit, pipeline: Pipeline, test: Rows) -> tuple[Array, Array]:
    average = test.with_x(np.zeros_like(test.x))
    rows = (fit.harmonize(pipeline.harmonizer, each) for each in (test, average))
    return pipeline.methods[1].shares(fit.steps[f"classifier:{pipeline.name}"], *rows)


def _by_sampling(
    fit: SplitFit, pipelines: Sequence[Pipeline], test: Rows, repeats: int, seed: int
) -> Shares:
    import shap  # with numba, which takes seconds to start

    count, markers = test.x.shape
    methods = [method for pipeline in pipelines for method in pipeline.methods]

    def log_odds(present: Array, _: Event) -> Array:
        """(coalitions, markers) -> (coalitions, pipelines × rows)."""
        rows = test.with_x(test.x * present[:, None, :])
        harmonized = {h: fit.harmonize(h, rows) for h in {p.harmonizer for p in pipelines}}
        return np.hstack(
            [
                p.methods[1].log_odds(fit.steps[f"classifier:{p.name}"], harmonized[p.harmonizer])
                for p in pipelines
            ]
        )

    def game(present: Array) -> Array:
        size = max(1, BLOCK_CELLS // test.x.size)
        blocks = [present[start : start + size] for start in range(0, len(present), size)]
        room = 8 * size * test.x.nbytes
        return np.vstack(gather(log_odds, blocks, methods, no_progress, unit_bytes=room))

    outside = np.random.get_state()  # noqa: NPY002  shap seeds and draws from the global generator
    try:
        explainer = shap.PermutationExplainer(game, lambda mask, _: (mask[None],), seed=seed)
        calls = 2 * markers + 1
        found = explainer(
            np.ones((1, markers)), max_evals=repeats * calls, batch_size=calls, silent=True
        )
    finally:
        np.random.set_state(outside)  # noqa: NPY002
    bases = found.base_values.reshape(len(pipelines), count)
    terms = found.values.reshape(markers, len(pipelines), count).transpose(1, 2, 0)
    return list(zip(bases, terms, strict=True))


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
