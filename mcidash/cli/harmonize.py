"""`mcidash harmonize`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from mcidash.cli import shared
from mcidash.cli.roles import Given, takes_roles
from mcidash.cli.shared import flag
from mcidash.errors import InputError
from mcidash.harmonize import HARMONIZERS


@takes_roles
def harmonize(
    table: shared.Table,
    roles: Given,
    harmonizer: Annotated[str, flag(f"One of {shared.HARMONIZER_NAMES}.", "NAME")],
    out: Annotated[Path, flag("The harmonized table.", "FILE.csv")],
    apply: Annotated[
        Path | None, flag("Fit on TABLE, and harmonize this one instead.", "NEW_TABLE")
    ] = None,
    subjects: shared.Subjects = None,
    sheet: shared.Sheet = None,
    subjects_sheet: shared.SubjectsSheet = None,
    apply_sheet: Annotated[str | None, flag("That of NEW_TABLE.", "NAME")] = None,
    seed: shared.Seed = 0,
    device: shared.Device = "auto",
    option: shared.Options = None,
    overwrite: shared.Replace = False,
) -> None:
    """Write a table with its markers harmonized, in their own units."""
    from mcidash.cohort.build import build_cohort
    from mcidash.cohort.export import csv_bytes
    from mcidash.cohort.read import read_table
    from mcidash.cohort.roles import roles_from
    from mcidash.cohort.tables import Tables
    from mcidash.harmonize.estimator import Harmonizer
    from mcidash.harmonize.table import harmonize_table, is_harmonized
    from mcidash.store.guard import check_output
    from mcidash.writing import write_atomically

    check_output(
        out,
        [table, subjects, apply],
        ours=is_harmonized,
        kind="a harmonized table",
        overwrite=overwrite,
    )
    shared.check_csv(out)
    options = shared.method_options(option)
    method = HARMONIZERS[harmonizer].name
    if set(options) - {method}:
        raise InputError(f'Only options of "{harmonizer}" apply here.')
    main, people = read_table(table, sheet), shared.people(subjects, subjects_sheet)
    # One harmonizer may follow another, since nothing is scored here.
    chosen = roles_from(**roles).but(allow=(*roles["allow"], "harmonized"))
    cohort, _ = build_cohort(main, people, chosen)
    source = target = Tables(main, people, chosen.subject, chosen.subject_pattern)
    if apply:
        new = read_table(apply, apply_sheet)
        complete = {*chosen.covariates, *filter(None, [chosen.site])} <= set(new)
        target = replace(source, main=new, subjects=None if complete else people)
    estimator = Harmonizer(harmonizer, options=options.get(method), seed=seed, device=device)
    shared.tell([*cohort.notes, *(target.pattern_notes() if apply else ())])
    with shared.progress_bars() as report:
        report("Harmonizing", 0, 1)
        harmonized, notes = harmonize_table(estimator, cohort, source, target)
        out.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(out, csv_bytes(harmonized))
        report("Harmonizing", 1, 1)
    shared.tell(notes)
    print(f"Wrote {out}")
