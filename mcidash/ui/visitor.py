"""Who is looking at the page, whether they may, and which folder is theirs."""

from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn
from urllib.parse import urlsplit

import streamlit as st

from mcidash import paths
from mcidash.errors import InputError
from mcidash.store import classroom
from mcidash.ui import gate
from mcidash.ui.lab import LOOPBACK, Lab
from mcidash.ui.text import plain

_PROXIES = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-Ip")


@dataclass
class _Mode:
    """Only the launcher sets it, so `streamlit run` never shares."""

    shared: bool = False
    lab: Lab | None = None  # or else what is shared is a classroom


_mode = _Mode()


def share(lab: Lab | None) -> None:
    _mode.shared, _mode.lab = True, lab
    paths.find_own_by(_folder)


def shared() -> bool:
    return _mode.shared


def in_classroom() -> bool:
    return _mode.shared and _mode.lab is None


def room(entries: int) -> int:
    """For a cache, so that a shared server's visitors do not push out each other's results."""
    return entries * (8 if _mode.shared else 1)


def where() -> str:
    return "on the server" if _mode.shared else "on this computer"


def admit() -> None:
    """End the page here for anyone who may not see it."""
    if st.get_option("browser.gatherUsageStats") or not (_mode.shared or _is_local()):
        st.error(
            "mcidash works only on this computer's own address, with usage statistics off. "
            "Start it with the command `mcidash`. To share it, add `--lab` or `--demo`."
        )
        st.stop()
    if _mode.lab:
        if not _mode.lab.folder_for(st.user):
            _turn_away()
        gate.allow_uploads(_browser())
    elif _mode.shared:
        classroom.note_visit()


def badge() -> None:
    if _mode.lab:
        st.button(f"Sign out {plain(st.user.email)}", on_click=st.logout, type="tertiary")
    elif _mode.shared:
        st.badge("Classroom: simulated data only", color="orange")


def for_download(data: gate.Download) -> gate.Download:
    """On a shared server, no other browser is given it."""
    return gate.only_for(_browser(), data) if _mode.shared else data


def _is_local() -> bool:
    headers = st.context.headers
    return (
        st.get_option("server.address") in LOOPBACK
        and urlsplit(f"//{headers.get('Host', 'localhost')}").hostname in LOOPBACK
        and not any(name in headers for name in _PROXIES)
    )


def _browser() -> str:
    if browser := st.context.cookies.get(gate.COOKIE):
        return browser
    raise InputError("This page needs cookies. Allow them, and reload.")


def _folder() -> Path:
    folder = _mode.lab.folder_for(st.user) if _mode.lab else classroom.folder_for(_browser())
    if folder is None:
        raise InputError("Sign in first.")
    return folder


def _turn_away() -> NoReturn:
    st.title("mcidash", anchor=False)
    if st.user.get("is_logged_in"):
        who = plain(st.user.get("email", "This account"))
        st.error(
            f"{who} is not a verified address on this lab's list. Ask whoever runs the server."
        )
        st.button("Sign out", on_click=st.logout)
    else:
        st.write("Sign in with your institution's account. You will see only your own studies.")
        st.button("Sign in", on_click=st.login, type="primary")
    st.stop()
