"""The Subjects page."""

from typing import Any

import pandas as pd
import streamlit as st

from mcidash.evaluate.presets import Pipeline
from mcidash.figures import harmonization, shapley
from mcidash.figures import subjects as figures
from mcidash.readable import NOT_DIAGNOSIS
from mcidash.store.analysis import shap_inspection
from mcidash.ui import cached, results, show
from mcidash.ui.results import Shown
from mcidash.ui.text import plain

_MARKERS, _LISTED, _MAPPED = 8, 30, 1200
_MANY_BLANKS = 0.3
_TABLE_ORDER = "Order in the table"


def explore(shown: Shown) -> None:
    cohort = shown.cohort
    with results.controls():
        pipeline = results.pick_explained(shown)
        everyone = shown.analysis.subjects
        risks = everyone[everyone.pipeline == pipeline.name]
        wrong = set(risks.subject[risks.misclassified])
        subject = results.pick_subject(shown, sorted(cohort.subject.unique()))
    own = risks[risks.subject == subject]
    _card(shown, subject, own, subject in wrong)
    st.caption("Click a dot in either chart to turn to that subject. Their details are below.")
    left, right = st.columns(2, gap="large")
    with left:
        figure = figures.risk_strip(cohort, risks, subject)
        show.chart(figure, "risks", lambda id_: results.remember_subject(shown, id_))
        show.download(cohort, everyone, "subject-risks", "Download everyone's risk")
    with right:
        _map(shown, pipeline, subject)
    with st.container():
        if not own.empty:
            _explanation(shown, pipeline, subject)

    st.header("Consistently misclassified", anchor=False)
    st.write(figures.misclassified_in_words(risks))
    if wrong:
        table = figures.misclassified_table(cohort, risks).head(_LISTED)
        show.table(cohort, table, "misclassified", risks[risks.misclassified])
        st.caption(f"Up to {_LISTED}, those it is surest about first. {NOT_DIAGNOSIS}")


def _card(shown: Shown, subject: str, own: pd.DataFrame, misclassified: bool) -> None:
    cohort = shown.cohort
    rows = cohort.subject == subject
    facts = [f"diagnosis {cohort.diagnosis[rows].iloc[0]}", f"{rows.sum():,} conversation(s)"]
    facts += [_attribute(values) for _, values in cohort.attributes[rows].items() if values.count()]
    with st.container(border=True):
        if own.empty:
            st.markdown(f"**{plain(subject)}** · {plain(' · '.join(facts))}")
            st.info("No split has held this subject out, so nothing is known. Train more splits.")
            return
        row = next(own.itertuples())
        risk = f"{subject}: {row.probability:.0%} held-out risk of {cohort.class_names[1]}"
        badge = " :red-badge[Consistently misclassified]" * misclassified
        st.markdown(f"**{plain(risk)}** · {plain(' · '.join(facts))}{badge}")
        st.caption(f"{figures.risk_in_words(row)} {NOT_DIAGNOSIS}")
        if (blank := cohort.markers[rows].isna().mean(axis=None)) > _MANY_BLANKS:
            st.warning(
                f"{blank:.0%} of this subject's marker values are blank, and count as the cohort's "
                "median. To that extent, the risk is not about them."
            )


def _attribute(values: pd.Series) -> str:
    numeric = values.dtype.kind == "f"
    return f"{values.name} " + (f"{values.mean():.4g}" if numeric else values.dropna().iloc[0])


def _explanation(shown: Shown, pipeline: Pipeline, subject: str) -> None:
    cohort, order = shown.cohort, list(shown.cohort.markers)
    st.header("Why the model said so", anchor=False)
    if shown.has(shap_inspection(pipeline), "The reasons"):
        shap = shown.analysis.shap(pipeline)
        own = shap[shap.subject == subject]
        order = list(shapley.ranking(own).index)
        left, right = st.columns(2, gap="large")
        with left:
            show.chart(shapley.waterfall(cohort, own, _MARKERS), "waterfall")
        with right:
            show.chart(figures.profile(cohort, subject, order[:_MARKERS]), "profile")
    several = (cohort.subject == subject).sum() > 1
    st.header("Their conversations over time" if several else "One marker", anchor=False)
    controls = results.controls()
    with controls:
        marker = results.pick_marker(shown, order)
    if several:
        _conversations(shown, pipeline, subject, marker, controls)
    if st.toggle("What if this marker were different?", key="what_if", persist_state="session"):
        _what_if(shown, pipeline, subject, marker)


def _what_if(shown: Shown, pipeline: Pipeline, subject: str, marker: str) -> None:
    if shown.cohort.markers[marker][shown.cohort.subject == subject].isna().all():
        st.info("This subject has no value of this marker.")
        return
    curve = cached.what_if(shown.run, shown.status.splits, pipeline.name, subject, marker)
    show.chart(figures.what_if_curve(shown.cohort, curve, marker), "what-if")


def _conversations(
    shown: Shown, pipeline: Pipeline, subject: str, marker: str, controls: Any
) -> None:
    cohort, predictions = shown.cohort, shown.analysis.of(pipeline.name)
    rows = cohort.subject.index[cohort.subject == subject]
    orders = {n: v[rows] for n, v in cached.orderings(shown.study).items() if v[rows].nunique() > 1}
    orders[_TABLE_ORDER] = pd.Series(range(1, len(rows) + 1), rows)
    with controls:
        by = results.pick("In order of", shown, list(orders)) if len(orders) > 1 else _TABLE_ORDER
    when = orders[by].rename(by)
    figure = figures.marker_over_time(cohort, marker, when)
    if pipeline.methods[1].pools_rows:
        show.chart(figure, "marker-over-time")
        st.caption(
            f"“{pipeline.title}” judges all of a subject's conversations together. Pick another "
            "pipeline to see a risk for each."
        )
        return
    own = predictions[predictions.subject == subject]
    left, right = st.columns(2, gap="large")
    with left:
        show.chart(figure, "marker-over-time")
    with right:
        risk = own.groupby("row").probability.mean()
        show.chart(figures.risk_over_time(cohort, risk, when), "risk-over-time")


def _map(shown: Shown, pipeline: Pipeline, subject: str) -> None:
    if not shown.has("tsne-all", "The map"):
        return
    cohort, points = shown.cohort, shown.run.inspection("tsne-all")
    points = points[points.harmonizer == pipeline.harmonizer]
    thinned = points.index.isin(points.sample(min(len(points), _MAPPED), random_state=0).index)
    points = points[thinned | (cohort.subject.loc[points.row] == subject).to_numpy()]

    def clicked(row: Any) -> None:
        results.remember_subject(shown, cohort.subject[int(row)])

    figure = harmonization.tsne_map(cohort, points, cohort.diagnosis, subject)
    show.chart(figure.update_layout(height=380), "map", clicked)
    if not thinned.all():
        st.caption(f"Of other subjects' conversations, about {_MAPPED:,} are drawn at random.")
