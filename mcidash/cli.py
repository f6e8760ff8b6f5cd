"""The command line. Commands import what they need, so that `--help` answers at once."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mcidash import __version__
from mcidash.classify import CLASSIFIERS
from mcidash.errors import InputError
from mcidash.harmonize import HARMONIZERS
from mcidash.steps import OptionValue, names_in

if TYPE_CHECKING:
    from mcidash.store.work import Report

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


def _option(text: str, metavar: str | None = None) -> typer.models.OptionInfo:
    return typer.Option(help=text, metavar=metavar)


Table = Annotated[Path, typer.Argument(help="Marker table: CSV, TSV, Excel or Parquet.")]
Subject = Annotated[str, _option("Column of subject ids.", "COL")]
Label = Annotated[str, _option("Column of diagnoses.", "COL")]
Positive = Annotated[str, _option("The diagnosis that means impaired.", "VALUE")]
Covariates = Annotated[list[str] | None, _option("Columns such as age and sex.", "a,b")]
Site = Annotated[str | None, _option("Column of sites or scanners.", "COL")]
Exclude = Annotated[list[str] | None, _option("Columns that are not markers.", "a,b")]
Keep = Annotated[list[str] | None, _option("Markers to use even if they look suspect.", "a,b")]
Subjects = Annotated[Path | None, _option("Separate table of labels and demographics.", "TABLE")]
Sheet = Annotated[str | None, _option("The marker table's sheet, in a workbook.", "NAME")]
Seed = Annotated[int, typer.Option(min=0, help="Decides the splits and all other random choices.")]
Device = Annotated[str, _option("auto, cpu, cuda or mps.", "NAME")]
Options = Annotated[list[str] | None, _option("As in mlp.epochs=50; repeatable.", "METHOD.NAME=X")]
_HARMONIZERS = ", ".join([*HARMONIZERS, "deep:COVARIATE"])


@app.callback(invoke_without_command=True)
def dashboard(
    context: typer.Context,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Default: 8501.")] = None,
    browser: Annotated[bool, _option("Open the dashboard in the default browser.")] = True,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Detect mild cognitive impairment from language markers: for research, not diagnosis.

    With no command, open the dashboard.
    """
    if version:
        print(f"mcidash {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        from mcidash.ui.launch import launch

        launch(port, browser)


@app.command()
def evaluate(
    table: Table,
    subject: Subject,
    label: Label,
    positive: Positive,
    out: Annotated[Path, _option("Folder for predictions.csv and metrics.csv.", "DIR")],
    covariates: Covariates = None,
    site: Site = None,
    exclude: Exclude = None,
    keep: Keep = None,
    subjects: Subjects = None,
    sheet: Sheet = None,
    harmonizer: Annotated[list[str] | None, _option(f"{_HARMONIZERS}; repeatable.", "NAME")] = None,
    classifier: Annotated[
        list[str] | None, _option(f"{', '.join(CLASSIFIERS)}; repeatable.", "NAME")
    ] = None,
    preset: Annotated[
        list[str] | None, _option("Adds pipelines: recommended, covariates or paper.", "NAME")
    ] = None,
    splits: Annotated[int, _option("Number of subject-wise splits.")] = 100,
    seed: Seed = 0,
    device: Device = "auto",
    option: Options = None,
    inspect: Annotated[
        bool, typer.Option("--inspect", help="Also scorecard, calibration, subgroups and more.")
    ] = False,
    permutations: Annotated[
        int | None, _option("Test against chance, with this many shuffles.", "N")
    ] = None,
    learning_curve: Annotated[
        bool, typer.Option("--learning-curve", help="Also train on fewer subjects.")
    ] = False,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace other results in DIR.")
    ] = False,
) -> None:
    """Score every harmonizer with every classifier on identical splits."""
    from mcidash.cohort.build import load_cohort
    from mcidash.evaluate.settings import plan
    from mcidash.figures.comparisons import against_chance, comparisons_in_brief
    from mcidash.figures.performance import metrics_table, pooling_note
    from mcidash.store.output import OUTPUT_FILES, evaluate_into

    _spare_inputs([out / name for name in OUTPUT_FILES], [table, subjects])
    cohort = load_cohort(
        table,
        subject=subject,
        label=label,
        positive=positive,
        covariates=names_in(*covariates or ()),
        site=site,
        exclude=names_in(*exclude or ()),
        keep=names_in(*keep or ()),
        subjects=subjects,
        sheet=sheet,
    )
    settings = plan(
        cohort,
        harmonizer or (),
        classifier or (),
        presets=preset or (),
        splits=splits,
        seed=seed,
        device=device,
        options=_options(option),
    )
    _tell([*cohort.notes, *filter(None, [pooling_note(settings.pipelines)])])
    with _progress_bars() as report:
        tables = evaluate_into(
            out,
            cohort,
            settings,
            report,
            inspect=inspect,
            overwrite=overwrite,
            permutations=permutations,
            learning_curve=learning_curve,
        )
    print(f"Subject level, mean ± SD (95% interval) over {splits} splits")
    shown = metrics_table(tables["metrics"], "subject", " ({})")
    print(shown[["Pipeline", "AUC", "Accuracy"]].to_string(index=False))
    if "comparisons" in tables:
        print(comparisons_in_brief(tables["comparisons"]))
    for row in tables["chance"].itertuples() if "chance" in tables else ():
        print(f"{row.pipeline}. {against_chance(row)}")
    print(f"Wrote {out}")


