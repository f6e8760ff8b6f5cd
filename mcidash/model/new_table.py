"""A table of new subjects, read as a model expects it."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from mcidash.cohort.build import diagnoses
from mcidash.cohort.tables import Tables, all_columns, closest
from mcidash.cohort.values import as_numbers, match_key
from mcidash.errors import InputError, listing
from mcidash.model.info import Columns, ModelInfo
from mcidash.steps import Rows, covariate_arrays


def rows_of(columns: Columns, tables: Tables) -> Rows:
    """Raw rows, with the subjects numbered as they first appear."""
    _require("marker", columns.markers, list(tables.main), columns)
    present = all_columns(tables.main, tables.subjects)
    _require("other column", tuple(_attributes(columns)), present, columns)
    x = np.column_stack([as_numbers(tables.main[name]) for name in columns.markers])
    found = {
        name: _numbers(tables, name)
        if known is None
        else tables.categories(name, known).astype("str")
        for name, known in _attributes(columns).items()
    }
    covariates = covariate_arrays(found)
    site = None if columns.site is None else covariates.pop(columns.site)
    return Rows(x, pd.factorize(tables.ids)[0], covariates, site=site)


def unknown_attributes(columns: Columns, tables: Tables, raw: Rows) -> Iterator[tuple[int, str]]:
    """A subject's code, and a covariate or site of theirs that the model can make nothing of."""
    for name in _attributes(columns):
        values = raw.site if name == columns.site else raw.covariates[name]
        assert values is not None
        lacking = np.isnan(values) if values.dtype.kind == "f" else values == ""
        given = tables.column(name, categorical=True)[lacking]
        outcome = "was not harmonized" if name == columns.site else "counts as average"
        for code, value in zip(raw.subject[lacking], given, strict=True):
            what = "is blank" if pd.isna(value) else f"{listing([value])} is new to the model"
            yield code, f"{name} {what}, and {outcome}."


def labels_of(
    info: ModelInfo, tables: Tables, name: str, positive: str | None
) -> tuple[pd.Series, list[str]]:
    """Each subject's label, NaN where it is not known, and notes on how they were read."""
    given = diagnoses(tables, name).groupby(tables.ids, sort=False).first()
    values = {match_key(value): value for value in given.dropna().unique()}
    codes, notes = {match_key(info.negative): 0, match_key(info.positive): 1}, []
    if positive is not None:
        others = [key for key in values if key != match_key(positive)]
        if len(others) > 1 and match_key(positive) not in values:
            raise InputError(
                f'Column "{name}" has no value "{positive}", only {listing(values.values())}.'
            )
        unimpaired = others[0] if len(others) == 1 else match_key(info.negative)
        codes = {unimpaired: 0, match_key(positive): 1}
        if unimpaired in others:
            notes.append(f'"{positive}" is read as impaired and "{values[unimpaired]}" as not.')
    unknown = [value for key, value in values.items() if key not in codes]
    if unknown and not set(codes) <= set(values):
        # In another coding, even a value that matches may mean the opposite.
        raise InputError(
            f'Column "{name}" holds {listing(values.values())}, where the model knows '
            f'"{info.positive}" and "{info.negative}". Keep two values, and name the one that '
            "means impaired."
        )
    if unknown:
        notes.append(
            f"Left out of the validation: {given.isin(unknown).sum()} subject(s) with another "
            f"diagnosis, {listing(unknown)}."
        )
    return given.map(match_key, na_action="ignore").map(codes).astype(float), notes


def _attributes(columns: Columns) -> dict[str, tuple[str, ...] | None]:
    return columns.covariates | ({} if columns.site is None else {columns.site: columns.sites})


def _numbers(tables: Tables, name: str) -> pd.Series:
    column = tables.column(name)
    return pd.Series(as_numbers(column.rename(name)), column.index)


def _require(kind: str, wanted: tuple[str, ...], present: list[str], columns: Columns) -> None:
    have, markers = set(present), set(columns.markers)
    if not (missing := [name for name in wanted if name not in have]):
        return
    spare = [name for name in present if name not in markers]
    hints = [f' Is "{c}" meant as "{name}"?' for name in missing[:4] for c in closest(name, spare)]
    raise InputError(
        f"The new table lacks {len(missing)} {kind}(s) that the model needs: "
        f"{listing(missing, 12)}.{''.join(hints)}"
    )
