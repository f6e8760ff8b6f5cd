"""A run's background job, and how far it has got."""

from dataclasses import dataclass
from typing import Literal

from mcidash.store.background import Background
from mcidash.store.process import Activity
from mcidash.store.run import Request, Run
from mcidash.writing import delete_folder

State = Literal["running", "finished", "cancelled", "failed", "interrupted"]


@dataclass(frozen=True)
class Status:
    state: State
    splits: int  # finished so far
    inspections: tuple[str, ...]  # likewise
    waiting: tuple[Request, ...]
    activity: Activity
    place: int = 0  # in the queue, while a running job waits for its turn


def _job(run: Run) -> Background:
    return Background("mcidash.store.worker", run.folder)


def start(run: Run) -> None:
    """Start the run's job, or resume it from what is finished. Does nothing if it is running."""
    if run.exists():
        _job(run).start()


def ask(run: Run, request: Request) -> None:
    """Have a run's job answer a request too. It reads them once, so it starts again."""
    _job(run).kill()
    run.request(request)
    try:
        start(run)
    except Exception:
        run.withdraw_requests()
        raise


def cancel(run: Run) -> None:
    """End the job at once, and drop its requests. Every write is atomic, so the rest stays."""
    _job(run).kill()
    run.withdraw_requests()


def delete(run: Run) -> None:
    _job(run).kill()
    delete_folder(run.folder)


def status(run: Run) -> Status:
    # Asked first: a job that ends just after this has written everything that is read below.
    alive, activity = _job(run).running, _job(run).activity()
    inspections = tuple(run.finished_inspections())
    state: State = "interrupted"
    waiting = tuple(run.requests(finished=False))
    # Past this map, what a run lacks is optional: the slowest step, or one from a later release.
    ended = "tsne-all" in inspections and not (alive or activity.error)
    if (ended or len(inspections) == len(run.inspections)) and not waiting:
        state = "finished"
    elif activity.error:
        state = "failed"
    elif alive:
        state = "running"
    elif _job(run).cancelled:
        state = "cancelled"
    place = _job(run).place() if state == "running" else 0
    return Status(state, len(run.finished_splits()), inspections, waiting, activity, place)
