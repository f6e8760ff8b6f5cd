"""Colours, names and layout that every figure shares, on a page of either theme and on paper."""

import html
import re
import textwrap
from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from mcidash.classify import CLASSIFIERS, RECIPES
from mcidash.cohort.cohort import PLAIN_CLASSES, Cohort
from mcidash.evaluate.presets import WITH_MARKERS, WITHOUT_MARKERS, Pipeline
from mcidash.harmonize import HARMONIZERS

GREY = "#8a8f98"
# Each has a contrast of 3 to 1 on white and on the dark theme. The first eight and the grey stay
# apart in all three kinds of colour blindness. The first two belong to the diagnoses.
PALETTE = [
    "#0072B2", "#D55E00", "#AF75F1", "#02A1C6", "#5D672A", "#C18765", "#7C5682", "#AC465C",
    "#5EA432", "#5A58C7",
]  # fmt: skip
MARKED = PALETTE[2]  # the one subject under discussion, among others in their diagnoses' colours
DOTTED = {"dash": "dot", "color": GREY}
LEGEND_BELOW = {
    "orientation": "h",
    "maxheight": 0.75,
    "yanchor": "bottom",
    "y": 0,
    "yref": "container",
    "x": 0,
    "xref": "container",
}
CHART_CONFIG: dict[str, Any] = {"showSendToCloud": False, "displaylogo": False}
_DASHES = ["solid", "dash", "longdash", "dashdot"]
_CLEAR, _FAINT = "rgba(0,0,0,0)", "rgba(138,143,152,0.25)"
_AXIS = {
    "automargin": True,
    "gridcolor": _FAINT,
    "zerolinecolor": _FAINT,
    "ticklabelstandoff": 4,
    "title": {"standoff": 10, "font": {"size": 14}},
}
# The background is clear, and the dashboard's style sheet gives the text its theme's colour.
_TEMPLATE = go.layout.Template(
    layout={
        "font": {"size": 14, "color": "#1c1e26", "family": "Helvetica, Arial, sans-serif"},
        "paper_bgcolor": _CLEAR,
        "plot_bgcolor": _CLEAR,
        "modebar": {"bgcolor": _CLEAR, "color": GREY, "activecolor": PALETTE[0]},
        "title": {"x": 0, "xanchor": "left", "font": {"size": 17, "weight": 600}, "pad": {"l": 2}},
        "xaxis": _AXIS | {"showgrid": False},
        "yaxis": _AXIS,
        "legend": {"bgcolor": _CLEAR},
        "colorway": PALETTE,
    },
    data={"bar": [{"marker": {"line": {"width": 0}}}]},
)


def text(value: object, most: int = 48) -> str:
    """A user's text for a chart, where Plotly would otherwise act on HTML tags."""
    words = str(value)
    if len(words) > most:  # long names often differ only at their ends
        words = f"{words[: most - most // 3 - 1]}…{words[-(most // 3) :]}"
    return html.escape(words, quote=False)


def wrapped(value: str, width: int = 28, lines: int = 3) -> str:
    """The same on a few lines."""
    parts = textwrap.wrap(value, width) or [""]
    return "<br>".join(
        text(part, width) for part in [*parts[: lines - 1], " ".join(parts[lines - 1 :])] if part
    )


def class_label(cohort: Cohort, name: str, most: int = 26) -> str:
    """Two long names can look alike once shortened, so plain words stand in for them."""
    names = cohort.class_names
    return text(name) if max(map(len, names)) <= most else PLAIN_CLASSES[names.index(name)]


def class_colours(cohort: Cohort) -> dict[str, str]:
    return dict(zip(filter(None, cohort.class_names), PALETTE, strict=False))


def colour(pipeline: Pipeline) -> str:
    """A harmonizer or recipe has one colour everywhere, and never that of a diagnosis.

    A reference borrows that of its nearest kin, and is drawn hollow or finely dotted.
    """
    harmonizer, classifier = pipeline.methods
    name = classifier.name if classifier.name in RECIPES else harmonizer.name
    name = {WITH_MARKERS: "recommended", WITHOUT_MARKERS: "none"}.get(name, name)
    others = [method for method in ("recommended", *HARMONIZERS) if method != "none"]
    return GREY if name == "none" else PALETTE[2 + others.index(name)]


def dash(pipeline: Pipeline) -> str:
    if pipeline.is_reference:
        return "2px,3px"
    return dict(zip(CLASSIFIERS, _DASHES, strict=False)).get(pipeline.classifier, "solid")


def add_interval(
    figure: go.Figure, name: str, colour: str, mean: Any, low: Any, high: Any, hollow: bool = False
) -> None:
    """A line in a forest plot."""
    marker = {"color": colour, "size": 13, "symbol": "circle-open" if hollow else "circle"}
    figure.add_scatter(
        x=mean.tolist(),
        y=[wrapped(name, 44, 2)],
        mode="markers",
        marker=marker | {"line": {"width": 2 * hollow}},
        error_x=interval_bars(mean, low, high),
        hovertemplate="%{y}: %{x:.3f}<extra></extra>",
    )


def interval_bars(mean: Any, low: Any, high: Any) -> dict[str, Any]:
    return {"array": (high - mean).tolist(), "arrayminus": (mean - low).tolist(), "width": 0}


def name_lines(figure: go.Figure, names: Sequence[str]) -> None:
    """Name the positions 0, 1, ... of the y axis, from the top. The names are escaped already."""
    figure.update_yaxes(
        tickvals=list(range(len(names))),
        ticktext=list(names),
        range=[len(names) - 0.4, -0.6],
        zeroline=False,
        showgrid=False,
    )


def auc_axis(figure: go.Figure) -> None:
    figure.add_vline(0.5, line=DOTTED, annotation_text="chance", annotation_position="top")
    figure.update_xaxes(title="AUC", range=[0, 1.03], dtick=0.25, showgrid=True)


def towards(cohort: Cohort) -> str:
    """The title of an axis whose sign says which diagnosis something points to."""
    unimpaired, impaired = (class_label(cohort, name, 16) for name in cohort.class_names)
    return f"← towards {unimpaired} · towards {impaired} →"


def finish(figure: go.Figure, cohort: Cohort, title: str, reading: str, **layout: Any) -> go.Figure:
    """`reading` is plain text on how to read the chart, which pages and reports put below it.

    The title says so when the data are simulated, since charts travel without their page.
    """
    heading = {"text": title, "subtitle": {"text": "Simulated data" if cohort.simulated else ""}}
    figure.layout.template = _TEMPLATE  # several times faster than update_layout
    figure.layout.title = heading | {"y": 1, "yanchor": "top", "pad": {"t": 14}}
    figure.layout.margin = {"l": 10, "r": 14, "t": 80 if cohort.simulated else 60, "b": 10}
    figure.layout.height, figure.layout.meta = 380, {"reading": reading}
    return figure.update_layout(**layout)


def title_of(figure: go.Figure) -> str:
    return html.unescape(figure.layout.title.text.replace("<br>", " "))


def file_name(figure: go.Figure) -> str:
    """Without an extension. Only plain letters and digits, since a title can hold users' text."""
    return "-".join(re.findall("[a-z0-9]+", title_of(figure).lower()))[:60]


def reading_of(figure: go.Figure) -> str:
    return figure.layout.meta["reading"]
