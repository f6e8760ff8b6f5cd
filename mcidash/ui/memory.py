"""Patient data in the server's memory, and dropping it once it has been deleted."""

import sys
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.typing import UploadedFile

# Their functions remember words, labels and file names.
_READERS = ("mcidash.cohort.", "mcidash.transcripts.")


class _Shelves(dict[Path, dict[str, Any]]):
    """One tab's, by folder."""


_of_every_tab: WeakValueDictionary[int, _Shelves] = WeakValueDictionary()


def shelf(folder: Path) -> dict[str, Any]:
    """For what this tab keeps between clicks, for as long as the folder exists."""
    shelves = st.session_state.setdefault("shelves", _Shelves())
    _of_every_tab[id(shelves)] = shelves
    return shelves.setdefault(folder, {})


def release(upload: UploadedFile) -> None:
    """Streamlit would hold it until the tab is closed."""
    context: Any = get_script_run_ctx()
    context.uploaded_file_mgr.remove_file(context.session_id, upload.file_id)


def forget_deleted() -> None:
    for shelves in list(_of_every_tab.values()):
        for folder in [folder for folder in list(shelves) if not folder.exists()]:
            shelves.pop(folder, None)
    for name, module in list(sys.modules.items()):
        for value in list(vars(module).values()) if name.startswith(_READERS) else ():
            if hasattr(value, "cache_clear"):
                value.cache_clear()
