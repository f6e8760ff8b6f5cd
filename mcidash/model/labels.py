"""A new table's diagnoses, merged and settled as the training table's were."""

import pandas as pd

from mcidash.cohort import diagnosis, names
from mcidash.cohort.tables import Tables
from mcidash.cohort.values import match_key
from mcidash.model.info import ModelInfo
from mcidash.model.new_table import labels_of


def read(
    info: ModelInfo, tables: Tables, name: str, positive: str | None
) -> tuple[pd.Series, list[str]]:
    """Each subject's label, NaN where it is not known, and notes on how they were read."""
    choices, given = info.columns.choices, tables.column(name, categorical=True).rename(name)
    notes = []
    usual = {match_key(value) for value in (info.positive, *choices.impaired)}
    if positive is not None and choices.also_positive and match_key(positive) in usual:
        positive = None
    if positive is not None:
        others = [v for v in given.dropna().unique() if match_key(v) != match_key(positive)]
        if match_key(positive) not in usual and names.is_reversed(name, [positive], others):
            notes.append(f'"{positive}" reads as unimpaired, which would reverse the validation.')
        negative = tuple(others) if len(others) == 1 else choices.negative
        choices = choices.but(impaired=[positive], negative=negative)
    settled = diagnosis.merged(given, choices)
    if choices.if_changed:
        settled, changed = diagnosis.settle(tables, given, choices)
        notes += [diagnosis.changed_note(tables.ids[changed], choices)] if changed.any() else []
    ids = f"subject of {name}"
    plain = Tables(pd.DataFrame({ids: tables.ids, name: settled}), None, ids)
    labels, said = labels_of(info, plain, name, positive)
    return labels, [*notes, *said]
