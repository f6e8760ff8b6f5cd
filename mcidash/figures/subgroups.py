"""Performance within subgroups: the paper's Table 4."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go

from mcidash.cohort.cohort import Cohort
from mcidash.evaluate.intervals import MIN_SUBJECTS
from mcidash.evaluate.presets import Pipeline
from mcidash.figures import style
from mcidash.readable import METRIC_TITLES, TOO_FEW, with_interval

MAIN_METRICS = ("auc", "sensitivity", "specificity")
_SYMBOLS = ["circle", "square", "diamond", "triangle-up"]


def subgroup_table(
    cohort: Cohort,
    pipelines: Sequence[Pipeline],
    summary: pd.DataFrame,
    metrics: Sequence[str] = MAIN_METRICS,
) -> pd.DataFrame:
    """One line for each group and pipeline of a summary at one level."""
    unimpaired, impaired = cohort.class_names
    lines = []
    for group, members in summary.groupby("group", sort=False):
        first = members.iloc[0]
        name = f"{group}\n{first.impaired} {impaired}, {first.unimpaired} {unimpaired}"
        for pipeline in pipelines:
            own = members[members.pipeline == pipeline.name].itertuples()
            cells = {row.metric: TOO_FEW if row.too_few else with_interval(row) for row in own}
            lines.append([name, pipeline.title, *(cells[metric] for metric in metrics)])
            name = ""
    table = pd.DataFrame(lines, columns=["Group", "Pipeline", *map(METRIC_TITLES.get, metrics)])
    return table if len(pipelines) > 1 else table.drop(columns="Pipeline")


def forest(
    cohort: Cohort, pipelines: Sequence[Pipeline], summary: pd.DataFrame, title: str
) -> go.Figure:
    """Groups that are too small for an interval get no point."""
    aucs, figure = summary[summary.metric == "auc"], go.Figure()
    for position, pipeline in enumerate(pipelines):
        own = aucs[aucs.pipeline == pipeline.name]
        shift = 0.8 * ((position + 0.5) / len(pipelines) - 0.5)
        symbol = _SYMBOLS[position % len(_SYMBOLS)]
        figure.add_scatter(
            x=own["mean"].tolist(),
            y=[line + shift for line in range(len(own))],
            name=style.text(pipeline.title, 44),
            mode="markers",
            marker={"color": style.colour(pipeline), "size": 12, "symbol": symbol},
            error_x=style.interval_bars(own["mean"], own.low, own.high),
            hovertemplate="%{x:.3f}<extra></extra>",
        )
    width = 16 if len(pipelines) > 1 else 36
    names = [
        f"{style.wrapped(row.group, width, 2)}<br>n = {row.impaired + row.unimpaired}"
        for row in own.itertuples()
    ]
    for line in own.reset_index().query("too_few").index:
        figure.add_annotation(x=0.75, y=line, text=TOO_FEW, showarrow=False, font_color=style.GREY)
    style.auc_axis(figure)
    style.name_lines(figure, names)
    reading = (
        "Each mark is the AUC within a group, and its line the 95% interval. Small groups differ a "
        "lot by chance, so read the lines rather than the marks. Fewer than "
        f"{MIN_SUBJECTS} subjects of a diagnosis are too few to judge."
    )
    height = 150 + 22 * len(pipelines) + max(56, 38 * len(pipelines)) * len(names)
    legend = style.LEGEND_BELOW
    return style.finish(
        figure, cohort, style.text(title), reading, showlegend=True, legend=legend, height=height
    )
