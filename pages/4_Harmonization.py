from mcidash.ui import harmonization, results, router

router.begin(
    "Harmonization", "How much of each person's own way of speaking is left in the markers?"
)
shown = results.open_run(needs_diagnoses=False)
harmonizer = harmonization.maps(shown)
harmonization.scorecard(shown)
harmonization.training(shown, harmonizer)
harmonization.identification(shown)
