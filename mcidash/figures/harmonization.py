"""What a harmonizer did: the paper's Figure 2 and Table 2."""

from itertools import cycle

import pandas as pd
import plotly.graph_objects as go

from mcidash.cohort.bands import groups
from mcidash.cohort.cohort import Cohort
from mcidash.figures import style
from mcidash.readable import mean_sd

_PROBE_TITLES = {"logistic": "Logistic regression", "mlp": "Neural network", "trees": "Trees"}
_SUBJECT_TITLES = {"seen": "Seen in training", "unseen": "Held out"}
_MAX_LEGEND = 12


def colourings(cohort: Cohort) -> dict[str, pd.Series]:
    """The ways to colour the points, by title."""
    choices = {"Subject": cohort.subject, "Diagnosis": cohort.diagnosis}
    for name, values in cohort.attributes.items():
        choices[f"{name} (covariate)" if name in choices else name] = groups(values, cohort.subject)
    return choices


def tsne_map(cohort: Cohort, points: pd.DataFrame, colouring: pd.Series, title: str) -> go.Figure:
    group = colouring.loc[points.row].astype("category").cat.remove_unused_categories()
    names, fixed = group.cat.categories, style.class_colours(cohort)
    colours = fixed if set(names) <= set(fixed) else dict(zip(names, cycle(style.PALETTE)))
    subject, diagnosis = cohort.subject.loc[points.row], cohort.diagnosis.loc[points.row]
    hover = [
        f"{style.text(who)}, {style.text(what)}{', held out' if held else ''}"
        for who, what, held in zip(subject, diagnosis, points.held_out, strict=True)
    ]
    points = points.assign(hover=hover, group=group.to_numpy())
    points = points.assign(colour=points.group.map(colours))
    listed = len(names) <= _MAX_LEGEND
    parts = dict(list(points.groupby("group" if listed else "colour")))
    scatter = go.Scattergl if len(points) > 2000 else go.Scatter
    figure = go.Figure()
    for name in names if listed else parts:
        part = parts[name]
        figure.add_trace(
            scatter(
                x=part.x.astype("float32"),
                y=part.y.astype("float32"),
                name=style.text(name, 24),
                mode="markers",
                marker={"color": part.colour.iloc[0], "size": 4 if len(points) > 2000 else 7},
                opacity=0.8,
                text=part.hover,
                hoverinfo="text",
            )
        )
    figure.update_xaxes(visible=False).update_yaxes(visible=False)
    legend = {"orientation": "h", "y": 0, "itemsizing": "constant"}
    return style.finish(figure, cohort, title, showlegend=listed, legend=legend, height=480)


def identification_table(identification: pd.DataFrame) -> pd.DataFrame:
    lines = []
    for (subjects, harmonizer), part in identification.groupby(
        ["subjects", "harmonizer"], sort=False
    ):
        first = part.iloc[0]
        lines.append(
            {
                "Subjects": f"{_SUBJECT_TITLES[subjects]} ({first['count']:.0f})",
                "Markers": "Before" if harmonizer == "none" else f"After {harmonizer}",
                "Chance": f"{first.chance:.2f}",
            }
            | {_PROBE_TITLES[row.probe]: mean_sd(row.mean, row.sd) for row in part.itertuples()}
        )
    return pd.DataFrame(lines).sort_values("Subjects", kind="stable")
