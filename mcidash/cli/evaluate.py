"""`mcidash evaluate`."""

from typing import Annotated

import typer

from mcidash.classify import CLASSIFIERS
from mcidash.cli import shared
from mcidash.cli.roles import Given, takes_roles
from mcidash.cli.shared import flag


@takes_roles
def evaluate(
    table: shared.Table,
    roles: Given,
    out: shared.Out,
    no_diagnosis: Annotated[
        bool, typer.Option("--no-diagnosis", help="With no --label: only compare harmonizers.")
    ] = False,
    subjects: shared.Subjects = None,
    sheet: shared.Sheet = None,
    subjects_sheet: shared.SubjectsSheet = None,
    harmonizer: Annotated[
        list[str] | None, flag(f"{shared.HARMONIZER_NAMES}; repeatable.", "NAME")
    ] = None,
    classifier: Annotated[
        list[str] | None, flag(f"{', '.join(CLASSIFIERS)}; repeatable.", "NAME")
    ] = None,
    preset: Annotated[
        list[str] | None, flag("Adds pipelines: recommended, covariates or paper.", "NAME")
    ] = None,
    splits: shared.Splits = 100,
    seed: shared.Seed = 0,
    device: shared.Device = "auto",
    scheduler: shared.Scheduler = None,
    option: shared.Options = None,
    inspect: Annotated[
        bool, typer.Option("--inspect", help="Also scorecard, calibration, subgroups and more.")
    ] = False,
    permutations: Annotated[
        int | None, flag("Test against chance, with this many shuffles.", "N")
    ] = None,
    learning_curve: Annotated[
        bool, typer.Option("--learning-curve", help="Also train on fewer subjects.")
    ] = False,
    overwrite: shared.Overwrite = False,
) -> None:
    """Score every harmonizer with every classifier on identical splits."""
    from mcidash.cohort.build import load_cohort
    from mcidash.evaluate.cluster import cluster
    from mcidash.evaluate.settings import plan
    from mcidash.figures.comparisons import against_chance, comparisons_in_brief
    from mcidash.figures.performance import metrics_table, pooling_note
    from mcidash.figures.scorecard import verdict
    from mcidash.store.output import check_folder, evaluate_into

    check_folder(out, [table, subjects], crossmodal=False)
    cohort = load_cohort(
        table, **roles, subjects=shared.people(subjects, subjects_sheet), sheet=sheet
    )
    with cluster(scheduler):
        settings = plan(
            cohort,
            harmonizer or (),
            classifier or (),
            presets=preset or (),
            splits=splits,
            seed=seed,
            device=device,
            options=shared.method_options(option),
        )
        pooling = pooling_note(settings.pipelines) if cohort.labelled else None
        shared.tell([*cohort.notes, *filter(None, [pooling])])
        with shared.progress_bars() as report:
            tables = evaluate_into(
                out,
                cohort,
                settings,
                shared.origin(table, sheet, subjects, subjects_sheet, roles),
                report,
                inspect=inspect,
                overwrite=overwrite,
                permutations=permutations,
                learning_curve=learning_curve,
            )
    if no_diagnosis:
        print(
            *(verdict(tables["scorecard"], name) for name in settings.before_and_after[1:]),
            sep="\n",
        )
    else:
        print(f"Subject level, mean ± SD (95% interval) over {splits} splits")
        shown = metrics_table(tables["metrics"], "subject", " ({})")
        print(shown[["Pipeline", "AUC", "Accuracy"]].to_string(index=False))
    if "comparisons" in tables:
        print(comparisons_in_brief(tables["comparisons"]))
    for row in tables["chance"].itertuples() if "chance" in tables else ():
        print(f"{row.pipeline}. {against_chance(row)}")
    print(f"Wrote {out}")
