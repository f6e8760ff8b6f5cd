"""Markers that have been measured before, by the hash of all that decides them. No text is kept."""

import hashlib
import json
import shutil
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

from mcidash.paths import own
from mcidash.transcripts.read.sources import Source
from mcidash.transcripts.recipe import Measured
from mcidash.writing import private_folder, write_atomically


def folder_of(source: Source) -> Path:
    digest = hashlib.sha256()
    for name, content in source.content():
        digest.update(repr((name, len(content))).encode() + content)
    return own() / "measured" / digest.hexdigest()[:32]


def file_for(folder: Path, signature: str, speakers: Sequence[tuple[str, str]]) -> Path:
    key = repr((signature, _code(), list(speakers))).encode()
    return folder / f"{hashlib.sha256(key).hexdigest()[:32]}.json"


def load(path: Path) -> list[Measured] | None:
    with suppress(OSError, ValueError, TypeError):
        return [Measured(*each) for each in json.loads(path.read_bytes())]
    return None


def save(path: Path, measured: Sequence[Measured]) -> None:
    private_folder(path.parent)
    write_atomically(path, json.dumps(measured).encode())


def forget(source: Source) -> None:
    shutil.rmtree(folder_of(source), ignore_errors=True)


@cache
def _code() -> str:
    files = sorted(p for p in Path(__file__).parent.rglob("*.*") if p.suffix != ".pyc")
    libraries = [version(name) for name in ("spacy", "onnxruntime", "pylangacq")]
    return hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest() + repr(libraries)
