"""The job process: `python -m mcidash.store.worker RUN_FOLDER`."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

from mcidash.errors import InputError
from mcidash.evaluate.parallel import cores
from mcidash.store import work
from mcidash.store.files import save
from mcidash.store.jobs import Activity
from mcidash.store.run import Run


class Reporter:
    """Writes progress to the run's folder, with an estimate of when the stage will end."""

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
            if self.reports % cores() == 0:
                pace = (now - self.began) / (done - self.done_then)
                self.expected_end = now + pace * (total - done)
        activity = Activity(stage=stage, done=done, total=total, expected_end=self.expected_end)
        with suppress(PermissionError):  # Windows refuses while a page reads the file
            save(self.path, activity)


def main(run: Run) -> None:
    if hasattr(os, "nice"):
        os.nice(10)  # the pages come first
    report = Reporter(run.folder / "activity.json")
    try:
        with work.sole_writer(run.folder):
            work.train(run, report)
            work.inspect(run, report)
            work.answer_requests(run, report)
    except Exception as error:
        cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        save(report.path, Activity(stage=report.stage, error=cause))
        raise


if __name__ == "__main__":
    main(Run(Path(sys.argv[1])))
