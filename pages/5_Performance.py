import streamlit as st

from mcidash.figures import performance as figures
from mcidash.ui import cached, results, router, show

router.begin("Performance", "How well does each pipeline detect impairment in held-out subjects?")
shown = results.open_run()
cohort, pipelines, summary = shown.cohort, shown.settings.pipelines, shown.analysis.metrics
level = results.pick_level()
results.note_pooling(pipelines, level)

show.table(cohort, figures.titled_metrics(pipelines, summary, level), "performance", summary)
show.reading(figures.metrics_reading(cohort))

curves = cached.roc(shown.run, shown.status.splits)
left, right = st.columns([5, 4], gap="large")
with left:
    show.chart(figures.auc_intervals(cohort, pipelines, summary, level), "auc")
with right:
    show.chart(figures.roc_curves(cohort, pipelines, curves, level), "roc")
with st.container(horizontal=True, gap="medium"):
    show.download(cohort, curves, "roc", "Download the ROC curves")
    predictions = shown.analysis.predictions
    show.download(cohort, predictions, "predictions", "Download every held-out prediction")
