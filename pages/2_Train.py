from mcidash.ui import router, session, train

router.begin("Train", "Every model is tested on subjects that it has never seen.")
study, _ = session.current()
if study is None:
    session.lead_to("Cohort", "Open a cohort first.")
if not study.info().confirmed:
    session.lead_to("Cohort", "Confirm the column roles first.")
train.form(study)
