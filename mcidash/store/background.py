"""Work in a process of its own, which outlives the tab and the server and reports to a folder."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from filelock import FileLock

from mcidash.errors import InputError
from mcidash.evaluate.parallel import Report, cores
from mcidash.paths import PACKAGE
from mcidash.store.files import Stored, load, save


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

    @property
    def seconds_left(self) -> float | None:
        return None if self.expected_end is None else max(0, self.expected_end - time.time())


@dataclass(frozen=True)
class Background:
    """`python -m MODULE FOLDER`, where the module hands its work to `serve`."""

    module: str
    folder: Path

    def start(self) -> None:
        """Does nothing if it is running."""
        with FileLock(self.folder / "job.lock"):
            if self.running:
                return
            save(self.folder / "activity.json", Activity())
            with (self.folder / "log.txt").open("ab") as log:
                process = subprocess.Popen(
                    [sys.executable, "-m", self.module, str(self.folder)],
                    cwd=PACKAGE.parent,  # finds this very package, installed or not
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
            save(self.folder / "job.json", Job(pid=process.pid))
            # For a moment after it starts, a process shows no command line and would look dead.
            while process.poll() is None and not self.running:
                time.sleep(0.005)

    def kill(self) -> None:
        if not self.running:
            return
        with FileLock(self.folder / "job.lock"):
            if process := self._process():
                save(self.folder / "job.json", Job(pid=process.pid, cancelled=True))
                with suppress(psutil.NoSuchProcess):
                    process.kill()
                while self.running:
                    time.sleep(0.005)

    @property
    def running(self) -> bool:
        return self._process() is not None

    @property
    def cancelled(self) -> bool:
        return bool((job := self._job()) and job.cancelled)

    def activity(self) -> Activity:
        with suppress(FileNotFoundError):
            return load(self.folder / "activity.json", Activity)
        return Activity()

    def _job(self) -> Job | None:
        with suppress(FileNotFoundError):
            return load(self.folder / "job.json", Job)
        return None

    def _process(self) -> psutil.Process | None:
        """Process ids get reused, so the command line must name this folder."""
        with suppress(psutil.Error):
            if job := self._job():
                process = psutil.Process(job.pid)
                if process.cmdline()[-2:] == [self.module, str(self.folder)]:
                    return process
        return None


def serve(work: Callable[[Path, Report], None]) -> None:
    """The job's side: do the work for the folder on the command line, and say how it goes."""
    if hasattr(os, "nice"):
        os.nice(10)  # the pages come first
    folder = Path(sys.argv[1])
    report = _Reporter(folder / "activity.json")
    try:
        work(folder, report)
    except Exception as error:
        cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        save(report.path, Activity(stage=report.stage, error=cause))
        raise


class _Reporter:
    """Writes progress to the folder, with an estimate of when the stage will end."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.stage = ""
        self.began, self.done_then, self.reports = 0.0, 0, 0
        self.expected_end: float | None = None

    def __call__(self, stage: str, done: int, total: int) -> None:
        now = time.time()
        if stage != self.stage:
            self.stage, self.began, self.done_then = stage, now, done
            self.reports, self.expected_end = 0, None
        else:
            self.reports += 1
            # Units finish in waves, one for each core. Mid-wave, the pace would look too slow.
            if self.reports % cores() == 0 and done > self.done_then:
                pace = (now - self.began) / (done - self.done_then)
                self.expected_end = now + pace * (total - done)
        activity = Activity(stage=stage, done=done, total=total, expected_end=self.expected_end)
        with suppress(PermissionError):  # Windows refuses while a page reads the file
            save(self.path, activity)
