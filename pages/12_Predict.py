import streamlit as st

from mcidash.ui import predict_model, predict_subjects, router

router.begin("Predict", "What does a model fitted on the whole cohort say about new subjects?")
st.header("1. The model", anchor=False)
if chosen := predict_model.choose():
    st.header("2. The new subjects", anchor=False)
    predict_subjects.score(*chosen)
