"""Which markers a pipeline relies on (the paper's Table 5), and what each marker is like."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mcidash.cohort.cohort import Cohort
from mcidash.evaluate.presets import Pipeline
from mcidash.explain.groups import CLUSTER
from mcidash.figures import style
from mcidash.markers import catalog
from mcidash.readable import with_interval
from mcidash.steps import names_in

GROUPINGS = {"marker": "Marker", "family": "Family", "cluster": "Correlated cluster"}
GLOSSARY_NOTE = (
    "A word category is the count or share of a conversation's words that are of that kind. The "
    "definitions and example words are model-written, and are not from the LIWC dictionary."
)
_MEMBERS_SHOWN = 6
_MOST_SUBJECTS = 300  # in one chart of subjects side by side


def titles(cohort: Cohort) -> dict[str, str]:
    return catalog.titles(list(cohort.markers))


def medians(cohort: Cohort, markers: str | list[str]) -> Any:
    """Each subject's value. A mean would follow a single wild conversation."""
    return cohort.markers[markers].groupby(cohort.subject).median()


def _members(cohort: Cohort, listed: str) -> list[str]:
    known = titles(cohort)
    return [known.get(name, name) for name in names_in(listed)]


def importance_table(cohort: Cohort, top: pd.DataFrame) -> pd.DataFrame:
    """The given rows of one pipeline's importance at one level, of markers or of groups."""

    def group(name: str, listed: str) -> str:
        members = _members(cohort, listed)
        rest = len(members) - _MEMBERS_SHOWN
        return f"{name}\n{', '.join(members[:_MEMBERS_SHOWN])}" + f" and {rest} more" * (rest > 0)

    known = catalog.recognize(list(cohort.markers))
    if "members" in top:
        names = {"Group": list(map(group, top.marker, top.members))}
    else:
        described = {n: f"{m.title}\n{n}, {m.family}" for n, m in known.items()}
        names = {"Marker": [described.get(name, name) for name in top.marker]}
    drops = [with_interval(row, 3) for row in top.itertuples()]
    return pd.DataFrame({"Rank": range(1, len(top) + 1), **names, "AUC drop": drops})


def importance_title(by: str) -> str:
    return f"What the AUC depends on, by {GROUPINGS[by].lower()}"


def importance_bars(
    cohort: Cohort,
    pipeline: Pipeline,
    top: pd.DataFrame,
    title: str,
    beside: pd.DataFrame | None = None,
) -> go.Figure:
    """`beside` has the rows of all the charts that are to share one scale."""
    if "members" in top:
        members = [_members(cohort, listed) for listed in top.members]
        names = [
            ", ".join(own) if name.startswith(CLUSTER) else f"{name} ({len(own)})"
            for name, own in zip(top.marker, members, strict=True)
        ]
    else:
        names = list(top.marker.map(titles(cohort)))
    figure = go.Figure(
        go.Bar(
            x=top["mean"].tolist(),
            y=list(range(len(top))),
            orientation="h",
            marker={"color": style.colour(pipeline), "opacity": 0.8},
            error_x=style.interval_bars(top["mean"], top.low, top.high)
            | {"color": style.GREY, "thickness": 1.5},
            hovertext=[style.text(name, 200) for name in names],
            hovertemplate="%{hovertext}: %{x:.4f}<extra></extra>",
        )
    )
    ends = (top if beside is None else beside)[["low", "mean", "high"]]
    lowest, highest = min(0, ends.min().min()), max(0.001, ends.max().max())
    figure.update_xaxes(title="Drop in AUC when shuffled", range=[lowest * 1.05, highest * 1.05])
    style.name_lines(figure, [style.wrapped(name, 26, 2) for name in names])
    what = "a group's markers are shuffled together" if "members" in top else "a marker is shuffled"
    reading = (
        f"The bar is how far the held-out AUC falls when {what}, and the line its 95% interval. "
        "A line that crosses 0 may be chance."
    )
    if "members" not in top:
        reading += " Markers that carry the same information cover for each other."
    return style.finish(figure, cohort, style.text(title, 56), reading, height=150 + 38 * len(top))


