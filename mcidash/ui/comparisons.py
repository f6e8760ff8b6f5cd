"""The parts of the Comparisons page."""

import streamlit as st

from mcidash.evaluate import comparisons, refits
from mcidash.evaluate.presets import WITH_MARKERS, WITHOUT_MARKERS, Pipeline
from mcidash.figures import comparisons as figures
from mcidash.readable import LEVEL_TITLES, METRIC_TITLES, difference
from mcidash.store import jobs
from mcidash.store.run import Request
from mcidash.ui import cached, results, session, show
from mcidash.ui.results import Shown
from mcidash.ui.text import plain


def between_pipelines(shown: Shown) -> None:
    pipelines, names = shown.settings.explained, shown.settings.titles
    if len(pipelines) < 2:
        st.info("Train several pipelines in one run to compare them here.")
        return
    with results.controls():
        reference = results.pick_pipeline(shown, shown.settings.baselines, "Compare with")
        metric = results.pick("Measure", shown, list(METRIC_TITLES), METRIC_TITLES)
        level = results.pick_level()
    results.note_pooling(pipelines, level)
    scores = cached.scores(shown.run, shown.status.splits, level, metric)
    table = comparisons.compare(shown.cohort, scores[[p.name for p in pipelines]], reference.name)
    st.markdown(f"**{plain(figures.finding(table, names))}**")
    quantity = f"{LEVEL_TITLES[level]} {METRIC_TITLES[metric]}"
    show.chart(figures.differences(shown.cohort, pipelines, table, quantity), "differences")
    data = table.assign(level=level, metric=metric)
    show.table(shown.cohort, figures.comparisons_table(table, names), "comparisons", data)
    show.reading(figures.HOLM_READING)


def beyond_covariates(shown: Shown) -> None:
    if shown.cohort.covariates.columns.empty:
        return
    st.header("Do the markers add anything to the covariates?", anchor=False)
    scores = cached.scores(shown.run, shown.status.splits, "subject", "auc")
    if WITHOUT_MARKERS not in scores:
        st.info("To find out, train with “Covariates as a reference” ticked.")
        return
    table = comparisons.paired(shown.cohort, scores, [(WITH_MARKERS, WITHOUT_MARKERS)])
    row, means = table.iloc[0], scores.mean()
    st.markdown(f"**{plain(figures.markers_added(row, list(shown.cohort.covariates)))}**")
    gain = difference(row.difference, row.low, row.high, " (95% interval {})")
    st.write(
        f"Subject AUC is {means[WITHOUT_MARKERS]:.2f} from the covariates alone, and "
        f"{means[WITH_MARKERS]:.2f} with the markers too: a difference of {gain}."
    )
    show.download(shown.cohort, table, "markers-added")


def on_request(shown: Shown) -> None:
    st.header("Is it above chance, and would more subjects help?", anchor=False)
    pipeline = results.pick_pipeline(shown)
    left, right = st.columns(2, border=True)
    with left:
        _chance(shown, pipeline)
    with right:
        _learning(shown, pipeline)


def _chance(shown: Shown, pipeline: Pipeline) -> None:
    st.subheader("Permutation test", anchor=False)
    st.caption(
        "Shuffles the diagnoses between subjects and trains again from the start, many times, to "
        "see what luck alone would score. Five shuffles take as long as training 100 splits."
    )
    position = shown.settings.pipelines.index(pipeline)
    finished = shown.run.requests(finished=True)
    done = [r for r in finished if (r.kind, r.pipeline) == ("chance", position)]
    if done:
        nulls = shown.run.inspection(max(done, key=lambda r: r.permutations).name)
        st.markdown(f"**{figures.against_chance(refits.summarize_nulls(nulls).iloc[0])}**")
        figure = figures.null_histogram(shown.cohort, pipeline, nulls)
        show.chart(figure, "chance")
        show.download(shown.cohort, nulls, "permutations")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        most, usual = refits.MAX_PERMUTATIONS, refits.PERMUTATIONS
        count = st.number_input("Shuffles", 19, most, usual, 100, key="shuffles", width=140)
        request = Request(kind="chance", pipeline=position, permutations=count)
        more = all(count > earlier.permutations for earlier in done)
        _button(shown, "Test with more shuffles" if done else "Test against chance", request, more)


def _learning(shown: Shown, pipeline: Pipeline) -> None:
    st.subheader("Learning curve", anchor=False)
    st.caption("Trains again on fewer subjects, and tests on the same held-out ones.")
    request = Request(kind="learning", pipeline=shown.settings.pipelines.index(pipeline))
    if request not in shown.run.requests(finished=True):
        _button(shown, "Draw the learning curve", request)
        return
    curve = shown.run.inspection(request.name)
    figure = figures.learning(shown.cohort, pipeline, curve)
    show.chart(figure, "learning")
    show.download(shown.cohort, curve, "learning-curve")


def _button(shown: Shown, label: str, request: Request, possible: bool = True) -> None:
    if request in shown.status.waiting:
        st.write("Requested. Progress shows at the top of the page.")
        return
    busy = shown.status.state == "running"
    st.button(
        label,
        on_click=session.unless_deleted(jobs.ask, shown.run, request),
        disabled=busy or not possible,
        help="Available once the run has finished." if busy else None,
    )
