from mcidash.ui import cohort, opening, router, session

router.begin(
    "Cohort", "Detect mild cognitive impairment from language markers. Start with a table."
)
study, _ = session.current()
if study is None:
    opening.choices()
else:
    cohort.review(study)
