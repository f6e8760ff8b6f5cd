"""The imaging files worth reading among those given, in folders and in zips."""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path, PurePosixPath
from zipfile import ZipFile

from mcidash.cohort import limits
from mcidash.cohort.files import (
    CLUTTER,
    TABLE_SUFFIXES,
    ZIP_SIGNATURE,
    File,
    members,
    open_zip,
    walk,
)
from mcidash.errors import InputError

_TEXT_SUFFIXES = (".txt", ".table", ".tab", ".dat", ".data")
_IMAGE_SUFFIXES = (".mgz", ".mgh", ".nii", ".gz", ".annot", ".ctab", ".png", ".mat", ".npy", ".tck")
_CLUTTER = re.compile(rf"{CLUTTER.pattern}|fsaverage\w*|[lr]h\.EC_average")
_WORKING = {"mri", "surf", "label", "scripts", "stats", "tmp", "touch", "trash", "bem", "xhemi"}
_OWN_STATS = re.compile(r"aseg\.stats|[lr]h\.aparc[^ /]*\.stats")


def is_own_stats(path: str) -> bool:
    """Whether this is a needed .stats file, under FreeSurfer's name and in FreeSurfer's place."""
    folder, _, name = path.rpartition("/")
    return f"/{folder}".endswith("/stats") and _OWN_STATS.fullmatch(name) is not None


def on_disk(paths: Sequence[str | Path]) -> Iterator[File]:
    return walk(paths, _CLUTTER)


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
            advice = 'Give only the "stats" folders, the tables or the matrices.'
            limits.check_count("The input", self._count, limits.FILES, "files", advice)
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
        zipped = not depth and file.read(4) in (ZIP_SIGNATURE, b"PK\x05\x06")
        if zipped or file.path.lower().endswith(".zip"):
            archive = self._archive(file, depth)
            # A workbook is a zip too.
            if not {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
                self._add(members(archive, file), depth + 1)
                return
        if not depth:
            self._spend(file)
        self.wanted.append(file)

    def _spend(self, file: File) -> None:
        self._bytes += file.size()
        advice = "Leave out the files that hold no markers."
        limits.check_size(f'With "{file.name}", the input', self._bytes, advice=advice)

    def _archive(self, file: File, depth: int) -> ZipFile:
        if depth >= limits.ZIP_DEPTH:
            raise InputError(f'"{file.name}" lies inside too many other zips. Unpack it first.')
        stream = io.BytesIO(file.read()) if depth else self._stack.enter_context(file.open())
        return self._stack.enter_context(open_zip(stream, file.name))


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
