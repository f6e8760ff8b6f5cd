"""The list of past runs."""

from functools import partial

import streamlit as st

from mcidash.store import jobs
from mcidash.store.run import Run
from mcidash.store.study import Study
from mcidash.ui import session
from mcidash.ui.opening import delete_button, refused
from mcidash.ui.router import PAGES
from mcidash.ui.text import plain

_BADGES = {"finished": "green", "running": "blue", "waiting": "orange", "failed": "red"}


def of_every_study() -> bool:
    """Returns whether there are any."""
    studies, found = Study.listing(), False
    for study in map(Study, studies.readable):
        if any(listing := study.run_listing()):
            info, found = study.info(), True
            st.header(plain(info.name) + " (simulated)" * info.demo, anchor=False)
            for folder in listing.readable:
                _entry(study, Run(folder))
            refused(listing, lambda folder: jobs.delete(Run(folder)))
    refused(studies, lambda folder: Study(folder).delete())
    return found


def _entry(study: Study, run: Run) -> None:
    info, status, key = run.info(), jobs.status(run), f"name_{run.id}"
    settings = info.settings
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text_input(
                "Name",
                info.name,
                100,
                key,
                on_change=session.unless_deleted(
                    lambda: run.rename(st.session_state[key].strip() or info.name)
                ),
                label_visibility="collapsed",
            )
            if st.button("Open", key=f"open_{run.id}", type="primary"):
                session.choose(study, run)
                st.switch_page(PAGES["Crossmodal" if run.is_crossmodal else "Summary"])
            delete_button(run.id, f'Delete "{info.name}"?', partial(jobs.delete, run))
        facts = [
            f"{info.created.astimezone():%d %b %Y, %H:%M}",
            f"{status.splits} of {settings.splits} splits",
            f"seed {settings.seed}",
            settings.device.upper(),
            f"crossmodal, harmonizer {settings.harmonizers[0]}"
            if run.is_crossmodal
            else "; ".join(settings.titles.values()),
        ]
        state = "waiting" if status.place else status.state
        badge = f":{_BADGES.get(state, 'gray')}-badge[{state}]"
        st.markdown(f"{badge} :gray[{plain(' · '.join(facts))}]")
