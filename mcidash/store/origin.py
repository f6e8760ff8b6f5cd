"""Where a run's data came from, so that a report can say how to repeat it."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from mcidash.cohort.auxiliary_roles import AuxiliaryRoles
from mcidash.cohort.roles import Roles


class InputFile(BaseModel, frozen=True):
    name: str  # without its folder, which may name a person or a place
    sha256: str | None = None  # a folder has none
    sheet: str | None = None

    @classmethod
    def of(cls, name: str, content: bytes, sheet: str | None = None) -> "InputFile":
        return cls(name=name, sha256=hashlib.sha256(content).hexdigest(), sheet=sheet)

    @classmethod
    def at(cls, path: Path, sheet: str | None = None) -> "InputFile":
        if not path.is_file():
            return cls(name=path.name)
        return cls.of(path.name, path.read_bytes(), sheet)


class Origin(BaseModel, frozen=True):
    table: InputFile
    roles: Roles
    subjects: InputFile | None = None
    auxiliary: tuple[InputFile, ...] = ()
    auxiliary_roles: AuxiliaryRoles | None = None


def name_of(files: Sequence[InputFile]) -> str:
    """The folder that they were uploaded as, or else the first."""
    folders = {file.name.partition("/")[0] for file in files}
    if len(folders) == 1:
        return folders.pop()
    return files[0].name + f" and {len(files) - 1} more"
