"""`mcidash predict`."""

from pathlib import Path
from typing import Annotated

import typer

from mcidash.cli import roles, shared
from mcidash.cli.shared import flag
from mcidash.errors import InputError
from mcidash.readable import NOT_DIAGNOSIS

_HEADERS = b"subject,probability,low,high,conversations", b"metric,value,low,high"


def predict(
    model: Annotated[Path, typer.Argument(help="A file from `mcidash fit` or the Predict page.")],
    new_table: shared.Table,
    out: Annotated[Path, flag("One row for each subject.", "FILE.csv")],
    subject: Annotated[
        str | None, flag("Column of ids, if not named as in training.", "COL")
    ] = None,
    subject_pattern: roles.Pattern = None,
    one_row_each: roles.OneRowEach = False,
    label: Annotated[str | None, flag("Column of diagnoses, likewise.", "COL")] = None,
    positive: Annotated[str | None, flag("The impaired diagnosis, likewise.", "VALUE")] = None,
    subjects: shared.Subjects = None,
    sheet: shared.Sheet = None,
    subjects_sheet: shared.SubjectsSheet = None,
    validation: Annotated[
        Path | None, flag("Also write the validation's metrics.", "FILE.csv")
    ] = None,
    validate_all: Annotated[
        bool, typer.Option("--validate-all", help="Validate on the model's training subjects too.")
    ] = False,
    overwrite: shared.Replace = False,
) -> None:
    """Score new subjects with a saved model, and validate it if they have diagnoses."""
    from mcidash.cohort.export import csv_bytes
    from mcidash.figures.predictions import flag_summary, validation_heading, validation_table
    from mcidash.store.guard import check_output, header_has
    from mcidash.store.model_file import load_model
    from mcidash.writing import write_atomically

    if validation and validation.resolve() == out.resolve():
        raise InputError("Give --out and --validation different files.")
    for path, header in zip((out, validation), _HEADERS, strict=True):
        if path:
            inputs = model, new_table, subjects
            check_output(path, inputs, ours=header_has(header), overwrite=overwrite)
            shared.check_csv(path)
    loaded = load_model(model)
    found = loaded.predict(
        new_table,
        subject=subject,
        subject_pattern=subject_pattern,
        one_row_each=one_row_each,
        label=label,
        positive=positive,
        subjects=shared.people(subjects, subjects_sheet),
        sheet=sheet,
        validate_all=validate_all,
    )
    shared.tell([*found.notes, loaded.info.meaning])
    tables = {out: found.subjects}
    if validation:
        if found.validation is None:
            raise InputError("No new subject has a diagnosis, so there is no validation to write.")
        marked = {"source": "simulated"} if found.simulated else {}
        tables[validation] = found.validation.metrics.assign(**marked)
    print(loaded.info.summary)
    print(flag_summary(found), NOT_DIAGNOSIS)
    if found.validation:
        print(validation_heading(loaded.info, found.validation))
        print(validation_table(found.validation, " ({})").to_string(index=False))
        if len(bins := found.validation.calibration):
            print("Calibration: the share found impaired, by predicted probability")
            print(bins.round(2).to_string(index=False))
    for path, table in tables.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, csv_bytes(table))
        print(f"Wrote {path}")
