"""What the crossmodal detectors rely on: features, brain regions and anchors."""

import pandas as pd
import streamlit as st

from mcidash.cohort.demos import TRUE_REGIONS, TRUE_STRUCTURES
from mcidash.cohort.modalities import Modalities
from mcidash.crossmodal.settings import PIPELINES
from mcidash.figures import rankings as figures
from mcidash.markers.anatomy import DESIKAN
from mcidash.ui import results, show
from mcidash.ui.results import Shown
from mcidash.ui.text import plain

_REGIONS = 20


def features(shown: Shown, modalities: Modalities) -> None:
    if not shown.has("rankings", "The rankings"):
        return
    with results.controls():
        ranking = _pick_model(shown, modalities, shown.run.inspection("rankings"), "ranked")
        count = st.number_input("Features to show", 1, 50, 10, 5, key="top", width=160)
    st.caption(
        "The detector's coefficients per SD of a marker: mean ± SD over the splits, and the "
        "share of splits with that sign, and with the feature among the ten largest. Splits share "
        "most of their subjects, so a feature can be steady here and still be chance."
    )
    name, top = ranking.pipeline.iloc[0], ranking.head(count)
    left, right = st.columns([2, 3], gap="large")
    with left:
        show.chart(figures.coefficients(modalities, top), "coefficients")
    with right:
        show.table(shown.cohort, figures.ranking_table(modalities, top), f"ranking-{name}", ranking)
    if ranking.synthesized.any():
        st.subheader("Synthesized features", anchor=False)
        st.info(plain(figures.SYNTHESIZED_READING))
        made = ranking[ranking.synthesized]
        table = figures.synthesized_table(modalities, made.head(count))
        show.table(shown.cohort, table, f"synthesized-{name}", made)


def regions(shown: Shown, modalities: Modalities) -> None:
    if not shown.has("rankings", "The regions"):
        return
    rankings = shown.run.inspection("rankings")
    placed = rankings[rankings.region != ""]
    if placed.empty:
        st.info(
            "No marker names a known region. Give the matrices FreeSurfer's labels to see them."
        )
        return
    ranking = _pick_model(shown, modalities, placed, "regions", prefer_measured=True)
    if ranking.synthesized.any():
        st.info(plain(figures.SYNTHESIZED_READING))
    if shown.study.info().demo:
        planted = [*(DESIKAN[name].name for name in TRUE_REGIONS), *map(str.lower, TRUE_STRUCTURES)]
        st.caption(f"In this simulated cohort, impairment truly affects: {', '.join(planted)}.")
    table = figures.by_region(ranking)
    figure = figures.region_bars(shown.cohort, table.head(_REGIONS), ranking.synthesized.any())
    show.chart(figure, "regions")
    readable = figures.region_table(modalities, ranking, table.head(_REGIONS))
    show.table(shown.cohort, readable, f"regions-{ranking.pipeline.iloc[0]}", table)


def one_subject(shown: Shown, modalities: Modalities) -> None:
    if not shown.has("anchors", "The anchors"):
        return
    with results.controls():
        anchors = _pick_model(shown, modalities, shown.run.inspection("anchors"), "anchors")
        subject = results.pick("Held-out subject", shown, list(anchors.subject.unique()))
    own = anchors[anchors.subject == subject]
    st.caption(
        f"Weights are means over the {own.splits.iloc[0]} split(s) that held the subject out, and "
        f"add up to 100%. The {min(len(own), _REGIONS)} heaviest are shown."
    )
    left, right = st.columns(2, gap="large")
    top = own.head(_REGIONS)
    with left:
        show.chart(figures.anchor_bars(modalities, top), "anchors")
    with right:
        show.table(shown.cohort, figures.anchor_table(modalities, top), "anchors", own)


def _pick_model(
    shown: Shown,
    modalities: Modalities,
    table: pd.DataFrame,
    key: str,
    prefer_measured: bool = False,
) -> pd.DataFrame:
    names = list(table.pipeline.unique())
    first = next((n for n in names if ("augmented" in n) != prefer_measured), names[0])
    name = st.selectbox(
        "Model",
        names,
        names.index(first),
        format_func=lambda name: PIPELINES[name].describe(modalities),
        key=f"{key}_{shown.run.id}",
        persist_state="session",
        width=380,
    )
    return table[table.pipeline == name]
