"""The Subgroups page."""

import streamlit as st

from mcidash.cohort.bands import default_cuts, is_continuous, parse_cuts
from mcidash.evaluate.presets import Pipeline
from mcidash.evaluate.subgroups import in_groups
from mcidash.figures import subgroups as figures
from mcidash.readable import METRIC_TITLES
from mcidash.ui import cached, results, show
from mcidash.ui.results import Shown


def compare(shown: Shown) -> None:
    run, cohort = shown.run, shown.cohort
    with results.controls():
        by = results.pick("Group by", shown, list(cohort.attributes))
        typed = _bands(shown, by) if is_continuous(cohort.attributes[by]) else None
        level = results.pick_level()
    pipelines = _pick_pipelines(shown)
    results.note_pooling(pipelines, level)
    cuts = None if typed is None else parse_cuts(typed)
    if st.session_state.pop("cuts_edited", False) and cuts is not None:
        run.set_cuts(by, cuts)
        cached.forget_bands()

    parts = [cached.subgroups(run, shown.status.splits, p.name, by, cuts) for p in pipelines]
    summary = in_groups(parts)
    chosen = summary[summary.level == level]
    left, right = st.columns([2, 3], gap="medium")
    with left:
        show.chart(figures.forest(cohort, pipelines, chosen, f"AUC by {by}"), "groups")
    with right:
        every = st.session_state.get("every_measure")
        metrics = list(METRIC_TITLES) if every else figures.MAIN_METRICS
        table = figures.subgroup_table(cohort, pipelines, chosen, metrics)
        show.table(cohort, table, "subgroups", summary.assign(covariate=by))
        st.caption(
            "Mean ± SD over the splits that held out members of the group, and below it the 95% "
            "interval."
        )
        st.toggle("Also show F1 and accuracy", key="every_measure", persist_state="session")


def _bands(shown: Shown, by: str) -> str:
    usual = default_cuts(shown.cohort.attributes[by], shown.cohort.subject)
    return st.text_input(
        "New bands start at",
        ", ".join(f"{cut:.12g}" for cut in shown.run.info().cuts.get(by, usual)),
        key=f"cuts_{shown.run.id}_{by}",
        on_change=lambda: st.session_state.update(cuts_edited=True),
        help="Numbers separated by commas. Changing them needs no new training.",
        width=200,
    )


def _pick_pipelines(shown: Shown) -> list[Pipeline]:
    """At first the lead, and one classifier before and after a harmonizer."""
    settings = shown.settings
    known = {pipeline.name: pipeline for pipeline in settings.pipelines}
    first = [settings.lead, *next(iter(settings.harmonized_pairs), ())]
    names = st.multiselect(
        "Pipelines",
        list(known),
        list(dict.fromkeys(pipeline.name for pipeline in first)),
        format_func=settings.titles.__getitem__,
        key=f"subgroup_pipelines_{shown.run.id}",
        persist_state="session",
        select_all=False,
    )
    return [known[name] for name in names] or [settings.lead]
