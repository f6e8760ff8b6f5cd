"""Kill jobs and servers at random moments, fill the disk, and train from ten browsers at once.

Each part stops at the first run that is lost, corrupt or different from an undisturbed one.
"""

import argparse
import errno
import os
import random
import re
import shutil
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import psutil
from playwright.sync_api import Page, sync_playwright

from mcidash.cohort.build import build_cohort
from mcidash.cohort.cohort import Cohort
from mcidash.cohort.demos import DEMOS
from mcidash.evaluate.parallel import no_report
from mcidash.evaluate.settings import Settings, plan
from mcidash.paths import home
from mcidash.store import jobs, queue, work
from mcidash.store.fits import flattened
from mcidash.store.run import Run
from mcidash.store.study import Study
from mcidash.writing import cause_of
from tests import dashboard

FULL = "The disk is full"
_DEEP = re.compile(r"Deep\s+deep$")  # left out, as loading torch would take most of the time
_SMALL_DISK = 2**28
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


def kill(processes: Iterable[psutil.Process | None]) -> None:
    for process in filter(None, processes):
        with suppress(psutil.NoSuchProcess):
            process.kill()


def finish(run: Run) -> None:
    jobs.start(run)
    ended(run)
    assert state(run) == "finished", jobs.status(run)
    assert len(run.finished_inspections()) == len(run.inspections)
    check(run)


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


@contextmanager
def served(*flags: str) -> Iterator[tuple[str, Any]]:
    command = [dashboard.MCIDASH, *flags, "--no-browser", "--port"]
    with dashboard.serving(command, home()) as server:
        yield server


def train_button(page: Page) -> Any:
    page.get_by_text("On the same splits").wait_for()
    return page.get_by_role("button", name="Train", exact=True)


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
                dashboard.tick(page, _DEEP)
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


def browsers(times: int, chance: random.Random) -> Counter[str]:
    """A classroom, whose visitors all press Train. The server is killed once all have numbers."""
    with sync_playwright() as playwright, ExitStack() as stack:
        url, server = stack.enter_context(served("--demo"))
        browser = dashboard.launch_browser(playwright)
        pages = [stack.enter_context(dashboard.tab(browser)) for _ in range(times)]
        steps: list[Callable[[Page], object]] = [
            lambda page: page.goto(url),
            lambda page: page.get_by_role("button", name="Open the small demo").click(),
            lambda page: page.get_by_role("button", name="Go to Train").click(),
            lambda page: train_button(page).wait_for(),
            lambda page: page.get_by_text(_DEEP).click(),
            lambda page: page.get_by_text("Deep + logistic").wait_for(state="detached"),
        ]
        for step in steps:
            for page in pages:
                step(page)
        began, waits, told = time.monotonic(), dict[int, float](), set[int]()
        for page in pages:
            train_button(page).dispatch_event("click")
        while len(waits) < times:
            for number, page in enumerate(pages):
                text = page.get_by_test_id("stMain").inner_text()
                assert not page.get_by_test_id("stException").count(), text
                told |= {number} if "in line" in text else set()
                if "How well does it detect?" in text:
                    waits.setdefault(number, time.monotonic() - began)
            time.sleep(0.5)
        print("Seconds to first numbers:", *(f"{waits[n]:.0f}" for n in range(times)), flush=True)
        server.kill()
        server.wait()
    runs = [Run(folder) for folder in home().glob("classroom/*/studies/*/runs/*")]
    assert len({run.folder.parents[3] for run in runs}) == len(runs) == times
    assert until(lambda: all(map(is_trained, runs)))
    for run in runs:
        jobs.cancel(run)
    for run in runs:
        check(run)
    return Counter({"told their place": len(told), "runs the same as undisturbed": len(runs)})


def main() -> None:
    parts = {part.__name__: part for part in (workers, servers, disk, browsers)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--times", type=int, default=10, help="Kills, full disks or browsers.")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--folder", help="Where to keep the studies meanwhile.")
    given = parser.parse_args()
    with TemporaryDirectory(dir=given.folder) as folder:
        os.environ["MCIDASH_HOME"] = folder
        try:
            counts = parts[given.part](given.times, random.Random(given.seed))
        finally:
            for entry in reversed(queue.entries()):
                jobs.cancel(Run(entry.worker.folder))
    for what, count in sorted(counts.items()):
        print(f"{count:4} {what}")


if __name__ == "__main__":
    main()
