"""What a run opens on."""

import streamlit as st

from mcidash.figures.performance import auc_intervals
from mcidash.ui import cached, session, show
from mcidash.ui.results import Shown
from mcidash.ui.text import plain


def findings(shown: Shown) -> None:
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
