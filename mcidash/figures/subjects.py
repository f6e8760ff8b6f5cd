"""One pipeline's view of the subjects: everyone's risk, and one person against the cohort."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from mcidash.cohort.cohort import Cohort
from mcidash.evaluate.subjects import FEWEST_SPLITS, MOSTLY
from mcidash.figures import style
from mcidash.figures.markers import medians, titles
from mcidash.figures.shapley import swarm
from mcidash.readable import NOT_DIAGNOSIS

_MARKED = {"color": style.MARKED, "size": 16, "symbol": "diamond"}


def risk_strip(cohort: Cohort, risks: pd.DataFrame, marked: str | None = None) -> go.Figure:
    """Each point has its subject as custom data."""
    figure = go.Figure()

    def add(own: pd.DataFrame, marker: dict[str, Any]) -> None:
        figure.add_scatter(
            x=own.probability.tolist(),
            y=own.y.tolist(),
            mode="markers",
            marker=marker,
            customdata=own.subject.tolist(),
            text=[style.text(subject) for subject in own.subject],
            hovertemplate="%{text}: %{x:.0%}<extra></extra>",
        )

    placed = pd.concat(
        own.assign(y=label + 0.38 * swarm(own.probability.to_numpy(), 0.025))
        for label, own in risks.groupby("label")
    )
    for label, colour in enumerate(style.class_colours(cohort).values()):
        add(placed[placed.label == label], {"color": colour, "size": 10, "opacity": 0.85})
    add(placed[placed.subject == marked], _MARKED)
    figure.add_vline(0.5, line=style.DOTTED)
    unimpaired, impaired = cohort.class_names
    figure.update_xaxes(
        title=f"Held-out risk of {style.class_label(cohort, impaired)}",
        range=[-0.03, 1.03],
        tickformat=".0%",
    )
    figure.update_xaxes(zeroline=False)
    style.name_lines(figure, [style.class_label(cohort, name, 16) for name in cohort.class_names])
    reading = (
        f"Each dot is a subject, in the line of their diagnosis. A perfect model would put all "
        f"{unimpaired} left of the dotted line, and all {impaired} right of it. {NOT_DIAGNOSIS}"
    )
    return style.finish(figure, cohort, "Everyone's held-out risk", reading, showlegend=False)


def risk_in_words(row: Any) -> str:
    called = f"Called wrongly in {round(row.wrong * row.splits)} of {row.splits}."
    if row.splits == 1:
        return f"From the one model that never saw this subject. {called}"
    return (
        f"The mean of {row.splits} models that never saw this subject, which gave from "
        f"{row.lowest:.0%} to {row.highest:.0%}. {called}"
    )


def misclassified_in_words(risks: pd.DataFrame) -> str:
    judged = (risks.splits >= FEWEST_SPLITS).sum()
    if not judged:
        return f"No subject has yet been held out {FEWEST_SPLITS} times. Train more splits."
    return (
        f"{risks.misclassified.sum()} of the {judged} subjects held out at least {FEWEST_SPLITS} "
        f"times are called wrongly in {MOSTLY:.0%} or more of those splits."
    ) + (
        " Their records may be worth a second look, but removing them would only flatter the model."
        * bool(risks.misclassified.any())
    )


def misclassified_table(cohort: Cohort, risks: pd.DataFrame) -> pd.DataFrame:
    """Those that the model is most sure and wrong about come first."""
    wrong = risks[risks.misclassified]
    wrong = wrong.loc[(wrong.probability - wrong.label).abs().sort_values(ascending=False).index]
    columns = {
        "Subject": wrong.subject,
        "Diagnosis": [cohort.class_names[label] for label in wrong.label],
        f"Risk of {cohort.class_names[1]}": wrong.probability.map("{:.0%}".format),
        "Called wrongly": [
            f"{round(r.wrong * r.splits)} of {r.splits}" for r in wrong.itertuples()
        ],
        "Conversations": wrong.subject.map(cohort.subject.value_counts()),
    }
    return pd.DataFrame(columns)


def profile(cohort: Cohort, subject: str, markers: Sequence[str]) -> go.Figure:
    """In percentiles of the subjects' medians, so that markers of any unit share one axis."""
    values = medians(cohort, list(markers))
    places = 100 * (values.rank() - 0.5) / values.count()
    diagnosis, figure = cohort.subject_diagnosis, go.Figure()
    for shift, (name, colour) in zip((-0.2, 0.2), style.class_colours(cohort).items(), strict=True):
        low, middle, high = (places[diagnosis == name].quantile(q) for q in (0.25, 0.5, 0.75))
        figure.add_scatter(
            x=middle.tolist(),
            y=[line + shift for line in range(len(markers))],
            name=style.class_label(cohort, name, 16),
            mode="markers",
            marker={"color": colour, "size": 8},
            error_x=style.interval_bars(middle, low, high) | {"thickness": 3},
            hoverinfo="skip",
        )
    figure.add_scatter(
        x=places.loc[subject].tolist(),
        y=list(range(len(markers))),
        name=style.text(subject, 20),
        mode="markers",
        marker=_MARKED,
        customdata=values.loc[subject].tolist(),
        hovertemplate="Median %{customdata:.4g}, percentile %{x:.0f}<extra></extra>",
    )
    figure.update_xaxes(title="Percentile among subjects", range=[-4, 104], dtick=25, showgrid=True)
    known = titles(cohort)
    style.name_lines(figure, [style.wrapped(known[marker], 26, 2) for marker in markers])
    reading = (
        "The diamond is this subject, in the markers that moved their risk most. The lines hold "
        "the middle half of each diagnosis, with a dot at its median."
    )
    title, height = "Their markers against the cohort's", 240 + 36 * len(markers)
    return style.finish(figure, cohort, title, reading, legend=style.LEGEND_BELOW, height=height)


