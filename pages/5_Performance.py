import streamlit as st

from mcidash.figures.performance import auc_intervals, metrics_table, roc_curves
from mcidash.ui import cached, results, router, show

router.begin("Performance", "How well does each pipeline detect impairment in held-out subjects?")
shown = results.open_run()
cohort, pipelines, splits = shown.cohort, shown.settings.pipelines, shown.status.splits
level = results.pick_level()
results.note_pooling(pipelines, level)

summary, curves = cached.metrics(shown.run, splits), cached.roc(shown.run, splits)
st.caption(
    "Mean ± SD over the splits, and below it the 95% interval. An AUC of 0.5 is chance and 1 is "
    "perfect. Sensitivity is the share of the impaired who are detected, and specificity the share "
    "of the unimpaired who are cleared. More subjects narrow the intervals; more splits hardly do."
)
show.table(cohort, metrics_table(summary, level), "performance", summary)

left, right = st.columns([2, 3], gap="large")
with left:
    show.chart(auc_intervals(cohort, pipelines, summary, level), "auc")
with right:
    show.chart(roc_curves(cohort, pipelines, curves, level), "roc")
with st.container(horizontal=True, gap="medium"):
    show.download(cohort, curves, "roc", "Download the ROC curves")
    predictions = cached.predictions(shown.run, splits)
    show.download(cohort, predictions, "predictions", "Download every held-out prediction")
