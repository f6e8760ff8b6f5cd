"""The charts of the lessons, with few elements and large type, for a projector."""

from typing import Any

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from mcidash.cohort.cohort import Cohort
from mcidash.evaluate.presets import pair
from mcidash.figures import style
from mcidash.fitting import scaling
from mcidash.markers.catalog import PAPER_MARKERS
from mcidash.steps import Array
from mcidash.teach import augmenting
from mcidash.teach.augmenting import Augmenting
from mcidash.teach.harmonizing import Harmonizing, nuisance_of
from mcidash.teach.population import PLOTTED, place, turn
from mcidash.teach.sampling import Sampling
from mcidash.teach.speaking import Speaking
from mcidash.teach.splitting import NEW, SPLITS, Splitting

_COLOURS = style.PALETTE[2:]  # those of no diagnosis
_SPEAKERS = 6  # as many as a chart can show apart
_X, _Y = (PAPER_MARKERS[name].title.split(" (")[0] for name in PLOTTED)


def held_out_rows(lesson: Splitting) -> go.Figure:
    cohort, ways = lesson.cohort, list(lesson.tested)
    figure = make_subplots(1, 2, shared_yaxes=True, horizontal_spacing=0.06)
    subject, conversation = place(cohort), turn(cohort)
    for column, by in enumerate(ways, 1):
        tested = np.zeros((subject.max() + 1, conversation.max() + 1), int)
        tested[subject, conversation] = lesson.tested[by]
        scale = ["rgba(138,143,152,0.35)", _COLOURS[1]]
        grid = go.Heatmap(z=tested, colorscale=scale, showscale=False, hoverinfo="skip")
        figure.add_trace(grid.update(xgap=1, ygap=1), 1, column)
        figure.update_xaxes(title=f"<b>Split by {by}</b>", col=column)
    figure.update_xaxes(showticklabels=False, showgrid=False, zeroline=False)
    figure.update_yaxes(showticklabels=False, showgrid=False, zeroline=False)
    reading = (
        "Each line is a subject, each cell a conversation. Grey ones train; coloured ones test."
    )
    return _finish(figure, cohort, "What is held out for the test", reading, yaxis_title="Subjects")


def reported_aucs(lesson: Splitting) -> go.Figure:
    aucs = {f"Split by<br>{by}": value for by, value in lesson.reported.items()}
    aucs["Truth, in<br>new people"] = lesson.truth
    figure = go.Figure()
    figure.add_bar(
        x=list(aucs),
        y=list(aucs.values()),
        marker_color=[_COLOURS[1], _COLOURS[0], style.GREY],
        text=[f"{value:.2f}" for value in aucs.values()],
        textposition="inside",
        insidetextanchor="middle",
        textfont_size=22,
        hoverinfo="skip",
    )
    figure.add_hline(lesson.truth, line={"dash": "dot", "color": style.GREY}, layer="below")
    figure.update_yaxes(title="AUC (chance: 0.5)", range=[0, 1.02], dtick=0.25)
    reading = (
        f"Means over {SPLITS} splits. The truth is how the by-row models score {NEW} new people."
    )
    return _finish(figure, lesson.cohort, "The AUC you would report", reading)


def speakers(lesson: Speaking) -> go.Figure:
    cohort, figure = lesson.cohort, go.Figure()
    x = cohort.markers[PLOTTED].to_numpy()
    points = scaling.apply(scaling.fit(x), x)
    for speaker in range(_SPEAKERS):
        own = place(cohort) == speaker
        name = cohort.diagnosis[own].iloc[0]
        star = _star(points[own], style.class_colours(cohort)[name])
        figure.add_trace(star.update(name=name, legendgroup=name, showlegend=speaker < 2))
    figure.update_xaxes(title=_X, zeroline=False).update_yaxes(title=_Y, zeroline=False)
    reading = (
        "Each star joins one speaker's conversations to their average. "
        "Impairment lowers both markers."
    )
    return _finish(figure, cohort, f"{_SPEAKERS} speakers, two markers", reading)


