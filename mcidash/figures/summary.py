"""A run in a few sentences."""

import math
from typing import Any, NamedTuple

from mcidash.evaluate.comparisons import paired
from mcidash.evaluate.presets import WITH_MARKERS, WITHOUT_MARKERS
from mcidash.figures.markers import titles
from mcidash.harmonize import HARMONIZERS
from mcidash.readable import difference, in_words
from mcidash.store.analysis import Analysis

_MARKERS_NAMED = 3


class Finding(NamedTuple):
    question: str
    answer: str
    page: str  # where to see more


def findings(analysis: Analysis) -> list[Finding]:
    """Of the lead pipeline, and of whatever inspections are ready."""
    lead, metrics = analysis.settings.lead, analysis.metrics
    own = metrics[(metrics.pipeline == lead.name) & (metrics.level == "subject")]
    scores = {row.metric: row for row in own.itertuples()}
    return [
        Finding("How well does it detect?", _detection(analysis, scores), "Performance"),
        Finding("How sure is that?", _certainty(analysis, scores["auc"]), "Comparisons"),
        Finding("Did harmonization help?", _harmonization(analysis), "Harmonization"),
        Finding("Where does it do worst?", _worst(analysis, scores["auc"]), "Subgroups"),
        Finding("Which markers matter?", _markers(analysis), "Markers"),
    ]


def _detection(analysis: Analysis, scores: dict[str, Any]) -> str:
    unimpaired, impaired = analysis.cohort.class_names
    return (
        f"In people it never saw, the “{analysis.settings.lead.title}” pipeline tells {impaired} "
        f"from {unimpaired} with an AUC of {scores['auc'].mean:.2f}. It detects "
        f"{scores['sensitivity'].mean:.0%} of the {impaired} group and clears "
        f"{scores['specificity'].mean:.0%} of the {unimpaired} group."
    )


def _certainty(analysis: Analysis, auc: Any) -> str:
    if math.isnan(auc.low):
        return "One split cannot say. Train more for an interval."
    cohort = analysis.cohort
    reading = "which is above chance" if auc.low > 0.5 else "so it may be no better than chance"
    words = (
        f"With {len(cohort.subject_labels):,} subjects, the 95% interval is {auc.low:.2f} to "
        f"{auc.high:.2f}, {reading} (0.5)."
    )
    if {WITH_MARKERS, WITHOUT_MARKERS} <= set(analysis.aucs):
        verdict = paired(cohort, analysis.aucs, [(WITH_MARKERS, WITHOUT_MARKERS)]).verdict.item()
        adds = {"better": "add to", "worse": "take from", "unclear": "do not clearly add to"}
        words += (
            f" The markers {adds[verdict]} {in_words(cohort.covariates)}, which alone "
            f"give{'s' * (cohort.covariates.shape[1] == 1)} "
            f"{analysis.aucs[WITHOUT_MARKERS].mean():.2f}."
        )
    return words


def _harmonization(analysis: Analysis) -> str:
    settings = analysis.settings
    pairs = [(after.name, before.name) for before, after in settings.harmonized_pairs]
    effects = paired(analysis.cohort, analysis.aucs, pairs)
    if settings.harmonizers == ["none"]:
        return "This run has no harmonizer."
    if effects.empty:
        return "This run has no unharmonized pipeline to compare with."

    def change(row: Any) -> str:
        shown = difference(row.difference, row.low, row.high, " (95% interval {})")
        return f"“{settings.titles[row.pipeline]}” changes the AUC by {shown}"

    ordered = list(effects.sort_values("difference", ascending=False).itertuples())
    better, worse = ([row for row in ordered if row.verdict == v] for v in ("better", "worse"))
    if better and worse:
        words = f"It depends. {change(better[0])}, but {change(worse[-1])}."
    elif better or worse:
        words = f"Yes. {change(better[0])}." if better else f"No, it hurt. {change(worse[-1])}."
    else:
        words = f"Not clearly. {'At best, ' * (len(ordered) > 1)}{change(ordered[0])}."
    return words + _hiding(analysis)


def _hiding(analysis: Analysis) -> str:
    """The harmonizer that best hides who is speaking, of those that leave the markers of use."""
    if "scorecard" not in analysis.run.finished_inspections():
        return ""
    card = analysis.inspection("scorecard").set_index("harmonizer")
    identified = card.identified_unseen[card.verdict == "keeps"].dropna()
    if identified.empty or identified.min() >= card.identified_unseen["none"]:
        return ""
    before, title = card.loc["none"], HARMONIZERS[identified.idxmin()].full_title
    return (
        f" After “{title}”, a held-out speaker is recognized in {identified.min():.0%} of "
        f"conversations, down from {before.identified_unseen:.0%} "
        f"(chance: {before.chance_unseen:.0%})."
    )


def _worst(analysis: Analysis, overall: Any) -> str:
    table = analysis.lead_subgroups
    if table.empty:
        return "This needs a covariate, such as age or sex."
    judged = table[(table.level == "subject") & (table.metric == "auc") & ~table.too_few]
    if len(judged) < 2:
        return "Fewer than two subgroups have enough subjects to be compared."
    row = next(judged.nsmallest(1, "mean").itertuples())
    if row.mean > overall.mean - 0.005:
        return f"None of the {len(judged)} subgroups that are large enough to judge does worse."
    doubt = "falls short of" if row.high < overall.mean else "includes"
    return (
        f"In “{row.covariate}: {row.group}” ({row.impaired + row.unimpaired} subjects), the AUC is "
        f"{row.mean:.2f}. Its interval, {row.low:.2f} to {row.high:.2f}, {doubt} the overall "
        f"figure, and the lowest of {len(judged)} subgroups is low partly by chance."
    )


def _markers(analysis: Analysis) -> str:
    if analysis.settings.lead.is_reference:
        return "This run holds only the covariates' reference."
    if "importance" not in analysis.run.finished_inspections():
        return "This will be measured after training."
    own, known = analysis.ranking(analysis.settings.lead), titles(analysis.cohort)
    top = own[own["mean"] > 0].head(_MARKERS_NAMED)
    if top.empty:
        return "No single marker: shuffling any one of them leaves the AUC as it is."
    clear = [known[name] for name in top.marker[top.low > 0]]
    if len(clear) == len(top):
        doubt = f"Shuffling {'each' if len(top) > 1 else 'it'} clearly lowers the AUC."
    elif clear:
        doubt = f"Shuffling clearly lowers the AUC only for {in_words(clear)}."
    else:
        doubt = "None stands out clearly by itself, so another cohort may rank them otherwise."
    return f"It leans most on {in_words(known[name] for name in top.marker)}. {doubt}"
