"""SHAP values of one pipeline: for all subjects, for one marker, and for one subject."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mcidash.cohort.cohort import Cohort
from mcidash.figures import style
from mcidash.figures.markers import medians, titles
from mcidash.readable import NOT_DIAGNOSIS, number
from mcidash.steps import Array

# Low to high. Blue and orange would read as the diagnoses.
_LOW_TO_HIGH = [[0, style.PALETTE[3]], [0.5, style.GREY], [1, style.PALETTE[7]]]
_REVERSED = (
    "By itself, this marker points the other way: the model uses it to offset markers that overlap "
    "with it."
)
_MOST_DOTS = 500  # subjects in a line of the beeswarm


def ranking(shap: pd.DataFrame) -> pd.Series:
    """Each marker's mean absolute share of the probability, largest first."""
    means = shap.probability.abs().groupby(shap.marker, sort=False).mean()
    return means.sort_values(ascending=False, kind="stable")


def _of_marker(cohort: Cohort, shap: pd.DataFrame, marker: str) -> pd.DataFrame:
    """By subject: their points of risk, their median of the marker, and their diagnosis."""
    own = shap[shap.marker == marker].set_index("subject")
    columns = {
        "points": 100 * own.probability,
        "value": medians(cohort, marker),
        "diagnosis": cohort.subject_diagnosis,
    }
    return pd.DataFrame(columns, own.index)


def _reversed(cohort: Cohort, table: pd.DataFrame) -> bool:
    """Whether the model clearly uses a marker against the way that the diagnoses differ in it."""
    ranks = table[["value", "points"]].assign(impaired=table.diagnosis == cohort.class_names[1])
    with_value = ranks.corr("spearman").value
    return bool(
        with_value.points * with_value.impaired < 0
        and with_value.abs().min() > 2 / np.sqrt(len(table))
    )


def swarm(x: Array, width: float) -> Array:
    """Offsets from −1 to 1 that spread out the points within `width` of each other."""
    turn = pd.Series(x).groupby(np.round(x / (width or 1))).cumcount().to_numpy()
    offsets = (turn + 1) // 2 * np.where(turn % 2, 1, -1)
    return offsets / max(np.abs(offsets).max(initial=0), 3)


def beeswarm(cohort: Cohort, shap: pd.DataFrame, count: int) -> go.Figure:
    top, known = ranking(shap).index[:count], titles(cohort)
    parts = [_of_marker(cohort, shap, marker) for marker in top]
    flipped = [_reversed(cohort, part) for part in parts]
    parts = [part.sample(min(len(part), _MOST_DOTS), random_state=0) for part in parts]
    width = np.ptp(np.concatenate([part.points for part in parts])) / 80
    dots = pd.concat(
        part.assign(
            y=line + 0.36 * swarm(part.points.to_numpy(), width),
            shade=part.value.rank(pct=True).fillna(0.5),
        )
        for line, part in enumerate(parts)
    )
    bar = {"tickvals": [0.02, 0.98], "ticktext": ["Low", "High"], "thickness": 12}
    bar |= {"title": {"text": "Subject's value of the marker", "side": "right"}, "outlinewidth": 0}
    shades = {"color": dots.shade.round(2).tolist(), "cmin": 0, "cmax": 1, "colorbar": bar}
    figure = go.Figure(
        go.Scatter(
            x=dots.points.round(3).tolist(),
            y=dots.y.round(3).tolist(),
            mode="markers",
            marker=shades | {"colorscale": _LOW_TO_HIGH, "size": 7},
            text=[f"{style.text(who)}, value {value:.4g}" for who, value in dots.value.items()],
            hovertemplate="%{text}: %{x:+.1f} points<extra></extra>",
        )
    )
    figure.add_vline(0, line=style.DOTTED)
    figure.update_xaxes(title=f"Points of risk (SHAP)<br>{style.towards(cohort)}", zeroline=False)
    names = [style.wrapped(known[marker], 30, 2) for marker in top]
    style.name_lines(
        figure, [name + " †" * flip for name, flip in zip(names, flipped, strict=True)]
    )
    reading = (
        "Each dot is a subject: how many percentage points this marker added to or took from their "
        "held-out risk, given their other markers. Red dots on the right mean that the model takes "
        f"high values for {cohort.class_names[1]}. This describes the model, and shows no cause."
    ) + f" † {_REVERSED}" * any(flipped)
    title = "How each marker moves the subjects' risk"
    return style.finish(figure, cohort, title, reading, height=max(380, 170 + 40 * len(top)))


