"""Which study and run this tab shows. Only their random ids are kept, here and in the URL."""

from typing import NoReturn

import streamlit as st

from mcidash.store.run import Run
from mcidash.store.study import Study
from mcidash.ui.router import PAGES


def _remembered(key: str) -> str:
    # The URL survives a reload, and the session survives a change of page.
    return st.session_state.get(f"open_{key}", st.query_params.get(key, ""))


def _remember(key: str, value: str) -> None:
    st.session_state[f"open_{key}"] = value
    if not value:
        st.query_params.pop(key, None)
    elif st.query_params.get(key) != value:
        st.query_params[key] = value


def choose(study: Study | None, run: Run | None = None) -> None:
    _remember("study", study.id if study else "")
    _remember("run", run.id if run else "")


def current() -> tuple[Study | None, Run | None]:
    """The open study, and its open run or else its newest."""
    study = Study.find(_remembered("study"))
    runs = {run.id: run for run in study.runs()} if study else {}
    run = runs.get(_remembered("run")) or next(iter(runs.values()), None)
    choose(study, run)
    return study, run


def link(page: str, label: str) -> None:
    st.page_link(PAGES[page], label=label, icon=":material/arrow_forward:")


def lead_to(page: str, reason: str) -> NoReturn:
    """End a page that has nothing to show yet by pointing to the next step."""
    st.info(reason)
    link(page, f"Go to {page}")
    st.stop()
