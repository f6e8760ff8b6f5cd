"""Before measuring: who counts, as which subject, and with which word categories."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from mcidash.evaluate.parallel import no_report
from mcidash.store.transcripts import Corpus
from mcidash.transcripts import extraction, roster
from mcidash.transcripts.measure import liwc
from mcidash.transcripts.read import who
from mcidash.ui import memory, opening, progress, visitor
from mcidash.ui.session import unless_deleted
from mcidash.ui.text import plain

_SUBJECT_FROM = {
    "auto": "Whatever the files say",
    "file": "Each file is another person",
    "prefix": "The file's name, up to _ or -",
    "folder": "The file's folder",
    "speaker": "The speaker's label",
}
_MOST_LABELS, _SHOWN = 200, 5


def prepare(corpus: Corpus) -> None:
    if corpus.job.running:
        progress.wait_for(corpus.job, corpus.job.kill)
        return
    if corpus.result() is not None:  # it ended just now
        st.rerun()
    if error := corpus.job.activity().error:
        st.error("  \n".join(map(plain, error.splitlines())))
    outlines, unreadable = _survey(str(corpus.folder), corpus)
    st.subheader("Whose speech counts?", anchor=False)
    rules, top = _rules(corpus, outlines), st.container()
    listed = _edited(corpus, outlines, rules)
    _settings(corpus)
    with top:
        left_out([*roster.doubts(listed), *unreadable])
        rows = listed[listed.counts]
        with st.container(horizontal=True, vertical_alignment="center"):
            pressed = st.button("Measure the markers", type="primary", disabled=rows.empty)
            st.markdown(
                f"{len(rows):,} conversations of {rows.subject.nunique():,} subjects, "
                f"{rows.words.sum():,} words. Check below that each person has one id, and no "
                "interviewer is ticked."
            )
        if pressed:
            roster.counted(listed)  # which refuses a blank subject
            corpus.start(unreadable)
            st.rerun()


def left_out(reasons: Sequence[str]) -> None:
    with st.container():
        if reasons:
            lines = "".join(f"\n- {plain(reason)}" for reason in reasons[:_SHOWN])
            st.warning(f"**Left out: {len(reasons):,}**\n{lines}")
        if len(reasons) > _SHOWN:
            with st.expander(f"The other {len(reasons) - _SHOWN:,}"):
                st.text("\n".join(reasons[_SHOWN:]))


@st.cache_resource(max_entries=visitor.room(2), show_spinner="Reading the transcripts…")
def _survey(folder: str, _corpus: Corpus) -> tuple[list[who.Outline], list[str]]:
    return roster.survey(_corpus.sources(), no_report)


def _rules(corpus: Corpus, outlines: Sequence[who.Outline]) -> who.Rules:
    saved = corpus.info().rules
    labels = pd.Series([speaker for each in outlines for speaker in each.words]).value_counts()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        participant = st.multiselect(
            "The participant is labelled",
            list(dict.fromkeys([*saved.participant, *labels.index[:_MOST_LABELS]])),
            saved.participant,
            placeholder="Whatever the files say",
            key=f"participant_{corpus.id}",
            select_all=False,
        )
        subject_from = st.selectbox(
            "The subject's id is",
            list(_SUBJECT_FROM),
            list(_SUBJECT_FROM).index(saved.subject_from),
            format_func=_SUBJECT_FROM.__getitem__,
            key=f"subject_from_{corpus.id}",
        )
        everyone = st.toggle("Every speaker counts", saved.everyone, key=f"everyone_{corpus.id}")
    return extraction.rules_from(participant, everyone, subject_from)


def _edited(corpus: Corpus, outlines: Sequence[who.Outline], rules: who.Rules) -> pd.DataFrame:
    """Every correction is saved at once, and outlasts a change of the rules."""
    key, saved = f"roster_{corpus.id}_{rules.model_dump_json()}", corpus.roster()
    # The editor keeps its changes apart from the table that it was first given, which must stay.
    kept = memory.shelf(corpus.folder)
    if key not in st.session_state or "roster" not in kept or rules != corpus.info().rules:
        start = roster.propose(outlines, rules)
        if saved is not None:
            start = roster.carried_over(saved, roster.propose(outlines, corpus.info().rules), start)
        kept["roster"] = start
    listed = _editor(kept["roster"], key)
    if saved is None or rules != corpus.info().rules or not listed.equals(saved):
        corpus.set_roster(listed, rules)
    return listed


def _editor(listed: pd.DataFrame, key: str) -> pd.DataFrame:
    columns = [*roster.KEY, "words", *roster.EDITABLE]
    if not (listed.groupby("file").conversation.nunique() > 1).any():
        columns.remove("conversation")
    edited = st.data_editor(
        listed,
        key=key,
        hide_index=True,
        column_order=columns,
        column_config={name: name.capitalize() for name in columns},
        disabled=[name for name in listed if name not in roster.EDITABLE],
    )
    return edited.fillna({"counts": False}).fillna("").astype({"counts": bool})


def _settings(corpus: Corpus) -> None:
    info = corpus.info()
    with st.expander("Expert settings"):
        if info.dictionary:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.write(f"Word categories from **{plain(info.dictionary)}**")
                st.button("Remove it", on_click=unless_deleted(corpus.set_dictionary, None))
        else:
            label = "Your LIWC dictionary (.dic or .dicx), in place of the built-in categories"
            if uploaded := opening.upload_files(label, "dictionary", _checked):
                corpus.set_dictionary(*uploaded[1])
                st.rerun()
        counts = st.checkbox(
            "Count the words of each category",
            info.counts,
            help="As in the first paper. Counts grow with the length of a conversation, so the "
            "default is a rate per 100 words.",
        )
        models = None
        if not visitor.shared():  # a visitor has no say over which of the server's folders are read
            models = st.text_input(
                "Folder of the language models",
                info.models or "",
                placeholder="Downloaded the first time",
                help="For a computer with no internet. Nothing about your transcripts is sent.",
            )
    if (counts, models or None) != (info.counts, info.models):
        corpus.update(counts=counts, models=models or None)


def _checked(files: list[tuple[str, bytes]], sheet: str | None) -> tuple[str, bytes]:
    liwc.parse(files[0][1], files[0][0])
    return files[0]
