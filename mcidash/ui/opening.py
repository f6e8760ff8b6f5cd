"""Opening a cohort: a demo, an upload, or one from before."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, Literal, TypeVar

import pandas as pd
import streamlit as st

from mcidash.cohort.demos import DEMOS, Demo
from mcidash.cohort.read import SeveralSheetsError, parse_table
from mcidash.errors import InputError
from mcidash.store.files import Listing
from mcidash.store.origin import InputFile
from mcidash.store.study import Study
from mcidash.ui import cached, memory, session, visitor
from mcidash.ui.router import PAGES
from mcidash.ui.text import plain

Parsed = TypeVar("Parsed")


def choices() -> None:
    if visitor.in_classroom():
        for column, each in zip(st.columns(len(DEMOS)), DEMOS, strict=True):
            with column:
                demo(each)
    else:
        _upload_or_demo()
    listing = Study.listing()
    if any(listing):
        st.header("Saved cohorts", anchor=False)
    for folder in listing.readable:
        _saved(Study(folder))
    refused(listing, lambda folder: Study(folder).delete())


def _upload_or_demo() -> None:
    left, right = st.columns(2, gap="large")
    with left:
        st.header("Upload your own", anchor=False)
        st.write(
            "One row for each conversation, with a column for the subject and one for each marker. "
            "Diagnoses and demographics can be in it, or in a second table that you add next."
        )
        if uploaded := upload("Marker table: CSV, Excel, SPSS, Stata, SAS or Parquet", "markers"):
            session.choose(Study.create(*uploaded))
            st.rerun()
        session.link("Transcripts", "No markers yet? Make them from transcripts")
        st.caption(
            f"Your data stays {visitor.where()}. mcidash is for research, not for diagnosis."
        )
    with right:
        st.header("Or try a demo", anchor=False)
        for each in DEMOS:
            demo(each)


def demo(demo: Demo) -> None:
    with st.container(border=True):
        st.write(demo.description)
        if st.button(f"Open the {demo.title.lower()}", type="primary"):
            session.choose(Study.of_demo(demo))
            st.switch_page(PAGES["Crossmodal" if demo.auxiliary else "Cohort"])


def upload(label: str, key: str) -> tuple[InputFile, pd.DataFrame] | None:
    uploaded = upload_files(
        label, key, lambda files, sheet: parse_table(files[0][1], files[0][0], sheet)
    )
    return (uploaded[0][0], uploaded[1]) if uploaded else None


def upload_files(
    label: str,
    key: str,
    parse: Callable[[list[tuple[str, bytes]], str | None], Parsed],
    several: bool | Literal["directory"] = False,
) -> tuple[list[InputFile], Parsed] | None:
    """An uploader that gives the files and their content once, and then starts empty again.

    It takes any suffix, because the readers tell a file's format from its content.
    """
    if visitor.in_classroom():
        st.caption("The classroom takes no uploads.")
        return None
    turn = st.session_state.setdefault(f"upload_turn_{key}", 0)
    chosen: Any = st.file_uploader(label, key=f"upload_{key}_{turn}", accept_multiple_files=several)
    if not chosen:
        return None
    uploads = chosen if several else [chosen]
    files = [(file.name, file.getvalue()) for file in uploads]
    sheet = None
    try:
        try:
            parsed = parse(files, None)
        except SeveralSheetsError as choice:
            sheet = st.selectbox("Which sheet holds the table?", choice.sheets, index=None)
            if sheet is None:
                return None
            parsed = parse(files, sheet)
    except InputError as error:
        st.error(plain(error))
        return None
    st.session_state[f"upload_turn_{key}"] += 1
    for file in uploads:
        memory.release(file)
    return [InputFile.of(*file, sheet) for file in files], parsed


def delete_button(key: str, question: str, delete: Callable[[], None]) -> None:
    with st.popover("Delete", key=f"ask_{key}"):
        st.write(f"{plain(question)} This cannot be undone.")
        if st.button("Delete for good", key=f"delete_{key}", type="primary"):
            delete()
            cached.forget()
            memory.forget_deleted()
            st.rerun()


def refused(listing: Listing, delete: Callable[[Path], None]) -> None:
    """Name what is damaged, or is from a newer release."""
    for folder, why in listing.refused.items():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(plain(why))
            delete_button(folder.name, "Delete it unread?", partial(delete, folder))


def _saved(study: Study) -> None:
    info, runs = study.info(), len(study.runs())
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        facts = f"{info.created.astimezone():%d %b %Y, %H:%M} · {runs} run(s)"
        facts += " · simulated" if info.demo else ""
        st.markdown(f"**{plain(info.name)}** :gray[{plain(facts)}]", width="stretch")
        st.button("Open", key=f"open_{study.id}", on_click=session.choose, args=(study,))
        delete_button(study.id, f'Delete "{info.name}" and its {runs} run(s)?', study.delete)
