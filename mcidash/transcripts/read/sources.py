"""The transcripts among given files, folders and zips. Nothing is read until it is asked for."""

import io
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, takewhile
from pathlib import Path, PurePosixPath
from typing import BinaryIO, NamedTuple, cast
from zipfile import ZipFile, ZipInfo

from mcidash.cohort import limits
from mcidash.cohort.files import (
    CLUTTER,
    TABLE_SUFFIXES,
    entries,
    open_zip,
    unpack,
    walk,
)
from mcidash.errors import InputError, listing, unopened
from mcidash.transcripts.read.labels import part_of, split_part

TIMED_SUFFIXES = (".textgrid", ".vtt", ".srt")
SUFFIXES = (".cha", *TIMED_SUFFIXES, ".txt", ".docx", *TABLE_SUFFIXES)
_FORMATS = "CHAT (.cha), CSV, Excel, WebVTT, SRT, TextGrid, Word (.docx) or text (.txt)"

# Model-written: recordings and images; READMEs and licences, but not "Notice_P08.txt".
_MEDIA = re.compile(
    r".*\.(?:wav|mp[34g]|m4[av]|aac|flac|og[agv]|opus|wm[av]|aiff?|amr|caf|sph|ds[2s]|3gp|mov|avi"
    r"|mkv|webm|mpeg|mts|png|jpe?g|gif|bmp|tiff?|heic|webp|svg)"
)
_PAPERWORK = re.compile(
    r"\d*[-_ ]?read[-_ ]?me(?![a-z]).*|licen[cs]es?(?![a-z]|.*\d\d).*"
    r"|(?:copying|notice|changelog|citation)(?:\.[a-z]+)?"
)
_STRAY_BYTE = re.compile("[\udc80-\udcff]")  # how Python holds a name that is not UTF-8


class _File(NamedTuple):
    name: str
    path: str  # on disk: the file, or the zip that holds it
    size: int = 0
    member: ZipInfo | None = None
    problem: str = ""  # why it cannot be read, if that is known already

    def read(self) -> bytes:
        if self.problem:
            raise InputError(self.problem)
        if not self.name.lower().endswith(SUFFIXES):
            raise InputError(
                f'Cannot read "{self.name}". If it is a transcript, save it as {_FORMATS}.'
            )
        limits.check_size(f'"{self.name}"', self.size, limits.TRANSCRIPT_MEGABYTES, "Split it.")
        try:
            if self.member is None:
                return Path(self.path).read_bytes()
            return unpack(_zip(self.path), self.member, self.name).read()
        except OSError as error:
            raise unopened(self.name, error) from error


@dataclass(frozen=True)
class Source:
    """A file, or the files of a conversation that has one for each speaker."""

    name: str  # unique; the path below the deepest folder that holds all sources
    files: tuple[_File, ...]

    def content(self) -> list[tuple[str, bytes]]:
        return [(file.name, file.read()) for file in self.files]


def find(paths: Sequence[Path]) -> list[Source]:
    """In order of name."""
    found = list(islice(_files(paths), limits.TRANSCRIPTS + 1))
    limits.check_count("The input", len(found), limits.TRANSCRIPTS, "files")
    found = [f._replace(name=_legible(f.name), problem=_legible(f.problem)) for f in found]
    wanted = [file for file in found if file.problem or not _is_skipped(file.name)]
    top = _shared([file.name.split("/")[:-1] for file in wanted or found])

    def relative(name: str) -> str:
        parts = name.split("/")
        return "/".join(parts[len(_shared([parts[:-1], top])) :])

    if not wanted:
        skipped = sorted({relative(file.name) for file in found})
        raise InputError(
            f"No transcripts were found{f' among {listing(skipped)}' if skipped else ''}. Give "
            f"files saved as {_FORMATS}."
        )
    sizes = (file.size for file in wanted if file.name.lower().endswith(SUFFIXES))
    total = sum(size for size in sizes if size <= limits.TRANSCRIPT_MEGABYTES * 2**20)
    limits.check_size("The set of transcripts", total, limits.CORPUS_MEGABYTES)
    files: dict[str, _File] = {}
    for file in wanted:
        name = relative(file.name)
        if files.setdefault(name, file._replace(name=name)).path != file.path:
            raise InputError(
                f'"{name}" is there twice, as when both zipped and unpacked. Give only one.'
            )
    return sorted(_conversations(files), key=lambda source: source.name)


