"""A study: the tables that a user gave the dashboard, their column roles, and their runs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from threading import Lock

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
from mcidash.paths import own
from mcidash.store import classroom, jobs
from mcidash.store.background import Background
from mcidash.store.files import Listing, Stored, load, look_in, new_id, save
from mcidash.store.origin import InputFile, Origin, name_of
from mcidash.store.run import Run, RunInfo
from mcidash.writing import delete_folder, folders_in, new_folder, write_atomically

MODEL_WORKER = "mcidash.store.model_jobs"
_ID = re.compile("[0-9a-f]{16}")
_ONE_DEMO = Lock()  # two tabs that open a demo together get one study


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
    corpus: str | None = None  # the id of the transcripts that it was made from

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
    def create(cls, file: InputFile, table: pd.DataFrame, corpus: str | None = None) -> "Study":
        with new_folder(folder := cls._place()) as partial:
            cls(partial)._fill(file, table, corpus)
        return cls(folder)

    @classmethod
    def of_demo(cls, demo: Demo) -> "Study":
        """The study of this demo, with its past runs if it has been opened before."""
        with _ONE_DEMO:
            for study in cls.all():
                if study.info().demo and study.info().name == demo.title:
                    return study
            with new_folder(folder := cls._place()) as partial:
                study = cls(partial)
                study._fill(InputFile.at(demo.path), read_table(demo.path))
                study._update(name=demo.title, roles=DEMO_ROLES, confirmed=True, demo=True)
                if demo.auxiliary:
                    path = demo.path.with_name(demo.auxiliary)
                    study.set_auxiliary([InputFile.at(path)], read_auxiliary([path]))
        return cls(folder)

    @staticmethod
    def _place() -> Path:
        classroom.check_room()
        return own() / "studies" / new_id()

    def _fill(self, file: InputFile, table: pd.DataFrame, corpus: str | None = None) -> None:
        write_atomically(self.folder / "table.parquet", table.to_parquet())
        info = StudyInfo(
            name=file.name,
            created=datetime.now(UTC),
            roles=propose_roles(table),
            table_file=file,
            corpus=corpus,
        )
        save(self.folder / "study.json", info)

    @classmethod
    def find(cls, study_id: str) -> "Study | None":
        """Ids come from URLs, so only what `new_id` can make is looked up."""
        folder = own() / "studies" / study_id
        return (
            cls(folder) if _ID.fullmatch(study_id) and (folder / "study.json").is_file() else None
        )

    @staticmethod
    def listing() -> Listing:
        return look_in(own() / "studies", "study.json", StudyInfo)

    @classmethod
    def all(cls) -> list["Study"]:
        """Those that this release can read, newest first."""
        return [cls(folder) for folder in cls.listing().readable]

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
        classroom.check_splits(settings.splits)
        run, origin = Run(self.folder / "runs" / new_id()), self.info().origin
        with new_folder(run.folder) as partial:
            Run.create(partial, data, settings, name, origin)
        try:
            jobs.start(run)
        except Exception:
            jobs.delete(run)
            raise
        return run

    def run_listing(self) -> Listing:
        return look_in(self.folder / "runs", "run.json", RunInfo)

    def runs(self) -> list[Run]:
        """Those that this release can read, newest first."""
        return [Run(folder) for folder in self.run_listing().readable]

    def delete(self) -> None:
        for folder in folders_in(self.folder / "runs"):
            jobs.delete(Run(folder))
        for folder in folders_in(self.folder / "models"):
            Background(MODEL_WORKER, folder).kill()
        delete_folder(self.folder)
