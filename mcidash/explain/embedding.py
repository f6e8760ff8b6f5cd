"""t-SNE maps of the conversations before and after each harmonizer (the paper's Figure 2)."""

from threading import Event

import numpy as np
import pandas as pd
from openTSNE import TSNE

from mcidash.errors import InputError
from mcidash.evaluate.parallel import Progress, in_order, no_progress
from mcidash.evaluate.result import Result
from mcidash.evaluate.splits import all_rows, held_out, stream
from mcidash.steps import Array

MAX_ROWS = 10_000
_GRID_ROWS = 2000  # with fewer, a tree is faster than a grid


def tsne(
    result: Result, *, subjects: int | None = None, progress: Progress = no_progress
) -> pd.DataFrame:
    """Embed the rows of all subjects, or of this many drawn at random, with the first split's fits.

    Columns: harmonizer, row, held_out, x, y. Past `MAX_ROWS`, the rows are a random sample.
    """
    if subjects is not None and subjects < 4:
        raise InputError("A t-SNE map needs at least four subjects.")
    cohort, seed = result.cohort, result.settings.seed
    split, fit = next(iter(result.fits.items()))
    rng = stream(seed, split, "t-SNE")
    drawn = rng.permutation(len(cohort.subject_labels))[:subjects]
    eligible = np.flatnonzero(np.isin(cohort.subject_codes, drawn))
    chosen = np.sort(rng.permutation(eligible)[:MAX_ROWS])
    scaled = fit.scale(all_rows(cohort).take(chosen))
    columns = {"row": cohort.label.index[chosen], "held_out": held_out(cohort, seed, split)[chosen]}

    names = result.settings.before_and_after
    random_state = int(rng.integers(2**31))
    maps = in_order(
        lambda name, stop: _embed(fit.harmonize(name, scaled).x, random_state, stop),
        names,
        result.settings.methods,
        progress,
        unit_bytes=8 * scaled.x.nbytes,
    )
    parts = [
        pd.DataFrame({"harmonizer": name} | columns | {"x": x, "y": y})
        for name, (x, y) in zip(names, maps, strict=True)
    ]
    return pd.concat(parts, ignore_index=True)


def _embed(x: Array, random_state: int, stop: Event) -> Array:
    """(rows, markers) -> (2, rows)."""
    has_plane = np.count_nonzero(np.ptp(x, axis=0)) > 1
    model = TSNE(
        perplexity=min(30, (len(x) - 1) / 3),
        initialization="pca" if has_plane else "random",
        neighbors="exact",
        # On a grid this coarse, repulsion costs a third as much, and neighbours are as faithful.
        negative_gradient_method="fft" if len(x) > _GRID_ROWS else "bh",
        ints_in_interval=1.5,
        min_num_intervals=10,
        random_state=random_state,
        callbacks=lambda *_: stop.is_set(),
    )
    return np.asarray(model.fit(x.astype(np.float64))).T
