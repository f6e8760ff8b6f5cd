"""The list of pages, and the checks that come before any of them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import streamlit as st

from mcidash.errors import InputError
from mcidash.ui import visitor
from mcidash.ui.text import plain
from mcidash.writing import cause_of

PAGES = {
    "Transcripts": "pages/0_Transcripts.py",
    "Cohort": "pages/1_Cohort.py",
    "Train": "pages/2_Train.py",
    "Summary": "pages/3_Summary.py",
    "Harmonization": "pages/4_Harmonization.py",
    "Performance": "pages/5_Performance.py",
    "Comparisons": "pages/6_Comparisons.py",
    "Decisions": "pages/7_Decisions.py",
    "Subgroups": "pages/8_Subgroups.py",
    "Markers": "pages/9_Markers.py",
    "Subjects": "pages/10_Subjects.py",
    "Crossmodal": "pages/11_Crossmodal.py",
    "Predict": "pages/12_Predict.py",
    "Teach": "pages/13_Teach.py",
    "Runs": "pages/14_Runs.py",
}
_STYLE = Path(__file__).with_name("style.css")
_ICON = Path(__file__).with_name("icon.svg")


def route() -> None:
    st.set_page_config(page_icon=_ICON, layout="wide")
    st.html(_STYLE)
    page = _navigation()
    st.session_state.routed = True
    with in_plain_words():
        page.run()


@contextmanager
def in_plain_words() -> Iterator[None]:
    """Show a message, and no traceback, for what is not the program's fault."""
    try:
        yield
    except InputError as error:
        st.error(plain(error))
    except FileNotFoundError as error:
        st.error(f"{plain(error)}. If another tab has just deleted it, reload the page.")
    except OSError as error:
        st.error(plain(cause_of(error)))


def begin(title: str, purpose: str) -> None:
    """Every page's first call."""
    if not st.session_state.get("routed"):
        # After a restart, Streamlit runs a directly opened page without app.py. Declaring the
        # navigation turns that off, and the rerun then goes through the router.
        _navigation()
        st.rerun()
    visitor.admit()
    st.set_page_config(page_title=f"{title} · mcidash")
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        st.title(title, anchor=False, width="content")
        st.markdown(purpose, width="stretch")
        visitor.badge()


def _navigation() -> st.Page:
    pages = [st.Page(path, title=title, default=title == "Cohort") for title, path in PAGES.items()]
    return st.navigation(pages, position="top")
