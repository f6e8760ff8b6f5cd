from mcidash.readable import NOT_DIAGNOSIS
from mcidash.ui import exports, results, router, summary

router.begin("Summary", f"What this run found. {NOT_DIAGNOSIS}")
shown = results.open_run(needs_diagnoses=False)
summary.findings(shown)
exports.offer(shown)
