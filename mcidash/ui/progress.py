"""A run's state, kept up to date while it works."""

import time
from dataclasses import replace

import streamlit as st

from mcidash.store import jobs
from mcidash.store.jobs import Status
from mcidash.store.run import Run
from mcidash.store.work import TRAINING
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
            _live(run, status, time.monotonic())
            return
        with st.container(horizontal=True, vertical_alignment="center"):
            done = f"after {status.splits} of {run.info().settings.splits} splits"
            st.markdown(
                f"**{_STOPPED[status.state]}** {done}. What had finished is kept.", width="stretch"
            )
            st.button("Resume", key=f"resume_{run.id}", on_click=jobs.start, args=(run,))
        if status.activity.error:
            st.error(plain(status.activity.error))


@st.fragment(run_every=1)
def _live(run: Run, drawn: Status, when: float) -> None:
    now = jobs.status(run)
    # Redrawing for every few splits would take a core from the job.
    recent = drawn.splits and time.monotonic() - when < _REDRAW_SECONDS
    if replace(now, activity=drawn.activity, splits=(drawn if recent else now).splits) != drawn:
        st.rerun()
    activity = now.activity
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(activity.done / max(activity.total, 1), plain(_describe(now)))
        st.button(
            "Cancel",
            key=f"cancel_{run.id}",
            on_click=jobs.cancel,
            args=(run,),
            help="Keeps what has finished. The run carries on if you change page or close the tab.",
        )


def _describe(status: Status) -> str:
    activity, left = status.activity, status.seconds_left
    words = activity.stage
    if activity.stage == TRAINING:
        words += f": {activity.done} of {activity.total} splits"
    elif status.activity.total:
        words = f"Training is done. {words}"
    if left is None:
        return f"{words}…"
    if left < 5:
        return f"{words}, a few seconds left"
    return words + (
        f", about {left:.0f} s left" if left < 100 else f", about {left / 60:.0f} min left"
    )
