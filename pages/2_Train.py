import streamlit as st

from mcidash.figures.performance import metrics_table
from mcidash.ui import cached, results, router, session, show, train

router.begin("Train", "Every model is tested on subjects that it has never seen.")
study, run = session.current()
if study is None:
    session.lead_to("Cohort", "Open a cohort first.")

with st.container():
    if run is not None:
        shown = results.heading(study, run)
        if shown.status.state == "running":
            st.caption("You can look at other pages, reload or close this tab. The run carries on.")
        if shown.status.splits:
            summary = cached.metrics(run, shown.status.splits)
            st.caption("Held-out subjects: mean ± SD, and below it the 95% interval.")
            show.table(shown.cohort, metrics_table(summary, "subject"), "performance", summary)
            with st.container(horizontal=True):
                for page in ("Harmonization", "Performance", "Comparisons", "Subgroups", "Markers"):
                    session.link(page, page)
        st.header("Start another run", anchor=False)

if not study.info().confirmed:
    session.lead_to("Cohort", "Confirm the column roles first.")
train.form(study, introduce=run is None)
