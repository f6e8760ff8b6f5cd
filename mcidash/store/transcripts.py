"""Uploaded transcripts, and their job: `python -m mcidash.store.transcripts FOLDER`."""

import shutil
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from io import BytesIO
from pathlib import Path, PurePosixPath
from zipfile import ZIP_DEFLATED, ZipFile

import pandas as pd

from mcidash.errors import InputError, listing
from mcidash.evaluate.parallel import Report, no_report
from mcidash.paths import APP_ROOT, home
from mcidash.store.background import Background, serve
from mcidash.store.files import Stored, load, new_id, save
from mcidash.transcripts import cache, extraction
from mcidash.transcripts.read import sources, who
from mcidash.transcripts.recipe import Recipe
from mcidash.writing import write_atomically

DEMO_NAME = "Simulated transcripts"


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
        corpus = cls(home() / "transcripts" / new_id())
        for folder in (home(), corpus.folder.parent, corpus.folder, corpus.folder / "files"):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        loose = BytesIO()
        with ZipFile(loose, "w", ZIP_DEFLATED) as archive:
            for number, (given, content) in enumerate(files):
                if given.lower().endswith(".zip"):
                    write_atomically(corpus.folder / f"files/zip-{number + 1}.zip", content)
                else:
                    archive.writestr(given, content)
        if archive.namelist():
            write_atomically(corpus.folder / "files/files.zip", loose.getvalue())
        try:
            corpus.sources()
        except InputError:
            shutil.rmtree(corpus.folder)
            raise
        save(corpus.folder / "corpus.json", CorpusInfo(name=name, created=datetime.now(UTC)))
        return corpus

    @classmethod
    def demo(cls) -> "Corpus":
        paths = sorted((APP_ROOT / "data_demo/transcripts").glob("*.cha"))
        known = next((corpus for corpus in cls.all() if corpus.info().name == DEMO_NAME), None)
        return known or cls.create(DEMO_NAME, [(path.name, path.read_bytes()) for path in paths])

    @classmethod
    def all(cls) -> list["Corpus"]:
        """Newest first."""
        found = [cls(path.parent) for path in home().glob("transcripts/*/corpus.json")]
        return sorted(found, key=lambda corpus: corpus.info().created, reverse=True)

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

    def delete(self) -> None:
        self.job.kill()
        for source in self.sources():
            with suppress(InputError):
                cache.forget(source)
        (self.folder / "corpus.json").unlink()
        shutil.rmtree(self.folder)


def _table(path: Path) -> pd.DataFrame | None:
    return pd.read_parquet(path) if path.is_file() else None


def _extract(folder: Path, report: Report) -> None:
    corpus = Corpus(folder)
    info, recipe = corpus.info(), corpus.recipe(report)
    given = corpus.sources(), corpus.roster(), info.unreadable
    corpus.keep(extraction.measure(*given, recipe, info.counts, report))


if __name__ == "__main__":
    serve(_extract)
