import streamlit as st

from mcidash.ui import predict_model, predict_subjects, router

router.begin("Predict", "What does a model fitted on the whole cohort say about new subjects?")
st.header("1. The model", anchor=False)
model = predict_model.choose()
if model is not None:
    st.header("2. The new subjects", anchor=False)
    predict_subjects.score(model)
