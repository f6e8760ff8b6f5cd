"""How long the dashboard keeps a user waiting in Chromium, against an empty Streamlit page."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

from benchmarks import cohorts
from tests import dashboard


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


def main() -> None:
    with TemporaryDirectory() as folder, sync_playwright() as playwright, ExitStack() as stack:
        table = cohorts.write(cohorts.parser(__doc__).parse_args(), folder)
        page = dashboard.launch_browser(playwright).new_page()
        page.set_default_timeout(3_600_000)
        yardstick = empty_start(page, folder)
        with timed("Command to first page", yardstick):
            command = [dashboard.MCIDASH, "--no-browser", "--port"]
            url, _ = stack.enter_context(dashboard.serving(command, folder, MCIDASH_HOME=folder))
            page.goto(url)
            page.get_by_text("Upload your own").wait_for()
        with timed("Upload to Table 1", yardstick):
            page.locator("input[type=file]").set_input_files(table)
            page.get_by_test_id("stTable").wait_for()
        with timed("Train page", yardstick):
            page.get_by_role("button", name="Confirm and go to Train").click()
            page.get_by_text("On the same splits").wait_for()
        with timed("Train to first numbers", yardstick):
            page.get_by_role("button", name="Train", exact=True).click()
            page.get_by_text("How well does it detect?").wait_for()
        with timed("Then to the last split", yardstick):
            page.get_by_text("· 100 splits").wait_for()
        with timed("Then to the last map", yardstick):
            page.get_by_role("button", name="Cancel").wait_for(state="detached")
        charts = {
            "Harmonization": "After “Deep”",
            "Performance": "ROC curves, averaged",
            "Comparisons": ", against",
            "Decisions": "Decision curve",
            "Subgroups": "AUC by age",
            "Markers": "Drop in AUC",
            "Subjects": "comes to a risk",
            "Summary": "How well each pipeline",
        }
        for title, text in charts.items():
            with timed(f"{title} page", yardstick):
                page.get_by_test_id("stTopNavLink").filter(has_text=title, visible=True).click()
                page.locator(".js-plotly-plot").filter(has_text=text).first.wait_for()
        with timed("Report", yardstick), page.expect_download():
            page.get_by_role("button", name="Download the report").click()


if __name__ == "__main__":
    main()
