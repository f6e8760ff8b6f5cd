from mcidash.ui import markers, results, router

router.begin("Markers", "Which markers does detection rely on, and what do they mean?")
shown = results.open_run(needs_diagnoses=False)
markers.planted(shown)
results.pick_view(shown, "markers", markers.views(shown))(shown)
