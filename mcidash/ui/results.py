"""What the pages that show a run have in common."""

from collections.abc import Iterable
from dataclasses import dataclass

import streamlit as st

from mcidash.classify import RECIPES
from mcidash.cohort.cohort import Cohort
from mcidash.evaluate.presets import Pipeline
from mcidash.evaluate.settings import Settings
from mcidash.figures.performance import pooling_note
from mcidash.readable import LEVEL_TITLES
from mcidash.store import jobs
from mcidash.store.run import Run
from mcidash.store.study import Study
from mcidash.ui import cached, progress, session, show
from mcidash.ui.text import plain


@dataclass(frozen=True)
class Shown:
    study: Study
    run: Run
    cohort: Cohort
    settings: Settings
    status: jobs.Status

    def has(self, inspection: str, what: str) -> bool:
        """Whether an inspection is ready. If not, the user is told what it waits for."""
        if inspection in self.status.inspections:
            return True
        when = "after training" if self.status.state == "running" else "once you resume the run"
        st.info(f"{what} will appear here {when}.")
        return False


def heading(study: Study, run: Run) -> Shown:
    """Say which run this is and how far it has got."""
    info, status, cohort = run.info(), jobs.status(run), cached.run_cohort(run)
    total = info.settings.splits
    splits = f"{total} splits" if status.splits == total else f"{status.splits} of {total} splits"
    show.context(cohort, study.info().name, info.name, splits)
    progress.follow(run, status)
    return Shown(study, run, cohort, info.settings, status)


def open_run() -> Shown:
    """The run to show. With none, or none of its splits finished, the page ends here."""
    study, run = session.current()
    if study is None:
        session.lead_to("Cohort", "Open a cohort first.")
    if run is None:
        session.lead_to("Train", "Nothing has been trained on this cohort yet.")
    shown = heading(study, run)
    if not shown.status.splits:
        st.info("Results appear here as the first splits finish.")
        st.stop()
    return shown


def pick_level() -> str:
    level = st.segmented_control(
        "Score each",
        list(LEVEL_TITLES),
        default="subject",
        required=True,
        format_func=LEVEL_TITLES.__getitem__,
        key="level",
        persist_state="session",
        help="A subject's score is the mean over their conversations, and their class is the "
        "majority vote.",
    )
    return str(level)


def pick_comparison(shown: Shown) -> dict[str, Pipeline]:
    """Up to two pipelines, by heading: one classifier before and after a harmonizer."""
    pipelines = [pipeline for pipeline in shown.settings.pipelines if not pipeline.is_reference]
    if not pipelines:
        session.lead_to("Train", "This run holds only the covariates' reference.")
    classifiers = dict.fromkeys(p.classifier for p in pipelines)
    classifier = pick("Classifier", shown, sorted(classifiers, key=RECIPES.__contains__))
    chosen = {p.harmonizer: p for p in pipelines if p.classifier == classifier}
    before = "Recommended" if classifier in RECIPES else "Before harmonization"
    comparison = {before: chosen.pop("none")} if "none" in chosen else {}
    if chosen:
        after = pick("Harmonizer", shown, list(chosen))
        comparison[f"After {after}"] = chosen[after]
    return comparison


def pick_pipeline(shown: Shown) -> Pipeline:
    pipelines = {pipeline.name: pipeline for pipeline in shown.settings.pipelines}
    return pipelines[pick("Pipeline", shown, list(pipelines))]


def note_pooling(pipelines: Iterable[Pipeline], level: str) -> None:
    slot = st.empty()  # always there, so that what follows is updated rather than drawn twice
    if level == "row" and (note := pooling_note(list(pipelines))):
        slot.info(plain(note))


def pick_harmonizer(shown: Shown) -> str | None:
    names = [name for name in shown.settings.harmonizers if name != "none"]
    return pick("Harmonizer", shown, names) if names else None


def pick(label: str, shown: Shown, options: list[str]) -> str:
    """A choice that holds across the run's pages."""
    key = f"{label}_{shown.run.id}"
    return st.selectbox(label, options, key=key, persist_state="session", width=200)


def controls() -> st.delta_generator.DeltaGenerator:
    return st.container(horizontal=True, gap="medium")
