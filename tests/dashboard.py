"""Start a real server and drive it in Chromium, as a user would."""

import os
import re
import shutil
import socket
import subprocess
import sysconfig
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pandas as pd
import psutil
from playwright.sync_api import TimeoutError as PlaywrightTimeoutError
from playwright.sync_api import expect

MCIDASH = Path(shutil.which("mcidash", path=sysconfig.get_path("scripts")))

expect.set_options(timeout=60_000)


def find_browser():
    names = [
        os.environ.get("MCIDASH_TEST_BROWSER"),
        "chromium",
        "chromium-browser",
        "google-chrome",
    ]
    return next(filter(None, (shutil.which(name) for name in names if name)), None)


def launch_browser(playwright):
    flags = [
        "--disable-quic",
        "--disable-background-networking",
        "--enable-unsafe-swiftshader",
        "--disable-gpu-compositing",
    ]
    return playwright.chromium.launch(executable_path=find_browser(), args=flags)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def tab(browser):
    """In a browser of its own, which must not ask any other host for anything."""
    context = browser.new_context(viewport={"width": 1280, "height": 720}, reduced_motion="reduce")
    outside, beyond = [], re.compile(r"^(http|ws)s?://(?!127\.0\.0\.\d+:)")

    def refuse(route):
        outside.append(route.request.url)
        route.abort()

    def connected(socket):
        outside.extend([socket.url] if beyond.match(socket.url) else [])

    context.route(beyond, refuse)
    context.on("page", lambda page: page.on("websocket", connected))
    try:
        yield context.new_page()
    finally:
        context.close()
    assert outside == []


@contextmanager
def serving(command, cwd, port=None, **environment):
    """Run a command whose last word asks for a port; yield its URL and process."""
    port = port or free_port()
    server = psutil.Popen(
        [*map(str, command), str(port)],
        cwd=cwd,
        env=os.environ | environment,
        stdin=subprocess.DEVNULL,
    )
    try:
        deadline = time.time() + 60
        while not listening(server):
            assert time.time() < deadline
            time.sleep(0.1)
        yield f"http://{min(listening(server))}:{port}", server
    finally:
        with suppress(psutil.NoSuchProcess):
            for process in [server, *server.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        server.wait()


def listening(server):
    return {c.laddr.ip for c in server.net_connections() if c.status == psutil.CONN_LISTEN}


def settle(page):
    """Wait until the script has run to its end, and check that it raised nothing."""
    page.wait_for_timeout(300)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    expect(page.get_by_test_id("stException")).to_have_count(0, timeout=1000)


def go(page, title):
    page.get_by_test_id("stTopNavLink").filter(has_text=title).locator("visible=true").click()
    expect(page.get_by_role("heading", name=title, level=1)).to_be_visible()
    settle(page)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()
    settle(page)


def upload(page, path):
    page.locator("input[type=file]").set_input_files(path)
    expect(page.get_by_test_id("stFileChip")).to_have_count(0)
    settle(page)


def choose(page, label, option):
    box = page.get_by_role("combobox", name=label).first
    wanted = page.get_by_role("option", name=option, exact=True)
    for _ in range(5):  # scrolling closes the list, and so does an expander that is still opening
        box.scroll_into_view_if_needed()
        settle(page)
        box.click()
        with suppress(PlaywrightTimeoutError):
            wanted.click(timeout=4000)
            return settle(page)
        page.keyboard.press("Escape")
    raise AssertionError(f"{label} does not offer {option}.")


def tick(page, label):
    page.get_by_test_id("stCheckbox").filter(has_text=label).locator("label").first.click()
    settle(page)


def fill(page, label, text):
    field = page.get_by_label(label, exact=True).first
    field.fill(str(text))
    field.press("Enter")
    settle(page)


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("button", name=name).first.click()
    return pd.read_csv(started.value.path())


def expect_verbatim(page, text):
    """The page shows this very text, but for the invisible joiners that disarm it."""
    pattern = re.compile("\u2060?".join(map(re.escape, text)))
    expect(page.get_by_test_id("stMain")).to_contain_text(pattern)


def view(page, name):
    page.get_by_text(name, exact=True).first.click()
    settle(page)


_CLIPPED = """() => [
    ...[...document.querySelectorAll(".js-plotly-plot")].flatMap(chart => {
        const frame = chart.getBoundingClientRect();
        return [...chart.querySelectorAll("text:not(.hoverlayer *)")].filter(text => {
            const box = text.getBoundingClientRect();
            return box.width && (box.left < frame.left - 2 || box.right > frame.right + 2
                || box.top < frame.top - 2 || box.bottom > frame.bottom + 2);
        });
    }),
    ...[...document.querySelectorAll("table")].filter(table =>
        table.offsetWidth > table.parentElement.clientWidth + 2),
].map(element => element.textContent.slice(0, 80))"""


def expect_nothing_clipped(page):
    """No chart's text leaves its chart, and no table is wider than its place."""
    for _ in range(20):  # a chart makes room for its labels after it is first drawn
        if not (clipped := page.evaluate(_CLIPPED)):
            return
        page.wait_for_timeout(200)
    raise AssertionError(f"Clipped: {clipped}")


def wait_until_finished(page):
    """On a page that shows a run."""
    expect(page.get_by_text(re.compile(r"· \d+ splits"))).to_be_visible(timeout=400_000)
    settle(page)
    expect(page.get_by_role("button", name="Cancel")).to_have_count(0, timeout=400_000)
    settle(page)
