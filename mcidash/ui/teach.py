"""The lessons' words and controls. Only the lesson on screen computes."""

from collections.abc import Callable, Sequence
from threading import Lock
from typing import Any, NamedTuple

import plotly.graph_objects as go
import streamlit as st

from mcidash.figures import lessons as charts
from mcidash.harmonize import HARMONIZERS
from mcidash.teach import augmenting, harmonizing, sampling, speaking, splitting
from mcidash.teach.lesson import Slider, Takeaway
from mcidash.ui import show
from mcidash.ui.text import plain

_DRAW = "teach_draw"
# A click starts a new script while the last may still be loading torch, and a half-loaded torch
# breaks the libraries that look for it. For the same reason it is not loaded in the background.
_ONE_AT_A_TIME = Lock()


class Answer(NamedTuple):
    takeaway: Takeaway
    figures: Sequence[go.Figure]
    widths: Sequence[int] = (1, 1)


class Lesson(NamedTuple):
    question: str
    ask: Callable[[], Answer]  # shows the set-up and the controls, and answers them


def _splitting() -> Answer:
    st.write(
        f"We study {splitting.STUDY} people, each with a voice of their own. If their "
        "conversations (rows) are split at random, the model can pass the test by recognizing "
        "the speaker instead of the impairment."
    )
    found = _run(splitting.run, _slide(splitting.CONVERSATIONS))
    return Answer(found.takeaway, [charts.held_out_rows(found), charts.reported_aucs(found)])


def _speaking() -> Answer:
    st.write(
        "Impairment shifts five markers a little, and personal style shifts every marker, in "
        "every conversation. At a strength of 1, people differ from each other as much as one "
        "person does from day to day."
    )
    found = _run(speaking.run, _slide(speaking.STYLE))
    return Answer(found.takeaway, [charts.speakers(found), charts.subject_scores(found)])


def _harmonizing() -> Answer:
    words = st.empty()
    name = st.selectbox(
        "Harmonizer",
        list(HARMONIZERS),
        index=list(HARMONIZERS).index("mixed"),
        format_func=lambda name: HARMONIZERS[name].title,
        key="teach_harmonizer",
        persist_state="session",
    )
    words.write(
        "A harmonizer removes a nuisance from the markers, and should keep the diagnosis. "
        f"**{HARMONIZERS[name].title}:** {HARMONIZERS[name].explanation}"
    )
    found = _run(harmonizing.run, name, _slide(harmonizing.slider_of(name)))
    second = charts.collapse if name == harmonizing.PUBLISHED else charts.guesses
    return Answer(found.takeaway, [charts.before_and_after(found), second(found)], (2, 1))


def _sampling() -> Answer:
    st.write(
        f"One model is trained once, and {sampling.STUDIES} teams each test it on new subjects "
        "of their own, half of them impaired. Holding out a fifth of a cohort of 74 leaves 16."
    )
    found = _run(sampling.run, _slide(sampling.TESTED))
    return Answer(found.takeaway, [charts.studies(found)])


def _augmenting() -> Answer:
    st.write(
        "Everyone in training had an MRI. We can synthesize a new subject's scan from their "
        "language (the published augmentation), let the training scans teach the model how "
        "severe each case is, or scan the new subject."
    )
    atrophy = _slide(augmenting.ATROPHY)
    shared = st.toggle(
        "Worse scans go with worse language",
        value=True,
        key="teach_shared",
        persist_state="session",
        help="On: within a diagnosis, both follow one severity. Off: only the diagnosis.",
    )
    found = _run(augmenting.run, atrophy, shared)
    return Answer(found.takeaway, [charts.gains(found)])


LESSONS = {
    "1 · Splitting": Lesson("Why does splitting by row inflate the AUC?", _splitting),
    "2 · Speaking style": Lesson("How does speaking style hide the diagnosis?", _speaking),
    "3 · Harmonizers": Lesson("What does each harmonizer do?", _harmonizing),
    "4 · Small tests": Lesson("Why do 16 test subjects give wide intervals?", _sampling),
    "5 · Augmentation": Lesson("What can augmentation add, and what not?", _augmenting),
}


def choose() -> Lesson:
    name = st.segmented_control(
        "Lesson",
        list(LESSONS),
        default=next(iter(LESSONS)),
        required=True,
        key="teach_lesson",
        persist_state="session",
        label_visibility="collapsed",
    )
    return LESSONS[name]


def give(lesson: Lesson) -> None:
    side, board = st.columns([3, 8], gap="medium")
    with side:
        st.subheader(lesson.question, anchor=False)
        answer = lesson.ask()
        st.button("Draw another cohort", on_click=_draw_again)
    with board:
        finding, evidence = map(plain, answer.takeaway)
        st.info(f"**{finding}**  \n{evidence}")
        columns = st.columns(answer.widths[: len(answer.figures)])
        for index, (column, figure) in enumerate(zip(columns, answer.figures, strict=True)):
            with column:
                show.chart(figure, f"lesson-{index}")


def _slide(slider: Slider) -> Any:
    return st.select_slider(
        slider.label,
        slider.positions,
        slider.start,
        key=f"teach_{slider.label}",
        persist_state="session",
    )


def _draw_again() -> None:
    st.session_state[_DRAW] = st.session_state.get(_DRAW, 0) + 1


def _run(run: Callable[..., Any], *controls: object) -> Any:
    return _kept(run.__module__, (*controls, st.session_state.get(_DRAW, 0)), run)


@st.cache_resource(max_entries=64, show_spinner="Simulating…")
def _kept(lesson: str, arguments: tuple[object, ...], _run: Callable[..., Any]) -> Any:
    with _ONE_AT_A_TIME:
        return _run(*arguments)