def _star(points: Array, colour: str) -> go.Scatter:
    x, y = np.array([end for point in points for end in (points.mean(axis=0), point)]).T
    marker = {"size": [14, 5] * len(points), "opacity": 1, "line_width": 0}
    line = {"color": colour, "width": 0.6}
    return go.Scatter(x=x, y=y, mode="lines+markers", line=line, marker=marker, hoverinfo="skip")


def _cloud(points: Array, colour: str) -> go.Scatter:
    marker = {"color": colour, "size": 7, "opacity": 0.75}
    return go.Scatter(
        x=points[:, 0], y=points[:, 1], mode="markers", marker=marker, hoverinfo="skip"
    )


def subject_scores(lesson: Speaking) -> go.Figure:
    cohort, figure = lesson.cohort, go.Figure()
    for label, (name, colour) in enumerate(style.class_colours(cohort).items()):
        scores, bins = lesson.scores[cohort.subject_labels == label], {"start": 0, "size": 0.05}
        figure.add_histogram(x=scores, name=name, marker_color=colour, xbins=bins, opacity=0.7)
    figure.update_xaxes(title="The model's score for impairment", range=[0, 1])
    return _finish(
        figure,
        cohort,
        f"Detection in new subjects: AUC {lesson.auc:.2f}",
        "The more the two diagnoses overlap, the more subjects the model gets wrong.",
        barmode="overlay",
        yaxis_title="Subjects",
    )


def before_and_after(lesson: Harmonizing) -> go.Figure:
    nuisance, figure = nuisance_of(lesson.harmonizer), make_subplots(1, 2, horizontal_spacing=0.1)
    few = nuisance == "speaker"
    shown = lesson.group < _SPEAKERS if few else turn(lesson.cohort) == 0
    before, after = (view.x[PLOTTED].to_numpy() for view in (lesson.before, lesson.after))
    for column, (when, points) in enumerate([("Before", before), ("After", after)], 1):
        for group, colour in zip(np.unique(lesson.group[shown]), _COLOURS, strict=False):
            trace = (_star if few else _cloud)(points[shown & (lesson.group == group)], colour)
            trace.update(
                name=str(group), legendgroup=str(group), showlegend=column == 1 and not few
            )
            figure.add_trace(trace, 1, column)
        # One scale for both, unless the markers have outgrown it.
        both = np.vstack([before[shown], (points if lesson.blown_up else after)[shown]])
        across, up = np.column_stack([both.min(axis=0) - 0.2, both.max(axis=0) + 0.2])
        figure.update_xaxes(title=f"<b>{when}</b>", range=across, zeroline=False, col=column)
        figure.update_yaxes(range=up, zeroline=False, col=column)
    reading = (
        f"Dots are new conversations: {_X.lower()} across, {_Y.lower()} up. "
        f"The more the colours mix, the less the {nuisance} shows."
    )
    return _finish(figure, lesson.cohort, f"Two markers, coloured by {nuisance}", reading)


def guesses(lesson: Harmonizing) -> go.Figure:
    nuisance, figure = nuisance_of(lesson.harmonizer), go.Figure()
    shares = [lesson.before.guessed, lesson.after.guessed, lesson.chance]
    figure.add_bar(
        x=["Before", "After", "Blind<br>guess"],
        y=shares,
        marker_color=[style.GREY, _colour(lesson), style.GREY],
        marker_pattern_shape=["", "", "/"],
        text=[f"{share:.0%}" for share in shares],
        textposition="outside",
        hoverinfo="skip",
    )
    figure.update_yaxes(range=[0, 1.15], tickformat=".0%", dtick=0.25)
    reading = "Right guesses by a model that reads all the markers."
    return _finish(figure, lesson.cohort, f"Guessing the {nuisance}", reading)


