"""The folder that `mcidash evaluate` writes: CSV files for people and scripts, and the run."""

import shutil
from pathlib import Path

import pandas as pd

from mcidash.cohort.cohort import Cohort
from mcidash.cohort.export import csv_bytes
from mcidash.errors import InputError, listing
from mcidash.evaluate import metrics, subgroups
from mcidash.evaluate.settings import Settings
from mcidash.explain import importance
from mcidash.store import work
from mcidash.store.files import write_atomically
from mcidash.store.run import Run

_TABLES = ("predictions", "metrics", "subgroups", "identification", "importance", "tsne")
OUTPUT_FILES = (*(f"{name}.csv" for name in _TABLES), "notes.txt")


def evaluate_into(
    folder: Path,
    cohort: Cohort,
    settings: Settings,
    report: work.Report,
    *,
    inspect: bool,
    overwrite: bool,
) -> pd.DataFrame:
    """Evaluate, or resume the same evaluation, and return its metrics."""
    run = _claim(folder, cohort, settings, overwrite)

    def write(name: str, table: pd.DataFrame) -> None:
        write_atomically(folder / f"{name}.csv", csv_bytes(table))

    with work.sole_writer(run.folder):
        work.train(run, report)
        predictions = run.predictions()
        summary = metrics.summarize(cohort, predictions)
        write("predictions", predictions)
        write("metrics", summary)
        if cohort.notes:
            write_atomically(folder / "notes.txt", "".join(f"{n}\n" for n in cohort.notes).encode())
        if inspect:
            work.inspect(run, report)
            write("identification", run.inspection("identification"))
            write("importance", importance.summarize(cohort, run.inspection("importance")))
            write("tsne", run.inspection("tsne-all"))
            if by := {n: subgroups.summarize(cohort, predictions, n) for n in cohort.attributes}:
                write("subgroups", pd.concat(by, names=["covariate"]).reset_index("covariate"))
    return summary


def _claim(folder: Path, cohort: Cohort, settings: Settings, overwrite: bool) -> Run:
    run = Run(folder / "run")
    if run.exists():
        info = run.info()
        if (info.fingerprint, info.settings) == (cohort.fingerprint, settings) and not overwrite:
            return run
    elif run.folder.exists():
        raise InputError(f'"{run.folder}" is in the way, and is not a run. Choose another --out.')
    present = [name for name in (*OUTPUT_FILES, "run") if (folder / name).exists()]
    if present and not overwrite:
        raise InputError(
            f'"{folder}" already holds other results: {listing(present)}. Choose another --out, '
            "or pass --overwrite to replace them."
        )
    if run.exists():
        with work.sole_writer(run.folder):
            (run.folder / "run.json").unlink()
        shutil.rmtree(run.folder)
    for name in OUTPUT_FILES:
        (folder / name).unlink(missing_ok=True)
    return Run.create(run.folder, cohort, settings, folder.resolve().name)
