"""Starting a crossmodal run, and its verdict and scores."""

import streamlit as st

from mcidash.classify import CROSSMODAL
from mcidash.cohort.demos import DEMOS
from mcidash.cohort.modalities import Modalities
from mcidash.crossmodal import tables
from mcidash.crossmodal.settings import SHUFFLED, plan
from mcidash.crossmodal.splits import held_out_counts
from mcidash.figures import crossmodal as figures
from mcidash.harmonize import HARMONIZERS
from mcidash.store.run import Run
from mcidash.store.study import Study
from mcidash.ui import cached, exports, rankings, session, show, train
from mcidash.ui.results import Shown, heading, note_pooling, pick_level, pick_view
from mcidash.ui.text import plain

DEMO = next(demo for demo in DEMOS if demo.auxiliary)


def form(study: Study, modalities: Modalities) -> None:
    st.subheader("Run", anchor=False)
    unimpaired, impaired = held_out_counts(modalities)
    st.write(
        f"Each split tests on {unimpaired} + {impaired} of the subjects who are in both tables."
    )
    with st.container(horizontal=True):
        splits = st.number_input(
            "Splits", 1, train.most_splits(), 100, key="splits", persist_state="session"
        )
        harmonizer = st.selectbox(
            "Harmonize the main table",
            [name for name, m in HARMONIZERS.items() if not train.lacks(modalities.main, m)],
            format_func=lambda name: HARMONIZERS[name].title,
            key=f"crossmodal_harmonizer_{study.id}",
            persist_state="session",
        )
    pressed = st.button("Train", type="primary", width="stretch")
    with st.expander("Expert settings"):
        seed = st.number_input("Seed", 0, key="seed", persist_state="session", width=200)
        options = {m.name: train.method_options(m) for m in (CROSSMODAL, HARMONIZERS[harmonizer])}
    if pressed:
        settings = plan(
            modalities, harmonizer=harmonizer, splits=splits, seed=seed, options=options
        )
        session.choose(study, study.start_run(modalities, settings, study.next_run_name()))
        st.rerun()


def results(study: Study, run: Run) -> None:
    shown, modalities = heading(study, run), cached.run_modalities(run)
    if not shown.status.splits:
        st.info("Results appear here as the first splits finish.")
        return
    with st.container():
        if shown.has("aligner", "The verdict"):
            verdict = shown.analysis.verdict()
            with st.container(border=True):
                st.subheader(plain(verdict.headline), anchor=False)
                st.markdown("\n".join(f"- {plain(line)}" for line in verdict.details))
    views = {
        "Detection": _detection,
        "Controls": _controls,
        "Rankings": rankings.features,
        "Brain regions": rankings.regions,
        "One subject": rankings.one_subject,
    }
    if "imaging" not in modalities.names:
        del views["Brain regions"]
    views["Report"] = lambda shown, modalities: exports.offer(shown)
    view = pick_view(shown, "crossmodal", views)
    with st.container():
        view(shown, modalities)


def _detection(shown: Shown, modalities: Modalities) -> None:
    summary, differences = shown.analysis.metrics, shown.analysis.comparisons
    pipelines = tables.pipelines(modalities, shown.settings)
    figure = figures.aucs(shown.cohort, pipelines, summary)
    show.chart(figure, "crossmodal-auc")
    level = pick_level()
    note_pooling(shown.settings.pipelines, level)
    st.caption(
        "Mean ± SD over the same splits, and below it the 95% interval. A pipeline that reads only "
        "the auxiliary table gives all of a subject's conversations one probability."
    )
    real = pipelines[~pipelines.pipeline.str.endswith(SHUFFLED)]
    parts = {
        "A new subject needs one table": (real[real.reads != "both"], "one-table"),
        "A new subject needs both tables": (real[real.reads == "both"], "fusion"),
    }
    for title, (part, name) in parts.items():
        st.subheader(title, anchor=False)
        table = figures.scores_table(part, summary, differences, level)
        show.table(shown.cohort, table, f"crossmodal-{name}", part.merge(summary))
    with st.container(horizontal=True, gap="medium"):
        show.download(shown.cohort, differences, "differences", "Download the paired differences")
        predictions = shown.analysis.predictions
        show.download(
            shown.cohort, predictions, "predictions", "Download every held-out prediction"
        )


def _controls(shown: Shown, modalities: Modalities) -> None:
    summary, differences = shown.analysis.metrics, shown.analysis.comparisons
    st.subheader("With the auxiliary table shuffled", anchor=False)
    st.caption(figures.SHUFFLED_READING)
    checks = differences[differences.question == "control"]
    show.table(shown.cohort, figures.shuffled_table(summary, checks), "shuffled", checks)
    st.subheader("Does it pick the right people to borrow from?", anchor=False)
    if shown.has("aligner", "The aligner's scores"):
        st.caption(
            "The aligner chooses whom a subject borrows from. Its AUC is for telling a held-out "
            "subject's own two rows from a pair of different diagnoses. Near 0.5, it has learned "
            "nothing that carries over, and the synthesized markers say little about the subject. "
            "A row that it pairs with no one gets the plain average of all."
        )
        scores = shown.run.inspection("aligner")
        titles = shown.analysis.titles
        show.table(shown.cohort, figures.aligner_table(scores, titles), "aligner", scores)
