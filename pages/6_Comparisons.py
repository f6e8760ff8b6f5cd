from mcidash.ui import comparisons, results, router

router.begin("Comparisons", "Which differences are real, and which could be chance?")
shown = results.open_run()
comparisons.between_pipelines(shown)
comparisons.beyond_covariates(shown)
comparisons.on_request(shown)
