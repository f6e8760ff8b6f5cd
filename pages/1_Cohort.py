from mcidash.ui import cohort, opening, router, session

router.begin("Cohort", "Detect mild cognitive impairment from a table of language markers.")
study, _ = session.current()
if study is None:
    opening.choices()
else:
    cohort.review(study)
