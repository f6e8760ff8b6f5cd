"""Files on disk, in memory and in zips, opened only when read. Nothing is extracted."""

import io
import lzma
import os
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple
from zipfile import BadZipFile, ZipFile, ZipInfo

from mcidash.cohort import limits
from mcidash.errors import InputError, listing, unopened

TABLE_SUFFIXES = (
    ".csv", ".tsv", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".parquet",
    ".sav", ".zsav", ".dta", ".sas7bdat", ".xpt",
)  # fmt: skip
ZIP_SIGNATURE = b"PK\x03\x04"
# Left by systems and by Office.
CLUTTER = re.compile(r"\.[^.].*|~\$.*|__MACOSX|Thumbs\.db|[Dd]esktop\.ini|Icon\r")
_ZIP_ERRORS = (BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError)


class File(NamedTuple):
    path: str  # with forward slashes; its folders may name the subject
    name: str  # for messages
    open: Callable[[], BinaryIO]
    size: Callable[[], int]
    chosen: bool = False  # picked by the user, rather than found in a folder or a zip

    def read(self, size: int | None = None) -> bytes:
        try:
            with self.open() as stream:
                return stream.read(self.size() if size is None else size)
        except OSError as error:
            raise unopened(self.name, error) from error


def read_within(path: str | Path, megabytes: int | None = None) -> bytes:
    """A whole file, unless it is past the limit."""
    try:
        limits.check_size(f'"{path}"', Path(path).stat().st_size, megabytes)
        return Path(path).read_bytes()
    except OSError as error:
        raise unopened(path, error) from error


def _open(path: str) -> BinaryIO:
    return Path(path).open("rb")


def walk(paths: Sequence[str | Path], avoid: re.Pattern[str]) -> Iterator[File]:
    """The given files and those below the given folders, but not in folders named `avoid`."""

    def file(path: str, name: str, chosen: bool = False) -> File:
        posix, name = path.replace(os.sep, "/"), name.replace(os.sep, "/")
        return File(posix, name, partial(_open, path), partial(os.path.getsize, path), chosen)

    for given in paths:
        top = os.path.abspath(given)  # noqa: PTH100 (a link's own name is the subject's)
        if not Path(top).is_dir():
            yield file(top, str(given), chosen=True)
            continue
        visited, start = set(), len(str(Path(top).parent).rstrip(os.sep)) + 1
        for folder, folders, names in os.walk(top, onerror=_refuse_folder, followlinks=True):
            status = Path(folder).stat()
            if (identity := (status.st_dev, status.st_ino or folder)) in visited:
                folders.clear()
                continue
            visited.add(identity)
            folders[:] = sorted(name for name in folders if not avoid.fullmatch(name))
            for name in names:
                yield file(folder + os.sep + name, folder[start:] + os.sep + name)


def in_memory(files: Sequence[tuple[str, bytes]]) -> Iterator[File]:
    for name, data in files:
        path = name.replace("\\", "/")
        yield File(path, name, partial(io.BytesIO, data), data.__len__, chosen="/" not in path)


def open_zip(stream: BinaryIO, name: str) -> ZipFile:
    limits.check_count(f'"{name}"', _stated_files(stream), limits.FILES, "files")
    try:
        return ZipFile(stream)
    except (*_ZIP_ERRORS, NotImplementedError) as error:
        raise _damaged(name) from error


def _stated_files(stream: BinaryIO) -> int:
    """ZipFile would first load the whole index. Only a zip of very many files has this record."""
    stream.seek(max(0, stream.seek(0, os.SEEK_END) - 2**17))
    record = re.search(rb"PK\x06\x06.{28}(.{8}).{16}PK\x06\x07.{16}PK\x05\x06", stream.read(), re.S)
    return int.from_bytes(record[1], "little") if record else 0


def open_package(stream: BinaryIO, name: str, megabytes: int | None = None) -> ZipFile:
    """A workbook or a document, checked before a library unpacks it without any limit."""
    package = open_zip(stream, name)
    size = sum(member.file_size for member in package.infolist())
    limits.check_size(f'"{name}", once unpacked,', size, megabytes)
    try:
        if package.testzip() is None:  # or its stated sizes are false
            return package
    except (*_ZIP_ERRORS, RuntimeError) as error:
        raise _damaged(name) from error
    raise _damaged(name)


def unpack(archive: ZipFile, member: ZipInfo, name: str) -> BinaryIO:
    try:
        with archive.open(member) as stream:
            return io.BytesIO(stream.read(member.file_size + 1))
    except RuntimeError as error:
        raise InputError(
            f'"{name}" needs a password, or is compressed in an unusual way. Unpack the zip '
            "and give its files."
        ) from error
    except _ZIP_ERRORS as error:
        raise _damaged(name) from error


def entries(archive: ZipFile) -> Iterator[tuple[str, ZipInfo]]:
    """A zip's files, each under its path with forward slashes."""
    for member in archive.infolist():
        inner = member.filename.replace("\\", "/")
        what = f"The path {listing([inner])}"
        limits.check_count(what, len(inner), limits.PATH_CHARACTERS, "characters")
        if inner and not inner.endswith("/"):
            yield inner, member


def members(archive: ZipFile, parent: File) -> Iterator[File]:
    for inner, member in entries(archive):
        name, size = f"{parent.name}/{inner}", member.file_size.__int__
        yield File(f"{parent.path}/{inner}", name, partial(unpack, archive, member, name), size)


@contextmanager
def panic_as(message: str) -> Iterator[None]:
    """A parser written in Rust may panic on a damaged file, which no `except Exception` catches."""
    try:
        yield
    except BaseException as error:
        if type(error).__name__ == "PanicException":
            raise InputError(message) from error
        raise


def _refuse_folder(error: OSError) -> None:
    raise unopened(error.filename, error) from error


def _damaged(name: str) -> InputError:
    return InputError(f'"{name}" is damaged or cut short. Copy or download it again.')
