import os

import pytest
from hypothesis import HealthCheck, settings

from mcidash.api import evaluate
from mcidash.transcripts.models import installed_parser
from samples import cohort_of, small_table

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=25,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The long browser tests go first, or one would run alone at the end."""
    items.sort(key=lambda item: "page" not in item.fixturenames)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the studies of whoever runs it."""
    monkeypatch.setenv("MCIDASH_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def table():
    return small_table()


@pytest.fixture(scope="session")
def cohort():
    return cohort_of(small_table())


@pytest.fixture(scope="session")
def result(cohort):
    harmonizers, classifiers = ["none", "gls", "deep-paper"], ["logistic", "mlp"]
    return evaluate(cohort, harmonizers, classifiers, splits=12, device="cpu")


@pytest.fixture(scope="session")
def parser():
    """Installed, or each test's own home folder would download it again."""
    if (folder := installed_parser()) is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("en_core_web_sm is not installed.")
    return folder


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    from dashboard import find_browser, launch_browser

    if find_browser() is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed.")
    with sync_playwright() as playwright:
        yield launch_browser(playwright)


@pytest.fixture
def page(browser):
    from dashboard import tab

    with tab(browser) as page:
        yield page
