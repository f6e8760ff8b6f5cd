"""`mcidash crossmodal`."""

from pathlib import Path
from typing import Annotated

import typer

from mcidash.cli.shared import (
    HARMONIZER_NAMES,
    Covariates,
    Device,
    Exclude,
    Keep,
    Label,
    Options,
    Out,
    Overwrite,
    Positive,
    Seed,
    Sheet,
    Site,
    Splits,
    Subject,
    Subjects,
    Table,
    flag,
    method_options,
    progress_bars,
    spare_inputs,
    tell,
)
from mcidash.errors import InputError
from mcidash.steps import names_in


def crossmodal(
    table: Table,
    auxiliary: Annotated[
        list[Path],
        typer.Argument(
            help="A second table, or FreeSurfer output or connectomes: files, folders or zips."
        ),
    ],
    subject: Subject,
    label: Label,
    positive: Positive,
    out: Out,
    covariates: Covariates = None,
    site: Site = None,
    exclude: Exclude = None,
    keep: Keep = None,
    subjects: Subjects = None,
    sheet: Sheet = None,
    auxiliary_subject: Annotated[
        str | None, flag("Its column of ids, if named otherwise.", "COL")
    ] = None,
    auxiliary_label: Annotated[
        str | None, flag("Its diagnoses, if named otherwise.", "COL")
    ] = None,
    auxiliary_sheet: Annotated[str | None, flag("Its sheet, in a workbook.", "NAME")] = None,
    pipeline: Annotated[
        list[str] | None, flag("Run only main and this; repeatable.", "NAME")
    ] = None,
    harmonizer: Annotated[str, flag(f"For TABLE: {HARMONIZER_NAMES}.", "NAME")] = "none",
    splits: Splits = 100,
    seed: Seed = 0,
    device: Device = "auto",
    option: Options = None,
    overwrite: Overwrite = False,
) -> None:
    """Learn whether a second table, such as MRI, helps a model that needs only the first."""
    from mcidash.cohort.pairing import load_modalities
    from mcidash.crossmodal.settings import plan
    from mcidash.figures.performance import metrics_table
    from mcidash.store.output import crossmodal_into, output_files

    outputs = [out / name for name in output_files(out, crossmodal=True)]
    spare_inputs(outputs, [table, subjects, *auxiliary])
    if any(out.resolve().is_relative_to(path.resolve()) for path in auxiliary):
        raise InputError(f'"{out}" lies within the auxiliary input, and would be read with it.')
    modalities = load_modalities(
        table,
        auxiliary,
        subject=subject,
        label=label,
        positive=positive,
        covariates=names_in(*covariates or ()),
        site=site,
        exclude=names_in(*exclude or ()),
        keep=names_in(*keep or ()),
        subjects=subjects,
        sheet=sheet,
        auxiliary_subject=auxiliary_subject,
        auxiliary_label=auxiliary_label,
        auxiliary_sheet=auxiliary_sheet,
    )
    settings = plan(
        modalities,
        pipeline or (),
        harmonizer=harmonizer,
        splits=splits,
        seed=seed,
        device=device,
        options=method_options(option),
    )
    tell(modalities.notes)
    with progress_bars() as report:
        tables, verdict = crossmodal_into(out, modalities, settings, report, overwrite=overwrite)
    print(f"Subject level, mean ± SD (95% interval) over {splits} splits")
    shown = metrics_table(tables["metrics"], "subject", " ({})")
    shown["Trained on"] = tables["pipelines"].training_subjects
    print(shown[["Pipeline", "Trained on", "AUC", "Accuracy"]].to_string(index=False))
    print(verdict)
    print(f"Wrote {out}")
