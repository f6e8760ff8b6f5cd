"""Every way of starting the dashboard works, and stays on this computer."""

import http.client
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from dashboard import MCIDASH, fill, listening, press, serving
from samples import ROOT

STREAMLIT = [sys.executable, "-m", "streamlit", "run", ROOT / "app.py"]
OURS = [MCIDASH, "--no-browser", "--port"]


def socket_status(url, host, origin=None):
    """The answer to opening the page's data connection under this host name."""
    connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=30)
    headers = {"Host": host, "Origin": f"http://{origin or host}", "Connection": "Upgrade"}
    headers |= {"Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    headers |= {"Sec-WebSocket-Key": "MDEyMzQ1Njc4OWFiY2RlZg=="}
    connection.request("GET", "/_stcore/stream", headers=headers)
    status = connection.getresponse().status
    connection.close()
    return status


@pytest.mark.parametrize(
    ("command", "inside"),
    [(OURS, False), ([*STREAMLIT, "--server.port"], True), ([*STREAMLIT, "--server.port"], False)],
    ids=["mcidash", "streamlit in the checkout", "streamlit elsewhere"],
)
def test_it_listens_on_loopback_alone(page, tmp_path, command, inside):
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit/config.toml").write_text("server.address = '127.0.0.2'")
    variables = {"STREAMLIT_SERVER_ADDRESS": "127.0.0.2"} if command is OURS else {}
    with serving(command, ROOT if inside else tmp_path, **variables) as (url, server):
        assert listening(server) == {"127.0.0.1"}
        assert socket_status(url, urlsplit(url).netloc) == 101
        assert socket_status(url, "elsewhere.invalid") == 403
        if command is OURS:  # another program's page on this computer
            assert socket_status(url, urlsplit(url).netloc, "127.0.0.1:1") == 403
        page.goto(f"{url}/Performance")  # the first visit, and not to the first page
        expect(page.get_by_text("Open a cohort first.")).to_be_visible()
        expect(page.get_by_test_id("stTopNavLink").first).to_be_visible()


@pytest.mark.parametrize(
    ("address", "headers", "refused"),
    [
        ("127.0.0.1", {"Host": "localhost:8501"}, False),
        ("0.0.0.0", {"Host": "localhost:8501"}, True),
        ("127.0.0.1", {"Host": "lab.invalid"}, True),
        ("127.0.0.1", {"Host": "127.0.0.1:8501", "X-Forwarded-For": "127.0.0.2"}, True),
    ],
)
def test_the_pages_refuse_another_address_or_a_proxy(address, headers, refused, monkeypatch):
    from streamlit import config, context
    from streamlit.testing.v1 import AppTest

    monkeypatch.setattr(type(context), "headers", headers)
    before = config.get_option("server.address")
    try:
        config.set_option("server.address", address)
        app = AppTest.from_file(ROOT / "app.py", default_timeout=60).run()
        assert (bool(app.error), bool(app.button)) == (refused, not refused)
    finally:
        config.set_option("server.address", before)


def test_the_wheel_runs_the_dashboard_and_a_demo_from_any_folder(page, tmp_path):
    site, elsewhere = tmp_path / "site", tmp_path / "elsewhere"
    elsewhere.mkdir()
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    offline = ["--no-deps", "--no-index"]
    subprocess.check_call([*pip, "wheel", *offline, "--no-build-isolation", "-w", tmp_path, ROOT])
    subprocess.check_call([*pip, "install", *offline, "--target", site, *tmp_path.glob("*.whl")])
    # Marks the installed copy, so that the checkout cannot pass in its place.
    with (site / "mcidash/_app/pages/1_Cohort.py").open("a") as script:
        script.write("\nimport streamlit\nstreamlit.write('From the wheel')\n")

    command = [site / "bin" / MCIDASH.name, *OURS[1:]]
    with serving(command, elsewhere, PYTHONPATH=str(site)) as (url, server):
        assert listening(server) == {"127.0.0.1"}
        page.goto(url)
        expect(page.get_by_text("From the wheel")).to_be_visible()
        press(page, "Open the paper-size demo")
        expect(page.get_by_text("6,771 conversations · 99 markers")).to_be_visible()
        press(page, "Open another cohort")
        press(page, "Open the small demo")
        press(page, "Go to Train")
        fill(page, "Splits", 2)
        press(page, "Train")
        expect(page.locator(".js-plotly-plot")).to_contain_text("Mixed model + logistic")
    assert list(elsewhere.iterdir()) == []
