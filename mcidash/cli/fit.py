"""`mcidash fit`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from mcidash.classify import CLASSIFIERS
from mcidash.cli import shared
from mcidash.cli.roles import Given, takes_roles
from mcidash.cli.shared import flag
from mcidash.errors import InputError


@takes_roles
def fit(
    table: shared.Table,
    roles: Given,
    out: Annotated[Path, flag("The model file.", "MODEL")],
    more: Annotated[list[Path] | None, typer.Argument(hidden=True, metavar="FILES")] = None,
    harmonizer: Annotated[str | None, flag(f"One of {shared.HARMONIZER_NAMES}.", "NAME")] = None,
    classifier: Annotated[str | None, flag(f"One of {', '.join(CLASSIFIERS)}.", "NAME")] = None,
    pipeline: Annotated[
        str | None,
        flag(
            "recommended (the default) or covariates-and-markers; with --auxiliary, recommended, "
            "augmented or main.",
            "NAME",
        ),
    ] = None,
    subjects: shared.Subjects = None,
    sheet: shared.Sheet = None,
    subjects_sheet: shared.SubjectsSheet = None,
    auxiliary: Annotated[
        list[Path] | None, flag("A second table, or imaging, for a crossmodal model.", "FILES")
    ] = None,
    auxiliary_subject: shared.AuxiliarySubject = None,
    auxiliary_label: shared.AuxiliaryLabel = None,
    auxiliary_sheet: shared.AuxiliarySheet = None,
    seed: shared.Seed = 0,
    device: shared.Device = "auto",
    option: shared.Options = None,
    overwrite: shared.Replace = False,
) -> None:
    """Fit one pipeline on the whole cohort, and save it to score new subjects with."""
    from mcidash.cohort.build import load_cohort
    from mcidash.cohort.pairing import load_modalities
    from mcidash.model import training
    from mcidash.store.guard import check_output
    from mcidash.store.model_file import is_model, save_model

    if not auxiliary and (more or auxiliary_subject or auxiliary_label or auxiliary_sheet):
        raise InputError("Give one marker table, and any second table after --auxiliary.")
    second = [*(auxiliary or ()), *(more or ())]  # an option takes only the first of its FILES
    check_output(
        out, [table, subjects, *second], ours=is_model, kind="a model", overwrite=overwrite
    )
    given: Given = roles | {"subjects": shared.people(subjects, subjects_sheet), "sheet": sheet}
    data = (
        load_modalities(
            table,
            second,
            **given,
            auxiliary_subject=auxiliary_subject,
            auxiliary_label=auxiliary_label,
            auxiliary_sheet=auxiliary_sheet,
        )
        if second
        else load_cohort(table, **given)
    )
    shared.tell(data.notes)
    with shared.progress_bars() as report:
        model = training.fit(
            data,
            harmonizer,
            classifier,
            pipeline=pipeline,
            subject=roles["subject"],
            label=roles["label"],
            seed=seed,
            device=device,
            options=shared.method_options(option),
            progress=partial(report, "Fitting"),
        )
    out.parent.mkdir(parents=True, exist_ok=True)
    save_model(model, out)
    print(model.info.summary)
    shared.tell([*filter(None, [model.info.sharing_warning])])
    print(f"Wrote {out}")
