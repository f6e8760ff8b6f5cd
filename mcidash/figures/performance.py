"""How well each pipeline detects impairment: the paper's Table 3 and ROC curves."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go

from mcidash.classify import CROSSMODAL
from mcidash.cohort.cohort import Cohort
from mcidash.evaluate.presets import Pipeline
from mcidash.figures import style
from mcidash.readable import LEVEL_TITLES, METRIC_TITLES, with_interval

AUC_READING = (
    "Each dot is the AUC in people that the model never saw, and its line the 95% interval. 0.5 is "
    "a coin toss and 1 is perfect."
)


def pooling_note(pipelines: Sequence[Pipeline], *, titles: bool = False) -> str | None:
    names = [
        f"“{p.title}”" if titles and p.classifier != CROSSMODAL.name else p.name
        for p in pipelines
        if not p.is_reference and any(m.pools_rows for m in p.methods)
    ]
    if not names:
        return None
    return (
        f"In {', '.join(names)}, each conversation's probability draws on all of that subject's "
        "conversations. Figures for conversations do not show what a single one would give."
    )


def metrics_reading(cohort: Cohort) -> str:
    unimpaired, impaired = cohort.class_names
    return (
        "Mean ± SD over the splits, and below it the 95% interval. Sensitivity is the share of "
        f"{impaired} who are detected, and specificity the share of {unimpaired} who are cleared, "
        "when a probability above 50% counts. More subjects narrow the intervals; more splits "
        "hardly do."
    )


def titled_metrics(
    pipelines: Sequence[Pipeline], summary: pd.DataFrame, level: str
) -> pd.DataFrame:
    """With each pipeline's title above the name that it has in files and commands."""
    table = metrics_table(summary, level)
    titles = {pipeline.name: f"{pipeline.title}\n{pipeline.name}" for pipeline in pipelines}
    return table.assign(Pipeline=table.Pipeline.map(titles))


def metrics_table(summary: pd.DataFrame, level: str, layout: str = "\n{}") -> pd.DataFrame:
    lines = []
    for pipeline, part in summary[summary.level == level].groupby("pipeline", sort=False):
        cells = {row.metric: with_interval(row, layout=layout) for row in part.itertuples()}
        lines.append([pipeline, *(cells[metric] for metric in METRIC_TITLES)])
    return pd.DataFrame(lines, columns=["Pipeline", *METRIC_TITLES.values()])


def auc_intervals(
    cohort: Cohort, pipelines: Sequence[Pipeline], summary: pd.DataFrame, level: str
) -> go.Figure:
    aucs = summary[(summary.level == level) & (summary.metric == "auc")]
    figure = go.Figure()
    for pipeline in pipelines:
        own = aucs[aucs.pipeline == pipeline.name]
        bounds = own["mean"], own.low, own.high
        style.add_interval(
            figure, pipeline.title, style.colour(pipeline), *bounds, hollow=pipeline.is_reference
        )
    style.auc_axis(figure)
    figure.update_yaxes(autorange="reversed")
    title = f"How well each pipeline detects {style.class_label(cohort, cohort.class_names[1])}"
    title += " in a conversation" * (level == "row")
    height = max(260, 150 + 42 * len(pipelines))
    return style.finish(figure, cohort, title, AUC_READING, showlegend=False, height=height)


def roc_curves(
    cohort: Cohort, pipelines: Sequence[Pipeline], curves: pd.DataFrame, level: str
) -> go.Figure:
    figure = go.Figure()
    figure.add_shape(type="line", x0=0, y0=0, x1=1, y1=1, line={"color": style.GREY, "width": 0.5})
    for pipeline in pipelines:
        own = curves[(curves.pipeline == pipeline.name) & (curves.level == level)]
        figure.add_scatter(
            x=own.false_positive_rate,
            y=own.sensitivity,
            name=style.text(pipeline.title, 56),
            mode="lines",
            line={"color": style.colour(pipeline), "dash": style.dash(pipeline), "width": 2.5},
        )
    figure.update_xaxes(title="False alarms (1 − specificity)", range=[-0.01, 1], hoverformat=".2f")
    figure.update_yaxes(title="Sensitivity", range=[0, 1.01], hoverformat=".2f")
    title = f"{LEVEL_TITLES[level]} ROC curves, averaged over splits"
    reading = (
        "Each curve trades cases found (up) against false alarms (right) as the threshold moves. "
        "The nearer to the top left corner, the better; the diagonal is chance."
    )
    legend, height = style.LEGEND_BELOW, 400 + 22 * len(pipelines)
    return style.finish(
        figure, cohort, title, reading, showlegend=True, legend=legend, height=height
    )
