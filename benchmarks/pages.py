"""How long the dashboard keeps a user waiting in Chromium, against an empty Streamlit page."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

from tests import dashboard

# From the next click or key until the script has ended and every chart is drawn, in seconds.
_WATCH = """() => { window.waited = new Promise(resolve => {
    const app = document.querySelector("[data-testid=stApp]"), stop = new AbortController();
    let start, ran = false;
    for (const kind of ["pointerdown", "keydown"])
        addEventListener(kind, () => ran || (start = performance.now()),
            {capture: true, signal: stop.signal});
    const idle = () => app.dataset.testScriptState === "notRunning";
    const drawn = () => !document.querySelector("[data-testid=stSkeleton]")
        && [...document.querySelectorAll("[data-testid=stPlotlyChart]")]
            .every(chart => chart.querySelector(".main-svg .gtitle"));
    const watcher = new MutationObserver(() => ran ||= start && !idle());
    watcher.observe(app, {attributes: true});
    const look = () => ran && idle() && drawn()
        ? requestAnimationFrame(() => {
            stop.abort(); watcher.disconnect(); resolve((performance.now() - start) / 1000); })
        : setTimeout(look, 10);
    look();
}) }"""
# For each page, its controls: a choice among buttons, or a list and one of its options.
_CONTROLS: dict[str, list[str | tuple[str, str]]] = {
    "Harmonization": [("Colour by", "Diagnosis"), "All subjects", "Ten subjects"],
    "Performance": ["Conversation", "Subject"],
    "Comparisons": [("Measure", "Accuracy")],
    "Decisions": ["Conversation", "Subject"],
    "Subgroups": [("Group by", "sex")],
    "Markers": ["Before and after", "Direction (SHAP)", "One marker", "Importance"],
    "Subjects": [("Subject", "simulated-002")],
    "Summary": [],
    "Runs": [],
    "Cohort": [],
    "Train": [],
}


@contextmanager
def timed(step: str, yardstick: float) -> Iterator[None]:
    start = time.perf_counter()
    yield
    seconds = time.perf_counter() - start
    print(f"{step:<28}{seconds:7.1f} s {seconds / yardstick:6.2f} empty starts", flush=True)


def empty_start(page: Page, folder: str) -> float:
    Path(folder, "empty.py").write_text("import streamlit; streamlit.title('Empty')")
    command = [sys.executable, "-m", "streamlit", "run", "empty.py", "--server.headless=true"]
    command += ["--server.address=127.0.0.1", "--browser.gatherUsageStats=false", "--server.port"]
    start = time.perf_counter()
    with dashboard.serving(command, folder) as (url, _):
        page.goto(url)
        page.get_by_role("heading", name="Empty").wait_for()
        return time.perf_counter() - start


def waited(page: Page, act: Callable[[], None]) -> float:
    page.wait_for_timeout(500)
    page.evaluate(_WATCH)
    act()
    return float(page.evaluate("() => window.waited"))


def use(page: Page, control: str | tuple[str, str], again: bool) -> float:
    if isinstance(control, str):
        return waited(page, page.get_by_role("radio", name=control, exact=True).click)
    page.get_by_role("combobox", name=control[0]).first.click()
    options = page.get_by_role("option")
    return waited(page, (options.first if again else options.get_by_text(control[1])).click)


def walk(page: Page, when: str, *, again: bool = False) -> None:
    """Every page of a run, and its controls."""
    waits = {}
    for title, controls in _CONTROLS.items():
        link = page.get_by_test_id("stTopNavLink").filter(has_text=title, visible=True)
        waits[title] = waited(page, link.click)
        waits |= {f"{title}: {control}": use(page, control, again) for control in controls}
    slow = [f"{name} {seconds:.2f}" for name, seconds in waits.items() if seconds > 0.5]
    print(
        f"Clicks, {when}: median {median(waits.values()):.2f} s, slowest "
        f"{max(waits.values()):.2f} s. Over 0.5 s: {len(slow)} of {len(waits)}",
        *slow,
        sep="\n    ",
        flush=True,
    )


def measure(table: Path) -> None:
    with TemporaryDirectory() as folder, sync_playwright() as playwright, ExitStack() as stack:
        page = dashboard.launch_browser(playwright).new_page()
        page.set_default_timeout(3_600_000)
        wait = partial(timed, yardstick=empty_start(page, folder))
        with wait("Command to first page"):
            command = [dashboard.MCIDASH, "--no-browser", "--port"]
            url, _ = stack.enter_context(dashboard.serving(command, folder, MCIDASH_HOME=folder))
            page.goto(url)
            page.get_by_text("Upload your own").wait_for()
        with wait("Upload to Table 1"):
            page.locator("input[type=file]").set_input_files(table)
            page.get_by_test_id("stTable").wait_for()
        with wait("Train page"):
            page.get_by_role("button", name="Confirm and go to Train").click()
            page.get_by_text("On the same splits").wait_for()
        with wait("Train to first numbers"):
            page.get_by_role("button", name="Train", exact=True).click()
            page.get_by_text("How well does it detect?").wait_for()
        with wait("Then to the last split"):
            page.get_by_text("· 100 splits").wait_for()
        with wait("Then to the last map"):
            page.get_by_role("button", name="Cancel").wait_for(state="detached")
        with wait("Report"), page.expect_download():
            page.get_by_role("button", name="Download the report").click()
        walk(page, "first time")
        other = page.context.browser.new_page()
        other.goto(page.url)
        other.get_by_role("button", name="Train", exact=True).click()
        other.get_by_text("How well does it detect?").wait_for()
        other.close()
        walk(page, "again, while another run trains", again=True)
