"""Fitting a study's model in a process of its own: `python -m mcidash.store.model_jobs FOLDER`."""

import hashlib
import shutil
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from mcidash import __version__
from mcidash.cohort.cohort import Cohort
from mcidash.cohort.modalities import Modalities
from mcidash.errors import InputError
from mcidash.evaluate.settings import Settings
from mcidash.model.training import fit_as_planned
from mcidash.paths import PACKAGE
from mcidash.store.files import load, save
from mcidash.store.jobs import Activity
from mcidash.store.model_file import save_model
from mcidash.store.run import Run
from mcidash.store.study import Study
from mcidash.store.worker import Reporter

_started: dict[Path, subprocess.Popen[bytes]] = {}  # by this server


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
    def running(self) -> bool:
        return self.folder in _started and _started[self.folder].poll() is None

    def activity(self) -> Activity:
        with suppress(FileNotFoundError):
            return load(self.folder / "activity.json", Activity)
        return Activity()

    def start(self, data: Cohort | Modalities, settings: Settings) -> None:
        if self.running or self.file.exists():
            return
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        Run.create(self.folder / "input", data, settings, "Model")
        save(self.folder / "activity.json", Activity())
        _started[self.folder] = subprocess.Popen(
            [sys.executable, "-m", "mcidash.store.model_jobs", str(self.folder)],
            cwd=PACKAGE.parent,
            stdin=subprocess.DEVNULL,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )

    def cancel(self) -> None:
        if process := _started.pop(self.folder, None):
            process.kill()
            process.wait()
        shutil.rmtree(self.folder, ignore_errors=True)

    def work(self) -> None:
        """Once the study is deleted, the next report of progress fails and ends this."""
        run, report = Run(self.folder / "input"), Reporter(self.folder / "activity.json")
        roles = Study(self.folder.parents[1]).info().roles
        with FileLock(self.folder / "lock"):  # an earlier server's job may still be at it
            if not self.file.exists():
                model = fit_as_planned(
                    run.modalities() if run.is_crossmodal else run.cohort(),
                    run.info().settings,
                    roles.subject,
                    roles.label,
                    lambda done, total: report("Fitting", done, total),
                )
                save_model(model, self.file)
            shutil.rmtree(run.folder, ignore_errors=True)


def main(job: ModelJob) -> None:
    try:
        job.work()
    except Exception as error:
        if job.folder.exists():
            cause = str(error) if isinstance(error, InputError) else repr(error)
            save(job.folder / "activity.json", Activity(error=cause))
            raise


if __name__ == "__main__":
    main(ModelJob(Path(sys.argv[1])))
