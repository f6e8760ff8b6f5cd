"""The options and the chores that commands have in common."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mcidash.errors import InputError
from mcidash.harmonize import HARMONIZERS
from mcidash.steps import OptionValue

if TYPE_CHECKING:
    from mcidash.evaluate.parallel import Report
    from mcidash.store.origin import Origin


def flag(text: str, metavar: str | None = None) -> typer.models.OptionInfo:
    return typer.Option(help=text, metavar=metavar)


Table = Annotated[Path, typer.Argument(help="Marker table: CSV, Excel, SPSS, Stata, SAS, Parquet.")]
Subjects = Annotated[Path | None, flag("Separate table of labels and demographics.", "TABLE")]
Sheet = Annotated[str | None, flag("The marker table's sheet, in a workbook.", "NAME")]
SubjectsSheet = Annotated[str | None, flag("That of the table of subjects.", "NAME")]
AuxiliarySubject = Annotated[
    str | None, flag("The second table's column of ids, if named otherwise.", "COL")
]
AuxiliaryLabel = Annotated[str | None, flag("Its diagnoses, if named otherwise.", "COL")]
AuxiliarySheet = Annotated[str | None, flag("Its sheet, in a workbook.", "NAME")]
Seed = Annotated[int, typer.Option(min=0, help="Decides the splits and all other random choices.")]
Device = Annotated[str, flag("auto, cpu, cuda or mps.", "NAME")]
Scheduler = Annotated[
    str | None, flag("Train on this Dask cluster, and send it the cohort.", "ADDRESS")
]
Options = Annotated[list[str] | None, flag("As in mlp.epochs=50; repeatable.", "METHOD.NAME=X")]
Out = Annotated[Path, flag("Folder for predictions.csv and metrics.csv.", "DIR")]
Splits = Annotated[int, flag("Number of subject-wise splits.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace other results in DIR.")]
Replace = Annotated[bool, typer.Option("--overwrite", help="Replace any file at --out.")]
HARMONIZER_NAMES = ", ".join([*HARMONIZERS, "deep:COVARIATE"])


def origin(
    table: Path,
    sheet: str | None,
    subjects: Path | None,
    its_sheet: str | None,
    roles: dict[str, Any],
) -> "Origin":
    from mcidash.cohort.roles import roles_from
    from mcidash.store.origin import InputFile, Origin

    people = InputFile.at(subjects, its_sheet) if subjects else None
    return Origin(table=InputFile.at(table, sheet), roles=roles_from(**roles), subjects=people)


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


def check_csv(out: Path) -> None:
    if out.suffix.lower() in (".xlsx", ".xls", ".parquet", ".tsv"):
        raise InputError(f'"{out}" would be written as CSV. End it with .csv.')


def tell(notes: Sequence[str]) -> None:
    for note in notes:
        print(f"Note: {note}", file=sys.stderr)


@contextmanager
def progress_bars() -> Iterator["Report"]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import MofNCompleteColumn, Progress, TaskID

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    tasks: dict[str, TaskID] = {}
    bars = Progress(*columns, console=Console(stderr=True), refresh_per_second=2)

    def report(stage: str, done: int, total: int) -> None:
        if stage not in tasks:
            bars.start()
            tasks[stage] = bars.add_task(escape(stage), total=total, completed=done)
        bars.update(tasks[stage], completed=done)

    try:
        yield report
    finally:
        if tasks:
            bars.stop()
