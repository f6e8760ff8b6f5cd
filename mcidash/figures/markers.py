"""Which markers a pipeline relies on: the paper's Table 5."""

import pandas as pd
import plotly.graph_objects as go

from mcidash.cohort.cohort import Cohort
from mcidash.evaluate.presets import Pipeline
from mcidash.figures import style
from mcidash.markers.catalog import recognize
from mcidash.readable import with_interval


def _titles(cohort: Cohort, markers: pd.Series) -> list[str]:
    known = recognize(list(cohort.markers))
    return [known[name].title if name in known else name for name in markers]


def importance_table(cohort: Cohort, top: pd.DataFrame) -> pd.DataFrame:
    """The given rows of one pipeline's importance at one level."""
    known = recognize(list(cohort.markers))
    names = [f"{known[m].title}\n{m}, {known[m].family}" if m in known else m for m in top.marker]
    drops = [with_interval(row, 3) for row in top.itertuples()]
    return pd.DataFrame({"Rank": range(1, len(top) + 1), "Marker": names, "AUC drop": drops})


def importance_bars(
    cohort: Cohort, pipeline: Pipeline, top: pd.DataFrame, title: str, shown: pd.DataFrame
) -> go.Figure:
    """`shown` is every row on the page, so that charts side by side share one scale."""
    positions = list(range(len(top)))
    figure = go.Figure(
        go.Bar(
            x=top["mean"].tolist(),
            y=positions,
            orientation="h",
            marker={"color": style.colour(pipeline), "opacity": 0.75},
            error_x=style.interval_bars(top["mean"], top.low, top.high)
            | {"color": style.GREY, "thickness": 1},
            hovertemplate="%{x:.4f}<extra></extra>",
        )
    )
    ends = shown[["low", "mean", "high"]]
    lowest, highest = min(0, ends.min().min()), max(0.001, ends.max().max())
    figure.update_xaxes(title="Drop in AUC when shuffled", range=[lowest * 1.05, highest * 1.05])
    names = [style.text(name, 32) for name in _titles(cohort, top.marker)]
    figure.update_yaxes(tickvals=positions, ticktext=names, autorange="reversed", zeroline=False)
    return style.finish(figure, cohort, style.text(title), height=140 + 26 * len(top))
