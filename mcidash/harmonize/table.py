"""Harmonize a whole table, leaving every other column as it is."""

import pandas as pd

from mcidash.cohort.cohort import Cohort
from mcidash.cohort.tables import Tables
from mcidash.cohort.values import as_numbers, match_key
from mcidash.errors import InputError, listing
from mcidash.harmonize import HARMONIZERS
from mcidash.harmonize.estimator import Harmonizer


def harmonize_table(
    harmonizer: Harmonizer, cohort: Cohort, target: Tables
) -> tuple[pd.DataFrame, list[str]]:
    """Fit on the cohort and harmonize the target's rows. Also returns notes for the user."""
    if missing := [name for name in cohort.markers if name not in target.main]:
        raise InputError(f"The table to harmonize lacks the markers {listing(missing)}.")
    markers = pd.DataFrame({name: as_numbers(target.main[name]) for name in cohort.markers})
    used = cohort.covariates if HARMONIZERS[harmonizer.method].needs_covariates else pd.DataFrame()
    covariates, notes = {}, []
    for name, fitted in used.items():
        is_text = fitted.dtype.kind != "f"
        values = target.column(name, categorical=is_text)
        if is_text:
            spelling = {match_key(level): level for level in fitted.dropna().unique()}
            values = values.map(match_key, na_action="ignore").map(spelling)
        if unknown := int(values.isna().sum()):
            notes.append(
                f'"{name}" is blank, or has a value that the fitted table lacks, in {unknown} '
                "row(s). They are not adjusted for it."
            )
        covariates[name] = values

    harmonizer.fit(cohort.markers, subjects=cohort.subject, covariates=cohort.covariates)
    harmonized = harmonizer.transform(markers, subjects=target.ids, covariates=covariates)
    columns = {name: harmonized.get(name, column) for name, column in target.main.items()}
    return pd.DataFrame(columns), notes
