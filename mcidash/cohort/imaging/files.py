"""The files worth reading among those given, in folders and in zips. Nothing is extracted."""

import io
import lzma
import os
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path, PurePosixPath
from typing import BinaryIO, NamedTuple
from zipfile import BadZipFile, ZipFile, ZipInfo

from mcidash.cohort.read import MAX_MEGABYTES
from mcidash.errors import InputError

MAX_FILES = 1_000_000  # FreeSurfer writes some 400 for each subject
MAX_DEPTH = 3  # of zips within zips
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet")

_TEXT_SUFFIXES = (".txt", ".table", ".tab", ".dat", ".data")
_IMAGE_SUFFIXES = (".mgz", ".mgh", ".nii", ".gz", ".annot", ".ctab", ".png", ".mat", ".npy", ".tck")
_CLUTTER = re.compile(r"\.[^.].*|~\$.*|__MACOSX|fsaverage\w*|[lr]h\.EC_average|Thumbs\.db")
_WORKING = {"mri", "surf", "label", "scripts", "stats", "tmp", "touch", "trash", "bem", "xhemi"}
_OWN_STATS = re.compile(r"aseg\.stats|[lr]h\.aparc[^ /]*\.stats")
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
            raise _unopened(self.name, error) from error


def is_own_stats(path: str) -> bool:
    """Whether this is a needed .stats file, under FreeSurfer's name and in FreeSurfer's place."""
    folder, _, name = path.rpartition("/")
    return f"/{folder}".endswith("/stats") and _OWN_STATS.fullmatch(name) is not None


def _open(path: str) -> BinaryIO:
    return Path(path).open("rb")


def on_disk(paths: Sequence[str | Path]) -> Iterator[File]:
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
            folders[:] = sorted(name for name in folders if not _CLUTTER.fullmatch(name))
            for name in names:
                yield file(folder + os.sep + name, folder[start:] + os.sep + name)


def in_memory(files: Sequence[tuple[str, bytes]]) -> Iterator[File]:
    for name, data in files:
        path = name.replace("\\", "/")
        yield File(path, name, partial(io.BytesIO, data), data.__len__, chosen="/" not in path)


class Selection:
    """Sorts files by name alone, so that images are never loaded. `stack` closes the zips."""

    def __init__(self, files: Iterator[File], stack: ExitStack) -> None:
        self.wanted: list[File] = []
        self.skipped: list[str] = []
        self._stack, self._count, self._bytes = stack, 0, 0
        self._add(files, depth=0)
        self.wanted.sort(key=lambda file: file.path)

    def _add(self, found: Iterator[File], depth: int) -> None:
        files = []
        for file in found:
            self._count += 1
            if self._count > MAX_FILES:
                raise InputError(
                    f"There are more than {MAX_FILES:,} files, which is the limit. Give only the "
                    '"stats" folders, the tables or the matrices.'
                )
            files.append(file)
        working = _working_folders(files)
        for file in files:
            folder, _, name = file.path.lower().rpartition("/")
            if not file.chosen and (
                (working[folder] and not is_own_stats(file.path))
                or any(map(_CLUTTER.fullmatch, file.name.split("/")[1:]))
            ):
                continue
            if (file.chosen and len(files) == 1) or _may_hold_markers(name, file.chosen):
                self._take(file, depth)
            else:
                self.skipped.append(file.name)

    def _take(self, file: File, depth: int) -> None:
        if depth:  # a zip given directly is not loaded, so its own size does not count
            self._spend(file)
        zipped = not depth and file.read(4) in (b"PK\x03\x04", b"PK\x05\x06")
        if zipped or file.path.lower().endswith(".zip"):
            archive = self._archive(file, depth)
            # A workbook is a zip too.
            if not {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
                self._add(_members(archive, file), depth + 1)
                return
        if not depth:
            self._spend(file)
        self.wanted.append(file)

    def _spend(self, file: File) -> None:
        self._bytes += file.size()
        if self._bytes > MAX_MEGABYTES * 2**20:
            raise InputError(
                f'With "{file.name}", the files to read come to more than the limit of '
                f"{MAX_MEGABYTES} MB. Leave out the ones that hold no markers."
            )

    def _archive(self, file: File, depth: int) -> ZipFile:
        if depth >= MAX_DEPTH:
            raise InputError(f'"{file.name}" lies inside too many other zips. Unpack it first.')
        stream = io.BytesIO(file.read()) if depth else self._stack.enter_context(file.open())
        try:
            return self._stack.enter_context(ZipFile(stream))
        except (*_ZIP_ERRORS, NotImplementedError) as error:
            raise _damaged(file.name) from error


def _members(archive: ZipFile, parent: File) -> Iterator[File]:
    def unpack(member: ZipInfo, name: str) -> BinaryIO:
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

    for member in archive.infolist():
        inner = member.filename.replace("\\", "/")
        if inner and not inner.endswith("/"):
            name = f"{parent.name}/{inner}"
            size = member.file_size.__int__
            yield File(f"{parent.path}/{inner}", name, partial(unpack, member, name), size)


def _working_folders(files: Sequence[File]) -> dict[str, bool]:
    """Which folders are FreeSurfer's own. Outside a subject, "mri" may well hold the tables."""
    folders = {file.path.lower().rpartition("/")[0] for file in files}
    subjects = {f"/{folder}".removesuffix("/surf") for folder in folders if folder[-4:] == "surf"}
    subjects |= {f"/{f.path.lower()}".rsplit("/", 2)[0] for f in files if is_own_stats(f.path)}

    def is_working(folder: str) -> bool:
        parts = f"/{folder}".split("/")
        return any(p in _WORKING and "/".join(parts[:i]) in subjects for i, p in enumerate(parts))

    return {folder: is_working(folder) for folder in folders}


def _may_hold_markers(name: str, chosen: bool) -> bool:
    if name.startswith(("._", "~$")):
        return False
    if name.endswith(".stats"):
        return re.search(r"aparc|aseg", name) is not None
    if name.endswith((*TABLE_SUFFIXES, *_TEXT_SUFFIXES, ".zip")):
        return True
    telling = re.search(r"aparc|aseg|matrix|connectome", name) is not None
    return (chosen or telling) and PurePosixPath(name).suffix not in _IMAGE_SUFFIXES


def _unopened(name: str, error: OSError) -> InputError:
    return InputError(f'Cannot open "{name}": {error.strerror}.')


def _refuse_folder(error: OSError) -> None:
    raise _unopened(error.filename, error) from error


def _damaged(name: str) -> InputError:
    return InputError(f'"{name}" is damaged or cut short. Copy or download it again.')
