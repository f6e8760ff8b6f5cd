"""A job's process, and the files in its folder by which it is found and followed."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import psutil

from mcidash.paths import PACKAGE, home
from mcidash.store.files import Stored, load, save


class Job(Stored):
    """Written by whoever launches or cancels the job."""

    pid: int  # 0 if it was cancelled before it had one
    cancelled: bool = False


class Activity(Stored):
    """Written by the job."""

    stage: str = "Starting"
    done: int = 0
    total: int = 0
    expected_end: float | None = None  # of this stage, in seconds since the epoch
    error: str | None = None
    under_way: bool = False  # something has been finished, in this stage or an earlier one

    @property
    def seconds_left(self) -> float | None:
        return None if self.expected_end is None else max(0, self.expected_end - time.time())


@dataclass(frozen=True)
class Worker:
    """`python -m MODULE FOLDER`."""

    module: str
    folder: Path

    def launch(self) -> None:
        with (self.folder / "log.txt").open("ab") as log:
            process = detach(self.module, str(self.folder), log=log)
        # For a moment after it starts, a process shows no command line and would look dead.
        while process.poll() is None and not self._named(process.pid):
            time.sleep(0.002)
        try:
            self.note(Job(pid=process.pid))
        except OSError:
            process.kill()
            raise

    def note(self, job: Job) -> None:
        save(self.folder / "job.json", job)

    def job(self) -> Job | None:
        with suppress(FileNotFoundError):
            return load(self.folder / "job.json", Job)
        return None

    def process(self) -> psutil.Process | None:
        return self._named(job.pid) if (job := self.job()) else None

    def _named(self, pid: int) -> psutil.Process | None:
        """Process ids get reused, so the command line must name this folder."""
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            if process.cmdline()[-2:] == [self.module, str(self.folder)]:
                return process
        return None

    def activity(self) -> Activity:
        with suppress(FileNotFoundError):
            return load(self.folder / "activity.json", Activity)
        return Activity()

    def fail(self, cause: str) -> None:
        path, failed = self.folder / "activity.json", Activity(error=cause)
        try:
            save(path, failed)
        except OSError:  # a full disk still has room in the block that the old file takes
            with suppress(OSError), path.open("r+b") as file:
                file.write(failed.model_dump_json().encode().ljust(path.stat().st_size))


def detach(*words: str, log: IO[bytes] | int = subprocess.DEVNULL) -> "subprocess.Popen[bytes]":
    """Run a module in a process that outlives this one."""
    return subprocess.Popen(
        [sys.executable, "-m", *words],
        cwd=PACKAGE.parent,  # finds this very package, installed or not
        env=os.environ | {"MCIDASH_HOME": str(home())},  # which may have been relative
        stdin=subprocess.DEVNULL,
        stdout=log,
        stderr=log,
        start_new_session=True,
        umask=0o077,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
