"""The folder that `mcidash evaluate` writes: CSV files for people and scripts, and the run."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import pandas as pd

from mcidash.cohort.cohort import Cohort
from mcidash.cohort.export import csv_bytes
from mcidash.errors import InputError, listing
from mcidash.evaluate import comparisons, metrics, refits, subgroups
from mcidash.evaluate.decisions import Decisions
from mcidash.evaluate.settings import Settings
from mcidash.explain import importance
from mcidash.store import work
from mcidash.store.files import write_atomically
from mcidash.store.run import Request, Run

_TABLES = (
    *("predictions", "metrics", "comparisons", "chance", "learning", "subgroups", "importance"),
    *("identification", "scorecard", "strengths", "losses", "tsne"),
    *("brier", "calibration", "net_benefit"),
)
OUTPUT_FILES = (*(f"{name}.csv" for name in _TABLES), "notes.txt")


def evaluate_into(
    folder: Path,
    cohort: Cohort,
    settings: Settings,
    report: work.Report,
    *,
    inspect: bool,
    overwrite: bool,
    permutations: int | None,
    learning_curve: bool,
) -> dict[str, pd.DataFrame]:
    """Evaluate, or resume the same evaluation, and return the tables written."""
    if permutations is not None:
        refits.check_permutations(permutations)
    run = _claim(folder, cohort, settings, overwrite)

    written = {}

    def write(name: str, table: pd.DataFrame) -> None:
        if not table.empty:
            write_atomically(folder / f"{name}.csv", csv_bytes(table))
            written[name] = table

    def answers(kind: Literal["chance", "learning"], count: int = 0) -> pd.DataFrame:
        positions = range(len(settings.pipelines))
        requests = [Request(kind=kind, pipeline=i, permutations=count) for i in positions]
        run.withdraw_requests()
        for request in requests:
            run.request(request)
        work.answer_requests(run, report)
        return pd.concat([run.inspection(request.name) for request in requests])

    with work.sole_writer(run.folder):
        work.train(run, report)
        predictions = run.predictions()
        write("predictions", predictions)
        write("metrics", metrics.summarize(cohort, predictions))
        write("comparisons", comparisons.compare(cohort, comparisons.scores(predictions)))
        if cohort.notes:
            write_atomically(folder / "notes.txt", "".join(f"{n}\n" for n in cohort.notes).encode())
        if inspect:
            work.inspect(run, report)
            for name, table in _inspected(run, cohort, predictions):
                write(name, table)
        if learning_curve:
            write("learning", answers("learning"))
        if permutations is not None:
            write("chance", refits.summarize_nulls(answers("chance", permutations)))
    return written


def _inspected(
    run: Run, cohort: Cohort, predictions: pd.DataFrame
) -> Iterator[tuple[str, pd.DataFrame]]:
    def stacked(parts: dict[str, pd.DataFrame], key: str) -> pd.DataFrame:
        return pd.concat(parts, names=[key]).reset_index(key)

    for name in ("identification", "scorecard", "strengths", "losses"):
        yield name, run.inspection(name)
    yield "importance", importance.summarize(cohort, run.inspection("importance"))
    yield "tsne", run.inspection("tsne-all")
    decisions = {
        name: Decisions.of(cohort, predictions, name) for name in predictions.pipeline.unique()
    }
    for table in (Decisions.brier, Decisions.calibration, Decisions.net_benefit):
        yield table.__name__, stacked({n: table(d) for n, d in decisions.items()}, "pipeline")
    if by := {name: subgroups.summarize(cohort, predictions, name) for name in cohort.attributes}:
        yield "subgroups", stacked(by, "covariate")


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
