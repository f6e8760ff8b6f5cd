from mcidash.ui import markers, results, router

router.begin("Markers", "Which markers does detection rely on, and what do they mean?")
shown = results.open_run()
markers.planted(shown)
results.pick_view(shown, "markers", markers.VIEWS)(shown)
