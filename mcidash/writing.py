"""Writing and deleting a file or a folder whole or not at all."""

import errno
import os
import secrets
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_ABANDONED_SECONDS = 600


def write_atomically(path: Path, data: bytes | Iterable[bytes]) -> None:
    """A reader, or a crash, finds either the old file or the whole new one."""
    partial = _partial(path)
    try:
        with partial.open("wb") as file:
            file.writelines([data] if isinstance(data, bytes) else data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def private_folder(path: Path) -> Path:
    """Make it, and any parent that it lacks, for this account alone."""
    if not path.parent.is_dir():
        private_folder(path.parent)
    path.mkdir(mode=0o700, exist_ok=True)
    return path


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """A private folder to fill, which takes this name only once it is whole."""
    partial = private_folder(_partial(path))
    try:
        yield partial
        partial.rename(path)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def delete_folder(path: Path) -> None:
    """It loses its name first, so that nothing ever opens half of it."""
    with suppress(FileNotFoundError):
        shutil.rmtree(path.rename(_partial(path).with_suffix(".deleted")))


def folders_in(parent: Path) -> list[Path]:
    """The whole ones. What a crash left of others is deleted, since it may hold patient data."""
    whole = []
    for path in parent.glob("*/"):
        with suppress(FileNotFoundError):
            if not path.name.startswith("."):
                whole.append(path)
            elif path.suffix == ".deleted" or (
                path.suffix == ".partial"
                and time.time() - path.stat().st_mtime > _ABANDONED_SECONDS
            ):
                shutil.rmtree(path, ignore_errors=True)
    return whole


def cause_of(error: OSError) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The disk is full. What was saved before is safe. Free some space, and try again."
    return str(error)


def _partial(path: Path) -> Path:
    return path.with_name(f".{secrets.token_hex(8)}.partial")
