"""Performance within subgroups: the paper's Table 4."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go

from mcidash.cohort.cohort import Cohort
from mcidash.evaluate.presets import Pipeline
from mcidash.figures import style
from mcidash.readable import METRIC_TITLES, TOO_FEW, with_interval


def subgroup_table(cohort: Cohort, summary: pd.DataFrame) -> pd.DataFrame:
    """One line for each group and pipeline of a summary at one level."""
    unimpaired, impaired = cohort.class_names
    lines = []
    for (group, pipeline), part in summary.groupby(["group", "pipeline"], sort=False):
        cells = {
            row.metric: TOO_FEW if row.too_few else with_interval(row) for row in part.itertuples()
        }
        first = part.iloc[0]
        counts = f"{first.impaired} {impaired}, {first.unimpaired} {unimpaired}"
        lines.append([group, counts, pipeline, *(cells[metric] for metric in METRIC_TITLES)])
    return pd.DataFrame(lines, columns=["Group", "Subjects", "Pipeline", *METRIC_TITLES.values()])


def subgroup_aucs(
    cohort: Cohort, pipelines: Sequence[Pipeline], summary: pd.DataFrame, by: str
) -> go.Figure:
    """Groups that are too small for an interval get no point."""
    aucs = summary[summary.metric == "auc"]
    figure = go.Figure()
    for position, pipeline in enumerate(pipelines):
        own = aucs[aucs.pipeline == pipeline.name]
        figure.add_scatter(
            x=own["mean"].tolist(),
            y=[i + 0.3 * (position - (len(pipelines) - 1) / 2) for i in range(len(own))],
            name=style.text(pipeline.name),
            mode="markers",
            marker={"color": style.colour(pipeline), "size": 12, "symbol": 2 * position},
            error_x=style.interval_bars(own["mean"], own.low, own.high),
            hovertemplate="%{x:.3f}",
        )
    names = [f"{style.text(r.group)} (n = {r.impaired + r.unimpaired})" for r in own.itertuples()]
    for line in own.reset_index().query("too_few").index:
        figure.add_annotation(x=0.75, y=line, text=TOO_FEW, showarrow=False, font_color=style.GREY)
    style.auc_axis(figure)
    figure.update_yaxes(
        tickvals=list(range(len(names))),
        ticktext=names,
        range=[len(names) - 0.5, -0.5],
        zeroline=False,
        showgrid=False,
    )
    title = f"AUC by {style.text(by)}, with 95% intervals"
    return style.finish(figure, cohort, title, showlegend=True, height=150 + 60 * len(names))