def dependence(cohort: Cohort, shap: pd.DataFrame, marker: str) -> go.Figure:
    figure, table = go.Figure(), _of_marker(cohort, shap, marker)
    for name, colour in style.class_colours(cohort).items():
        own = table[table.diagnosis == name]
        figure.add_scatter(
            x=own.value.tolist(),
            y=own.points.tolist(),
            name=style.class_label(cohort, name),
            mode="markers",
            marker={"color": colour, "size": 9},
            text=[style.text(subject) for subject in own.index],
            hovertemplate="%{text}: %{y:+.1f} points<extra></extra>",
        )
    figure.add_hline(0, line=style.DOTTED)
    figure.update_xaxes(title="Subject's median").update_yaxes(title="Points of risk (SHAP)")
    reading = (
        "Each dot is a subject. Above the dotted line, their value of this marker raised their "
        "risk. Dots at one value differ because of the spread of their conversations and their "
        "other markers."
    ) + f" {_REVERSED}" * _reversed(cohort, table)
    title = f"{style.text(titles(cohort)[marker], 40)}, and its effect on the risk"
    return style.finish(figure, cohort, title, reading, height=400)


def waterfall(cohort: Cohort, own: pd.DataFrame, count: int) -> go.Figure:
    """From one subject's rows."""
    shares, base = own.set_index("marker").probability, own.base_probability.iloc[0]
    top, known = ranking(own).index[:count], titles(cohort)
    steps, names = list(shares[top]), [style.wrapped(known[marker], 26, 2) for marker in top]
    if rest := len(shares) - len(top):
        steps, names = [*steps, shares.drop(top).sum()], [*names, f"{rest:,} other markers"]
    ends = base + np.cumsum([0, *steps])
    lower, higher = style.class_colours(cohort).values()
    figure = go.Figure(
        go.Bar(
            x=steps,
            base=ends[:-1].tolist(),
            y=list(range(1, len(steps) + 1)),
            orientation="h",
            marker_color=[higher if step > 0 else lower for step in steps],
            text=["+" * int(step > 0) + number(100 * step, 1) for step in steps],
            textposition="outside",
            cliponaxis=False,
            hoverinfo="skip",
        )
    )
    figure.add_scatter(
        x=ends[[0, -1]].tolist(),
        y=[0, len(steps) + 1],
        mode="markers+text",
        marker={"color": [style.GREY, style.MARKED], "size": 14, "symbol": ["circle", "diamond"]},
        text=[f" {end:.0%}" for end in ends[[0, -1]]],
        textposition="middle right",
        hoverinfo="skip",
    )
    margin = max(0.3 * np.ptp(ends), 0.02)
    span = [ends.min() - margin, ends.max() + margin]
    ticks = np.arange(0, 1.001, 0.05 if np.ptp(span) < 0.3 else 0.1 if np.ptp(span) < 0.7 else 0.25)
    figure.update_xaxes(title="Risk", range=span, tickvals=ticks, tickformat=".0%", showgrid=True)
    style.name_lines(figure, ["<b>With average markers</b>", *names, "<b>This subject</b>"])
    reading = (
        "Start from the model's risk for average markers, which need not be the cohort's average "
        "risk. Each bar adds or takes away percentage points (SHAP values), up to this subject's "
        "held-out risk. Markers that overlap can offset each other. " + NOT_DIAGNOSIS
    )
    title = f"How {style.text(own.subject.iloc[0], 24)} comes to a risk of {ends[-1]:.0%}"
    return style.finish(
        figure, cohort, title, reading, showlegend=False, height=240 + 36 * len(top)
    )