def rank_changes(
    cohort: Cohort, before: pd.DataFrame, after: pd.DataFrame, pipeline: Pipeline, count: int
) -> go.Figure:
    """From two whole rankings at one level. Shows the markers in the top `count` of either."""
    ranks = pd.concat(
        [pd.Series(range(1, len(each) + 1), each.marker) for each in (before, after)], axis=1
    ).set_axis(["before", "after"], axis=1)
    ranks = ranks[ranks.min(axis=1) <= count].sort_values("after")
    lines, colour = list(range(len(ranks))), style.colour(pipeline)
    gaps = np.full(len(ranks), np.nan)
    figure = go.Figure(
        go.Scatter(
            x=np.column_stack([ranks, gaps]).ravel().tolist(),
            y=np.repeat(lines, 3).tolist(),
            mode="lines",
            line={"color": style.GREY, "width": 2},
            showlegend=False,
            hoverinfo="skip",
        )
    )
    for when, marker in (
        ("before", {"color": style.GREY, "size": 16, "symbol": "circle-open", "line_width": 2}),
        ("after", {"color": colour, "size": 11}),
    ):
        figure.add_scatter(
            x=ranks[when].tolist(),
            y=lines,
            name=when.capitalize(),
            mode="markers",
            marker=marker,
            hovertemplate=f"Rank %{{x}} {when}<extra></extra>",
        )
    ticks = [step * 10**power for power in range(5) for step in (1, 2, 5)]
    figure.update_xaxes(title="Rank (1 matters most)", type="log", tickvals=ticks, showgrid=True)
    known = titles(cohort)
    style.name_lines(
        figure, [f"{style.text(known[m], 36)}  {a} → {b}" for m, a, b in ranks.itertuples()]
    )
    reading = (
        "The ring is a marker's rank before harmonization, and the dot its rank after. Markers of "
        "next to no importance swap ranks by chance, so trust only moves among the clear ones."
    )
    title = f"Markers' ranks before and after: {style.text(pipeline.title, 40)}"
    return style.finish(figure, cohort, title, reading, height=150 + 28 * len(ranks))


def by_diagnosis(cohort: Cohort, marker: str) -> go.Figure:
    figure, values = go.Figure(), medians(cohort, marker)
    diagnosis = cohort.subject_diagnosis
    for name, colour in style.class_colours(cohort).items():
        own = values[diagnosis == name].dropna()
        figure.add_box(
            y=own.tolist(),
            name=style.class_label(cohort, name),
            marker={"color": colour, "size": 7},
            boxpoints="all",
            pointpos=0,
            jitter=0.6,
            text=[style.text(subject) for subject in own.index],
            hoveron="points",
            hovertemplate="%{text}: %{y:.4g}<extra></extra>",
        )
    figure.update_xaxes(type="category").update_yaxes(title="Subject's median")
    reading = "Each dot is a subject. The box holds the middle half, with a line at the median."
    title = f"{style.text(titles(cohort)[marker], 26)}, by diagnosis"
    return style.finish(figure, cohort, title, reading, showlegend=False, height=400)


def by_subject(cohort: Cohort, marker: str) -> go.Figure:
    grouped = cohort.markers[marker].groupby(cohort.subject)
    table = grouped.quantile([0.25, 0.5, 0.75]).unstack().set_axis(["low", "mid", "high"], axis=1)
    table["diagnosis"] = cohort.subject_diagnosis
    table = table.dropna().sort_values("mid", kind="stable")
    step = -(-len(table) // _MOST_SUBJECTS) or 1
    table, figure = table.iloc[::step].reset_index(), go.Figure()
    for name, colour in style.class_colours(cohort).items():
        own = table[table.diagnosis == name]
        figure.add_scatter(
            x=own.index.tolist(),
            y=own.mid.tolist(),
            name=style.class_label(cohort, name),
            mode="markers",
            marker={"color": colour, "size": 7},
            error_y=style.interval_bars(own.mid, own.low, own.high) | {"thickness": 1.5},
            text=[style.text(subject) for subject in own.subject],
            hovertemplate="%{text}: %{y:.4g}<extra></extra>",
        )
    sampled = f" (one in {step})" * (step > 1)
    figure.update_xaxes(title=f"Subjects{sampled}, from low to high", showticklabels=False)
    figure.update_xaxes(zeroline=False).update_yaxes(title="Value in a conversation")
    reading = (
        "Each dot is a subject's median, and its line the middle half of their conversations. "
        "Short lines at different heights mean that the marker tells people apart. Colours that "
        "gather at opposite ends mean that it tells diagnoses apart."
    )
    title = f"{style.text(titles(cohort)[marker], 36)}, by subject"
    return style.finish(figure, cohort, title, reading, height=400)


def glossary(markers: Mapping[str, catalog.Marker] | None = None) -> pd.DataFrame:
    """Of these markers, or of all."""
    lines = [
        (f"{marker.title}\n{marker.column}".strip(), marker.family, marker.definition)
        for marker in (catalog.GLOSSARY if markers is None else markers.values())
    ]
    return pd.DataFrame(lines, columns=["Marker", "Family", "Meaning"])
