"""Calibration, net benefit, and the consequences of a threshold."""

import math
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from mcidash.cohort.cohort import Cohort
from mcidash.evaluate.presets import Pipeline
from mcidash.figures import style
from mcidash.readable import TOO_FEW

_MEANINGS = {
    "sensitivity": "Sensitivity\nof {1} are detected",
    "specificity": "Specificity\nof {0} are cleared",
    "ppv": "Positive predictive value\nof those called {1} are so",
    "npv": "Negative predictive value\nof those called {0} are so",
}


def confusion_table(cohort: Cohort, confusion: pd.DataFrame) -> pd.DataFrame:
    unimpaired, impaired = cohort.class_names
    return pd.DataFrame(
        {
            "Diagnosis": [cohort.class_names[label] for label in confusion.label],
            f"Called {impaired}": confusion.called_impaired.map("{:,.1f}".format),
            f"Called {unimpaired}": confusion.called_unimpaired.map("{:,.1f}".format),
        }
    )


def predictive_table(cohort: Cohort, values: pd.DataFrame) -> pd.DataFrame:
    def cell(value: float, low: float, high: float) -> str:
        bounds = "" if math.isnan(low + high) else f"\n{low:.0%} to {high:.0%}"
        return TOO_FEW if math.isnan(value) else f"{value:.0%}{bounds}"

    cells = map(cell, values.value, values.low, values.high)
    measures = [_MEANINGS[metric].format(*cohort.class_names) for metric in values.metric]
    return pd.DataFrame({"Measure": measures, "Value": list(cells)})


def calibration_curve(cohort: Cohort, pipeline: Pipeline, bins: pd.DataFrame) -> go.Figure:
    figure = go.Figure(
        go.Scatter(
            x=bins.predicted,
            y=bins.observed,
            customdata=bins.subjects,
            line={"color": style.colour(pipeline)},
            marker={"size": 10},
            error_y=style.interval_bars(bins.observed, bins.low, bins.high),
            hovertemplate="Said %{x:.0%}, found %{y:.0%}, in %{customdata} subjects<extra></extra>",
        )
    )
    figure.add_shape(type="line", x0=0, y0=0, x1=1, y1=1, line=style.DOTTED)
    axis = {"range": [-0.02, 1.02], "tickformat": ".0%"}
    figure.update_xaxes(title="Predicted probability", **axis)
    figure.update_yaxes(
        title=f"Share who are {style.class_label(cohort, cohort.class_names[1])}", **axis
    )
    reading = (
        "Each dot is a group with similar predictions. On the dotted line, the probabilities mean "
        "what they say: of those given 70%, seven in ten are impaired."
    )
    return style.finish(figure, cohort, "Calibration, with 95% intervals", reading, height=420)


def brier_in_words(row: Any) -> str:
    bounds = "" if math.isnan(row.low) else f" (95% interval {row.low:.3f} to {row.high:.3f})"
    return (
        f"The Brier score, the probabilities' mean squared error, is {row.brier:.3f}{bounds}. "
        f"Lower is better; giving everyone the same probability scores {row.base_rate_brier:.3f}."
    )


def decision_curve(cohort: Cohort, pipeline: Pipeline, curve: pd.DataFrame) -> go.Figure:
    figure = go.Figure()
    for name, y, line in (
        (
            "Refer by the model",
            curve.net_benefit,
            {"color": style.colour(pipeline), "width": 3},
        ),
        ("Refer everyone", curve.treat_all, {"color": style.GREY, "dash": "dash"}),
        ("Refer nobody", 0 * curve.threshold, style.DOTTED),
    ):
        figure.add_scatter(x=curve.threshold, y=y, name=name, mode="lines", line=line)
    top = 1.1 * max(curve.treat_all.max(), curve.net_benefit.max())
    figure.update_xaxes(
        title="Probability at which you would refer", tickformat=".0%", range=[0, 1]
    )
    figure.update_yaxes(title="Net benefit", range=[-top / 4, top], hoverformat=".3f")
    reading = (
        "Net benefit is the share rightly referred, less the false alarms weighted by how much you "
        "mind them. The model helps where it lies above both other lines, if impairment is as "
        "common as in this cohort."
    )
    title = "Decision curve: would the model help?"
    return style.finish(figure, cohort, title, reading, height=420, legend=style.LEGEND_BELOW)
