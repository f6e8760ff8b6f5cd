"""Uploaded transcripts, and their job: `python -m mcidash.store.transcripts FOLDER`."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from io import BytesIO
from pathlib import Path, PurePosixPath
from zipfile import ZIP_DEFLATED, ZipFile

import pandas as pd

from mcidash.cohort.export import csv_bytes
from mcidash.cohort.read import parse_table
from mcidash.errors import InputError, listing
from mcidash.evaluate.parallel import Report, no_report
from mcidash.paths import APP_ROOT, find_own_by, own
from mcidash.store import classroom
from mcidash.store.background import Background, serve
from mcidash.store.files import Listing, Stored, load, look_in, new_id, save
from mcidash.store.origin import InputFile
from mcidash.store.study import Study
from mcidash.transcripts import cache, extraction
from mcidash.transcripts.read import sources, who
from mcidash.transcripts.recipe import Recipe
from mcidash.writing import delete_folder, new_folder, private_folder, write_atomically

DEMO_NAME = "Simulated transcripts"
TABLE_NAME = "markers.csv"


class CorpusInfo(Stored):
    name: str
    created: datetime
    rules: who.Rules = who.Rules()
    dictionary: str | None = None  # the name that it was uploaded under
    counts: bool = False
    models: str | None = None
    unreadable: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Corpus:
    folder: Path

    @classmethod
    def create(cls, name: str, files: Sequence[tuple[str, bytes]]) -> "Corpus":
        """Loose files go into a zip, so that no uploaded name ever becomes a path."""
        times = Counter(name for name, _ in files)
        if twice := [name for name, count in times.items() if count > 1]:
            raise InputError(f"Several files are named {listing(twice)}. Zip their folder instead.")
        classroom.check_room()
        with new_folder(folder := own() / "transcripts" / new_id()) as partial:
            kept, loose = private_folder(partial / "files"), BytesIO()
            with ZipFile(loose, "w", ZIP_DEFLATED) as archive:
                for number, (given, content) in enumerate(files):
                    if given.lower().endswith(".zip"):
                        write_atomically(kept / f"zip-{number + 1}.zip", content)
                    else:
                        archive.writestr(given, content)
            if archive.namelist():
                write_atomically(kept / "files.zip", loose.getvalue())
            cls(partial).sources()  # which refuses an upload with no transcript
            save(partial / "corpus.json", CorpusInfo(name=name, created=datetime.now(UTC)))
        return cls(folder)

    @classmethod
    def demo(cls) -> "Corpus":
        paths = sorted((APP_ROOT / "data_demo/transcripts").glob("*.cha"))
        known = next((corpus for corpus in cls.all() if corpus.info().name == DEMO_NAME), None)
        return known or cls.create(DEMO_NAME, [(path.name, path.read_bytes()) for path in paths])

    @staticmethod
    def listing() -> Listing:
        return look_in(own() / "transcripts", "corpus.json", CorpusInfo)

    @classmethod
    def all(cls) -> list["Corpus"]:
        """Those that this release can read, newest first."""
        return [cls(folder) for folder in cls.listing().readable]

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def job(self) -> Background:
        return Background("mcidash.store.transcripts", self.folder)

    def info(self) -> CorpusInfo:
        return load(self.folder / "corpus.json", CorpusInfo)

    def update(self, **changes: object) -> None:
        save(self.folder / "corpus.json", self.info().model_copy(update=changes))

    def sources(self) -> list[sources.Source]:
        return sources.find(sorted((self.folder / "files").iterdir()))

    def set_dictionary(self, name: str | None, content: bytes = b"") -> None:
        if name is not None:
            write_atomically(self._dictionary(name), content)
        self.update(dictionary=name)

    def _dictionary(self, name: str) -> Path:
        dicx = PurePosixPath(name).suffix.lower() == ".dicx"
        return self.folder / ("dictionary.dicx" if dicx else "dictionary.dic")

    def recipe(self, report: Report = no_report) -> Recipe:
        info = self.info()
        dictionary = self._dictionary(info.dictionary) if info.dictionary else None
        return extraction.recipe_of(info.models, dictionary, report)

    def roster(self) -> pd.DataFrame | None:
        """As the user last left it."""
        return _table(self.folder / "roster.parquet")

    def set_roster(self, roster: pd.DataFrame, rules: who.Rules) -> None:
        write_atomically(self.folder / "roster.parquet", roster.to_parquet())
        self.update(rules=rules)

    def start(self, unreadable: Sequence[str]) -> None:
        self.update(unreadable=tuple(unreadable))
        self.job.start()

    def result(self) -> extraction.Extraction | None:
        table, info = _table(self.folder / "markers.parquet"), self.info()
        return None if table is None else extraction.Extraction(table, info.left_out, info.notes)

    def keep(self, made: extraction.Extraction) -> None:
        self.update(left_out=made.left_out, notes=made.notes)
        write_atomically(self.folder / "markers.parquet", made.table.to_parquet())

    def drop_result(self) -> None:
        (self.folder / "markers.parquet").unlink(missing_ok=True)

    def make_study(self, table: pd.DataFrame, name: str) -> Study:
        data = csv_bytes(table)
        return Study.create(InputFile.of(name, data), parse_table(data, name), self.id)

    def studies(self) -> list[Study]:
        """Those made from it here, or by downloading its table and uploading that."""
        infos = {study: study.info() for study in Study.all()}
        uploads = {
            study: info.table_file.sha256
            for study, info in infos.items()
            if info.table_file and not info.corpus and info.name.endswith(TABLE_NAME)
        }
        made = [study for study, info in infos.items() if info.corpus == self.id]
        if uploads and (table := _table(self.folder / "markers.parquet")) is not None:
            ours = InputFile.of(TABLE_NAME, csv_bytes(table)).sha256
            made += [study for study, digest in uploads.items() if digest == ours]
        return made

    def delete(self) -> None:
        """What was made from it goes first, so that after a crash it can be deleted again."""
        self.job.kill()
        for study in self.studies():
            study.delete()
        with suppress(InputError):
            for source in self.sources():
                with suppress(InputError):
                    cache.forget(source)
        delete_folder(self.folder)


def _table(path: Path) -> pd.DataFrame | None:
    return pd.read_parquet(path) if path.is_file() else None


def _extract(folder: Path, report: Report) -> None:
    find_own_by(lambda: folder.parents[1])
    corpus = Corpus(folder)
    info, recipe = corpus.info(), corpus.recipe(report)
    given = corpus.sources(), corpus.roster(), info.unreadable
    corpus.keep(extraction.measure(*given, recipe, info.counts, report))


if __name__ == "__main__":
    serve(_extract)
