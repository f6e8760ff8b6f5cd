"""The parts of the Decisions page."""

import streamlit as st

from mcidash.cohort.cohort import Cohort
from mcidash.evaluate.decisions import Decisions
from mcidash.evaluate.presets import Pipeline
from mcidash.figures import decisions as figures
from mcidash.readable import LEVEL_TITLES
from mcidash.ui import show
from mcidash.ui.text import plain


def threshold(cohort: Cohort, scored: Decisions, level: str) -> None:
    units = f"{LEVEL_TITLES[level].lower()}s"
    impaired = plain(cohort.class_names[1])
    left, right = st.columns(2, gap="large")
    with left:
        cut = st.slider(
            f"Call {impaired} above a probability of", 1, 99, 50, format="%d%%", key="threshold",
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
            f"Share who are {impaired} where it would be used", 1, 99,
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
        show.table(cohort, figures.predictive_table(cohort, values), "predictive-values", data)


def curves(cohort: Cohort, pipeline: Pipeline, scored: Decisions, level: str) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        bins, brier = scored.calibration(), scored.brier()
        figure = figures.calibration_curve(cohort, pipeline, bins)
        show.chart(figure, "calibration")
        row = brier.iloc[0]
        st.caption(figures.brier_in_words(row))
        show.download(cohort, bins.assign(brier=row.brier, level=level), "calibration")
    with right:
        curve = scored.net_benefit()
        figure = figures.decision_curve(cohort, pipeline, curve)
        show.chart(figure, "benefit")
        show.download(cohort, curve.assign(level=level), "decision-curve")
