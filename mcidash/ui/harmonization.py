"""The two parts of the Harmonization page."""

import streamlit as st

from mcidash.figures import harmonization as figures
from mcidash.ui import results, show
from mcidash.ui.results import Shown

_VIEWS = {"tsne-ten": "Ten subjects", "tsne-all": "All subjects"}


def maps(shown: Shown) -> None:
    colourings = figures.colourings(shown.cohort)
    with results.controls():
        harmonizer = results.pick_harmonizer(shown)
        colouring = colourings[results.pick("Colour by", shown, list(colourings))]
        view = st.segmented_control(
            "Show",
            list(_VIEWS),
            default="tsne-ten",
            required=True,
            format_func=_VIEWS.__getitem__,
            key="view",
            persist_state="session",
        )
    if not shown.has(str(view), "The maps"):
        return
    if harmonizer and _changes(shown).get(harmonizer, 0) > 1:
        st.warning(
            f"`{harmonizer}` changed the markers by more than erasing them would. A well-mixed map "
            "or a low identification figure is then no sign of success. Check Performance."
        )
    points = shown.run.inspection(str(view))
    sides = {"none": "Before harmonization", harmonizer: f"After {harmonizer}"}
    for column, (name, title) in zip(st.columns(2, border=True), sides.items(), strict=True):
        with column:
            if name is None:
                st.info("This run has no harmonizer. Train with one to see its effect here.")
                continue
            own = points[points.harmonizer == name]
            figure = figures.tsne_map(shown.cohort, own, colouring, title)
            show.chart(figure, f"map-{name}", f"t-SNE map of conversations: {title}")
    st.caption(
        f"Each of the {points.row.nunique():,} points is a conversation, placed by t-SNE so that "
        "similar ones lie together. Islands of one subject's colour mean that the markers reveal "
        "who is speaking. Distances between islands mean nothing, and past ten subjects the "
        "colours repeat. The harmonizer is the first split's."
    )
    show.download(shown.cohort, points, "tsne", "Download the points")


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
        "mean ± SD over up to ten splits. Near chance, the markers no longer identify anyone."
    )
    show.table(shown.cohort, figures.identification_table(table), "identification", table)
    for name, change in _changes(shown).items():
        st.write(
            f"`{name}` changed the markers by **{change:,.{2 if change < 10 else 0}f}** (mean "
            "squared change of the z-scores: 0 is untouched, and 1 is as much as erasing them)."
        )


def _changes(shown: Shown) -> dict[str, float]:
    """How far each harmonizer moved the markers, once that is known."""
    if "identification" not in shown.status.inspections:
        return {}
    table = shown.run.inspection("identification")
    seen = table[(table.harmonizer != "none") & (table.subjects == "seen")]
    return dict(zip(seen.harmonizer, seen.change, strict=True))
