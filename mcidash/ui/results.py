"""What the pages that show a run have in common."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TypeVar

import streamlit as st

from mcidash.cohort.cohort import Cohort
from mcidash.evaluate.presets import Pipeline
from mcidash.evaluate.settings import Settings
from mcidash.figures.markers import titles
from mcidash.figures.performance import pooling_note
from mcidash.harmonize import HARMONIZERS
from mcidash.readable import LEVEL_TITLES
from mcidash.store import jobs
from mcidash.store.analysis import Analysis
from mcidash.store.run import Run
from mcidash.store.study import Study
from mcidash.ui import cached, progress, session, show
from mcidash.ui.text import plain

Option = TypeVar("Option")


@dataclass(frozen=True)
class Shown:
    study: Study
    run: Run
    cohort: Cohort
    settings: Settings
    status: jobs.Status

    @property
    def analysis(self) -> Analysis:
        return cached.analysis(self.run, self.status.splits)

    def has(self, inspection: str, what: str) -> bool:
        """Whether an inspection is ready. If not, the user is told what it waits for."""
        if inspection in self.status.inspections:
            return True
        if self.status.state == "finished":
            st.info(f"{what}: not worked out for this run yet. It needs no new training.")
            st.button(
                "Work it out", f"add_{what}", on_click=session.unless_deleted(jobs.start, self.run)
            )
            return False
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


def open_run(*, needs_diagnoses: bool = True) -> Shown:
    """The run to show. With none, or none of its splits finished, the page ends here."""
    study, run = session.current()
    if study is None:
        session.lead_to("Cohort", "Open a cohort first.")
    if run is None:
        session.lead_to("Train", "Nothing has been trained on this cohort yet.")
    shown = heading(study, run)
    if needs_diagnoses and not shown.cohort.labelled:
        session.lead_to("Harmonization", "This page needs diagnoses, and this run has none.")
    if not shown.status.splits:
        st.info("Results appear here as the first splits finish.")
        st.stop()
    return shown


def pick_one(label: str, key: str, titles: Mapping[str, str], help: str | None = None) -> str:
    """One of a few options, side by side."""
    chosen = st.segmented_control(
        label,
        list(titles),
        default=next(iter(titles)),
        required=True,
        format_func=titles.__getitem__,
        key=key,
        persist_state="session",
        help=help,
    )
    return str(chosen)


def pick_level() -> str:
    return pick_one(
        "Score each",
        "level",
        LEVEL_TITLES,
        "A subject's score is the mean over their conversations, and their class is the majority "
        "vote.",
    )


def pick_view(shown: Shown, page: str, views: Mapping[str, Option]) -> Option:
    chosen = st.segmented_control(
        "Show",
        list(views),
        default=next(iter(views)),
        required=True,
        key=f"{page}_view_{shown.run.id}",
        label_visibility="collapsed",
        persist_state="session",
    )
    return views[str(chosen)]


def pick_before_and_after(shown: Shown) -> tuple[Pipeline, Pipeline]:
    """One classifier, without and with a harmonizer."""
    before = {after: before for before, after in shown.settings.harmonized_pairs}
    if not before:
        session.lead_to("Train", "Train with “No harmonization” and a harmonizer to compare them.")
    after = pick_pipeline(shown, before, "Harmonized pipeline")
    return before[after], after


def pick_pipeline(
    shown: Shown, among: Iterable[Pipeline] | None = None, label: str = "Pipeline"
) -> Pipeline:
    pipelines = {pipeline.name: pipeline for pipeline in among or shown.settings.pipelines}
    return pipelines[pick(label, shown, list(pipelines), shown.settings.titles, 330)]


def pick_explained(shown: Shown) -> Pipeline:
    if not shown.settings.explained:
        session.lead_to("Train", "This run holds only the covariates' reference.")
    return pick_pipeline(shown, shown.settings.explained)


def pick_marker(shown: Shown, order: list[str]) -> str:
    return pick("Marker", shown, order, titles(shown.cohort), 330)


def pick_subject(shown: Shown, ids: list[str]) -> str:
    return pick("Subject", shown, ids, width=260)


def remember_subject(shown: Shown, subject: str) -> None:
    """From a callback, for the next `pick_subject` on any page."""
    st.session_state[f"Subject_{shown.run.id}"] = subject


def note_pooling(pipelines: Iterable[Pipeline], level: str) -> None:
    slot = st.empty()  # always there, so that what follows is updated rather than drawn twice
    if level == "row" and (note := pooling_note(list(pipelines), titles=True)):
        slot.info(plain(note))


def pick_harmonizer(shown: Shown) -> str | None:
    names = {n: HARMONIZERS[n].full_title for n in shown.settings.harmonizers if n != "none"}
    return pick("Harmonizer", shown, list(names), names, 240) if names else None


def pick(
    label: str,
    shown: Shown,
    options: list[str],
    titles: Mapping[str, str] | None = None,
    width: int = 200,
) -> str:
    """A choice that holds across the run's pages."""
    return st.selectbox(
        label,
        options,
        format_func=titles.__getitem__ if titles else str,
        key=f"{label}_{shown.run.id}",
        persist_state="session",
        width=width,
    )


def controls() -> st.delta_generator.DeltaGenerator:
    return st.container(horizontal=True, gap="medium")
