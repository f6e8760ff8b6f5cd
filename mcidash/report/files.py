"""A run's report, workbook and figures, as bytes or as files."""

from collections.abc import Callable
from pathlib import Path

from mcidash.errors import InputError
from mcidash.evaluate.parallel import Report, no_report
from mcidash.report import content, images, page, workbook
from mcidash.store import work
from mcidash.store.analysis import Analysis
from mcidash.store.guard import check_output
from mcidash.store.run import Run
from mcidash.writing import write_atomically

MAKERS: dict[str, Callable[[Analysis], bytes]] = {
    ".html": lambda analysis: page.render(analysis, content.sections(analysis)),
    ".xlsx": workbook.render,
    ".zip": lambda analysis: images.render(content.sections(analysis)),
}


def write_report(
    folder: str | Path,
    *out: str | Path,
    subject_ids: bool = False,
    overwrite: bool = False,
    progress: Report = no_report,
) -> None:
    """From the folder of `mcidash evaluate` or `mcidash crossmodal`.

    Each `out` ends in .html for the report, .xlsx for all tables, or .zip for the figures.
    """
    paths = [Path(path) for path in out]
    for path in paths:
        if path.suffix.lower() not in MAKERS or path.is_dir():
            raise InputError(
                f'Cannot write "{path}". Name a file that ends in .html for the report, .xlsx for '
                "the tables, or .zip for the figures."
            )
        check_output(path, (), ours=_is_report, overwrite=overwrite, kind="an HTML report")
    run = _finished_run(Path(folder))
    if set(run.inspections) & set(content.NEEDED) - set(run.finished_inspections()):
        with work.sole_writer(run.folder):
            work.inspect(run, progress, content.NEEDED)
    analysis = Analysis(run, ids=subject_ids)
    for path in paths:
        made = MAKERS[path.suffix.lower()](analysis)
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, made)


def _is_report(path: Path) -> bool:
    """One may replace another unasked. A workbook or zip may be the user's data, or hold edits."""
    with path.open("rb") as file:
        return b'<meta name="generator" content="mcidash">' in file.read(400)


def _finished_run(folder: Path) -> Run:
    run = next(filter(Run.exists, [Run(folder / "run"), Run(folder)]), None)
    if run is None:
        raise InputError(
            f'"{folder}" holds no run. Name the --out folder of "mcidash evaluate" or "crossmodal".'
        )
    done, total = len(run.finished_splits()), run.info().settings.splits
    if done < total:
        raise InputError(
            f"Only {done} of this run's {total} splits have finished. Repeat its command to resume."
        )
    return run
