"""Work in a process of its own, which outlives the tab and the server and reports to a folder."""

import gc
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Thread

import psutil

from mcidash.errors import InputError
from mcidash.evaluate.parallel import Report, cores
from mcidash.paths import own
from mcidash.store import classroom, queue
from mcidash.store.files import load, save
from mcidash.store.process import Activity, Job, Worker
from mcidash.writing import cause_of


class Background(Worker):
    """A job whose module hands its work to `serve`."""

    def start(self) -> None:
        """Join the queue. Does nothing if it is running."""
        if self.activity().error:  # a job says that it has failed a moment before it ends
            self.kill()
        with queue.lock():
            if self.running:
                return
            seconds = classroom.admit_job()
            save(self.folder / "activity.json", Activity())
            queue.join(
                queue.Ticket(
                    module=self.module, folder=self.folder, owner=own(), most_seconds=seconds
                )
            )

    def kill(self) -> None:
        if not (self.running or queue.ticket_of(self).exists()):
            return
        with queue.lock():
            if self.running:
                process = self.process()
                with suppress(OSError):  # a full disk must not stand in the way of deleting
                    self.note(Job(pid=process.pid if process else 0, cancelled=True))
                if process:
                    with suppress(psutil.NoSuchProcess):
                        process.kill()
                    while self.process():
                        time.sleep(0.005)
            queue.ticket_of(self).unlink(missing_ok=True)

    @property
    def running(self) -> bool:
        """Whether it is working, or waiting for its turn."""
        return queue.ticket_of(self).exists() if self.job() is None else bool(self.process())

    @property
    def cancelled(self) -> bool:
        return bool((job := self.job()) and job.cancelled)

    def place(self) -> int:
        return queue.place_of(self)


def serve(work: Callable[[Path, Report], None]) -> None:
    """The job's side: do the work for the folder on the command line, and say how it goes."""
    if hasattr(os, "nice"):
        os.nice(10)  # the pages come first
    gc.set_threshold(50_000)  # libraries load faster
    worker = Worker(sys.orig_argv[-2], Path(sys.argv[1]))
    try:
        if _is_the_one(worker):
            _limit_time(worker)
            work(worker.folder, _Reporter(worker.folder / "activity.json"))
    except Exception as error:
        worker.fail(_cause(error))
        raise


def _is_the_one(worker: Worker) -> bool:
    """A server that was killed as it launched this process has left no record of it."""

    def recorded() -> bool:  # on Windows, a virtual environment's Python starts the real one
        return bool((job := worker.job()) and job.pid in (os.getpid(), os.getppid()))

    if not recorded():
        with queue.lock():
            if not (worker.process() or Background(worker.module, worker.folder).cancelled):
                worker.note(Job(pid=os.getpid()))
    return recorded()


def _limit_time(worker: Worker) -> None:
    def watch(seconds: int) -> None:
        for _ in range(seconds):  # counted one by one, so that time spent suspended is left out
            time.sleep(1)
        worker.fail(classroom.OUT_OF_TIME)
        os._exit(1)

    with suppress(FileNotFoundError):
        if seconds := load(queue.ticket_of(worker), queue.Ticket).most_seconds:
            Thread(target=watch, args=(seconds,), daemon=True).start()


def _cause(error: Exception) -> str:
    if isinstance(error, OSError):
        return cause_of(error)
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"


class _Reporter:
    """Writes progress to the folder, with an estimate of when the stage will end."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.stage, self.under_way = "", False
        self.began, self.done_then, self.reports = 0.0, 0, 0
        self.expected_end: float | None = None

    def __call__(self, stage: str, done: int, total: int) -> None:
        now = time.time()
        self.under_way |= done > 0
        if stage != self.stage:
            self.stage, self.began, self.done_then = stage, now, done
            self.reports, self.expected_end = 0, None
        else:
            self.reports += 1
            # Units finish in waves, one for each core. Mid-wave, the pace would look too slow.
            if self.reports % cores() == 0 and done > self.done_then:
                pace = (now - self.began) / (done - self.done_then)
                self.expected_end = now + pace * (total - done)
        activity = Activity(
            stage=stage,
            done=done,
            total=total,
            expected_end=self.expected_end,
            under_way=self.under_way,
        )
        with suppress(PermissionError):  # Windows refuses while a page reads the file
            save(self.path, activity)
