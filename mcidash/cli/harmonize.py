"""`mcidash harmonize`."""

from pathlib import Path
from typing import Annotated

from mcidash.cli.shared import (
    HARMONIZER_NAMES,
    Covariates,
    Device,
    Exclude,
    Keep,
    Label,
    Options,
    Positive,
    Seed,
    Sheet,
    Site,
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
from mcidash.harmonize import HARMONIZERS
from mcidash.steps import names_in


def harmonize(
    table: Table,
    subject: Subject,
    label: Label,
    positive: Positive,
    harmonizer: Annotated[str, flag(f"One of {HARMONIZER_NAMES}.", "NAME")],
    out: Annotated[Path, flag("The harmonized table.", "FILE.csv")],
    apply: Annotated[
        Path | None, flag("Fit on TABLE, and harmonize this one instead.", "NEW_TABLE")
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

    spare_inputs([out], [table, subjects, apply])
    if out.suffix.lower() in (".xlsx", ".xls", ".parquet", ".tsv"):
        raise InputError("The harmonized table is written as CSV. End --out with .csv.")
    options = method_options(option)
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
    tell(cohort.notes)
    with progress_bars() as report:
        report("Harmonizing", 0, 1)
        harmonized, notes = harmonize_table(
            estimator, cohort, Tables(main, people, subject), target
        )
        out.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(out, csv_bytes(harmonized))
        report("Harmonizing", 1, 1)
    tell(notes)
    print(f"Wrote {out}")
