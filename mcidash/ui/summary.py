"""What a run opens on."""

import streamlit as st

from mcidash.figures.performance import auc_intervals
from mcidash.figures.scorecard import verdict
from mcidash.ui import cached, session, show
from mcidash.ui.results import Shown
from mcidash.ui.text import plain


def findings(shown: Shown) -> None:
    if not shown.cohort.labelled:
        _of_harmonizers(shown)
        return
    left, right = st.columns(2, gap="large")
    with left:
        found = cached.findings(shown.run, shown.status.splits, shown.status.inspections)
        for finding in found:
            st.markdown(f"**{finding.question}** {plain(finding.answer)}")
    with right:
        pipelines, metrics = shown.settings.pipelines, shown.analysis.metrics
        show.chart(auc_intervals(shown.cohort, pipelines, metrics, "subject"), "auc")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("More on each:", width="content")
        for page in (*(finding.page for finding in found), "Subjects"):
            session.link(page, page)


def _of_harmonizers(shown: Shown) -> None:
    st.write("This cohort has no diagnoses, so the run only compares harmonizers.")
    if shown.has("scorecard", "What they did"):
        for name in shown.settings.before_and_after[1:]:
            st.write(plain(verdict(shown.run.inspection("scorecard"), name)))
    session.link("Harmonization", "See the maps and the scorecard")
