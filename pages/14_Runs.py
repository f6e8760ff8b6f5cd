import streamlit as st

from mcidash.store.study import Study
from mcidash.ui import router, runs, session
from mcidash.ui.text import plain

router.begin(
    "Runs", "Every run is kept on this computer until you delete it. Edit a name to change it."
)
opened, _ = session.current()
studies = [study for study in Study.all() if study.runs()]
if not studies:
    session.lead_to("Train" if opened else "Cohort", "Nothing has been trained yet.")
for study in studies:
    info = study.info()
    st.header(plain(info.name) + (" (simulated)" if info.demo else ""), anchor=False)
    for run in study.runs():
        runs.entry(study, run)
