"""From conversations to subjects."""

import numpy as np
from scipy.sparse import csr_array

from mcidash.steps import Array


class BySubject:
    """Averages rows within subjects, who are numbered in the order of their codes."""

    def __init__(self, subject: Array) -> None:
        _, self.first, self.who, self.sizes = np.unique(
            subject, return_index=True, return_inverse=True, return_counts=True
        )
        self._sum = csr_array((np.ones(len(subject), np.float32), (self.who, range(len(subject)))))

    def mean(self, x: Array) -> Array:
        """(..., rows, markers) -> (..., subjects, markers)."""
        sums = np.stack([self._sum @ variant for variant in x.reshape(-1, *x.shape[-2:])])
        return sums.reshape(*x.shape[:-2], -1, x.shape[-1]) / self.sizes[:, None]

    def deviations(self, x: Array, means: Array) -> Array:
        """The rows of subjects who have several, less their means: (rows, markers).

        Scaled so that their cross-product is the pooled within-subject covariance.
        """
        repeated = self.sizes[self.who] > 1
        freedom = max(len(self.who) - len(self.sizes), 1)
        return (x[repeated] - means.astype(x.dtype)[self.who[repeated]]) * freedom**-0.5


def folds(label: Array, count: int = 10) -> list[Array]:
    """Masks that deal each diagnosis's subjects out in turn, to be left out a fold at a time."""
    turn = np.argsort(np.argsort(label != label[0], kind="stable"))
    return [turn % count == fold for fold in range(min(count, len(label)))]
