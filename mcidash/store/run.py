"""A run's folder: its cohort, its settings, and whatever has finished so far."""

import platform
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Literal

import pandas as pd
import pyarrow as pa
from pyarrow import parquet
from pydantic import Field

from mcidash import __version__
from mcidash.cohort.cohort import Cohort
from mcidash.cohort.modalities import Modalities
from mcidash.cohort.roles import Roles
from mcidash.crossmodal.result import CrossmodalResult
from mcidash.evaluate.pipeline import FinishedStack, SplitFit
from mcidash.evaluate.result import Result
from mcidash.evaluate.settings import Settings
from mcidash.store.files import Stored, load, save
from mcidash.store.fits import fits_to_bytes, read_fits
from mcidash.store.origin import Origin
from mcidash.writing import write_atomically

# What is worked out from the fits once training is over, in this order, with what users are told.
INSPECTIONS = {
    "tsne-ten": "Mapping ten subjects",
    "importance": "Measuring marker importance",
    "shap-exact": "Explaining each subject",
    "identification": "Identifying subjects",
    "scorecard": "Scoring the harmonizers",
    "losses": "Collecting the training losses",
    "families": "Measuring the importance of families",
    "clusters": "Measuring the importance of clusters",
    "strengths": "Trying other strengths",
    "tsne-all": "Mapping all conversations",
    "shap-sampled": "Explaining the non-linear pipelines",
}
_NEED_DIAGNOSES = ("importance", "shap-exact", "families", "clusters", "shap-sampled")
CROSSMODAL_INSPECTIONS = {
    "aligner": "Testing the aligner",
    "rankings": "Ranking the markers",
    "anchors": "Collecting the anchors",
}
# What takes so much new training that it is done only on request, for one pipeline at a time.
EXTRAS = {"chance": "Testing against chance", "learning": "Drawing the learning curve"}
_NAMES = pa.dictionary(pa.int32(), pa.string())
# A quarter of the memory of the stored types: a large run has tens of millions of predictions.
_PREDICTIONS = pa.schema(
    {"pipeline": _NAMES, "split": pa.int16(), "row": pa.int32(), "subject": _NAMES}
    | {"label": pa.int8(), "probability": pa.float64()}
)
_LIBRARIES = ("numpy", "openTSNE", "pandas", "scikit-learn", "scipy", "torch")


class Request(Stored):
    kind: Literal["chance", "learning"]
    pipeline: int  # its position in the settings
    permutations: int = 0

    @property
    def name(self) -> str:
        return f"{self.kind}-{self.pipeline}-{self.permutations}"


class RunInfo(Stored):
    name: str
    created: datetime
    settings: Settings
    versions: dict[str, str]
    fingerprint: str
    site: str | None
    positive: str
    negative: str
    notes: tuple[str, ...]
    cuts: dict[str, list[float]] = Field(default_factory=dict)  # the user's bands, by covariate
    auxiliary_notes: tuple[str, ...] = ()
    origin: Origin | None = None
    made_with: str | None = None
    roles: Roles | None = None


