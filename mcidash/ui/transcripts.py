"""Opening transcripts: an upload, the demo, or some from before."""

from typing import Any

import streamlit as st

from mcidash.errors import listing
from mcidash.store.origin import name_of
from mcidash.store.transcripts import DEMO_NAME, Corpus
from mcidash.transcripts.models import require_extra
from mcidash.ui import opening, visitor
from mcidash.ui.session import unless_deleted
from mcidash.ui.text import plain

_OPEN = "corpus"  # the id of the open one, or "" to open another


def choose() -> Corpus | None:
    """After a reload, the newest is open."""
    require_extra()
    saved = {corpus.id: corpus for corpus in Corpus.all()}
    corpus = saved.get(st.session_state.get(_OPEN, next(iter(saved), "")))
    if corpus is None:
        _choices(list(saved.values()))
        return None
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header(plain(corpus.info().name), anchor=False)
        st.button("Open other transcripts", on_click=_open, args=("",))
    return corpus


def _open(corpus_id: str) -> None:
    st.session_state[_OPEN] = corpus_id


def _choices(saved: list[Corpus]) -> None:
    if visitor.in_classroom():
        _demo()
    else:
        left, right = st.columns([3, 2], gap="large")
        with left:
            _upload()
        with right:
            st.header("Or try the demo", anchor=False)
            _demo()
    if saved:
        st.header("Saved transcripts", anchor=False)
    for corpus in saved:
        info = corpus.info()
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            when = f"{info.created.astimezone():%d %b %Y, %H:%M}"
            st.markdown(f"**{plain(info.name)}** :gray[{plain(when)}]", width="stretch")
            st.button("Open", key=f"open_{corpus.id}", on_click=_open, args=(corpus.id,))
            opening.delete_button(corpus.id, _question(corpus), corpus.delete)
    opening.refused(Corpus.listing(), lambda folder: Corpus(folder).delete())


def _upload() -> None:
    st.header("Upload your own", anchor=False)
    st.write(
        "CHAT (`.cha`), tables with a speaker and a text column, WebVTT, SRT, Praat TextGrid, "
        "and text or Word files with speaker labels, in English. Choose them all at once, or "
        "as one zip."
    )
    several: Any = "directory" if st.toggle("Choose a whole folder") else True
    if uploaded := opening.upload_files("Transcripts", "transcripts", _stored, several):
        uploaded[1].update(name=name_of(uploaded[0]))
        _open(uploaded[1].id)
        st.rerun()
    st.caption(f"They stay {visitor.where()}, and never go into a report or a model file.")


def _demo() -> None:
    with st.container(border=True):
        st.write("A few short CHAT transcripts of simulated people.")
        opened = unless_deleted(lambda: _open(Corpus.demo().id))
        st.button(f"Open the {DEMO_NAME.lower()}", type="primary", on_click=opened)


def _question(corpus: Corpus) -> str:
    question = f'Delete "{corpus.info().name}"'
    if studies := corpus.studies():
        names, runs = [each.info().name for each in studies], sum(len(s.runs()) for s in studies)
        question += f", and {listing(names)} with {runs} run(s), made from it"
    return f"{question}?"


def _stored(files: list[tuple[str, bytes]], sheet: str | None) -> Corpus:
    return Corpus.create(files[0][0], files)
