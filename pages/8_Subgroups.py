import streamlit as st

from mcidash.cohort.bands import default_cuts, is_continuous, parse_cuts
from mcidash.evaluate.intervals import MIN_SUBJECTS
from mcidash.figures.subgroups import subgroup_aucs, subgroup_table
from mcidash.ui import cached, results, router, session, show

router.begin("Subgroups", "Does detection work equally well for everyone?")
shown = results.open_run()
run, cohort = shown.run, shown.cohort
if cohort.attributes.columns.empty:
    session.lead_to("Cohort", "Subgroups need a covariate, such as age or sex. This run has none.")

with results.controls():
    by = results.pick("Group by", shown, list(cohort.attributes))
    typed = None
    if is_continuous(cohort.attributes[by]):
        saved = run.info().cuts.get(by, default_cuts(cohort.attributes[by], cohort.subject))
        start = ", ".join(f"{cut:.12g}" for cut in saved)
        typed = st.text_input(
            "New bands start at",
            start,
            key=f"cuts_{run.id}_{by}",
            on_change=lambda: st.session_state.update(cuts_edited=True),
            help="Numbers separated by commas. Changing them needs no new training.",
            width=200,
        )
    pipelines = list(results.pick_comparison(shown).values())
    level = results.pick_level()
results.note_pooling(pipelines, level)
cuts = None if typed is None else parse_cuts(typed)
if st.session_state.pop("cuts_edited", False) and cuts is not None:
    run.set_cuts(by, cuts)

summary = cached.subgroups(run, shown.status.splits, [p.name for p in pipelines], by, cuts)
chosen = summary[summary.level == level]
show.chart(subgroup_aucs(cohort, pipelines, chosen, by), "groups")
st.caption(
    "Mean ± SD over the splits that held out members of the group, and below it the 95% interval. "
    f"Fewer than {MIN_SUBJECTS} subjects of a diagnosis are too few to judge. "
    "Small groups differ a lot by chance, so read the intervals rather than the means."
)
show.table(cohort, subgroup_table(cohort, chosen), "subgroups", summary.assign(covariate=by))
