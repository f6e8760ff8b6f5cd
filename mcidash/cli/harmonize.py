"""`mcidash harmonize`."""

from pathlib import Path
from typing import Annotated

from mcidash.cli import shared
from mcidash.cli.shared import flag
from mcidash.errors import InputError
from mcidash.harmonize import HARMONIZERS


def harmonize(
    table: shared.Table,
    subject: shared.Subject,
    label: shared.Label,
    positive: shared.Positive,
    harmonizer: Annotated[str, flag(f"One of {shared.HARMONIZER_NAMES}.", "NAME")],
    out: Annotated[Path, flag("The harmonized table.", "FILE.csv")],
    apply: Annotated[
        Path | None, flag("Fit on TABLE, and harmonize this one instead.", "NEW_TABLE")
    ] = None,
    covariates: shared.Covariates = None,
    site: shared.Site = None,
    exclude: shared.Exclude = None,
    keep: shared.Keep = None,
    subjects: shared.Subjects = None,
    sheet: shared.Sheet = None,
    seed: shared.Seed = 0,
    device: shared.Device = "auto",
    option: shared.Options = None,
) -> None:
    """Write a table with its markers harmonized, in their own units."""
    from mcidash.cohort.build import build_cohort
    from mcidash.cohort.export import csv_bytes
    from mcidash.cohort.read import read_table
    from mcidash.cohort.roles import Roles
    from mcidash.cohort.tables import Tables
    from mcidash.harmonize.estimator import Harmonizer
    from mcidash.harmonize.table import harmonize_table
    from mcidash.writing import write_atomically

    shared.spare_inputs([out], [table, subjects, apply])
    if out.suffix.lower() in (".xlsx", ".xls", ".parquet", ".tsv"):
        raise InputError("The harmonized table is written as CSV. End --out with .csv.")
    options = shared.method_options(option)
    method = HARMONIZERS[harmonizer].name
    if set(options) - {method}:
        raise InputError(f'Only options of "{harmonizer}" apply here.')
    main, people = read_table(table, sheet), read_table(subjects) if subjects else None
    roles = Roles(
        **shared.roles(subject, label, positive, covariates, site, exclude, keep),
    )
    cohort, _ = build_cohort(main, people, roles)
    new = read_table(apply) if apply else main
    complete = apply and {*roles.covariates, site or subject} <= set(new)
    target = Tables(new, None if complete else people, subject)
    estimator = Harmonizer(harmonizer, options=options.get(method), seed=seed, device=device)
    shared.tell(cohort.notes)
    with shared.progress_bars() as report:
        report("Harmonizing", 0, 1)
        harmonized, notes = harmonize_table(
            estimator, cohort, Tables(main, people, subject), target
        )
        out.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(out, csv_bytes(harmonized))
        report("Harmonizing", 1, 1)
    shared.tell(notes)
    print(f"Wrote {out}")
