"""The options and the chores that commands have in common."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mcidash.errors import InputError
from mcidash.harmonize import HARMONIZERS
from mcidash.steps import OptionValue, names_in

if TYPE_CHECKING:
    from mcidash.evaluate.parallel import Report
    from mcidash.store.origin import Origin


def flag(text: str, metavar: str | None = None) -> typer.models.OptionInfo:
    return typer.Option(help=text, metavar=metavar)


Table = Annotated[Path, typer.Argument(help="Marker table: CSV, TSV, Excel or Parquet.")]
Subject = Annotated[str, flag("Column of subject ids.", "COL")]
Label = Annotated[str, flag("Column of diagnoses.", "COL")]
Positive = Annotated[str, flag("The diagnosis that means impaired.", "VALUE")]
Covariates = Annotated[list[str] | None, flag("Columns such as age and sex.", "a,b")]
Site = Annotated[str | None, flag("Column of sites or scanners.", "COL")]
Exclude = Annotated[list[str] | None, flag("Columns that are not markers.", "a,b")]
Keep = Annotated[list[str] | None, flag("Markers to use even if they look suspect.", "a,b")]
Subjects = Annotated[Path | None, flag("Separate table of labels and demographics.", "TABLE")]
Sheet = Annotated[str | None, flag("The marker table's sheet, in a workbook.", "NAME")]
SubjectsSheet = Annotated[str | None, flag("That of the table of subjects.", "NAME")]
Seed = Annotated[int, typer.Option(min=0, help="Decides the splits and all other random choices.")]
Device = Annotated[str, flag("auto, cpu, cuda or mps.", "NAME")]
Options = Annotated[list[str] | None, flag("As in mlp.epochs=50; repeatable.", "METHOD.NAME=X")]
Out = Annotated[Path, flag("Folder for predictions.csv and metrics.csv.", "DIR")]
Splits = Annotated[int, flag("Number of subject-wise splits.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace other results in DIR.")]
Replace = Annotated[bool, typer.Option("--overwrite", help="Replace any file at --out.")]
HARMONIZER_NAMES = ", ".join([*HARMONIZERS, "deep:COVARIATE"])


def roles(
    subject: str,
    label: str | None,
    positive: str | None,
    covariates: list[str] | None,
    site: str | None,
    exclude: list[str] | None,
    keep: list[str] | None,
) -> dict[str, Any]:
    """The role options, as the keyword arguments of the Python API."""
    lists = {"covariates": covariates, "exclude": exclude, "keep": keep}
    single = {"subject": subject, "label": label, "positive": positive, "site": site}
    return {**single, **{role: names_in(*given or ()) for role, given in lists.items()}}


def origin(
    table: Path,
    sheet: str | None,
    subjects: Path | None,
    its_sheet: str | None,
    roles: dict[str, Any],
) -> "Origin":
    from mcidash.cohort.roles import Roles
    from mcidash.store.origin import InputFile, Origin

    people = InputFile.at(subjects, its_sheet) if subjects else None
    return Origin(table=InputFile.at(table, sheet), roles=Roles(**roles), subjects=people)


def people(subjects: Path | None, sheet: str | None) -> Any:
    from mcidash.cohort.read import read_table

    return read_table(subjects, sheet) if subjects else None


def method_options(given: list[str] | None) -> dict[str, dict[str, OptionValue]]:
    options: dict[str, dict[str, OptionValue]] = {}
    for text in given or ():
        try:
            key, value = text.lower().split("=")
            method, name = key.split(".")
            parsed = value == "true" if value in ("true", "false") else float(value)
        except ValueError as error:
            raise InputError(f'Write the option "{text}" as in mlp.epochs=50.') from error
        options.setdefault(method, {})[name] = parsed
    return options


def spare_inputs(outputs: Sequence[Path], inputs: Sequence[Path | None]) -> None:
    for out in filter(Path.exists, outputs):
        if out.is_dir():
            raise InputError(f'"{out}" is a folder. Choose another --out.')
        if any(path and path.exists() and out.samefile(path) for path in inputs):
            raise InputError(f'"{out}" is an input, and would be lost. Choose another --out.')


def spare_others(out: Path, ours: bytes, overwrite: bool) -> None:
    """A table is replaced unasked only if its header has what this command writes."""
    if out.is_file() and not overwrite:
        with out.open("rb") as file:
            if (header := file.readline(2**20)) and ours not in header:
                raise InputError(f'"{out}" exists. Choose another name, or pass --overwrite.')


def tell(notes: Sequence[str]) -> None:
    for note in notes:
        print(f"Note: {note}", file=sys.stderr)


@contextmanager
def progress_bars() -> Iterator["Report"]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress, TaskID

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    tasks: dict[str, TaskID] = {}
    bars = Progress(*columns, console=Console(stderr=True), refresh_per_second=2)

    def report(stage: str, done: int, total: int) -> None:
        if stage not in tasks:
            bars.start()
            tasks[stage] = bars.add_task(stage, total=total, completed=done)
        bars.update(tasks[stage], completed=done)

    try:
        yield report
    finally:
        if tasks:
            bars.stop()
