"""Records as JSON files, and the version of what is stored."""

import json
import secrets
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple, TypeVar

from pydantic import BaseModel

from mcidash.errors import InputError
from mcidash.writing import folders_in, write_atomically

FORMAT = 1


class Stored(BaseModel):
    format: int = FORMAT


class _Dated(Stored):
    created: datetime


class Listing(NamedTuple):
    readable: list[Path]  # newest first
    refused: dict[Path, str]  # and why


Record = TypeVar("Record", bound=Stored)


def new_id() -> str:
    return secrets.token_hex(8)


def save(path: Path, record: Stored) -> None:
    write_atomically(path, record.model_dump_json(indent=1).encode())


def load(path: Path, kind: type[Record]) -> Record:
    try:
        content = json.loads(path.read_bytes())
        version = Stored.model_validate(content).format
        if version <= FORMAT:
            return kind.model_validate(content)
    except ValueError as error:
        raise InputError(f'"{path}" is damaged.') from error
    raise too_new(path, version)


def look_in(parent: Path, name: str, kind: type[Stored]) -> Listing:
    """The folders with a record of this name. One that is damaged or too new hides no other."""
    created, refused = {}, {}
    for folder in folders_in(parent):
        try:
            with suppress(FileNotFoundError):
                record = load(folder / name, kind)
                created[folder] = _Dated.model_validate(record, from_attributes=True).created
        except InputError as error:
            refused[folder] = str(error)
    return Listing(sorted(created, key=created.__getitem__, reverse=True), refused)


def too_new(name: object, version: int) -> InputError:
    return InputError(
        f'"{name}" has format {version}, and this release reads up to {FORMAT}. Upgrade mcidash.'
    )
