"""The views of the Markers page."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from mcidash.cohort.demos import TRUE_MARKERS
from mcidash.explain.groups import LEAST_CORRELATION
from mcidash.figures import markers as figures
from mcidash.figures import shapley
from mcidash.figures.harmonization import heading
from mcidash.markers.catalog import PAPER_MARKERS, recognize
from mcidash.store.analysis import IMPORTANCES, shap_inspection
from mcidash.ui import results, show
from mcidash.ui.results import Shown
from mcidash.ui.text import plain

_NO_GROUPS = {
    "family": "Families are known only for the papers' language markers. Try correlated clusters.",
    "cluster": f"No markers correlate by {LEAST_CORRELATION} or more, so each stands alone.",
}


def planted(shown: Shown) -> None:
    if shown.study.info().demo:
        names = ", ".join(PAPER_MARKERS[name].title for name in TRUE_MARKERS)
        st.caption(f"In this simulated cohort, impairment truly affects only these: {names}.")


def _importance(shown: Shown) -> None:
    with results.controls():
        pipeline = results.pick_explained(shown)
        by = results.pick_one("Shuffle each", "grouping", figures.GROUPINGS)
        level, count = results.pick_level(), _pick_count()
    results.note_pooling([pipeline], level)
    if not shown.has(IMPORTANCES[by], "Marker importance"):
        return
    every = shown.analysis.ranking(pipeline, by, level)
    if every.empty:
        st.info(_NO_GROUPS[by])
        return
    top = every.head(count)
    left, right = st.columns(2, gap="large")
    with left:
        title = figures.importance_title(by)
        show.chart(figures.importance_bars(shown.cohort, pipeline, top, title), "importance")
    with right:
        table = figures.importance_table(shown.cohort, top)
        show.table(shown.cohort, table, f"importance-by-{by}-{pipeline.name}", every)


def _before_and_after(shown: Shown) -> None:
    with results.controls():
        both = results.pick_before_and_after(shown)
        level, count = results.pick_level(), _pick_count()
    results.note_pooling(both, level)
    if not shown.has("importance", "Marker importance"):
        return
    before, after = (shown.analysis.ranking(pipeline, level=level) for pipeline in both)
    tops = [before.head(count), after.head(count)]
    for column, pipeline, top in zip(st.columns(2, gap="large"), both, tops, strict=True):
        with column:
            title = f"What the AUC depends on: {heading(pipeline.harmonizer)}"
            figure = figures.importance_bars(shown.cohort, pipeline, top, title, pd.concat(tops))
            show.chart(figure, f"bars-{pipeline.name}")
    show.chart(figures.rank_changes(shown.cohort, before, after, both[1], count), "ranks")
    show.download(shown.cohort, pd.concat([before, after]), "importance-before-and-after")


def _direction(shown: Shown) -> None:
    with results.controls():
        pipeline, count = results.pick_explained(shown), _pick_count()
    if shown.has(shap_inspection(pipeline), "The SHAP values"):
        shap = shown.analysis.shap(pipeline)
        show.chart(shapley.beeswarm(shown.cohort, shap, count), "beeswarm")
        show.download(shown.cohort, shap, f"shap-{pipeline.name}", "Download the SHAP values")


def _one_marker(shown: Shown) -> None:
    cohort = shown.cohort
    with results.controls():
        pipeline = results.pick_explained(shown)
        ready = shap_inspection(pipeline) in shown.status.inspections
        shap = shown.analysis.shap(pipeline) if ready else None
        order = cohort.markers.columns if shap is None else shapley.ranking(shap).index
        marker = results.pick_marker(shown, list(order))
    _define(shown, marker)
    left, right = st.columns([2, 3], gap="large")
    with left:
        show.chart(figures.by_diagnosis(cohort, marker), "by-diagnosis")
    with right:
        show.chart(figures.by_subject(cohort, marker), "by-subject")
    if shown.has(shap_inspection(pipeline), "Its effect on the risk"):
        show.chart(shapley.dependence(cohort, shap, marker), "dependence")


def _between_subjects(shown: Shown) -> None:
    marker = results.pick_marker(shown, list(shown.cohort.markers))
    _define(shown, marker)
    show.chart(figures.by_subject(shown.cohort, marker), "by-subject")


def _define(shown: Shown, marker: str) -> None:
    if known := recognize(list(shown.cohort.markers)).get(marker):
        st.markdown(f"**{plain(known.title)}** ({known.family.lower()}). {plain(known.definition)}")


def _glossary(shown: Shown) -> None:
    known = recognize(list(shown.cohort.markers))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        sought = st.text_input("Search", key="glossary", width=300).casefold()
        everything = not known or st.toggle("Include markers that this cohort lacks")
    if not known:
        st.info("This cohort's columns are not the papers' markers, which these are.")
    table = figures.glossary(None if everything else known)
    found = table[[sought in " ".join(line).casefold() for line in table.itertuples(index=False)]]
    st.caption(figures.GLOSSARY_NOTE)
    if found.empty:
        st.info("No entry has those words.")
    else:
        show.table(None, found, "glossary")


def _pick_count() -> int:
    return st.number_input("How many", 1, 50, 10, 5, key="top", width=130, persist_state="session")


def views(shown: Shown) -> dict[str, Callable[[Shown], None]]:
    if not shown.cohort.labelled:
        return {"One marker": _between_subjects, "Glossary": _glossary}
    return {
        "Importance": _importance,
        "Before and after": _before_and_after,
        "Direction (SHAP)": _direction,
        "One marker": _one_marker,
        "Glossary": _glossary,
    }
