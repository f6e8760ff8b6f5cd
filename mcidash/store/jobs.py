"""Background jobs: a process of its own for each run, which outlives the tab and the server."""

import shutil
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import psutil
from filelock import FileLock

from mcidash.paths import PACKAGE
from mcidash.store.files import Stored, load, save
from mcidash.store.run import Request, Run

State = Literal["running", "finished", "cancelled", "failed", "interrupted"]


class Job(Stored):
    """Written by whoever starts or cancels the job."""

    pid: int
    cancelled: bool = False


class Activity(Stored):
    """Written by the job."""

    stage: str = "Starting"
    done: int = 0
    total: int = 0
    expected_end: float | None = None  # of this stage, in seconds since the epoch
    error: str | None = None


@dataclass(frozen=True)
class Status:
    state: State
    splits: int  # finished so far
    inspections: tuple[str, ...]  # likewise
    waiting: tuple[Request, ...]
    activity: Activity

    @property
    def seconds_left(self) -> float | None:
        end = self.activity.expected_end
        return None if end is None else max(0, end - time.time())


def start(run: Run) -> None:
    """Start the run's job, or resume it from what is finished. Does nothing if it is running."""
    if not run.exists():
        return
    with FileLock(run.folder / "job.lock"):
        if _process(run):
            return
        save(run.folder / "activity.json", Activity())
        with (run.folder / "log.txt").open("ab") as log:
            process = subprocess.Popen(
                [sys.executable, "-m", "mcidash.store.worker", str(run.folder)],
                cwd=PACKAGE.parent,  # finds this very package, installed or not
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        save(run.folder / "job.json", Job(pid=process.pid))
        # For a moment after it starts, a process shows no command line and would look dead.
        while process.poll() is None and not _process(run):
            time.sleep(0.005)


def ask(run: Run, request: Request) -> None:
    """Have a run's job answer a request too. It reads them once, so it starts again."""
    _kill(run)
    run.request(request)
    start(run)


def cancel(run: Run) -> None:
    """End the job at once, and drop its requests. Every write is atomic, so the rest stays."""
    _kill(run)
    run.withdraw_requests()


def _kill(run: Run) -> None:
    if not run.exists():
        return
    with FileLock(run.folder / "job.lock"):
        if process := _process(run):
            save(run.folder / "job.json", Job(pid=process.pid, cancelled=True))
            with suppress(psutil.NoSuchProcess):
                process.kill()
            while _process(run):
                time.sleep(0.005)


def delete(run: Run) -> None:
    cancel(run)
    (run.folder / "run.json").unlink()
    shutil.rmtree(run.folder)


def status(run: Run) -> Status:
    # Asked first: a job that ends just after this has written everything that is read below.
    alive = _process(run) is not None
    job, path = _job(run), run.folder / "activity.json"
    activity = load(path, Activity) if path.is_file() else Activity()
    inspections = tuple(run.finished_inspections())
    state: State = "interrupted"
    waiting = tuple(run.requests(finished=False))
    # A finished run of an earlier release lacks the newer inspections until its job runs again.
    ended = list(run.inspections)[-1] in inspections and not (alive or activity.error)
    if (ended or len(inspections) == len(run.inspections)) and not waiting:
        state = "finished"
    elif activity.error:
        state = "failed"
    elif alive:
        state = "running"
    elif job and job.cancelled:
        state = "cancelled"
    return Status(state, len(run.finished_splits()), inspections, waiting, activity)


def _job(run: Run) -> Job | None:
    path = run.folder / "job.json"
    return load(path, Job) if path.is_file() else None


def _process(run: Run) -> psutil.Process | None:
    """The run's live job. Process ids get reused, so its command line must name this run."""
    with suppress(psutil.Error):
        if job := _job(run):
            process = psutil.Process(job.pid)
            if process.cmdline()[-2:] == ["mcidash.store.worker", str(run.folder)]:
                return process
    return None
