from mcidash.readable import NOT_DIAGNOSIS
from mcidash.ui import cached, decisions, results, router

router.begin("Decisions", f"What would acting on the probabilities mean? {NOT_DIAGNOSIS}")
shown = results.open_run()
with results.controls():
    pipeline = results.pick_pipeline(shown)
    level = results.pick_level()
results.note_pooling([pipeline], level)
scored = cached.decisions(shown.run, shown.status.splits, pipeline.name, level)
decisions.threshold(shown.cohort, scored, level)
decisions.curves(shown.cohort, pipeline, scored, level)
