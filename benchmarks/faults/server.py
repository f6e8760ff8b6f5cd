"""The dashboard, served for a browser to press Train in."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from playwright.sync_api import Page

from mcidash.paths import home
from tests import dashboard

DEEP = re.compile(r"Deep\s+deep$")  # left out, as loading torch would take most of the time


@contextmanager
def served(*flags: str) -> Iterator[tuple[str, Any]]:
    command = [dashboard.MCIDASH, *flags, "--no-browser", "--port"]
    with dashboard.serving(command, home()) as server:
        yield server


def train_button(page: Page) -> Any:
    page.get_by_text("On the same splits").wait_for()
    return page.get_by_role("button", name="Train", exact=True)
