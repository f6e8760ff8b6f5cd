"""Many browsers that train at once."""

import random
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack

from playwright.sync_api import Page, sync_playwright

from benchmarks.faults.runs import check, is_trained, until
from benchmarks.faults.server import DEEP, served, train_button
from mcidash.paths import home
from mcidash.store import jobs
from mcidash.store.run import Run
from tests import dashboard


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
            lambda page: page.get_by_text(DEEP).click(),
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
