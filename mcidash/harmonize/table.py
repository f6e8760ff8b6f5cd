"""Harmonize a whole table, leaving every other column as it is."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mcidash.cohort.cohort import Cohort
from mcidash.cohort.copies import row_hashes
from mcidash.cohort.provenance import check_made_alike
from mcidash.cohort.repeats import copied_rows
from mcidash.cohort.stamp import Stamp, bears, stamped
from mcidash.cohort.tables import Tables
from mcidash.cohort.values import as_numbers
from mcidash.errors import InputError, listing
from mcidash.harmonize import HARMONIZERS
from mcidash.harmonize.estimator import Harmonizer


def harmonize_table(
    harmonizer: Harmonizer, cohort: Cohort, source: Tables, target: Tables
) -> tuple[pd.DataFrame, list[str]]:
    """Fit on the source, whose cohort is given, and harmonize the target. Also returns notes."""
    if missing := [name for name in cohort.markers if name not in target.main]:
        raise InputError(f"The table to harmonize lacks the markers {listing(missing)}.")
    check_made_alike(cohort.made_with, target.main)
    method, notes = HARMONIZERS[harmonizer.method], []
    known, new = (
        pd.DataFrame({name: as_numbers(tables.main[name]) for name in cohort.markers})
        for tables in (source, target)
    )
    # Subjects with no diagnosis are not in the cohort, but can teach a method that needs none.
    once = known.index[~copied_rows(source.main, source.ids)[0]]
    rows = cohort.label.index if method.needs_labels else once
    attributes = source.attributes(list(cohort.covariates), cohort.site).loc[rows]

    def extras(ids: pd.Series, columns: pd.DataFrame) -> dict[str, Any]:
        covariates = columns[[name for name in cohort.covariates if name in columns]]
        return {"subjects": ids, "covariates": covariates, "sites": columns.get(cohort.site)}

    fitted = harmonizer.fit_transform(
        known.loc[rows], cohort.label, **extras(source.ids[rows], attributes)
    )
    used = [] if method.covariates == "unused" else list(cohort.covariates)
    columns = pd.DataFrame({n: _spelled_like(attributes[n], target) for n in used}, new.index)
    notes += [
        f'"{name}" is blank, or has a value that the fitted table lacks, in {count} row(s). '
        "They count as average in it."
        for name, count in columns.isna().sum().items()
        if count
    ]
    if method.needs_site:
        columns[cohort.site] = sites = _spelled_like(attributes[cohort.site], target)
        if count := np.count_nonzero(~sites.isin(harmonizer.params_["sites"])):
            notes.append(
                f"{count} row(s) are left as they are: their site is blank, or had fewer than two "
                "subjects in the fitted table."
            )
    if method.needs_labels:
        notes.append(
            f'"{method.name}" learned from the fitted table\'s diagnoses. Its subjects, once '
            "harmonized, must not be used to test a classifier."
        )

    harmonized = harmonizer.transform(new, **extras(target.ids, columns))
    if method.needs_labels and new.equals(known) and target.ids.equals(source.ids):
        harmonized.loc[rows] = fitted  # cross-fitted, where the method does that
    harmonized = _with_stamps(harmonized, new, known, target.ids)
    written = {name: harmonized.get(name, column) for name, column in target.main.items()}
    return pd.DataFrame(written), notes


def is_harmonized(path: Path) -> bool:
    """Whether `harmonize_table` made this CSV file."""
    try:
        x = pd.read_csv(path, nrows=400).select_dtypes("number").to_numpy(np.float64)
    except ValueError:
        return False
    return any(bears(x, stamp) for stamp in Stamp)


def _with_stamps(
    harmonized: pd.DataFrame, raw: pd.DataFrame, known: pd.DataFrame, ids: pd.Series
) -> pd.DataFrame:
    """Subjects are known by their rows, since two tables may use one id for two people."""
    seen = pd.Series(np.isin(row_hashes(raw.to_numpy()), row_hashes(known.to_numpy())), raw.index)
    fitted = (seen & raw.notna().any(axis=1)).groupby(ids).transform("any").to_numpy()
    marked = stamped(harmonized.to_numpy(), np.where(fitted, Stamp.FITTED, Stamp.NEW)[:, None])
    return harmonized.where(harmonized == raw, marked)


def _spelled_like(fitted: pd.Series, target: Tables) -> pd.Series:
    """The target's column of that name, blank where its category was not fitted."""
    if fitted.dtype.kind == "f":
        return target.column(str(fitted.name))
    return target.categories(str(fitted.name), fitted.dropna().unique())
