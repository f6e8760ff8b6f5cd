"""Differences between pipelines, the test against chance and the learning curve."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from mcidash.cohort.cohort import Cohort
from mcidash.evaluate.presets import Pipeline
from mcidash.figures import style
from mcidash.readable import difference, p_value

HOLM_READING = (
    "The p-values are adjusted for making several comparisons (Holm), so an interval can exclude 0 "
    "and still not settle the matter."
)
_BRIEF = 6
_VERDICTS = {"better": "Better", "worse": "Worse", "unclear": "Can't tell"}


def comparisons_table(comparisons: pd.DataFrame, titles: Mapping[str, str]) -> pd.DataFrame:
    lines = [
        (
            titles[row.pipeline],
            difference(row.difference, row.low, row.high),
            p_value(row.p_holm),
            _VERDICTS[row.verdict],
        )
        for row in comparisons.itertuples()
    ]
    return pd.DataFrame(lines, columns=["Pipeline", "Difference", "Adjusted p", "Verdict"])


def finding(comparisons: pd.DataFrame, titles: Mapping[str, str]) -> str:
    """The comparisons with one reference, in a sentence or two."""
    reference, sentences = titles[comparisons.reference.iloc[0]], []
    for verdict in ("better", "worse"):
        if names := [titles[n] for n in comparisons.pipeline[comparisons.verdict == verdict]]:
            sentences.append(f"Clearly {verdict} than “{reference}”: {'; '.join(names)}.")
    return " ".join(sentences) or f"No pipeline is clearly better or worse than “{reference}”."


def comparisons_in_brief(comparisons: pd.DataFrame) -> str:
    if len(comparisons) > _BRIEF:
        clear = (comparisons.verdict != "unclear").sum()
        return f"{clear} of {len(comparisons)} pairs differ in subject AUC: see comparisons.csv."
    return "\n".join(comparisons.sentence)


def markers_added(row: Any, covariates: Sequence[str]) -> str:
    """From the comparison of covariates and markers with covariates alone."""
    names = ", ".join(covariates)
    return {
        "better": f"Yes. The markers tell more than the covariates ({names}) do alone.",
        "worse": f"No. Adding the markers to the covariates ({names}) makes detection worse.",
        "unclear": f"From this run, we can't tell whether the markers add to {names}.",
    }[row.verdict]


def differences(
    cohort: Cohort, pipelines: Sequence[Pipeline], comparisons: pd.DataFrame, quantity: str
) -> go.Figure:
    figure, known = go.Figure(), {pipeline.name: pipeline for pipeline in pipelines}
    for name, own in comparisons.groupby("pipeline", sort=False):
        style.add_interval(
            figure, known[name].title, style.colour(known[name]), own.difference, own.low, own.high
        )
    figure.add_vline(0, line=style.DOTTED)
    reach = 1.1 * max(0.02, comparisons[["difference", "low", "high"]].abs().max().max())
    figure.update_xaxes(title="← worse · better →", range=[-reach, reach], showgrid=True)
    figure.update_yaxes(autorange="reversed")
    title = f"{quantity}, against {style.text(known[comparisons.reference.iloc[0]].title, 44)}"
    reading = (
        "Each dot is the mean difference on the same splits, and its line the 95% interval. A line "
        "that crosses 0 may be chance, which does not mean that the two are equally good."
    )
    height = 150 + 36 * len(comparisons)
    return style.finish(figure, cohort, title, reading, showlegend=False, height=height)


def against_chance(row: Any) -> str:
    """From a row of the permutation test's summary."""
    finding = "Better than chance" if row.p <= 0.05 else "Not clearly better than chance"
    reached = round(row.p * (row.permutations + 1)) - 1
    return (
        f"{finding}: p = {p_value(row.p)}. Over the first {row.splits} splits, the subject AUC is "
        f"{row.auc:.2f}; {reached} of {row.permutations} shuffles did as well."
    )


def null_histogram(cohort: Cohort, pipeline: Pipeline, nulls: pd.DataFrame) -> go.Figure:
    bins = {"start": 0, "end": 1.02, "size": 0.02}
    figure = go.Figure(go.Histogram(x=nulls.auc[1:], xbins=bins, marker_color=style.GREY))
    line = {"color": style.colour(pipeline), "width": 3}
    figure.add_vline(
        nulls.auc.iloc[0],
        line=line,
        annotation_text="true diagnoses",
        annotation_position="top left",
    )
    figure.update_xaxes(title="Subject AUC", range=[0, 1.02]).update_yaxes(title="Shuffles")
    reading = (
        "The grey bars are what luck alone scores. The further the line lies to their right, the "
        "less likely it is that the result is luck."
    )
    return style.finish(figure, cohort, "AUC with the diagnoses shuffled", reading, bargap=0.1)


def learning(cohort: Cohort, pipeline: Pipeline, curve: pd.DataFrame) -> go.Figure:
    figure = go.Figure(
        go.Scatter(
            x=curve.subjects,
            y=curve["mean"],
            line={"color": style.colour(pipeline)},
            marker={"size": 10},
            error_y=style.interval_bars(curve["mean"], curve.low, curve.high),
            hovertemplate="%{x} subjects: %{y:.3f}<extra></extra>",
        )
    )
    figure.add_hline(0.5, line=style.DOTTED, annotation_text="chance")
    figure.update_xaxes(title="Training subjects", tickvals=curve.subjects, rangemode="tozero")
    figure.update_yaxes(title="Subject AUC", range=[min(0.4, curve.low.min() - 0.02), 1.01])
    reading = "A curve that still rises at its right end suggests that more subjects would help."
    return style.finish(figure, cohort, "AUC by training size, with 95% intervals", reading)
