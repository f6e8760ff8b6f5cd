"""Linear directions that separate the diagnoses, for more markers than subjects too."""

import numpy as np

from mcidash.fitting.subjects import folds
from mcidash.steps import Array

# With this many rows for each marker, the within-subject covariance is half its estimate and half
# a sphere. More rows earn the estimate more trust, up to ten to one.
_ROWS_PER_MARKER = 10


def ridge(x: Array, y: Array, penalty: float) -> Array:
    """Weights for centred `x`, with `penalty` in units of its total variance."""
    rows, columns = x.shape
    gram = x @ x.T if rows < columns else x.T @ x
    gram = gram + (penalty * np.trace(gram) / rows or 1) * np.eye(len(gram))
    y = (y - y.mean()).astype(x.dtype)
    return x.T @ np.linalg.solve(gram, y) if rows < columns else np.linalg.solve(gram, x.T @ y)


def principal_axes(x: Array) -> tuple[Array, Array]:
    """The sums of squares (axes,) along the axes (columns, axes) that `x` spans, largest first."""
    rows, columns = x.shape
    gram = x @ x.T if rows < columns else x.T @ x
    squares, axes = (np.flip(part, -1) for part in np.linalg.eigh(gram.astype(np.float64)))
    real = squares > 1e-6 * max(squares.max(initial=0), 1e-6)
    squares, axes = squares[real], axes[:, real]
    return squares, x.T @ axes / np.sqrt(squares) if rows < columns else axes


def selective_ridge(centred: Array, label: Array, penalty: float) -> Array:
    """Ridge regression on columns scaled in proportion to their correlation with the label."""
    variance = np.square(centred).mean(axis=0)
    covariance = np.abs((label - label.mean()) @ centred) / len(label)
    factors = covariance / np.where(variance > 1e-10, variance, np.inf)
    return factors * ridge(centred * factors, label, penalty)


class Discriminants:
    """Three complementary directions through the subjects' means.

    Whitening discounts directions in which one subject's conversations vary, which suits a signal
    spread over correlated markers. `selective_ridge` suits a signal in a few. The directions use
    the one, the other, and both.
    """

    def __init__(self, means: Array, deviations: Array, label: Array) -> None:
        self.means, self.label = means, label
        variances, self._axes = principal_axes(deviations)
        odds = min(len(deviations) / (_ROWS_PER_MARKER * means.shape[1]), 10)
        self._shrink = 1 - (1 + odds * means.shape[1] * variances / variances.sum()) ** -0.5
        self._whitened = self._whiten(means)

    def _whiten(self, x: Array) -> Array:
        return x - (x @ self._axes * self._shrink) @ self._axes.T

    def fit(self, kept: Array, target: Array | None = None) -> tuple[Array, Array]:
        """From these subjects alone: their centre (markers,) and the weights (markers, 3).

        A `target` for every subject is learned in place of the labels.
        """
        label = (self.label if target is None else target)[kept]
        centre = self.means[kept].mean(axis=0)
        whitened = self._whitened[kept] - self._whitened[kept].mean(axis=0)
        directions = [
            self._whiten(ridge(whitened, label, 0.5)),
            selective_ridge(self.means[kept] - centre, label, 1),
            self._whiten(selective_ridge(whitened, label, 2)),
        ]
        return centre, np.column_stack(directions)

    def unseen_scores(self, target: Array | None = None) -> Array:
        """Each subject's scores (subjects, 3) along directions that were fitted without them."""
        scores = np.empty((len(self.label), 3))
        for fold in folds(self.label):
            centre, directions = self.fit(~fold, target)
            scores[fold] = (self.means[fold] - centre) @ directions
        return scores