@dataclass(frozen=True)
class Run:
    folder: Path

    @classmethod
    def create(
        cls,
        folder: Path,
        data: Cohort | Modalities,
        settings: Settings,
        name: str,
        origin: Origin | None = None,
    ) -> "Run":
        """The run keeps its own copy of the data, so later changes of roles leave it alone."""
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / "splits").mkdir(exist_ok=True)
        cohort, auxiliary = data.cohorts if isinstance(data, Modalities) else (data, None)
        _write_cohort(folder / "cohort.parquet", cohort)
        if auxiliary:
            _write_cohort(folder / "auxiliary.parquet", auxiliary)
        libraries = {name: version(name) for name in _LIBRARIES}
        info = RunInfo(
            name=name,
            created=datetime.now(UTC),
            settings=settings,
            versions={"mcidash": __version__, "Python": platform.python_version()} | libraries,
            fingerprint=data.fingerprint,
            site=cohort.site,
            positive=cohort.positive,
            negative=cohort.negative,
            notes=cohort.notes,
            auxiliary_notes=auxiliary.notes if auxiliary else (),
            origin=origin,
            made_with=cohort.made_with,
            roles=cohort.roles,
        )
        save(folder / "run.json", info)
        return cls(folder)

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def is_crossmodal(self) -> bool:
        return (self.folder / "auxiliary.parquet").is_file()

    @property
    def inspections(self) -> dict[str, str]:
        if self.is_crossmodal:
            return CROSSMODAL_INSPECTIONS
        left_out = () if self.info().positive else _NEED_DIAGNOSES
        return {name: stage for name, stage in INSPECTIONS.items() if name not in left_out}

    def exists(self) -> bool:
        return (self.folder / "run.json").is_file()

    def info(self) -> RunInfo:
        return load(self.folder / "run.json", RunInfo)

    def rename(self, name: str) -> None:
        save(self.folder / "run.json", self.info().model_copy(update={"name": name}))

    def set_cuts(self, covariate: str, cuts: Sequence[float]) -> None:
        info = self.info()
        info.cuts[covariate] = list(cuts)
        save(self.folder / "run.json", info)

    def cohort(self) -> Cohort:
        info = self.info()
        return _read_cohort(self.folder / "cohort.parquet", info, info.site, info.notes)

    def modalities(self) -> Modalities:
        info, path = self.info(), self.folder / "auxiliary.parquet"
        return Modalities(self.cohort(), _read_cohort(path, info, None, info.auxiliary_notes))

    def save_stack(self, stack: FinishedStack) -> None:
        """The predictions go last: their file is what marks these splits as finished."""
        stem = self.folder / "splits" / f"{min(stack.fits)}-{max(stack.fits)}"
        write_atomically(stem.with_suffix(".safetensors"), fits_to_bytes(stack.fits))
        write_atomically(stem.with_suffix(".parquet"), stack.predictions.to_parquet())

    def _stacks(self) -> dict[range, Path]:
        """In the order of their splits."""
        ends = {
            tuple(map(int, p.stem.split("-"))): p for p in self.folder.glob("splits/*-*.parquet")
        }
        return {range(first, last + 1): ends[first, last] for first, last in sorted(ends)}

    def finished_splits(self) -> set[int]:
        return {split for splits in self._stacks() for split in splits}

    def predictions(self) -> pd.DataFrame:
        """Those of the splits that have finished, in compact types; there must be some."""
        stacks = list(self._stacks().values())
        table = parquet.read_table(stacks, schema=_PREDICTIONS).to_pandas(self_destruct=True)
        names = [pipeline.name for pipeline in self.info().settings.pipelines]
        order = table.pipeline.cat.set_categories(names).cat.codes.to_numpy().argsort(kind="stable")
        return table.take(order).reset_index(drop=True)

    def fits(self) -> dict[int, SplitFit]:
        files = (path.with_suffix(".safetensors") for path in self._stacks().values())
        return dict(sorted(pair for path in files for pair in read_fits(path).items()))

    def result(self) -> Result:
        return Result(self.cohort(), self.info().settings, self.predictions(), self.fits())

    def crossmodal_result(self) -> CrossmodalResult:
        settings = self.info().settings
        return CrossmodalResult(self.modalities(), settings, self.predictions(), self.fits())

    def finished_inspections(self) -> list[str]:
        return [name for name in self.inspections if (self.folder / f"{name}.parquet").is_file()]

    def request(self, request: Request) -> None:
        save(self.folder / f"request-{request.name}.json", request)

    def requests(self, *, finished: bool) -> list[Request]:
        found = [load(path, Request) for path in sorted(self.folder.glob("request-*.json"))]
        return [r for r in found if (self.folder / f"{r.name}.parquet").is_file() == finished]

    def withdraw_requests(self) -> None:
        """Forget those that have not finished."""
        for request in self.requests(finished=False):
            (self.folder / f"request-{request.name}.json").unlink(missing_ok=True)

    def inspection(self, name: str) -> pd.DataFrame:
        return pd.read_parquet(self.folder / f"{name}.parquet")

    def save_inspection(self, name: str, table: pd.DataFrame) -> None:
        write_atomically(self.folder / f"{name}.parquet", table.to_parquet())


def _write_cohort(path: Path, cohort: Cohort) -> None:
    markers = cohort.markers.add_prefix("marker:")
    attributes = cohort.attributes.add_prefix("attribute:")
    table = pd.concat([cohort.subject, cohort.label, attributes, markers], axis=1)
    write_atomically(path, table.to_parquet(index=True))


def _read_cohort(path: Path, info: RunInfo, site: str | None, notes: tuple[str, ...]) -> Cohort:
    table = pd.read_parquet(path)

    def part(prefix: str) -> pd.DataFrame:
        names = [name for name in table if name.startswith(prefix)]
        return table[names].rename(columns=lambda name: name.removeprefix(prefix))

    described = (site, info.positive, info.negative, notes, info.made_with, info.roles)
    return Cohort(part("marker:"), table.subject, table.label, part("attribute:"), *described)
