from mcidash.readable import NOT_DIAGNOSIS
from mcidash.ui import results, router, subjects

router.begin("Subjects", f"What did the model make of each person, and why? {NOT_DIAGNOSIS}")
subjects.explore(results.open_run())
