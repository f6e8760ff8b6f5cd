"""Where the dashboard's own files and the user's studies lie."""

import os
from collections.abc import Callable
from pathlib import Path

from platformdirs import user_data_path

PACKAGE = Path(__file__).resolve().parent

# The folder with app.py, pages/ and data_demo/: inside an installed wheel, or the checkout itself.
APP_ROOT = PACKAGE / "_app" if (PACKAGE / "_app").is_dir() else PACKAGE.parent


def home() -> Path:
    """The folder that holds all that this account's mcidash keeps."""
    chosen = os.environ.get("MCIDASH_HOME")
    return Path(chosen or user_data_path("mcidash", appauthor=False)).expanduser().resolve()


_whose: Callable[[], Path] = home


def own() -> Path:
    """The folder with the studies of whoever is asking: `home`, unless the server is shared."""
    return _whose()


def find_own_by(whose: Callable[[], Path]) -> None:
    global _whose
    _whose = whose
