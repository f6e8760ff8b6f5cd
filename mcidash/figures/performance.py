"""How well each pipeline detects impairment: the paper's Table 3 and ROC curves."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go

from mcidash.cohort.cohort import Cohort
from mcidash.evaluate.presets import Pipeline
from mcidash.figures import style
from mcidash.readable import LEVEL_TITLES, METRIC_TITLES, with_interval


def pooling_note(pipelines: Sequence[Pipeline]) -> str | None:
    names = [
        p.name for p in pipelines if not p.is_reference and any(m.pools_rows for m in p.methods)
    ]
    if not names:
        return None
    return (
        f"In {', '.join(names)}, each conversation's probability draws on all of that subject's "
        "conversations. Figures for conversations do not show what a single one would give."
    )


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
        style.add_interval(
            figure, pipeline.name, style.colour(pipeline), own["mean"], own.low, own.high
        )
    style.auc_axis(figure)
    figure.update_yaxes(autorange="reversed")
    title = f"{LEVEL_TITLES[level]} AUC with 95% intervals"
    return style.finish(
        figure, cohort, title, showlegend=False, height=max(420, 130 + 22 * len(pipelines))
    )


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
            name=style.text(pipeline.name),
            mode="lines",
            line={"color": style.colour(pipeline), "dash": style.dash(pipeline), "width": 2.5},
        )
    figure.update_xaxes(title="1 − specificity", range=[-0.01, 1], hoverformat=".2f")
    figure.update_yaxes(title="Sensitivity", range=[0, 1.01], hoverformat=".2f")
    title = f"{LEVEL_TITLES[level]} ROC curves, averaged over splits"
    return style.finish(
        figure, cohort, title, showlegend=True, height=max(420, 130 + 22 * len(pipelines))
    )
