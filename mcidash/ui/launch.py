"""Start the dashboard from any folder."""

import os
import socket
import threading
import time
import tomllib
import webbrowser
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import psutil
import streamlit as st
from starlette.middleware import Middleware

from mcidash.errors import InputError
from mcidash.paths import APP_ROOT
from mcidash.store import queue
from mcidash.ui import visitor
from mcidash.ui.gate import Gate
from mcidash.ui.lab import LOOPBACK, Lab

_USUAL_PORTS = range(8501, 8600)
_EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def launch(
    port: int | None, browser: bool, address: str | None, lab_file: Path | None, demo: bool
) -> None:
    if lab_file and demo:
        raise InputError("Choose --lab or --demo, not both.")
    lab = Lab.read(lab_file) if lab_file else None
    settings = dict(_flat(tomllib.loads((APP_ROOT / ".streamlit/config.toml").read_text("utf-8"))))
    address = address or settings["server.address"]
    _check(address, lab, demo)
    near = _EVERY_ADDRESS.get(address, address)
    ports = [port] if port else _USUAL_PORTS[:1] if lab else _USUAL_PORTS
    if (free := next((each for each in ports if not _in_use(near, each)), None)) is None:
        raise InputError(f"Port {ports[0]} is in use. Choose another with --port.")
    url = lab.origin if lab else _url(near, free)
    settings |= {"server.address": address, "server.port": free}
    os.umask(0o077)
    if lab or demo:
        settings |= _for_sharing(lab)
        visitor.share(lab)
        # While one visitor's page loads it, a half-loaded torch would break the others' pages.
        import_module("torch")
        print(f"The lab is at {url}" if lab else _invitation(address, free), flush=True)
    queue.revive()
    if browser:
        threading.Thread(target=_open_when_ready, args=(near, free, url), daemon=True).start()
    app = st.App(
        APP_ROOT / "app.py",
        secrets={"auth": {**lab.auth()}} if lab else None,
        middleware=[Middleware(Gate, visitor.shared(), lab.origin if lab else None)],
    )
    # Passed like this, the settings outrank the user's own Streamlit files and variables.
    app.run(config=settings)


def _check(address: str, lab: Lab | None, demo: bool) -> None:
    if address in LOOPBACK:
        return
    if not (lab or demo):
        raise InputError(
            f"Anyone who reaches {address} would see your studies. Add --lab FILE for a lab with "
            "sign-in, or --demo for a classroom with simulated data."
        )
    if lab and not lab.certificate:
        raise InputError(
            f"Studies would travel to {address} unencrypted. Name a certificate and a key in the "
            "lab's file, or leave out --address and put an HTTPS proxy on this computer."
        )
    try:
        with _socket(address) as probe:
            probe.bind((address, 0))
    except OSError as error:
        raise InputError(f'"{address}" is not an address of this computer.') from error


def _for_sharing(lab: Lab | None) -> dict[str, Any]:
    settings = {
        "server.allowedHosts": ["*"],  # the gate checks each connection's origin instead
        "server.baseUrlPath": "",
        "server.trustedUserHeaders": {},  # which would let a browser say who it is
        "client.showErrorDetails": "type",
        "logger.hideWelcomeMessage": True,  # which looks up this computer on the internet
    }
    if lab:
        settings["server.corsAllowedOrigins"] = [lab.origin]
    if lab and lab.certificate:
        settings |= {"server.sslCertFile": str(lab.certificate), "server.sslKeyFile": str(lab.key)}
    return settings


def _invitation(address: str, port: int) -> str:
    addresses = [address]
    if address in _EVERY_ADDRESS:
        found = (each for card in psutil.net_if_addrs().values() for each in card)
        addresses = [each.address for each in found if each.family == socket.AF_INET]
    alone = "\nOnly this computer can reach it. To let a class in, add --address 0.0.0.0"
    urls = " or ".join(_url(each, port) for each in addresses)
    return f"The classroom is at {urls}" + alone * (address in LOOPBACK)


def _url(address: str, port: int) -> str:
    return f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"


def _flat(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _socket(address: str) -> socket.socket:
    return socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET)


def _in_use(address: str, port: int) -> bool:
    with _socket(address) as probe:
        return probe.connect_ex((address, port)) == 0


def _open_when_ready(address: str, port: int, url: str) -> None:
    while not _in_use(address, port):
        time.sleep(0.1)
    webbrowser.open(url)
