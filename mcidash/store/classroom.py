"""What a classroom's visitors may use. Nobody else is held to any of it."""

import hashlib
import os
import time
from contextlib import suppress
from pathlib import Path

from mcidash.errors import InputError
from mcidash.paths import home, own
from mcidash.store import queue
from mcidash.writing import delete_folder, folders_in, private_folder

MOST_SPLITS = 100
MOST_JOBS = 40
MOST_JOBS_AT_ONCE = 2
JOB_MINUTES = 5
MOST_MEGABYTES = 300
MOST_VISITORS = 100
MOST_MEGABYTES_IN_ALL = 5000
KEPT_HOURS = 12
OUT_OF_TIME = f"In the classroom, a job stops after {JOB_MINUTES} minutes of work."


def folder_for(browser: str) -> Path:
    return home() / "classroom" / hashlib.sha256(browser.encode()).hexdigest()[:16]


def applies() -> bool:
    return own().parent == home() / "classroom"


def note_visit() -> None:
    with suppress(FileNotFoundError):
        os.utime(own())


def check_splits(splits: int) -> None:
    if applies() and splits > MOST_SPLITS:
        raise InputError(f"In the classroom, a run has at most {MOST_SPLITS} splits.")


def check_room() -> None:
    """Before anything more is stored. Whoever has long been away makes room."""
    if not applies():
        return
    used = {}
    for folder in folders_in(own().parent):
        with suppress(FileNotFoundError):
            if time.time() - folder.stat().st_mtime > KEPT_HOURS * 3600:
                delete_folder(folder)
            else:
                used[folder] = _megabytes(folder)
    if used.get(own(), 0) >= MOST_MEGABYTES:
        raise InputError(f"In the classroom, you can keep {MOST_MEGABYTES} MB. Delete a run first.")
    if len({*used, own()}) > MOST_VISITORS or sum(used.values()) >= MOST_MEGABYTES_IN_ALL:
        raise InputError("The classroom is full. The Teach page still works.")


def admit_job() -> int | None:
    """Count a job against the visitor, and return the seconds that it may work for."""
    if not applies():
        return None
    check_room()
    if sum(entry.ticket.owner == own() for entry in queue.entries()) >= MOST_JOBS_AT_ONCE:
        raise InputError(
            f"In the classroom, you can have {MOST_JOBS_AT_ONCE} jobs at a time. "
            "Wait for one to finish, or cancel it."
        )
    with (private_folder(own()) / "jobs").open("ab") as tally:
        if tally.tell() >= MOST_JOBS:
            raise InputError(f"In the classroom, you can start {MOST_JOBS} jobs, and you have.")
        tally.write(b"|")
    return 60 * JOB_MINUTES


def _megabytes(folder: Path) -> float:
    size = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):
                size += Path(parent, name).stat().st_size
    return size / 1e6
