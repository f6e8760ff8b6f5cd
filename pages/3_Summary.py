from mcidash.ui import exports, results, router, summary

router.begin("Summary", "What this run found. For research, not diagnosis.")
shown = results.open_run(needs_diagnoses=False)
summary.findings(shown)
exports.offer(shown)