@app.command()
def harmonize(
    table: Table,
    subject: Subject,
    label: Label,
    positive: Positive,
    harmonizer: Annotated[str, _option(f"One of {_HARMONIZERS}.", "NAME")],
    out: Annotated[Path, _option("The harmonized table.", "FILE.csv")],
    apply: Annotated[
        Path | None, _option("Fit on TABLE, and harmonize this one instead.", "NEW_TABLE")
    ] = None,
    covariates: Covariates = None,
    site: Site = None,
    exclude: Exclude = None,
    keep: Keep = None,
    subjects: Subjects = None,
    sheet: Sheet = None,
    seed: Seed = 0,
    device: Device = "auto",
    option: Options = None,
) -> None:
    """Write a table with its markers harmonized, in their own units."""
    from mcidash.cohort.build import build_cohort
    from mcidash.cohort.export import csv_bytes
    from mcidash.cohort.read import read_table
    from mcidash.cohort.roles import Roles
    from mcidash.cohort.tables import Tables
    from mcidash.harmonize.estimator import Harmonizer
    from mcidash.harmonize.table import harmonize_table
    from mcidash.store.files import write_atomically

    _spare_inputs([out], [table, subjects, apply])
    if out.suffix.lower() in (".xlsx", ".xls", ".parquet", ".tsv"):
        raise InputError("The harmonized table is written as CSV. End --out with .csv.")
    options = _options(option)
    method = HARMONIZERS[harmonizer].name
    if set(options) - {method}:
        raise InputError(f'Only options of "{harmonizer}" apply here.')
    main, people = read_table(table, sheet), read_table(subjects) if subjects else None
    roles = Roles(
        subject=subject,
        label=label,
        positive=positive,
        covariates=names_in(*covariates or ()),
        site=site,
        exclude=names_in(*exclude or ()),
        keep=names_in(*keep or ()),
    )
    cohort, _ = build_cohort(main, people, roles)
    new = read_table(apply) if apply else main
    complete = apply and {*roles.covariates, site or subject} <= set(new)
    target = Tables(new, None if complete else people, subject)
    estimator = Harmonizer(harmonizer, options=options.get(method), seed=seed, device=device)
    _tell(cohort.notes)
    with _progress_bars() as report:
        report("Harmonizing", 0, 1)
        harmonized, notes = harmonize_table(
            estimator, cohort, Tables(main, people, subject), target
        )
        out.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(out, csv_bytes(harmonized))
        report("Harmonizing", 1, 1)
    _tell(notes)
    print(f"Wrote {out}")


def _options(given: list[str] | None) -> dict[str, dict[str, OptionValue]]:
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


def _spare_inputs(outputs: Sequence[Path], inputs: Sequence[Path | None]) -> None:
    for out in filter(Path.exists, outputs):
        if out.is_dir():
            raise InputError(f'"{out}" is a folder. Choose another --out.')
        if any(path and path.exists() and out.samefile(path) for path in inputs):
            raise InputError(f'"{out}" is an input, and would be lost. Choose another --out.')


def _tell(notes: Sequence[str]) -> None:
    for note in notes:
        print(f"Note: {note}", file=sys.stderr)


@contextmanager
def _progress_bars() -> Iterator["Report"]:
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


def main() -> None:
    try:
        app(prog_name="mcidash")
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
