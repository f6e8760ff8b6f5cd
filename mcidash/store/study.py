"""A study: the tables that a user gave the dashboard, their column roles, and their runs."""

import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd
from pydantic import BaseModel

from mcidash.cohort.auxiliary_roles import AuxiliaryRoles, propose_auxiliary_roles
from mcidash.cohort.cohort import Cohort
from mcidash.cohort.demos import DEMO_ROLES, Demo
from mcidash.cohort.imaging import Auxiliary, read_auxiliary
from mcidash.cohort.modalities import Modalities
from mcidash.cohort.read import read_table
from mcidash.cohort.roles import Roles, carry_over, propose_roles
from mcidash.evaluate.settings import Settings
from mcidash.paths import home
from mcidash.store import jobs
from mcidash.store.background import Background
from mcidash.store.files import Stored, load, new_id, save
from mcidash.store.origin import InputFile, Origin, name_of
from mcidash.store.run import Run
from mcidash.writing import write_atomically

MODEL_WORKER = "mcidash.store.model_jobs"
_ID = re.compile("[0-9a-f]{16}")


class AuxiliaryInfo(BaseModel):
    name: str  # of the files that it came from
    roles: AuxiliaryRoles
    notes: tuple[str, ...]
    files: tuple[InputFile, ...] = ()


class StudyInfo(Stored):
    name: str
    created: datetime
    roles: Roles
    confirmed: bool = False
    demo: bool = False
    subjects_name: str | None = None  # the file that the table of subjects came from
    auxiliary: AuxiliaryInfo | None = None
    table_file: InputFile | None = None
    subjects_file: InputFile | None = None

    @property
    def origin(self) -> Origin:
        """A study of an earlier release knows only the names of its files."""
        second, subjects = self.auxiliary, self.subjects_file
        if self.subjects_name and not subjects:
            subjects = InputFile(name=self.subjects_name)
        return Origin(
            table=self.table_file or InputFile(name=self.name),
            roles=self.roles,
            subjects=subjects,
            auxiliary=second.files or (InputFile(name=second.name),) if second else (),
            auxiliary_roles=second.roles if second else None,
        )


@dataclass(frozen=True)
class Study:
    folder: Path

    @classmethod
    def create(cls, file: InputFile, table: pd.DataFrame) -> "Study":
        for folder in (home(), home() / "studies"):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder /= new_id()
        folder.mkdir(mode=0o700)
        write_atomically(folder / "table.parquet", table.to_parquet())
        info = StudyInfo(
            name=file.name, created=datetime.now(UTC), roles=propose_roles(table), table_file=file
        )
        save(folder / "study.json", info)
        return cls(folder)

    @classmethod
    def of_demo(cls, demo: Demo) -> "Study":
        """The study of this demo, with its past runs if it has been opened before."""
        for study in cls.all():
            if study.info().demo and study.info().name == demo.title:
                return study
        study = cls.create(InputFile.at(demo.path), read_table(demo.path))
        study._update(name=demo.title, roles=DEMO_ROLES, confirmed=True, demo=True)
        if demo.auxiliary:
            path = demo.path.with_name(demo.auxiliary)
            study.set_auxiliary([InputFile.at(path)], read_auxiliary([path]))
        return study

    @classmethod
    def find(cls, study_id: str) -> "Study | None":
        """Ids come from URLs, so only what `new_id` can make is looked up."""
        folder = home() / "studies" / study_id
        return (
            cls(folder) if _ID.fullmatch(study_id) and (folder / "study.json").is_file() else None
        )

    @classmethod
    def all(cls) -> list["Study"]:
        """Newest first."""
        found = [cls(path.parent) for path in home().glob("studies/*/study.json")]
        return sorted(found, key=lambda study: study.info().created, reverse=True)

    @property
    def id(self) -> str:
        return self.folder.name

    def info(self) -> StudyInfo:
        return load(self.folder / "study.json", StudyInfo)

    def _update(self, **changes: object) -> None:
        save(self.folder / "study.json", self.info().model_copy(update=changes))

    def tables(self) -> tuple[pd.DataFrame, pd.DataFrame | None]:
        """The marker table, and the table of subjects if there is one."""
        main, subjects = self.folder / "table.parquet", self.folder / "subjects.parquet"
        return pd.read_parquet(main), pd.read_parquet(subjects) if subjects.is_file() else None

    def tables_version(self) -> tuple[int, ...]:
        """Changes whenever `tables` or `auxiliary` would."""
        return tuple(path.stat().st_mtime_ns for path in sorted(self.folder.glob("*.parquet")))

    def set_roles(self, roles: Roles, *, confirmed: bool = False) -> None:
        self._update(roles=roles, confirmed=confirmed)

    def set_subjects(self, file: InputFile | None, table: pd.DataFrame | None) -> None:
        """Add, replace or remove the table of subjects."""
        main, path = self.tables()[0], self.folder / "subjects.parquet"
        if table is None:
            path.unlink(missing_ok=True)
        else:
            write_atomically(path, table.to_parquet())
        roles = carry_over(self.info().roles, main, table)
        self._update(
            subjects_name=file and file.name, subjects_file=file, roles=roles, confirmed=False
        )

    def auxiliary(self) -> pd.DataFrame:
        return pd.read_parquet(self.folder / "auxiliary.parquet")

    def set_auxiliary(self, files: Sequence[InputFile], auxiliary: Auxiliary) -> None:
        """Add or replace the second table of markers."""
        roles = propose_auxiliary_roles(auxiliary, *self.tables(), self.info().roles)
        write_atomically(self.folder / "auxiliary.parquet", auxiliary.table.to_parquet())
        self._update(
            auxiliary=AuxiliaryInfo(
                name=name_of(files), roles=roles, notes=auxiliary.notes, files=tuple(files)
            )
        )

    def set_auxiliary_roles(self, roles: AuxiliaryRoles) -> None:
        if auxiliary := self.info().auxiliary:
            self._update(auxiliary=auxiliary.model_copy(update={"roles": roles}))

    def remove_auxiliary(self) -> None:
        self._update(auxiliary=None)
        (self.folder / "auxiliary.parquet").unlink(missing_ok=True)

    def next_run_name(self) -> str:
        taken = [run.info().name for run in self.runs()]
        candidates = (f"Run {number}" for number in range(len(taken) + 1, 2 * len(taken) + 2))
        return next(name for name in candidates if name not in taken)

    def start_run(self, data: Cohort | Modalities, settings: Settings, name: str) -> Run:
        run = Run.create(self.folder / "runs" / new_id(), data, settings, name, self.info().origin)
        jobs.start(run)
        return run

    def runs(self) -> list[Run]:
        """Newest first."""
        found = [Run(path.parent) for path in self.folder.glob("runs/*/run.json")]
        return sorted(found, key=lambda run: run.info().created, reverse=True)

    def delete(self) -> None:
        for run in self.runs():
            jobs.cancel(run)
        for folder in self.folder.glob("models/*"):
            Background(MODEL_WORKER, folder).kill()
        shutil.rmtree(self.folder)
