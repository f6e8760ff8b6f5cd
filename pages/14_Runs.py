from mcidash.ui import router, runs, session, visitor

router.begin("Runs", f"Runs are kept {visitor.where()}. Edit a name to change it.")
opened, _ = session.current()
if not runs.of_every_study():
    session.lead_to("Train" if opened else "Cohort", "Nothing has been trained yet.")
