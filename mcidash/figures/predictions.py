"""New subjects' probabilities, and a model's validation on them."""

import math
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from mcidash.cohort.cohort import SIMULATED_PREFIX, Cohort
from mcidash.figures import style
from mcidash.model.info import ModelInfo
from mcidash.model.model import Predictions
from mcidash.model.validation import Validation
from mcidash.readable import METRIC_TITLES, NO_VALUE, NOT_DIAGNOSIS, TOO_FEW, number

_MOST_NAMED = 50  # subjects along an axis


def stand_in(info: ModelInfo, simulated: bool) -> Cohort:
    """A model has no cohort, but figures ask one for its class names and if it is simulated."""
    ids, empty = pd.Series([SIMULATED_PREFIX * simulated]), pd.DataFrame(index=[0])
    return Cohort(empty, ids, pd.Series([0]), empty, None, info.positive, info.negative)


def flag_summary(found: Predictions) -> str:
    return (
        f"{len(found.subjects):,} subject(s) scored, of whom {found.subjects.unlike.sum():,} "
        "flagged as unlike the training cohort."
    )


def risks(cohort: Cohort, scored: pd.DataFrame) -> go.Figure:
    """A dot and an interval for each subject, in the order given."""
    figure, colours = go.Figure(), style.class_colours(cohort)
    named = len(scored) <= _MOST_NAMED
    scored = scored.assign(
        place=range(len(scored)), name=_diagnoses(cohort, scored, "No diagnosis")
    )
    for (name, unlike), own in scored.groupby(["name", "unlike"]):
        colour = colours.get(name, style.GREY)
        figure.add_scatter(
            x=own.place.tolist(),
            y=own.probability.tolist(),
            name=style.text(name) + ", unlike the cohort" * int(unlike),
            mode="markers",
            marker={
                "color": colour,
                "size": 11 if named else 6,
                "symbol": "diamond-open" if unlike else "circle",
            },
            error_y=style.interval_bars(own.probability, own.low, own.high)
            | {"color": colour, "thickness": 2 if named else 0.7},
            text=[f"{style.text(row.subject)}: {_risk(row)}" for row in own.itertuples()],
            hovertemplate="%{text}<extra></extra>",
        )
    figure.update_xaxes(
        title="Subjects, from the highest probability",
        tickvals=scored.place.tolist() if named else [],
        ticktext=[style.text(name, 18) for name in scored.subject] if named else [],
        range=[-1, len(scored)],
        showgrid=False,
        zeroline=False,
    )
    figure.update_yaxes(
        title=f"Probability of {style.class_label(cohort, cohort.class_names[1])}",
        range=[-0.03, 1.03],
        tickformat=".0%",
    )
    reading = (
        "Each dot is a subject, and its line the 95% interval: how far the probability could move "
        "with another training cohort and other conversations. An open diamond is a subject "
        "unlike the training cohort, for whom neither can be trusted."
    )
    title = f"Each subject's probability. {NOT_DIAGNOSIS}"
    legend = bool(scored.label.notna().any() or scored.unlike.any())
    return style.finish(figure, cohort, title, reading, height=440, showlegend=legend)


def risks_table(cohort: Cohort, scored: pd.DataFrame) -> pd.DataFrame:
    trained = scored.in_training.map({True: "The model was fitted on this subject. ", False: ""})
    shown = {
        "Subject": scored.subject,
        "Probability (95% interval)": [_risk(row) for row in scored.itertuples()],
        "Conversations": scored.conversations,
        "Diagnosis": _diagnoses(cohort, scored, NO_VALUE),
        "Caution": (trained + scored.reason).str.strip().replace("", NO_VALUE),
    }
    return pd.DataFrame(shown).drop(columns=[] if scored.label.notna().any() else "Diagnosis")


def validation_heading(info: ModelInfo, validation: Validation) -> str:
    (unimpaired, impaired), names = validation.subjects, info.class_names
    return (
        f"Validation on {unimpaired + impaired:,} subject(s): {impaired:,} {names[1]} and "
        f"{unimpaired:,} {names[0]}. A subject is called {names[1]} above 50%."
    )


def validation_table(validation: Validation, layout: str = "\n{}") -> pd.DataFrame:
    def cell(row: Any) -> str:
        if math.isnan(row.value):
            return NO_VALUE
        bounds = TOO_FEW if math.isnan(row.low) else f"{row.low:.2f} to {row.high:.2f}"
        return number(row.value, 2) + layout.format(bounds)

    titles = METRIC_TITLES | {"brier": "Brier score (lower is better)"}
    cells = {row.metric: cell(row) for row in validation.metrics.itertuples()}
    lines = [(title, cells[metric]) for metric, title in titles.items()]
    return pd.DataFrame(lines, columns=["Measure", "Value (95% interval)"])


def _diagnoses(cohort: Cohort, scored: pd.DataFrame, unknown: str) -> list[str]:
    return [unknown if pd.isna(label) else cohort.class_names[label] for label in scored.label]


def _risk(row: Any) -> str:
    return f"{_percent(row.probability)} ({_percent(row.low)} to {_percent(row.high)})"


def _percent(share: float) -> str:
    """No model is certain, so none is shown as 0% or 100%."""
    return "under 1%" if share < 0.01 else "over 99%" if share > 0.99 else f"{share:.0%}"