def collapse(lesson: Harmonizing) -> go.Figure:
    figure, epochs = go.Figure(), np.arange(1, len(lesson.history) + 1)
    line = {"color": _colour(lesson), "width": 3}
    figure.add_scatter(x=epochs, y=lesson.history, mode="lines+markers", line=line, name="")
    figure.add_hline(1, line={"dash": "dot", "color": style.GREY})
    figure.update_xaxes(title="Epoch (pass over the data)", range=[0, len(epochs) + 1])
    figure.update_yaxes(title="Mean squared change", range=[0, 1.1 * max(*lesson.history, 2)])
    reading = "Erasing every marker would score 1 (dotted)."
    return _finish(figure, lesson.cohort, "Change of the markers", reading)


def _colour(lesson: Harmonizing) -> str:
    return style.colour(pair(lesson.harmonizer, "logistic"))


def studies(lesson: Sampling) -> go.Figure:
    figure = go.Figure()
    kinds = [("Holds the truth", True, _COLOURS[0]), ("Misses it", False, _COLOURS[1])]
    for name, covers, colour in kinds:
        part = lesson.studies[lesson.covers == covers]
        figure.add_scatter(
            x=part.index + 1,
            y=part.auc,
            name=name,
            mode="markers",
            marker={"color": colour, "size": 9, "symbol": "circle" if covers else "diamond"},
            error_y=style.interval_bars(part.auc, part.low, part.high),
            hovertemplate="Study %{x}: %{y:.2f}<extra></extra>",
        )
    for level, name, dash in ((lesson.truth, "truth", "solid"), (0.5, "chance", "dot")):
        line = {"color": style.GREY, "dash": dash}
        figure.add_hline(level, line=line, annotation_text=name, annotation_position="right")
    lowest = min(0.2, lesson.studies.low.min())
    figure.update_xaxes(title="Study").update_yaxes(title="AUC", range=[lowest, 1.04])
    return _finish(
        figure,
        lesson.cohort,
        f"{len(lesson.studies)} studies of one model, each with {lesson.tested} test subjects",
        "Each dot is the AUC that one study would publish, and its line the 95% interval. "
        "Only the luck of who was tested sets them apart.",
        margin_r=70,
        showlegend=True,
    )


def gains(lesson: Augmenting) -> go.Figure:
    figure, needs = go.Figure(), {augmenting.MEASURED: "needs a scan"}
    for (name, way), colour in zip(augmenting.WAYS.items(), _COLOURS, strict=False):
        each, label = lesson.gains[name], f"<b>{way}</b><br>{needs.get(name, 'language only')}"
        figure.add_bar(
            x=[each.mean()], y=[label], orientation="h", marker_color=colour, opacity=0.5
        )
        dots = {"color": style.GREY, "size": 9}
        figure.add_scatter(x=each, y=[label] * len(each), mode="markers", marker=dots)
    figure.update_traces(hovertemplate="%{x:+.3f}<extra></extra>")
    figure.add_vline(0, line_color=style.GREY)
    span = [min(-0.15, lesson.gains.min(axis=None)), max(0.3, lesson.gains.max(axis=None))]
    figure.update_xaxes(title="Change in AUC", range=np.add(span, [-0.01, 0.01]), showgrid=True)
    return _finish(
        figure,
        lesson.modalities.main,
        "What imaging adds to language alone",
        f"Each dot is one of {augmenting.STUDIES} studies, scored on {augmenting.NEW} new "
        "subjects, and each bar their mean. A synthesized scan is computed from the language, "
        "so it holds no news about the person.",
        showlegend=False,
        bargap=0.4,
        yaxis_autorange="reversed",
    )


def _finish(
    figure: go.Figure, cohort: Cohort, title: str, reading: str, **layout: Any
) -> go.Figure:
    for update in (figure.update_xaxes, figure.update_yaxes):
        update(tickfont_size=15, title_font_size=15, title_standoff=8, fixedrange=True)
    legend = {"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom"}
    figure.update_layout(font_size=15, legend=legend, legend_font_size=15)
    return style.finish(figure, cohort, title, reading, height=320, **layout)
