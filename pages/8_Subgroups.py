from mcidash.ui import results, router, session, subgroups

router.begin("Subgroups", "Does detection work equally well for everyone?")
shown = results.open_run()
if shown.cohort.attributes.columns.empty:
    session.lead_to("Cohort", "Subgroups need a covariate, such as age or sex. This run has none.")
subgroups.compare(shown)
