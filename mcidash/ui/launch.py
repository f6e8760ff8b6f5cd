"""Start the dashboard from any folder."""

import socket
import threading
import time
import tomllib
import webbrowser
from collections.abc import Iterator
from typing import Any

import streamlit as st

from mcidash.errors import InputError
from mcidash.paths import APP_ROOT

_USUAL_PORTS = range(8501, 8600)


def launch(port: int | None, browser: bool) -> None:
    settings = dict(_flat(tomllib.loads((APP_ROOT / ".streamlit/config.toml").read_text("utf-8"))))
    address = settings["server.address"]
    free = next((p for p in ([port] if port else _USUAL_PORTS) if not _in_use(address, p)), None)
    if free is None:
        raise InputError(f"Port {port or _USUAL_PORTS[0]} is in use. Choose another with --port.")
    if browser:
        threading.Thread(target=_open_when_ready, args=(address, free), daemon=True).start()
    # Passed like this, the settings outrank the user's own Streamlit files and variables.
    st.App(APP_ROOT / "app.py").run(config=settings | {"server.port": free})


def _flat(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _in_use(address: str, port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((address, port)) == 0


def _open_when_ready(address: str, port: int) -> None:
    while not _in_use(address, port):
        time.sleep(0.1)
    webbrowser.open(f"http://{address}:{port}")
