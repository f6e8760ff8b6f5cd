"""The open cohort: its roles, and who is in it."""

import streamlit as st

from mcidash.cohort.cohort import Cohort
from mcidash.figures import cohort as figures
from mcidash.store.study import Study
from mcidash.ui import roles, session, show
from mcidash.ui.router import PAGES
from mcidash.ui.text import plain

_MISSING_SHOWN = 10


def review(study: Study) -> None:
    info = study.info()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header(plain(info.name), anchor=False)
        st.button("Open another cohort", on_click=session.choose, args=(None,))
    cohort = roles.editor(study)
    if cohort is None:
        return
    rows, markers = cohort.markers.shape
    show.context(
        cohort,
        f"{len(cohort.subject_labels):,} subjects",
        f"{rows:,} conversations",
        f"{markers:,} markers",
        f'"{cohort.positive}" is impaired' if cohort.labelled else "no diagnoses",
    )
    with st.container(horizontal=True):
        train = st.button(
            "Go to Train" if info.confirmed else "Confirm and go to Train", type="primary"
        )
        second = cohort.labelled and st.button(
            "Add MRI or other markers" if info.auxiliary is None else "Go to Crossmodal"
        )
    if train or second:
        study.set_roles(info.roles, confirmed=True)
        st.switch_page(PAGES["Train" if train else "Crossmodal"])
    _describe(cohort)


def _describe(cohort: Cohort) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("Who is in the cohort", anchor=False)
        st.caption("Mean ± SD, or number and share of subjects.")
        show.table(cohort, figures.table_one(cohort), "cohort")
    with right:
        show.chart(figures.conversations_per_subject(cohort), "conversations")

    st.subheader("Missing values", anchor=False)
    missing = figures.missing_values(cohort)
    st.write(figures.missing_in_words(cohort, missing))
    if not missing.empty:
        st.caption("These markers have the most blanks.")
        show.table(cohort, missing.head(_MISSING_SHOWN), "missing-values", missing)
    with st.expander(f"The {cohort.markers.shape[1]:,} markers"):
        st.text(", ".join(cohort.markers))
