"""What each harmonizer hid, and what it cost."""

import numpy as np
import pandas as pd

from mcidash.evaluate.comparisons import paired, scores
from mcidash.evaluate.evaluation import evaluate_as_planned
from mcidash.evaluate.intervals import of_shares
from mcidash.evaluate.parallel import Progress, no_progress
from mcidash.evaluate.presets import pair
from mcidash.evaluate.result import Result
from mcidash.evaluate.splits import held_out_share
from mcidash.explain.confounds import covariates_left
from mcidash.explain.identity import best_probe, marker_change, subject_identification

TOLERATED_LOSS = 0.02  # of subject AUC


def scorecard(
    result: Result, *, identification: pd.DataFrame | None = None, progress: Progress = no_progress
) -> pd.DataFrame:
    """A row for "none" and each harmonizer; docs/python.md lists the columns.

    Pass the result's `identification` if it has been worked out already.
    """
    if identification is None:
        identification = subject_identification(result)
    table = pd.DataFrame(index=pd.Index(result.settings.before_and_after, name="harmonizer"))
    best = best_probe(identification)
    for subjects in ("seen", "unseen"):
        own = best[best.subjects == subjects].set_index("harmonizer")
        table[f"identified_{subjects}"], table[f"chance_{subjects}"] = own["mean"], own.chance
    table["change"] = [marker_change(result, name) for name in table.index]
    table["erasing"] = marker_change(result, None)
    table = table.join(covariates_left(result))
    verdicts = {  # the first that applies
        "": table.index == "none",
        "no effect": table.change < 1e-6,
        "distorts": table.change > table.erasing,
    }
    if result.cohort.labelled:
        table = table.join(_diagnosis_kept(result, progress))
        signal_before, signal_after = table.pop("auc_before_low") > 0.5, table.auc_low > 0.5
        verdicts |= {
            "loses": table.auc_change_high < 0,
            "may lose": (table.auc_change < -TOLERATED_LOSS) & (signal_before | signal_after),
            "no signal": ~signal_after,
        }
    otherwise = "keeps" if result.cohort.labelled else "untested"
    table["verdict"] = np.select(list(verdicts.values()), list(verdicts), otherwise)
    return table.reset_index()


def _diagnosis_kept(result: Result, progress: Progress) -> pd.DataFrame:
    """Subject AUC against no harmonizer, with the classifier for which it falls the most."""
    cohort, settings = result.cohort, result.settings
    harmonized = [p for p in settings.pipelines if p.harmonizer != "none"]
    before = [pair("none", p.classifier) for p in harmonized]
    aucs = scores(result.predictions)
    if untrained := [p for p in dict.fromkeys(before) if p.name not in aucs]:
        extra = evaluate_as_planned(cohort, settings.with_pipelines(untrained), progress)
        aucs = aucs.join(scores(extra.predictions))
    gaps = paired(cohort, aucs, [(p.name, b.name) for p, b in zip(harmonized, before, strict=True)])
    summary = of_shares(aucs, held_out_share(cohort), cohort.fewest)
    table = pd.DataFrame(
        {
            "classifier": [p.classifier for p in harmonized],
            "auc_before": summary["mean"][gaps.reference].to_numpy(),
            "auc_before_low": summary.low[gaps.reference].to_numpy(),
            "auc": summary["mean"][gaps.pipeline].to_numpy(),
            "auc_low": summary.low[gaps.pipeline].to_numpy(),
            "auc_change": gaps.difference.to_numpy(float),
            "auc_change_low": gaps.low.to_numpy(float),
            "auc_change_high": gaps.high.to_numpy(float),
        },
        [p.harmonizer for p in harmonized],
    )
    return table.sort_values("auc_change", kind="stable").groupby(level=0).head(1)