def _legible(text: str) -> str:
    """With the bytes of a name that are not UTF-8 read as Latin-1."""
    return _STRAY_BYTE.sub(lambda stray: os.fsencode(stray[0]).decode("latin-1"), text)


def _shared(paths: list[list[str]]) -> list[str]:
    """The folders with which all paths begin."""
    levels = takewhile(lambda names: len(set(names)) == 1, zip(*paths, strict=False))
    return [names[0] for names in levels]


def _is_skipped(path: str) -> bool:
    """Whether the file is surely no transcript. Any other is read, or named with the cause."""
    name = path.rpartition("/")[2]
    return bool(CLUTTER.fullmatch(name)) or any(
        kind.fullmatch(name.lower()) for kind in (_MEDIA, _PAPERWORK)
    )


def _files(paths: Sequence[Path]) -> Iterator[_File]:
    """Every file under its full path, in which a zip stands as the folder it would unpack to."""
    for file in walk(paths, CLUTTER):
        try:
            size = file.size()
            if not file.path.lower().endswith(".zip") or CLUTTER.fullmatch(Path(file.path).name):
                yield _File(file.path, file.path, size)
            else:
                yield from _zipped(file.path)
        except OSError as error:
            if file.chosen:
                raise unopened(file.name, error) from error
            yield _File(file.path, file.path)  # reading it names the cause
        except InputError as error:
            yield _File(file.path, file.path, problem=str(error))


def _zipped(path: str) -> Iterator[_File]:
    folder = PurePosixPath(path[: -len(".zip")])
    for inner, member in entries(_zip(path)):
        parts = [part for part in inner.split("/") if part not in ("", ".", "..")]
        if any(map(CLUTTER.fullmatch, parts[:-1])):
            continue
        name = "/".join([str(folder), *parts[parts[:-1][:1] == [folder.name] :]])
        nested = f'"{inner}" is a zip inside a zip. Unpack it first.'
        yield _File(name, path, member.file_size, member, nested * inner.lower().endswith(".zip"))


def _conversations(files: dict[str, _File]) -> Iterator[Source]:
    together = defaultdict(list)
    for name in sorted(files):
        path = PurePosixPath(name)
        stem, speaker = split_part(path.stem)
        timed = path.suffix.lower() in TIMED_SUFFIXES
        together[str(path.with_name(stem + path.suffix)) if timed else name].append((name, speaker))
    for joint, group in together.items():
        parts = {part_of(speaker) for _, speaker in group}
        if len(parts) > 1 and "interviewer" in parts and joint not in files:
            yield Source(joint, tuple(files[name] for name, _ in group))
        else:
            yield from (Source(name, (files[name],)) for name, _ in group)


class _Reopened(io.RawIOBase):
    """A file that is open only during a read, so it can be deleted, and shared after a fork."""

    def __init__(self, path: str, size: int) -> None:
        self._path, self._size, self._position = Path(path), size, 0

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        self._position = max(0, (0, self._position, self._size)[whence] + offset)
        return self._position

    def read(self, size: int = -1, /) -> bytes:
        with self._path.open("rb") as stream:
            stream.seek(self._position)
            data = stream.read(size)
        self._position += len(data)
        return data


def _zip(path: str) -> ZipFile:
    status = Path(path).stat()
    return _indexed(path, status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=1)
def _indexed(path: str, size: int, changed: int) -> ZipFile:
    """Reading a zip's index anew for each of its files would take quadratic time."""
    return open_zip(cast(BinaryIO, _Reopened(path, size)), Path(path).name)
