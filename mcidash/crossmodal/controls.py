"""Checks on what the auxiliary table contributed, and the verdict that they lead to."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from mcidash.cohort.modalities import Modalities
from mcidash.crossmodal import aligner, augmentation
from mcidash.crossmodal.pipeline import Tested
from mcidash.crossmodal.settings import PIPELINES
from mcidash.crossmodal.splits import variance_share
from mcidash.evaluate.intervals import of_shares
from mcidash.evaluate.metrics import auc
from mcidash.readable import difference

_NOTICEABLE = 0.02  # a smaller gain in AUC is no sign of anything


class Verdict(NamedTuple):
    finding: Literal["helps", "unclear", "no sign", "not tested"]
    headline: str
    details: tuple[str, ...]

    def __str__(self) -> str:
        return "\n".join([self.headline, *self.details])


def aligner_scores(modalities: Modalities, tested: Iterable[Tested]) -> pd.DataFrame:
    """Columns: pipeline, the AUC's mean, sd, low and high, and the share of rows with no_anchor.

    The task is the aligner's own, on subjects that it never saw in either table: tell a subject's
    own pair from pairs with held-out subjects of the other diagnosis.
    """
    lines = []
    for split in tested:
        opposite = split.label[:, None] != split.label
        itself = np.eye(len(opposite), dtype=bool)
        for name, params, own, other in split.augmenting():
            partners = other.subjects.mean(other.x)[:, params["borrowed"]]
            scores = own.subjects.mean(aligner.apply(params, own.x[:, params["kept"]], partners))
            none = np.concatenate([none for _, none in augmentation.weigh(params, own.x)])
            judged = itself | opposite
            # Means of equal scores must stay tied, whatever the number of rows.
            found = float(auc(itself[judged], scores[judged].round(6)))
            lines.append((name, found, none.mean()))
    table = pd.DataFrame(lines, columns=["pipeline", "auc", "no_anchor"])
    if table.empty:
        return table
    by_pipeline = table.groupby("pipeline", sort=False)
    aucs = pd.DataFrame({name: part.auc.to_numpy() for name, part in by_pipeline})
    summary = of_shares(aucs, variance_share(modalities), modalities.both.fewest)
    return summary.assign(no_anchor=by_pipeline.no_anchor.mean()).reset_index(names="pipeline")


def verdict(modalities: Modalities, differences: pd.DataFrame, aligners: pd.DataFrame) -> Verdict:
    """It helps if a pipeline beats `main`, and loses that gain when the other table is shuffled."""
    main, other = (f"the {name}" if name.endswith("data") else name for name in modalities.names)
    gains, checks = (
        differences[differences.question == question].set_index("pipeline")
        for question in ("helps", "control")
    )
    if gains.empty:
        return Verdict("not tested", "Neither augmented nor recommended was run.", ())
    titles = {name: f"{PIPELINES[name].describe(modalities)} ({name})" for name in gains.index}
    details = [
        f"{titles[name]}: the AUC changes by {_change(gain)} from {main} alone."
        for name, gain in gains.iterrows()
    ]
    details += [_about_aligner(row) for row in aligners.itertuples() if row.pipeline == "augmented"]
    confirmed = checks.index[checks.verdict == "better"]
    better = gains.index[gains.verdict == "better"]
    if len(better.intersection(confirmed)):
        headline = (
            f"Yes, {other} improves detection from {main}. "
            "The gain goes when that table is dealt out at random."
        )
        return Verdict("helps", headline, tuple(details))
    details += [
        f"{titles[name]} is clearly worse." for name in gains.index[gains.verdict == "worse"]
    ]
    count, highest = len(modalities.paired_codes), gains.high.max()
    if highest > _NOTICEABLE:
        details.append(
            f"This run, on {count:,} subjects with both, can't rule out a gain of {highest:.2f}."
        )
    if gains.difference.max() < _NOTICEABLE:
        return Verdict(
            "no sign", f"No sign that {other} improves detection from {main}.", tuple(details)
        )
    doubt = "it may be chance"
    if len(better):
        ran = len(better.intersection(checks.index))
        doubt = "a table dealt out at random " + ("may give it too" if ran else "was not tried")
    headline = (
        f"We can't tell whether {other} improves detection from {main}. "
        f"There is a gain, but {doubt}."
    )
    return Verdict("unclear", headline, tuple(details))


def _change(row: Any) -> str:
    return difference(row.difference, row.low, row.high, " (95% interval {})")


def _about_aligner(row: Any) -> str:
    reading = "better than chance" if row.low > 0.5 else "not clearly better than chance"
    return f"The choice of whom to synthesize from is {reading} (AUC {row.mean:.2f})."
