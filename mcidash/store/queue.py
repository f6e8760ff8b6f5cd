"""The queue of jobs: a folder of tickets, so that it needs no server.

A job that has not had a turn has no process, and one between turns is suspended. Only while some
job waits, `python -m mcidash.store.queue` hands out the turns.
"""

import hashlib
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil
from filelock import BaseFileLock, FileLock, Timeout

from mcidash.errors import InputError
from mcidash.paths import home
from mcidash.store.files import Stored, load, save
from mcidash.store.process import Worker, detach
from mcidash.store.turns import Claim, in_order
from mcidash.writing import cause_of, private_folder

_CORES_EACH = 4
_MOST_PROCESSES = 16  # working or suspended
_SPARE_BYTES = 2**31  # of memory, below which no job is suspended to launch another
_last_revival = 0.0


class Ticket(Stored):
    """Its file's time is the claim's `since`, which a full disk can still record."""

    module: str
    folder: Path
    owner: Path
    most_seconds: int | None = None  # of work


class Entry(NamedTuple):
    ticket: Ticket
    worker: Worker
    process: psutil.Process | None
    claim: Claim


def at_once() -> int:
    import joblib  # knows a container's share of the cores, but loads NumPy

    return max(2, joblib.cpu_count() // _CORES_EACH)


def lock(name: str = "tickets") -> BaseFileLock:
    """Held for every change to the queue."""
    return FileLock(private_folder(home() / "queue") / f"{name}.lock")


def ticket_of(worker: Worker) -> Path:
    return home() / "queue" / f"{hashlib.sha256(bytes(worker.folder)).hexdigest()[:16]}.json"


def join(ticket: Ticket) -> None:
    """Under the lock. With room to spare, the job has been launched when this returns."""
    worker = Worker(ticket.module, ticket.folder)
    save(ticket_of(worker), ticket)
    (worker.folder / "job.json").unlink(missing_ok=True)
    if settle():
        _dispatch()


def entries() -> list[Entry]:
    """The live jobs, from the first to be served to the last."""
    found = list(filter(None, map(_entry, home().glob("queue/*.json"))))
    return [found[n] for n in in_order([entry.claim for entry in found], time.time())]


def place_of(worker: Worker) -> int:
    """1 for the next to work, and 0 for a job that is not waiting."""
    mine = _entry(ticket_of(worker))
    if mine is None or mine.claim.state == "working":
        return 0
    revive()
    waiting = [entry.worker.folder for entry in entries() if entry.claim.state != "working"]
    return waiting.index(worker.folder) + 1 if worker.folder in waiting else 0


def revive() -> None:
    """In case whatever was handing out the turns has been killed."""
    global _last_revival
    if time.monotonic() - _last_revival > 2 and any(home().glob("queue/*.json")):
        _last_revival = time.monotonic()
        with lock():
            if settle():
                _dispatch()


def settle() -> bool:
    """Under the lock, let those work whose turn it is. Returns whether any job still waits."""
    line, places = entries(), at_once()
    for path in {*home().glob("queue/*.json")} - {ticket_of(entry.worker) for entry in line}:
        path.unlink(missing_ok=True)
    chosen, launched = list[Entry](), sum(entry.process is not None for entry in line)
    for entry in line:
        if len(chosen) < places and (entry.process or launched < places or _has_room(launched)):
            chosen.append(entry)
            launched += entry.process is None
    for entry in line:
        if (entry in chosen) != (entry.claim.state == "working"):
            os.utime(ticket_of(entry.worker), (time.time(),) * 2)
            with suppress(psutil.NoSuchProcess):
                if entry in chosen:
                    _give_turn(entry)
                else:
                    _suspend(entry.process)
    return len(chosen) < len(line)


def _entry(path: Path) -> Entry | None:
    with suppress(OSError, InputError, psutil.Error):
        ticket, since = load(path, Ticket), path.stat().st_mtime
        worker, owner = Worker(ticket.module, ticket.folder), str(ticket.owner)
        if worker.job() is None and worker.folder.is_dir():
            return Entry(ticket, worker, None, Claim(owner, "new", since))
        if process := worker.process():
            paused, under_way = _is_suspended(process), worker.activity().under_way
            claim = Claim(owner, "paused" if paused else "working", since, under_way)
            return Entry(ticket, worker, process, claim)
    return None


def _has_room(launched: int) -> bool:
    return launched < _MOST_PROCESSES and psutil.virtual_memory().available > _SPARE_BYTES


def _give_turn(entry: Entry) -> None:
    if entry.process:
        entry.process.resume()
        return
    try:
        entry.worker.launch()
    except OSError as error:
        entry.worker.fail(cause_of(error))
        ticket_of(entry.worker).unlink()


def _suspend(process: psutil.Process) -> None:
    """Its helpers are left to finish what they hold, and to end if it is killed meanwhile."""
    process.suspend()
    deadline = time.monotonic() + 1
    while not _is_suspended(process) and time.monotonic() < deadline:
        time.sleep(0.002)


def _is_suspended(process: psutil.Process) -> bool:
    return process.status() == psutil.STATUS_STOPPED


def _dispatch() -> None:
    with suppress(Timeout), lock("dispatcher").acquire(blocking=False):
        detach("mcidash.store.queue")


def _hand_out_turns() -> None:
    only = lock("dispatcher")
    with suppress(Timeout), only.acquire(timeout=0.5):
        while (home() / "queue").is_dir():
            with lock():
                if not settle():
                    only.release()  # before anyone can join and count on this process
                    return
            time.sleep(0.25)


if __name__ == "__main__":
    _hand_out_turns()
