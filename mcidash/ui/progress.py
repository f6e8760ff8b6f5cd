"""A job's state, kept up to date while it works."""

import time
from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from mcidash.store import jobs
from mcidash.store.background import Background
from mcidash.store.jobs import Status
from mcidash.store.process import Activity
from mcidash.store.run import Run
from mcidash.store.work import TRAINING
from mcidash.ui.session import unless_deleted
from mcidash.ui.text import plain

_REDRAW_SECONDS = 6
_STOPPED = {
    "cancelled": "This run was cancelled",
    "interrupted": "This run was interrupted",
    "failed": "This run failed",
}


def follow(run: Run, status: Status) -> None:
    """Show progress or why the run stopped, and redraw the page whenever there is more to show."""
    if status.state == "finished":
        return
    with st.container(border=True):
        if status.state == "running":
            # The first numbers should not wait for the next look.
            st.fragment(_live, run_every=1 if status.splits else 0.3)(run, status, time.monotonic())
            return
        with st.container(horizontal=True, vertical_alignment="center"):
            done = f"after {status.splits} of {run.info().settings.splits} splits"
            st.markdown(
                f"**{_STOPPED[status.state]}** {done}. What had finished is kept.", width="stretch"
            )
            st.button("Resume", key=f"resume_{run.id}", on_click=unless_deleted(jobs.start, run))
        if status.activity.error:
            st.error(plain(status.activity.error))


def _live(run: Run, drawn: Status, when: float) -> None:
    try:
        now = jobs.status(run)
    except FileNotFoundError:  # another tab has deleted it
        st.rerun()
    # Redrawing for every few splits would take a core from the job.
    recent = drawn.splits and time.monotonic() - when < _REDRAW_SECONDS
    splits = (drawn if recent else now).splits
    if replace(now, activity=drawn.activity, place=drawn.place, splits=splits) != drawn:
        st.rerun()
    stage = now.activity.stage
    if stage == TRAINING:
        stage += f": {now.activity.done} of {now.activity.total} splits"
    elif now.activity.total:
        stage = f"Training is done. {stage}"
    _bar(now.activity, stage, now.place, run.id, unless_deleted(jobs.cancel, run))


@st.fragment(run_every=0.5)
def wait_for(job: Background, cancel: Callable[[], None]) -> None:
    """Show any other job's progress, and redraw the page when it ends."""
    if not job.running:
        st.rerun()
    activity = job.activity()
    with st.container(border=True):
        _bar(activity, activity.stage, job.place(), job.folder.name, unless_deleted(cancel))


def _bar(activity: Activity, stage: str, place: int, key: str, cancel: Callable[[], None]) -> None:
    text = stage + _left(activity)
    if place:
        text = f"Waiting for a turn: number {place} in line" + f". {stage}" * activity.under_way
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(activity.done / max(activity.total, 1), plain(text))
        carries_on = "Otherwise the work carries on, even if you change page or close the tab."
        st.button("Cancel", key=f"cancel_{key}", on_click=cancel, help=carries_on)


def _left(activity: Activity) -> str:
    if (left := activity.seconds_left) is None:
        return "…"
    if left < 5:
        return ", a few seconds left"
    return f", about {left:.0f} s left" if left < 100 else f", about {left / 60:.0f} min left"
