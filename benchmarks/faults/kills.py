"""Jobs and servers killed at random moments."""

import random
import time
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright

from benchmarks.faults.runs import (
    check,
    ended,
    finish,
    finished_run,
    is_trained,
    kept,
    results_of,
    start_run,
    state,
    until,
)
from benchmarks.faults.server import DEEP, served, train_button
from mcidash.cohort.demos import DEMOS
from mcidash.store import jobs, queue
from mcidash.store.run import Run
from mcidash.store.study import Study
from tests import dashboard


def kill(processes: Iterable[psutil.Process | None]) -> None:
    for process in filter(None, processes):
        with suppress(psutil.NoSuchProcess):
            process.kill()


def workers(times: int, chance: random.Random) -> Counter[str]:
    """Each kill comes within a second of the job's reaching a random one of its next stages."""
    counts, run, finished = Counter[str](), start_run(), dict[Path, bytes]()
    while counts["kills"] < times:
        stages, wanted = set[str](), chance.choice([1, 2, 2, 3, 4])

        def far_enough(run: Run = run, stages: set[str] = stages, wanted: int = wanted) -> bool:
            stages.add((status := jobs.status(run)).activity.stage)
            return len(stages) >= wanted or status.state != "running"

        until(far_enough)
        if not ended(run, chance.random() ** 2):
            before, stage = results_of(run), jobs.status(run).activity.stage
            kill(entry.process for entry in queue.entries())
            assert ended(run, 5), "A dead job shows as running."
            assert kept(before | finished)
            counts.update(["kills", f"kills while: {stage}"])
        if len(run.finished_inspections()) == len(run.inspections):
            check(run)
            counts["runs the same as undisturbed"] += 1
            finished, run = finished | results_of(run), start_run()
        jobs.start(run)
    finish(run)
    counts["runs the same as undisturbed"] += 1
    return counts


def servers(times: int, chance: random.Random) -> Counter[str]:
    """Soon after Train is pressed; every other time with its jobs, as in a power cut."""
    counts, study = Counter[str](), Study.of_demo(DEMOS[0])
    finished = results_of(finished_run())
    with sync_playwright() as playwright:
        page = dashboard.launch_browser(playwright).new_page()
        for turn in range(times):
            with served() as (url, server):
                page.goto(f"{url}/Train?study={study.id}")
                train_button(page).wait_for()
                dashboard.tick(page, DEEP)
                dashboard.fill(page, "Splits", 10)
                train_button(page).click()
                time.sleep(3 * chance.random() ** 3)
                kill([server, *server.children(recursive=True) * (turn % 2)])
                server.wait()
            counts["kills"] += 1
            assert kept(finished)
            assert not study.run_listing().refused
            for run in study.runs()[:-1]:
                time.sleep(0.2)
                counts[f"runs left {state(run)}"] += 1
                jobs.start(run)
                assert until(partial(is_trained, run)), jobs.status(run)
                jobs.cancel(run)
                check(run)
                jobs.delete(run)
                counts["runs the same as undisturbed"] += 1
    return counts
