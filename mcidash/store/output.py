"""The folder that a command writes: CSV files for people and scripts, and the run."""

import shutil
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Literal

import pandas as pd

from mcidash.cohort.cohort import SIMULATED_NOTE, Cohort
from mcidash.cohort.export import csv_bytes
from mcidash.cohort.modalities import Modalities
from mcidash.crossmodal import controls
from mcidash.errors import InputError, listing
from mcidash.evaluate import refits
from mcidash.evaluate.parallel import Report
from mcidash.evaluate.settings import Settings
from mcidash.store import guard, work
from mcidash.store.analysis import Analysis, Tables
from mcidash.store.origin import Origin
from mcidash.store.run import CROSSMODAL_INSPECTIONS, Request, Run
from mcidash.writing import write_atomically

_ROWS_AT_ONCE = 200_000
_TABLES = (
    *("predictions", "metrics", "comparisons", "chance", "learning", "subgroups", "importance"),
    *("identification", "scorecard", "strengths", "losses", "tsne"),
    *("brier", "calibration", "net_benefit", "subject_risks", "shap_values"),
    *("importance_by_family", "importance_by_cluster"),
)
_CROSSMODAL_TABLES = (
    "predictions",
    "metrics",
    "comparisons",
    "pipelines",
    "overlap",
    *CROSSMODAL_INSPECTIONS,
)


def check_folder(folder: Path, inputs: Sequence[Path | None], *, crossmodal: bool) -> None:
    """Before any work. Whether the results there are these very ones is known only later."""
    guard.check_apart(folder / "run", inputs)
    for name in _output_files(folder, crossmodal=crossmodal):
        guard.check_output(folder / name, inputs, ours=lambda _: True, overwrite=False)


def _output_files(folder: Path, *, crossmodal: bool) -> list[str]:
    """What a command may write in the folder, or remove with the run that is there."""
    run, kinds = Run(folder / "run"), {crossmodal}
    if run.exists():
        kinds.add(run.is_crossmodal)
    tables = [name for kind in kinds for name in (_CROSSMODAL_TABLES if kind else _TABLES)]
    texts = ["notes.txt", *(["verdict.txt"] if True in kinds else [])]
    return [*(f"{name}.csv" for name in dict.fromkeys(tables)), *texts]


def evaluate_into(
    folder: Path,
    cohort: Cohort,
    settings: Settings,
    origin: Origin,
    report: Report,
    *,
    inspect: bool,
    overwrite: bool,
    permutations: int | None,
    learning_curve: bool,
) -> dict[str, pd.DataFrame]:
    """Evaluate, or resume the same evaluation, and return the tables written."""
    if permutations is not None:
        refits.check_permutations(permutations)
    if permutations or learning_curve:
        cohort.require_labels()
    run = _claim(folder, cohort, settings, origin, overwrite)
    written: dict[str, pd.DataFrame] = {}
    write = partial(_write, folder, written)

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
        analysis = Analysis(run)
        write(analysis.scored())
        _write_lines(folder / "notes.txt", cohort.notes)
        if inspect or not cohort.labelled:
            work.inspect(run, report)
            write(analysis.inspected())
        if learning_curve:
            write([("learning", answers("learning"))])
        if permutations is not None:
            write([("chance", refits.summarize_nulls(answers("chance", permutations)))])
    return written


def crossmodal_into(
    folder: Path,
    modalities: Modalities,
    settings: Settings,
    origin: Origin,
    report: Report,
    *,
    overwrite: bool,
) -> tuple[dict[str, pd.DataFrame], controls.Verdict]:
    """Evaluate, or resume the same evaluation, and return the tables written and the verdict."""
    run = _claim(folder, modalities, settings, origin, overwrite)
    written: dict[str, pd.DataFrame] = {}
    write = partial(_write, folder, written)
    with work.sole_writer(run.folder):
        work.train(run, report)
        analysis = Analysis(run)
        write(analysis.scored())
        _write_lines(folder / "notes.txt", modalities.notes)
        work.inspect(run, report)
        write(analysis.inspected())
        verdict = analysis.verdict()
        simulated = [SIMULATED_NOTE] if modalities.main.simulated else []
        _write_lines(folder / "verdict.txt", [*simulated, str(verdict)])
    return written, verdict


def _write(folder: Path, written: dict[str, pd.DataFrame], tables: Tables) -> None:
    for name, table in tables:
        if not table.empty:
            write_atomically(folder / f"{name}.csv", _in_parts(table))
            written[name] = table


def _in_parts(table: pd.DataFrame) -> Iterator[bytes]:
    """As one text, a large run's predictions would take gigabytes."""
    header = len(csv_bytes(table.head(0)))
    for start in range(0, len(table), _ROWS_AT_ONCE):
        yield csv_bytes(table.iloc[start : start + _ROWS_AT_ONCE])[header if start else 0 :]


def _write_lines(path: Path, lines: Sequence[str]) -> None:
    if lines:
        write_atomically(path, "".join(f"{line}\n" for line in lines).encode())


def _claim(
    folder: Path, data: Cohort | Modalities, settings: Settings, origin: Origin, overwrite: bool
) -> Run:
    run, files = Run(folder / "run"), _output_files(folder, crossmodal=isinstance(data, Modalities))
    if run.exists():
        info = run.info()
        if (info.fingerprint, info.settings) == (data.fingerprint, settings) and not overwrite:
            return run
    elif run.folder.exists():
        raise InputError(f'"{run.folder}" is in the way, and is not a run. Choose another --out.')
    present = [name for name in (*files, "run") if (folder / name).exists()]
    if present and not overwrite:
        raise InputError(
            f'"{folder}" already holds other results: {listing(present)}. Choose another --out, '
            "or pass --overwrite to replace them."
        )
    if run.exists():
        with work.sole_writer(run.folder):
            (run.folder / "run.json").unlink()
        shutil.rmtree(run.folder)
    for name in files:
        (folder / name).unlink(missing_ok=True)
    return Run.create(run.folder, data, settings, folder.resolve().name, origin)
