"""Fitting a study's model in a process of its own: `python -m mcidash.store.model_jobs FOLDER`."""

import hashlib
import shutil
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from mcidash import __version__
from mcidash.cohort.cohort import Cohort
from mcidash.cohort.modalities import Modalities
from mcidash.evaluate.parallel import Report
from mcidash.evaluate.settings import Settings
from mcidash.model.training import fit_as_planned
from mcidash.store.background import Background, serve
from mcidash.store.model_file import save_model
from mcidash.store.run import Run
from mcidash.store.study import MODEL_WORKER, Study
from mcidash.writing import delete_folder, private_folder


@dataclass(frozen=True)
class ModelJob:
    """A folder under the study's `models`, named for all that decides the model."""

    folder: Path

    @classmethod
    def of(cls, study: Study, data: Cohort | Modalities, settings: Settings) -> "ModelJob":
        roles = study.info().roles
        key = data.fingerprint, settings.model_dump_json(), roles.subject, roles.label, __version__
        return cls(study.folder / "models" / hashlib.sha256(repr(key).encode()).hexdigest()[:16])

    @property
    def file(self) -> Path:
        return self.folder / "model.safetensors"

    @property
    def process(self) -> Background:
        return Background(MODEL_WORKER, self.folder)

    def start(self, data: Cohort | Modalities, settings: Settings) -> None:
        if not (self.process.running or self.file.exists()):
            try:
                Run.create(private_folder(self.folder) / "input", data, settings, "Model")
                self.process.start()
            except Exception:
                self.cancel()
                raise

    def cancel(self) -> None:
        self.process.kill()
        delete_folder(self.folder)


def _fit(folder: Path, report: Report) -> None:
    run = Run(folder / "input")
    roles = run.info().roles or Study(folder.parents[1]).info().roles
    data = run.modalities() if run.is_crossmodal else run.cohort()
    progress = partial(report, "Fitting")
    model = fit_as_planned(data, run.info().settings, roles.subject, roles.label, progress)
    save_model(model, ModelJob(folder).file)
    shutil.rmtree(run.folder)


if __name__ == "__main__":
    serve(_fit)
