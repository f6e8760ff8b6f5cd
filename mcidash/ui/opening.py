"""Opening a cohort: a demo, an upload, or one from before."""

from collections.abc import Callable
from typing import Any, Literal, TypeVar

import pandas as pd
import streamlit as st

from mcidash.cohort.demos import DEMOS, Demo
from mcidash.cohort.read import SeveralSheetsError, parse_table
from mcidash.errors import InputError
from mcidash.store.origin import InputFile
from mcidash.store.study import Study
from mcidash.ui import cached, session
from mcidash.ui.router import PAGES
from mcidash.ui.text import plain

Parsed = TypeVar("Parsed")


def choices() -> None:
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
        st.caption("Your data stays on this computer. mcidash is for research, not for diagnosis.")
    with right:
        st.header("Or try a demo", anchor=False)
        for each in DEMOS:
            demo(each)
    if studies := Study.all():
        st.header("Saved cohorts", anchor=False)
    for study in studies:
        _saved(study)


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
    """An uploader that gives the files and their content once, and then starts empty again."""
    turn = st.session_state.setdefault(f"upload_turn_{key}", 0)
    chosen: Any = st.file_uploader(label, key=f"upload_{key}_{turn}", accept_multiple_files=several)
    if not chosen:
        return None
    files = [(file.name, file.getvalue()) for file in (chosen if several else [chosen])]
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
    return [InputFile.of(*file, sheet) for file in files], parsed


def delete_button(key: str, question: str, delete: Callable[[], None]) -> None:
    with st.popover("Delete", key=f"ask_{key}"):
        st.write(f"{plain(question)} This cannot be undone.")
        if st.button("Delete for good", key=f"delete_{key}", type="primary"):
            delete()
            cached.forget()
            st.session_state.pop("prepared", None)
            st.rerun()


def _saved(study: Study) -> None:
    info, runs = study.info(), len(study.runs())
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        facts = f"{info.created.astimezone():%d %b %Y, %H:%M} · {runs} run(s)"
        facts += " · simulated" if info.demo else ""
        st.markdown(f"**{plain(info.name)}** :gray[{plain(facts)}]", width="stretch")
        st.button("Open", key=f"open_{study.id}", on_click=session.choose, args=(study,))
        delete_button(study.id, f'Delete "{info.name}" and its {runs} run(s)?', study.delete)
