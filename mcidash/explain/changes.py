"""A pipeline's log-odds when only some markers change, without passing all of them through it.

Every pipeline reads the markers through a few weighted sums. A change to one marker adds a term to
those sums, so trying each marker in turn costs in proportion to their number and not its square.
"""

from collections.abc import Callable, Sequence

import numpy as np

from mcidash.evaluate.pipeline import SplitFit
from mcidash.evaluate.presets import Pipeline
from mcidash.steps import Array, Rows, Sums

_BLOCK_CELLS = 2**18  # of the sums' variants that go through at once, to stay in a core's cache


def shares(fit: SplitFit, pipeline: Pipeline, scaled: Rows) -> tuple[Array, Array]:
    """An additive pipeline's log-odds of average markers (rows,), and each marker's share."""
    average = scaled.with_x(np.zeros_like(scaled.x))
    rows = (fit.harmonize(pipeline.harmonizer, each) for each in (scaled, average))
    return pipeline.methods[1].shares(fit.steps[f"classifier:{pipeline.name}"], *rows)


def _as_sums(fit: SplitFit, pipeline: Pipeline, scaled: Rows) -> Sums:
    if pipeline.additive:
        base, terms = shares(fit, pipeline, scaled)
        return Sums([(terms, np.ones((terms.shape[1], 1)))], lambda sums: sums[..., 0] + base)
    harmonizer, classifier = pipeline.methods
    reader, rest = classifier.split(fit.steps[f"classifier:{pipeline.name}"])
    read = harmonizer.as_sums(
        fit.steps.get(f"harmonizer:{pipeline.harmonizer}", {}), scaled, reader
    )
    return Sums(read.parts, lambda sums: rest(read.finish(sums)))


class Changes:
    """Marker by marker, from one version of some scaled rows to another."""

    def __init__(self, fit: SplitFit, pipeline: Pipeline, before: Rows, after: Rows) -> None:
        old, new = _as_sums(fit, pipeline, before), _as_sums(fit, pipeline, after)
        self._parts = [
            (np.ascontiguousarray((cells - former).T), np.ascontiguousarray(weights))
            for (cells, weights), (former, _) in zip(new.parts, old.parts, strict=True)
        ]
        # The sums, (rows, sums), and what turns (..., rows, sums) into log-odds (..., rows).
        self.before, self.after = (np.hstack([c @ w for c, w in s.parts]) for s in (old, new))
        self.log_odds: Callable[[Array], Array] = old.finish
        self.block = max(1, _BLOCK_CELLS // self.before.size)

    def of_markers(self, markers: Array) -> Array:
        """What a marker adds to the sums: (variants, rows or 1) -> (variants, rows, sums)."""
        return _joined(
            [
                np.take_along_axis(cells, markers, 0)[..., None] * weights.take(markers, 0)
                for cells, weights in self._parts
            ]
        )

    def of_groups(self, groups: Sequence[Sequence[int]]) -> Array:
        """The same for each group of markers."""
        if all(len(group) == 1 for group in groups):
            return self.of_markers(np.array(groups))
        return _joined([np.stack([c[g].T @ w[g] for g in groups]) for c, w in self._parts])


def _joined(parts: list[Array]) -> Array:
    return np.concatenate(parts, axis=-1) if len(parts) > 1 else parts[0]
