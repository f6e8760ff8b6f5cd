"""A run's job process: `python -m mcidash.store.worker RUN_FOLDER`."""

from pathlib import Path

from mcidash.evaluate.parallel import Report
from mcidash.store import work
from mcidash.store.background import serve
from mcidash.store.run import Run


def _finish(folder: Path, report: Report) -> None:
    with work.sole_writer(folder):
        for step in (work.train, work.inspect, work.answer_requests):
            step(Run(folder), report)


if __name__ == "__main__":
    serve(_finish)
