"""The parts of the Decisions page."""

import math

import streamlit as st

from mcidash.cohort.cohort import Cohort
from mcidash.evaluate.decisions import Decisions
from mcidash.evaluate.presets import Pipeline
from mcidash.figures import decisions as figures
from mcidash.readable import LEVEL_TITLES
from mcidash.ui import show


def threshold(cohort: Cohort, scored: Decisions, level: str) -> None:
    units = f"{LEVEL_TITLES[level].lower()}s"
    left, right = st.columns(2, gap="large")
    with left:
        cut = st.slider(
            "Call impaired above a probability of", 1, 99, 50, format="%d%%", key="threshold",
            persist_state="session",
        )  # fmt: skip
        confusion = scored.confusion(cut / 100)
        st.caption(
            f"How the cohort's {units} are called when held out, on average over the splits. "
            "A threshold that you pick by looking at these will do a little worse on new people."
        )
        data = confusion.assign(threshold=cut / 100)
        show.table(cohort, figures.confusion_table(cohort, confusion), "confusion", data)
    with right:
        share = st.slider(
            "Share who are impaired where it would be used", 1, 99,
            min(99, max(1, round(100 * scored.prevalence))), format="%d%%",
            key=f"prevalence_{cohort.fingerprint}", persist_state="session",
        )  # fmt: skip
        values = scored.predictive_values(cut / 100, share / 100)
        st.caption(
            f"In this cohort it is {scored.prevalence:.0%} of {units}. Where impairment is rarer, "
            "more of the alarms are false. The 95% intervals are for the models trained on this "
            "cohort. With a weak signal, those from another can differ more at the same threshold."
        )
        data = values.assign(threshold=cut / 100, prevalence=share / 100)
        show.table(cohort, figures.predictive_table(values), "predictive-values", data)


def curves(cohort: Cohort, pipeline: Pipeline, scored: Decisions, level: str) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        bins, brier = scored.calibration(), scored.brier()
        figure = figures.calibration_curve(cohort, pipeline, bins)
        show.chart(figure, "calibration")
        row = brier.iloc[0]
        bounds = "" if math.isnan(row.low) else f" ({row.low:.3f} to {row.high:.3f})"
        st.caption(
            "On the dotted line, the probabilities mean what they say. The Brier score, their mean "
            f"squared error, is **{row.brier:.3f}**{bounds}. Lower is "
            f"better; giving everyone the same probability scores {row.base_rate_brier:.3f}."
        )
        show.download(cohort, bins.assign(brier=row.brier, level=level), "calibration")
    with right:
        curve = scored.net_benefit()
        figure = figures.decision_curve(cohort, pipeline, curve)
        show.chart(figure, "benefit")
        st.caption(
            "Net benefit is the share rightly referred, less the false alarms weighted by how much "
            "you mind them. The pipeline helps where it lies above both other lines. This assumes "
            "that impairment is as common as in this cohort."
        )
        show.download(cohort, curve.assign(level=level), "decision-curve")
