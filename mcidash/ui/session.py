"""Which study and run this tab shows. Only their random ids are kept, here and in the URL."""

from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

import streamlit as st

from mcidash.errors import InputError
from mcidash.store.run import Run
from mcidash.store.study import Study
from mcidash.ui.router import PAGES, in_plain_words
from mcidash.ui.text import plain

_RUN_KEYS = ("run", "crossmodal")


def _remembered(key: str) -> str:
    # The URL survives a reload and Back, and the session survives a change of page.
    return st.query_params.get(key, st.session_state.get("open", {}).get(key, ""))


def choose(study: Study | None, run: Run | None = None) -> None:
    """A study has one open run of each kind, and choosing one leaves the other open."""
    ids = {"study": study.id} if study else {}
    if study and study.id == _remembered("study"):
        ids |= {key: _remembered(key) for key in _RUN_KEYS if _remembered(key)}
    if run:
        ids[_RUN_KEYS[run.is_crossmodal]] = run.id
    st.session_state.open = ids
    if st.query_params.to_dict() != ids:
        st.query_params.from_dict(ids)


def unless_deleted(action: Callable[..., None], *arguments: object) -> Callable[[], None]:
    """A widget's callback on a study or run, which another tab may have deleted meanwhile."""

    def callback() -> None:
        with in_plain_words(), suppress(FileNotFoundError):
            action(*arguments)

    return callback


def current(*, crossmodal: bool = False) -> tuple[Study | None, Run | None]:
    """The open study, and its open run of this kind, or else its newest."""
    study, wanted = Study.find(_remembered("study")), _remembered(_RUN_KEYS[crossmodal])
    found = _runs_of(study, wanted) if study else []
    runs = {run.id: run for run in found if run.is_crossmodal == crossmodal}
    run = runs.get(wanted) or next(iter(runs.values()), None)
    choose(study, run)
    return study, run


def _runs_of(study: Study, wanted: str) -> list[Run]:
    """The page ends here if the study or the wanted run is damaged, or from a newer release."""
    listing = study.run_listing()
    try:
        study.info()
        if why := listing.refused.get(study.folder / "runs" / wanted):
            raise InputError(why)
    except InputError as error:
        choose(None)  # or every page would say so from now on
        st.error(plain(error))
        link("Cohort", "Go to Cohort")
        st.stop()
    return [Run(folder) for folder in listing.readable]


def link(page: str, label: str) -> None:
    st.page_link(PAGES[page], label=label, icon=":material/arrow_forward:")


def lead_to(page: str, reason: str) -> NoReturn:
    """End a page that has nothing to show yet by pointing to the next step."""
    st.info(reason)
    link(page, f"Go to {page}")
    st.stop()