def risk_over_time(cohort: Cohort, risk: pd.Series, when: pd.Series) -> go.Figure:
    """`risk` and `when` are by row, and `when` is named for its axis."""
    figure = _over_time(risk, when, "%{y:.0%}")
    figure.add_hline(0.5, line=style.DOTTED)
    figure.update_yaxes(title="Held-out risk", range=[-0.03, 1.03], tickformat=".0%")
    reading = (
        "Each dot is one conversation. Single conversations are noisy, so look at the level more "
        f"than at the ups and downs. {NOT_DIAGNOSIS}"
    )
    return style.finish(figure, cohort, "Risk in each conversation", reading, showlegend=False)


def marker_over_time(cohort: Cohort, marker: str, when: pd.Series) -> go.Figure:
    values = cohort.markers[marker]
    figure = _over_time(values, when, "%{y:.4g}")
    for name, colour in style.class_colours(cohort).items():
        figure.add_scatter(
            x=[when.min(), when.max()],
            y=[values[cohort.diagnosis == name].median()] * 2,
            name=f"Median of {style.class_label(cohort, name, 16)}",
            mode="lines",
            line={"color": colour, "dash": "dash"},
        )
    reading = (
        "Each dot is one of this subject's conversations. The dashed lines are the typical "
        "conversation of each diagnosis."
    )
    title = f"{style.text(titles(cohort)[marker], 30)} in each conversation"
    return style.finish(figure, cohort, title, reading, legend=style.LEGEND_BELOW)


def what_if_curve(cohort: Cohort, curve: pd.DataFrame, marker: str) -> go.Figure:
    figure, actual = go.Figure(), curve[curve.actual]
    for part, look in (
        (curve, {"mode": "lines", "line": {"color": style.GREY, "width": 3}}),
        (actual, {"mode": "markers", "marker": _MARKED}),
    ):
        hover = "%{x:.4g}: %{y:.0%}<extra></extra>"
        figure.add_scatter(x=part.value, y=part.probability, hovertemplate=hover, **look)
    figure.add_hline(0.5, line=style.DOTTED)
    figure.update_xaxes(title="This subject's median, had it been")
    figure.update_yaxes(title="Held-out risk", range=[-0.03, 1.03], tickformat=".0%")
    reading = (
        "The diamond is this subject as they are. The line is what the same models would say if "
        "this marker alone were different, across the cohort's range. It is no forecast of what a "
        f"change in their speech would do. {NOT_DIAGNOSIS}"
    )
    title = f"What if {style.text(titles(cohort)[marker], 40)} were different?"
    return style.finish(figure, cohort, title, reading, showlegend=False)


def _over_time(values: pd.Series, when: pd.Series, shown: str) -> go.Figure:
    order = when.dropna().sort_values(kind="stable")
    figure = go.Figure(
        go.Scatter(
            x=order.tolist(),
            y=values[order.index].tolist(),
            mode="lines+markers",
            line={"color": style.MARKED, "width": 1},
            marker={"size": 8},
            showlegend=False,
            hovertemplate=f"%{{x}}: {shown}<extra></extra>",
        )
    )
    return figure.update_xaxes(title=style.text(when.name), zeroline=False)
