import streamlit as st

from mcidash.cohort.demos import TRUE_MARKERS
from mcidash.figures.markers import importance_bars, importance_table
from mcidash.markers.catalog import PAPER_MARKERS
from mcidash.ui import cached, results, router, show

router.begin("Markers", "Which markers does detection rely on?")
shown = results.open_run()
with results.controls():
    comparison = results.pick_comparison(shown)
    level = results.pick_level()
    count = st.number_input("Markers to show", 1, 50, 10, 5, key="top", width=160)
results.note_pooling(comparison.values(), level)
if not shown.has("importance", "Marker importance"):
    st.stop()

st.caption(
    "How far the held-out AUC falls when one marker is shuffled and passed through the whole "
    "pipeline: mean ± SD over the splits, with the 95% interval. An interval that includes 0 may "
    "be chance. Markers that carry the same information share the credit."
)
if shown.study.info().demo:
    planted = ", ".join(PAPER_MARKERS[name].title for name in TRUE_MARKERS)
    st.caption(f"In this simulated cohort, impairment truly affects only these: {planted}.")

importance = cached.importance(shown.run)
top = importance[importance.level == level].groupby("pipeline").head(count)
top = top[top.pipeline.isin([pipeline.name for pipeline in comparison.values()])]
for column, (title, pipeline) in zip(st.columns(2, gap="large"), comparison.items(), strict=False):
    own, every = (
        top[top.pipeline == pipeline.name],
        importance[importance.pipeline == pipeline.name],
    )
    with column:
        figure = importance_bars(shown.cohort, pipeline, own, title, top)
        show.chart(figure, f"bars-{pipeline.name}")
        table = importance_table(shown.cohort, own)
        show.table(shown.cohort, table, f"importance-{pipeline.name}", every)
