"""The one rule on what a command may overwrite."""

from collections.abc import Callable, Iterable
from pathlib import Path

from mcidash.errors import InputError


def check_output(
    out: Path,
    inputs: Iterable[Path | None],
    *,
    ours: Callable[[Path], bool],
    overwrite: bool,
    kind: str = "earlier output of this command",
) -> None:
    """An input is never written to. Any other file is replaced if it is `ours`, or on request.

    `ours` says whether a file is of the `kind` that this command writes.
    """
    check_apart(out, inputs)
    if out.exists() and not out.is_file():
        raise InputError(f'"{out}" is a folder or a device. Choose another --out.')
    if out.exists() and out.stat().st_size and not (overwrite or ours(out)):
        raise InputError(
            f'"{out}" exists and is not {kind}. Choose another name, or pass --overwrite.'
        )


def check_apart(out: Path, inputs: Iterable[Path | None]) -> None:
    """Neither lies within the other, by whatever link or spelling."""
    for path in filter(Path.exists, filter(None, inputs)):
        if _within(path, out):
            verb = "is" if out.samefile(path) else "holds"
            raise InputError(f'"{out}" {verb} an input, which would be lost. Choose another --out.')
        if _within(out, path):
            raise InputError(f'"{out}" lies within the input "{path}". Choose another --out.')


def header_has(text: bytes) -> Callable[[Path], bool]:
    """Knows a table by its header."""

    def ours(path: Path) -> bool:
        with path.open("rb") as file:
            return text in file.readline(2**20)

    return ours


def _within(inner: Path, outer: Path) -> bool:
    places = filter(Path.exists, (inner, *inner.resolve().parents))
    return outer.exists() and any(map(outer.samefile, places))
