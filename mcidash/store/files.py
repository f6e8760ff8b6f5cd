"""Records as JSON files, and the version of what is stored."""

import json
import secrets
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from mcidash.errors import InputError
from mcidash.writing import write_atomically

FORMAT = 1


class Stored(BaseModel):
    format: int = FORMAT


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


def too_new(name: object, version: int) -> InputError:
    return InputError(
        f'"{name}" has format {version}, and this release reads up to {FORMAT}. Upgrade mcidash.'
    )
