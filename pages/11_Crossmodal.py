import streamlit as st

from mcidash.ui import auxiliary, crossmodal, opening, router, session

router.begin(
    "Crossmodal", "Does a second table, such as MRI, improve detection from language alone?"
)
study, run = session.current(crossmodal=True)
if study is None:
    opening.demo(crossmodal.DEMO)
    session.lead_to("Cohort", "To use your own data, open its language markers first.")

with st.container():
    if run is not None:
        crossmodal.results(study, run)
        st.header("The tables, and another run", anchor=False)

if not study.info().confirmed:
    session.lead_to("Cohort", "Confirm the column roles first.")
if study.info().roles.no_diagnosis:
    session.lead_to("Cohort", "This page needs diagnoses, and this cohort has none.")
if modalities := auxiliary.editor(study, introduce=run is None):
    left, right = st.columns([3, 2], gap="large")
    with left:
        auxiliary.overlap(modalities)
    with right:
        crossmodal.form(study, modalities)
