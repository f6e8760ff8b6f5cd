"""What a harmonizer did: the paper's Figure 2 and Table 2."""

from itertools import cycle

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mcidash.cohort.bands import groups
from mcidash.cohort.cohort import Cohort
from mcidash.figures import style
from mcidash.harmonize import HARMONIZERS
from mcidash.readable import mean_sd
from mcidash.steps import Array

_PROBE_TITLES = {"logistic": "Logistic regression", "mlp": "Neural network", "trees": "Trees"}
_SUBJECT_TITLES = {"seen": "Seen in training", "unseen": "Held out"}
_MAX_LEGEND = 12
_CROWDED = 1000  # points; more are drawn smaller
_MANY = 2000  # and more than these with WebGL
_SYMBOLS = ["circle", "square", "triangle-up"]


def colourings(cohort: Cohort) -> dict[str, pd.Series]:
    """The ways to colour the points, by title."""
    choices = {"Subject": cohort.subject, "Diagnosis": cohort.diagnosis}
    if not cohort.labelled:
        del choices["Diagnosis"]
    for name, values in cohort.attributes.items():
        choices[f"{name} (covariate)" if name in choices else name] = groups(values, cohort.subject)
    return choices


def heading(harmonizer: str) -> str:
    if harmonizer == "none":
        return "Before harmonization"
    return f"After “{HARMONIZERS[harmonizer].full_title}”"


def tsne_map(
    cohort: Cohort,
    points: pd.DataFrame,
    colouring: pd.Series,
    marked: str | None = None,
    *,
    vector: bool = False,
) -> go.Figure:
    """One harmonizer's points, each with its row as custom data. One subject may be `marked`.

    A `vector` drawing prints sharply, but is slow with many points.
    """
    group = colouring.loc[points.row].astype("category").cat.remove_unused_categories()
    names, fixed = group.cat.categories, style.class_colours(cohort)
    palette = style.PALETTE[2:] + style.PALETTE[:2]
    colours = dict(zip(names, cycle(palette)))
    if set(names) <= set(fixed):
        names, colours = [name for name in fixed if name in names], fixed
    codes, ids = pd.factorize(cohort.subject.loc[points.row])
    about = [f"{style.text(id_)}, {style.text(cohort.subject_diagnosis[id_])}" for id_ in ids]
    hover = np.array([about, [f"{words}, held out" for words in about]], object)
    hover = hover[points.held_out.to_numpy(int), codes]
    x, y, rows = points.x.to_numpy("float32"), points.y.to_numpy("float32"), points.row.to_numpy()
    listed, many = len(names) <= _MAX_LEGEND, len(points) > _MANY
    parts = points.groupby((group if listed else group.map(colours)).to_numpy()).indices
    figure, kind = go.Figure(), "scattergl" if many and not vector else "scatter"

    def add(own: Array, name: str, marker: dict[str, object], opacity: float) -> None:
        where = {"x": x[own], "y": y[own], "text": hover[own], "customdata": rows[own]}
        look = {"mode": "markers", "marker": marker, "opacity": opacity, "hoverinfo": "text"}
        figure.add_trace({"type": kind, "name": name} | where | look)

    for name, symbol in zip(names if listed else parts, cycle(_SYMBOLS)):
        size = 4 if len(points) > _CROWDED else 9
        marker = {"color": colours[name] if listed else name, "size": size, "symbol": symbol}
        shown = style.class_label(cohort, name) if colours is fixed else style.text(name, 24)
        add(parts[name], shown, marker, 0.95 if marked is None else 0.5)
    if marked in ids:
        marker = {"color": style.MARKED, "size": 11, "symbol": "diamond"}
        add(codes == ids.get_loc(marked), style.text(marked, 24), marker, 1)
    figure.update_xaxes(visible=False).update_yaxes(visible=False)
    reading = (
        "Each point is a conversation, and similar ones lie together (t-SNE). An island of one "
        "subject means that the markers reveal who is speaking. Distances between islands mean "
        "nothing."
    )
    title = f"Map of conversations: {style.text(heading(points.harmonizer.iloc[0]), 36)}"
    legend = style.LEGEND_BELOW | {"itemsizing": "constant"}
    return style.finish(
        figure, cohort, title, reading, showlegend=listed, legend=legend, height=480
    )


def identification_table(identification: pd.DataFrame) -> pd.DataFrame:
    lines = []
    for (subjects, harmonizer), part in identification.groupby(
        ["subjects", "harmonizer"], sort=False
    ):
        first = part.iloc[0]
        lines.append(
            {
                "Subjects": f"{_SUBJECT_TITLES[subjects]} ({first['count']:.0f})",
                "Markers": heading(harmonizer),
                "Chance": f"{first.chance:.2f}",
            }
            | {_PROBE_TITLES[row.probe]: mean_sd(row.mean, row.sd) for row in part.itertuples()}
        )
    return pd.DataFrame(lines).sort_values("Subjects", kind="stable")
