"""Runs of the small demo, and checking them against undisturbed ones."""

import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from mcidash.cohort.build import build_cohort
from mcidash.cohort.cohort import Cohort
from mcidash.cohort.demos import DEMOS
from mcidash.evaluate.parallel import no_report
from mcidash.evaluate.settings import Settings, plan
from mcidash.store import jobs, work
from mcidash.store.fits import flattened
from mcidash.store.run import Run
from mcidash.store.study import Study

_references = TemporaryDirectory()


def until(true: Callable[[], object], seconds: float = 600) -> bool:
    deadline = time.monotonic() + seconds
    while not true():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True


def state(run: Run) -> str:
    return jobs.status(run).state


def ended(run: Run, seconds: float = 600) -> bool:
    return until(lambda: state(run) != "running", seconds)


def is_trained(run: Run) -> bool:
    return len(run.finished_splits()) == run.info().settings.splits


def has_begun(run: Run) -> bool:
    return jobs.status(run).activity.stage != "Starting"


@cache
def demo_cohort() -> Cohort:
    study = Study.of_demo(DEMOS[0])
    return build_cohort(*study.tables(), study.info().roles)[0]


def start_run() -> Run:
    settings = plan(demo_cohort(), ["none", "gls"], ["logistic"], splits=30)
    return Study.of_demo(DEMOS[0]).start_run(demo_cohort(), settings, "Run")


def finished_run() -> Run:
    ended(run := start_run())
    assert state(run) == "finished"
    return run


@cache
def undisturbed(settings: str) -> Run:
    folder = Path(_references.name, str(hash(settings)))
    run = Run.create(folder, demo_cohort(), Settings.model_validate_json(settings), "Undisturbed")
    work.train(run, no_report)
    return run


def check(run: Run) -> None:
    """Every prediction, parameter and table that it has is that of an undisturbed run."""
    expected = undisturbed(run.info().settings.model_dump_json())
    found, wanted = run.result(), expected.result()
    pd.testing.assert_frame_equal(found.predictions, wanted.predictions, check_exact=True)
    ours, theirs = (
        {name: array.tobytes() for name, array in flattened(each.fits).items()}
        for each in (found, wanted)
    )
    assert ours == theirs
    for name in run.finished_inspections():
        work.inspect(expected, no_report, [name])
        pd.testing.assert_frame_equal(run.inspection(name), expected.inspection(name))


def results_of(run: Run) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in run.folder.rglob("*.parquet")}


def kept(results: dict[Path, bytes]) -> bool:
    return all(path.read_bytes() == content for path, content in results.items())


def finish(run: Run) -> None:
    jobs.start(run)
    ended(run)
    assert state(run) == "finished", jobs.status(run)
    assert len(run.finished_inspections()) == len(run.inspections)
    check(run)
