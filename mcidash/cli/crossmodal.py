"""`mcidash crossmodal`."""

from pathlib import Path
from typing import Annotated

import typer

from mcidash.cli import shared
from mcidash.cli.roles import Given, takes_roles
from mcidash.cli.shared import flag


@takes_roles
def crossmodal(
    table: shared.Table,
    auxiliary: Annotated[
        list[Path],
        typer.Argument(
            help="A second table, or FreeSurfer output or connectomes: files, folders or zips."
        ),
    ],
    roles: Given,
    out: shared.Out,
    subjects: shared.Subjects = None,
    sheet: shared.Sheet = None,
    subjects_sheet: shared.SubjectsSheet = None,
    auxiliary_subject: shared.AuxiliarySubject = None,
    auxiliary_label: shared.AuxiliaryLabel = None,
    auxiliary_sheet: shared.AuxiliarySheet = None,
    pipeline: Annotated[
        list[str] | None, flag("Run only main and this; repeatable.", "NAME")
    ] = None,
    harmonizer: Annotated[str, flag(f"For TABLE: {shared.HARMONIZER_NAMES}.", "NAME")] = "none",
    splits: shared.Splits = 100,
    seed: shared.Seed = 0,
    device: shared.Device = "auto",
    scheduler: shared.Scheduler = None,
    option: shared.Options = None,
    overwrite: shared.Overwrite = False,
) -> None:
    """Learn whether a second table, such as MRI, helps a model that needs only the first."""
    from mcidash.cohort.auxiliary_roles import AuxiliaryRoles
    from mcidash.cohort.pairing import load_modalities
    from mcidash.crossmodal.settings import plan
    from mcidash.evaluate.cluster import cluster
    from mcidash.figures.performance import metrics_table
    from mcidash.store.origin import InputFile
    from mcidash.store.output import check_folder, crossmodal_into

    check_folder(out, [table, subjects, *auxiliary], crossmodal=True)
    modalities = load_modalities(
        table,
        auxiliary,
        **roles,
        subjects=shared.people(subjects, subjects_sheet),
        sheet=sheet,
        auxiliary_subject=auxiliary_subject,
        auxiliary_label=auxiliary_label,
        auxiliary_sheet=auxiliary_sheet,
    )
    with cluster(scheduler):
        settings = plan(
            modalities,
            pipeline or (),
            harmonizer=harmonizer,
            splits=splits,
            seed=seed,
            device=device,
            options=shared.method_options(option),
        )
        second = {
            "auxiliary": tuple(InputFile.at(path, auxiliary_sheet) for path in auxiliary),
            "auxiliary_roles": AuxiliaryRoles(subject=auxiliary_subject, label=auxiliary_label),
        }
        origin = shared.origin(table, sheet, subjects, subjects_sheet, roles).model_copy(
            update=second
        )
        shared.tell(modalities.notes)
        with shared.progress_bars() as report:
            tables, verdict = crossmodal_into(
                out, modalities, settings, origin, report, overwrite=overwrite
            )
    print(f"Subject level, mean ± SD (95% interval) over {splits} splits")
    shown = metrics_table(tables["metrics"], "subject", " ({})")
    shown["Trained on"] = tables["pipelines"].training_subjects
    print(shown[["Pipeline", "Trained on", "AUC", "Accuracy"]].to_string(index=False))
    print(verdict)
    print(f"Wrote {out}")
