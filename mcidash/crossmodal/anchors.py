"""Whom each held-out subject borrowed their synthesized markers from."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import pandas as pd

from mcidash.cohort.modalities import Modalities
from mcidash.crossmodal import augmentation
from mcidash.crossmodal.pipeline import Tested
from mcidash.crossmodal.settings import SHUFFLED
from mcidash.steps import Array


def used(modalities: Modalities, tested: Iterable[Tested]) -> pd.DataFrame:
    """Columns: pipeline, subject, anchor, anchor_label, weight, used, splits; heaviest first.

    `weight` is the mean over the subject's rows and the `splits` that held them out, so a subject's
    weights add up to 1. `used` is the share of those splits in which the anchor had any.
    """
    people, paired = modalities.subjects, modalities.paired_codes
    totals: dict[str, Array] = defaultdict(lambda: np.zeros((2, len(paired), len(people))))
    splits = np.zeros(len(paired), np.int64)
    for split in tested:
        who = paired.searchsorted(split.codes)
        splits[who] += 1
        for name, params, own, _ in split.augmenting():
            if not name.endswith(SHUFFLED):
                by_row = np.vstack([weights for weights, _ in augmentation.weigh(params, own.x)])
                weights = own.subjects.mean(by_row)
                totals[name][:, who[:, None], params["anchor_codes"]] += [weights, weights > 0]
    lines = []
    for name, (weights, counts) in totals.items():
        subject, anchor = np.nonzero(weights)
        part = {
            "pipeline": name,
            "subject": people.subject.array[paired[subject]],
            "anchor": people.subject.array[anchor],
            "anchor_label": people.label.array[anchor],
            "weight": weights[subject, anchor] / splits[subject],
            "used": counts[subject, anchor] / splits[subject],
            "splits": splits[subject],
        }
        lines.append(pd.DataFrame(part).sort_values(["subject", "weight"], ascending=[True, False]))
    return pd.concat(lines or [pd.DataFrame()], ignore_index=True)
