"""After measuring: the table, the words behind a category, and other programs' output."""

import html
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import pandas as pd
import streamlit as st

from mcidash.cohort.cohort import SIMULATED_NOTE
from mcidash.cohort.export import csv_bytes
from mcidash.markers.catalog import MARKERS, ROW_COLUMNS
from mcidash.store.transcripts import TABLE_NAME, Corpus
from mcidash.transcripts import extraction, roster
from mcidash.transcripts.extraction import Extraction
from mcidash.transcripts.recipe import Recipe
from mcidash.ui import opening, session, show, visitor
from mcidash.ui.router import PAGES
from mcidash.ui.session import unless_deleted
from mcidash.ui.text import plain
from mcidash.ui.transcripts_roster import left_out


def review(corpus: Corpus, made: Extraction) -> None:
    table = made.table
    markers = table.drop(columns=list(ROW_COLUMNS), errors="ignore")
    simulated = SIMULATED_NOTE in made.notes
    st.markdown(
        f":orange-badge[{SIMULATED_NOTE}] "
        * simulated
        + f"**{len(table):,} conversations of {table.subject.nunique():,} subjects, with "
        f"{markers.notna().any().sum():,} markers.**"
    )
    name = f"{'simulated-' * simulated}{TABLE_NAME}"
    with st.container(horizontal=True):
        if st.button("Use as a cohort", type="primary"):
            session.choose(corpus.make_study(table, name))
            st.switch_page(PAGES["Cohort"])
        show.offer("Download the table", lambda: csv_bytes(table), name)
        st.button("Change who counts, or the settings", on_click=unless_deleted(corpus.drop_result))
    left_out(made.left_out)
    for note in made.notes[simulated:]:
        st.info(plain(note))
    st.caption(f"Made with {plain(table.made_with.iloc[0])}.")
    _words(corpus, table)
    with st.expander("Join the output of L2SCA or LIWC"):
        _join(corpus, made)


def _words(corpus: Corpus, table: pd.DataFrame) -> None:
    st.subheader("The words behind a category", anchor=False)
    info, rows = corpus.info(), roster.counted(corpus.roster()).set_index("name")
    recipe = _recipe((str(corpus.folder), info.models, info.dictionary), corpus)
    known = {} if recipe.dictionary else MARKERS
    titles = {
        name: known[name].title if name in known else name for name in recipe.lexicon.categories
    }
    with st.container(horizontal=True):
        conversation = st.selectbox("Conversation", table.conversation, key=f"said_{corpus.id}")
        category = st.selectbox(
            "Category",
            list(titles),
            None,
            format_func=titles.__getitem__,
            key=f"category_{corpus.id}",
            placeholder="Choose one to see its words marked",
        )
    if category is None:
        return
    row = rows.loc[conversation]
    with st.spinner("Reading…"):
        source = next(source for source in corpus.sources() if source.name == row.file)
        transcript = extraction.transcripts_of(source)[row.conversation]
        marked = recipe.highlight(transcript, row.speaker, category)
    meaning = known[category].definition if category in known else ""
    st.markdown(f"**{sum(len(spans) for _, spans in marked):,} found.** {plain(meaning)}")
    with st.container(border=True, height=360):
        st.html("".join(f"<p>{_marked(*utterance)}</p>" for utterance in marked))


@st.cache_resource(max_entries=visitor.room(2), show_spinner=False)
def _recipe(settings: tuple[object, ...], _corpus: Corpus) -> Recipe:
    """Kept, because finding the language models reads all of them."""
    return _corpus.recipe()


def _marked(text: str, spans: list[tuple[int, int]]) -> str:
    parts, at = [], 0
    for start, end in spans:
        start, end = max(start, at), max(end, at)  # phrases can overlap
        parts += [html.escape(text[at:start]), f"<mark>{html.escape(text[start:end])}</mark>"]
        at = end
    return "".join(parts) + html.escape(text[at:])


def _join(corpus: Corpus, made: Extraction) -> None:
    def texts() -> bytes:
        file = BytesIO()
        with ZipFile(file, "w", ZIP_DEFLATED) as archive:
            for name, text in extraction.texts(corpus.sources(), corpus.roster()):
                archive.writestr(name, text)
        return file.getvalue()

    st.write("Run the program on these texts, and upload its table. Its columns replace ours.")
    show.offer("Download the participants' texts", texts, "texts.zip")
    if uploaded := opening.upload("Its output", "joined"):
        corpus.keep(made.joined(uploaded[1], uploaded[0].name))
        st.rerun()
