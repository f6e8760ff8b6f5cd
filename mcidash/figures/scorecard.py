"""What each harmonizer hid and cost, and how the deep ones trained."""

import math
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from mcidash.classify import CLASSIFIERS
from mcidash.cohort.cohort import Cohort
from mcidash.explain.confounds import LEFT
from mcidash.figures import style
from mcidash.harmonize import HARMONIZERS
from mcidash.readable import NO_VALUE, difference

_LEGEND_BELOW: dict[str, Any] = {"legend": style.LEGEND_BELOW, "height": 460}
_VERDICTS = {
    "distorts": "Distorts the markers",
    "no effect": "Changes nothing",
    "loses": "Lowers detection",
    "may lose": "May lower detection",
    "no signal": "Not clearly above chance",
    "keeps": "Keeps the diagnosis",
    "untested": "No diagnosis to test",
}
_FINDINGS = {
    "distorts": "changed the markers by more than erasing them would",
    "loses": "lowered detection",
    "may lose": "lowered detection, though perhaps by chance",
    "no signal": "leaves detection not clearly above chance",
    "keeps": "keeps the diagnosis",
    "untested": "had no diagnosis to preserve, so it may have removed one along with the style",
}
SCORECARD_READING = (
    "Identified: conversations whose subject the best fresh classifier names, among people whom "
    "the harmonizer has not or has seen. Covariates left: the share of the markers' variation that "
    "each explains, beyond chance. Markers moved: 0 is untouched; below it is what erasing them "
    "would score. AUC change: for subjects, with its 95% interval, for the classifier that fares "
    "worst."
)
_TERMS = {
    "change": "Change of the markers",
    "cross-entropy": "Adversary's error (higher hides more)",
    "certainty": "Adversary's certainty (0 is a pure guess)",
}


def verdict(card: pd.DataFrame, harmonizer: str) -> str:
    """One harmonizer's row of the scorecard, in words."""
    before, line = (card.set_index("harmonizer").loc[name] for name in ("none", harmonizer))
    title = f"“{HARMONIZERS[harmonizer].full_title}”"
    if line.verdict == "no effect":
        return f"{title} found nothing to remove in this cohort, and left the markers alone."
    words = [f"{title} {_FINDINGS[line.verdict]}."]
    if "auc" in line:
        classifier = CLASSIFIERS[line.classifier].title.lower()
        words.append(
            f"Subject AUC with {classifier}: {line.auc_before:.2f} before, {line.auc:.2f} after."
        )
    if not math.isnan(line.identified_unseen):
        words.append(
            f"Unseen subjects identified: {before.identified_unseen:.0%} before, "
            f"{line.identified_unseen:.0%} after, {line.chance_unseen:.0%} by chance."
        )
    if line.verdict not in ("keeps", "untested"):
        words.append("A well-mixed map is then no sign of success.")
    if line.verdict in ("loses", "may lose") and not HARMONIZERS[harmonizer].needs_subjects:
        words.append(
            "But if the diagnoses differ in the site or covariates that it removed, the higher AUC "
            "may have come from those rather than from impairment."
        )
    return " ".join(words)


def scorecard_table(card: pd.DataFrame) -> pd.DataFrame:
    def identified(line: pd.Series, subjects: str) -> str:
        found, chance = line[f"identified_{subjects}"], line[f"chance_{subjects}"]
        return NO_VALUE if math.isnan(found) else f"{found:.0%}\nchance {chance:.0%}"

    def explained(line: pd.Series) -> str:
        shares = line[[name for name in card if name.startswith(LEFT)]].dropna()
        return "".join(f"\n{n.removeprefix(LEFT)} {max(s, 0):.1%}" for n, s in shares.items())

    lines = []
    for _, line in card.iterrows():
        before = line.harmonizer == "none"
        lines.append(
            {
                "Harmonizer": "Before" if before else HARMONIZERS[line.harmonizer].full_title,
                "Identified, unseen": identified(line, "unseen"),
                "Identified, seen": identified(line, "seen"),
                "Covariates left": explained(line) or NO_VALUE,
                "Markers moved": f"{line.change:,.2f}\nerasing {line.erasing:,.2f}",
                "AUC change": NO_VALUE
                if before or "auc" not in line
                else difference(line.auc_change, line.auc_change_low, line.auc_change_high),
                "Verdict": _VERDICTS.get(line.verdict, NO_VALUE),
            }
        )
    return pd.DataFrame(lines)


def strength_curves(cohort: Cohort, curve: pd.DataFrame, chosen: float) -> go.Figure:
    figure = go.Figure()
    for column, name, line in (
        ("auc", "Subject AUC", {"color": style.PALETTE[2]}),
        ("identified", "Unseen subjects identified", {"color": style.PALETTE[3]}),
        ("chance", "Identified by chance", {"color": style.PALETTE[3], "dash": "dot", "width": 1}),
        ("change", "Markers moved", {"color": style.GREY, "dash": "dash"}),
    ):
        if curve[column].isna().all():
            continue
        mode = "lines" if column == "chance" else "lines+markers"
        figure.add_scatter(x=curve.strength, y=curve[column], name=name, line=line, mode=mode)
    figure.add_vline(
        chosen,
        line={"color": style.GREY, "width": 1},
        annotation_text="this run",
        annotation_position="top",
    )
    figure.update_xaxes(title="Strength (0 is no harmonizer)")
    figure.update_yaxes(rangemode="tozero", hoverformat=".2f")
    reading = (
        "Look for a strength where identification has fallen and the AUC has not. This uses "
        "logistic regression on the first few splits, and a strength picked for its AUC here will "
        "look better than it is."
    )
    if not cohort.labelled:
        reading = "A higher strength hides more, and moves the markers further. Erasing them is 1."
    title = "What each strength hides and costs"
    return style.finish(figure, cohort, title, reading, **_LEGEND_BELOW)


def loss_curves(cohort: Cohort, losses: pd.DataFrame) -> go.Figure:
    figure = go.Figure()
    for (term, name), colour in zip(_TERMS.items(), [style.GREY, *style.PALETTE[2:4]], strict=True):
        own = losses[losses.term == term]
        figure.add_scatter(x=own.epoch, y=own.loss, name=name, line_color=colour, mode="lines")
    figure.update_xaxes(title="Epoch").update_yaxes(title="Loss", hoverformat=".3g")
    if losses.loss.max() > 20:
        figure.update_yaxes(type="log", dtick=1)
    title = (
        f"Training losses of {style.text(HARMONIZERS[losses.harmonizer.iloc[0]].full_title, 36)}"
    )
    reading = "Means over the splits. A change that climbs past 1 has lost the markers."
    return style.finish(figure, cohort, title, reading, **_LEGEND_BELOW)
