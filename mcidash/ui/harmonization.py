"""The parts of the Harmonization page."""

from typing import Any

import streamlit as st

from mcidash.figures import harmonization as figures
from mcidash.figures import scorecard as cards
from mcidash.harmonize import HARMONIZERS
from mcidash.ui import results, show
from mcidash.ui.results import Shown
from mcidash.ui.router import PAGES
from mcidash.ui.text import plain

_VIEWS = {"tsne-ten": "Ten subjects", "tsne-all": "All subjects"}


def maps(shown: Shown) -> str | None:
    """Returns the harmonizer that the user has picked."""
    colourings = figures.colourings(shown.cohort)
    with results.controls():
        harmonizer = results.pick_harmonizer(shown)
        colouring = colourings[results.pick("Colour by", shown, list(colourings))]
        view = results.pick_one("Show", "view", _VIEWS)
    if not shown.has(view, "The maps"):
        return harmonizer
    slot = st.empty()
    if harmonizer and "scorecard" in shown.status.inspections:
        card = shown.run.inspection("scorecard")
        sound = card.verdict[card.harmonizer == harmonizer].item() in ("keeps", "no effect")
        (slot.info if sound else slot.warning)(plain(cards.verdict(card, harmonizer)))
    elif harmonizer:
        slot.info("A map cannot show whether the diagnosis survived. The scorecard below will.")
    points = shown.run.inspection(view)

    def clicked(row: Any) -> None:
        results.remember_subject(shown, shown.cohort.subject[int(row)])
        st.session_state.turn_to_subject = True

    for column, name in zip(st.columns(2, border=True), ("none", harmonizer), strict=True):
        with column:
            if name is None:
                st.info("This run has no harmonizer. Train with one to see its effect here.")
                continue
            own = points[points.harmonizer == name]
            figure = figures.tsne_map(shown.cohort, own, colouring)
            show.chart(figure, f"map-{name}", clicked if shown.cohort.labelled else None)
    if st.session_state.pop("turn_to_subject", False):
        st.switch_page(PAGES["Subjects"])
    st.caption(
        "Click a point to see its subject. " * shown.cohort.labelled
        + "Past ten subjects the colours repeat. The harmonizer is the first split's."
    )
    show.download(shown.cohort, points, "tsne", "Download the points")
    return harmonizer


def scorecard(shown: Shown) -> None:
    st.header("Scorecard", anchor=False)
    if not shown.has("scorecard", "The scorecard"):
        return
    card = shown.run.inspection("scorecard")
    show.table(shown.cohort, cards.scorecard_table(card), "scorecard", card)
    show.reading(cards.SCORECARD_READING)


def training(shown: Shown, harmonizer: str | None) -> None:
    if harmonizer is None or not HARMONIZERS[harmonizer].uses_torch:
        return
    if harmonizer == "deep" and not shown.cohort.subject.duplicated().any():
        return  # it had nothing to learn
    st.header("Inside the network", anchor=False)
    left, right = st.columns(2, gap="large")
    with left:
        if shown.has("losses", "The training losses"):
            losses = shown.run.inspection("losses")
            figure = cards.loss_curves(shown.cohort, losses[losses.harmonizer == harmonizer])
            show.chart(figure, "losses")
            show.download(shown.cohort, losses, "losses", "Download the losses")
    with right:
        if harmonizer == "deep" and shown.has("strengths", "The curve of strengths"):
            curve, chosen = shown.run.inspection("strengths"), shown.settings.options["deep"]
            figure = cards.strength_curves(shown.cohort, curve, chosen["strength"])
            show.chart(figure, "strengths")
            show.download(shown.cohort, curve, "strengths", "Download the curve")


def identification(shown: Shown) -> None:
    st.header("Can a classifier still tell who is speaking?", anchor=False)
    if not shown.has("identification", "Subject identification"):
        return
    table = shown.run.inspection("identification")
    if table.empty:
        st.info("This needs subjects with at least two conversations each.")
        return
    st.caption(
        "The share of conversations whose subject a freshly trained classifier names correctly: "
        "mean ± SD over up to five splits. Near chance, the markers no longer identify anyone."
    )
    show.table(shown.cohort, figures.identification_table(table), "identification", table)
