"""A disk that fills up under a job or a page."""

import errno
import random
import shutil
import time
from collections import Counter
from functools import partial

from playwright.sync_api import sync_playwright

from benchmarks.faults.runs import (
    ended,
    finish,
    finished_run,
    has_begun,
    kept,
    results_of,
    start_run,
    state,
    until,
)
from benchmarks.faults.server import served, train_button
from mcidash.paths import home
from mcidash.store import jobs
from mcidash.store.study import Study
from mcidash.writing import cause_of
from tests import dashboard

FULL = "The disk is full"
_SMALL_DISK = 2**28


def fill_up(leaving: int) -> None:
    with (home() / "filler").open("ab", buffering=0) as file:
        try:
            while True:
                file.write(bytes(4096))
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise
        file.truncate(max(0, file.tell() - leaving))


def disk(times: int, chance: random.Random) -> Counter[str]:
    """Before a run is made or while it works, with nothing or a little left."""
    if shutil.disk_usage(home()).total > _SMALL_DISK:
        raise SystemExit("Give --folder on a disk of its own, of at most 256 MB.")
    counts, run = Counter[str](), None
    finished = results_of(first := finished_run())
    for turn in range(times):
        if run:
            jobs.start(run)
            assert until(partial(has_begun, run), 60), jobs.status(run)
            time.sleep(chance.random())
        fill_up(chance.choice([0, 8, 100, 200]) * 1024 * bool(turn))
        try:
            run = run or start_run()
            assert ended(run)
            said = jobs.status(run).activity.error
        except OSError as error:
            said = cause_of(error)
        (home() / "filler").unlink()
        assert kept(finished)
        assert len(Study.all()[0].runs()) == 1 + bool(run)
        assert said.startswith(FULL) if said else run and state(run) == "finished", said
        counts["full disks, plainly said" if said else "full disks, not reached"] += 1
        if run and (not said or turn == times - 1):
            finish(run)
            jobs.delete(run)
            run, _ = None, counts.update(["runs the same as undisturbed"])
    with sync_playwright() as playwright, served() as (url, _):
        page = dashboard.launch_browser(playwright).new_page()
        page.goto(f"{url}/Train?study={Study.all()[0].id}")
        fill_up(0)
        train_button(page).click()
        page.get_by_text(FULL).wait_for()
        dashboard.go(page, "Performance")
        dashboard.go(page, "Runs")
        dashboard.press(page, "Delete")
        dashboard.press(page, "Delete for good")
        assert not first.exists()
        counts["full disks, plainly said"] += 1
    return counts
