"""Who is held out: only subjects with both tables, so that every pipeline can score them."""

from dataclasses import replace

import numpy as np

from mcidash.cohort.modalities import Modalities
from mcidash.evaluate.splits import all_rows, drawn, fifth
from mcidash.steps import Array, Rows


def held_out_counts(modalities: Modalities) -> list[int]:
    """By label: a fifth of the main table's subjects, and at most half of those with both."""
    main, both = (np.bincount(c.subject_labels) for c in (modalities.main, modalities.both))
    return [min(fifth(int(main[label])), int(both[label]) // 2) for label in (0, 1)]


def held_out(modalities: Modalities, seed: int, split: int) -> Array:
    """The codes of the subjects that a split holds out of both tables."""
    orders = drawn(modalities.both, seed, split)
    chosen = [order[:n] for order, n in zip(orders, held_out_counts(modalities), strict=True)]
    return modalities.paired_codes[np.sort(np.concatenate(chosen))]


def variance_share(modalities: Modalities) -> float:
    """What `evaluate.intervals` takes as the held-out share, and equal to it at a fifth.

    Splits that each hold out much of a small pool resemble one another, so their variance
    understates that of new subjects by a factor of 1 − share.
    """
    share = sum(held_out_counts(modalities)) / len(modalities.paired_codes)
    return 0.8 * share / (1 - share)


def labelled_rows(modalities: Modalities) -> list[Rows]:
    """The main and the auxiliary table's raw rows, under the codes that they share."""
    return [
        replace(all_rows(cohort), subject=codes, label=cohort.label.to_numpy())
        for cohort, codes in zip(modalities.cohorts, modalities.row_codes, strict=True)
    ]
