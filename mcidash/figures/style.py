"""Colours, names and layout that every figure shares."""

import html
import textwrap
from typing import Any

import plotly.graph_objects as go

from mcidash.classify import CLASSIFIERS, RECIPES
from mcidash.cohort.cohort import Cohort
from mcidash.evaluate.presets import Pipeline
from mcidash.harmonize import HARMONIZERS

GREY = "#8a8f98"
# Okabe and Ito's colours for colour-blind readers, then four of Paul Tol's.
PALETTE = [
    "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9",
    "#882255", "#6F5BD0", "#999933", "#44AA99",
]  # fmt: skip
_DASHES = ["solid", "dash", "dot", "dashdot", "longdash"]


def text(value: object, most: int = 48) -> str:
    """A user's text for a chart, where Plotly would otherwise act on HTML tags."""
    words = str(value)
    return html.escape(words if len(words) <= most else words[: most - 1] + "…", quote=False)


def wrapped(value: str, width: int = 28) -> str:
    """The same on up to three lines."""
    return "<br>".join(map(text, textwrap.wrap(value, width, max_lines=3, placeholder="…")))


def class_colours(cohort: Cohort) -> dict[str, str]:
    return dict(zip(cohort.class_names, PALETTE, strict=False))


def colour(pipeline: Pipeline) -> str:
    """A harmonizer or recipe has one colour everywhere, and never that of a diagnosis."""
    harmonizer, classifier = pipeline.methods
    name = classifier.name if classifier.name in RECIPES else harmonizer.name
    return [GREY, *PALETTE[2:]][[*HARMONIZERS, *RECIPES].index(name)]


def dash(pipeline: Pipeline) -> str:
    return dict(zip(CLASSIFIERS, _DASHES, strict=False)).get(pipeline.classifier, "solid")


def add_interval(
    figure: go.Figure, name: str, colour: str, mean: Any, low: Any, high: Any, hollow: bool = False
) -> None:
    """A line in a forest plot."""
    figure.add_scatter(
        x=mean.tolist(),
        y=[text(name, 200)],
        mode="markers",
        marker={"color": colour, "size": 12, "symbol": "circle-open" if hollow else "circle"},
        error_x=interval_bars(mean, low, high),
        hovertemplate="%{y}: %{x:.3f}<extra></extra>",
    )


def interval_bars(mean: Any, low: Any, high: Any) -> dict[str, Any]:
    return {"array": (high - mean).tolist(), "arrayminus": (mean - low).tolist(), "width": 0}


def auc_axis(figure: go.Figure) -> None:
    line = {"dash": "dot", "color": GREY}
    figure.add_vline(0.5, line=line, annotation_text="chance", annotation_position="top")
    figure.update_xaxes(title="AUC", range=[0, 1.02], dtick=0.1, showgrid=True)


def finish(
    figure: go.Figure, cohort: Cohort, title: str, reading: str = "", **layout: Any
) -> go.Figure:
    """`reading` is plain text on how to read the chart, which pages and reports put below it.

    The title says so when the data are simulated, since charts travel without their page.
    """
    heading = {"text": title, "subtitle": {"text": "Simulated data" if cohort.simulated else ""}}
    margin = {"l": 10, "r": 10, "t": 70, "b": 10}
    figure.update_layout(title=heading, margin=margin, height=380, meta={"reading": reading})
    return figure.update_layout(**layout)


def title_of(figure: go.Figure) -> str:
    return html.unescape(figure.layout.title.text.replace("<br>", " "))


def reading_of(figure: go.Figure) -> str:
    return figure.layout.meta["reading"]
