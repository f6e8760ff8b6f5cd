"""A pipeline fitted on a whole cohort, and what it says about new subjects."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from mcidash.cohort import names
from mcidash.cohort.build import as_table
from mcidash.cohort.cohort import SIMULATED_NOTE, is_simulated
from mcidash.cohort.provenance import check_made_alike
from mcidash.cohort.repeats import copied_rows
from mcidash.cohort.roles import propose_roles
from mcidash.cohort.stamp import Stamp, bears
from mcidash.cohort.tables import Tables, all_columns
from mcidash.cohort.values import id_key
from mcidash.errors import InputError, listing
from mcidash.evaluate.pipeline import SplitFit
from mcidash.model import labels, new_table, scoring, seen, uncertainty, unlike
from mcidash.model.info import ModelInfo
from mcidash.model.refits import WHOLE
from mcidash.model.validation import Validation, validate
from mcidash.readable import NOT_DIAGNOSIS
from mcidash.steps import Rows

SIMULATED_MODEL = "The model was fitted on simulated data, and says nothing about real people."
_HARMONIZED = (
    "This table was harmonized by mcidash on its own subjects, so neither its probabilities nor a "
    "validation can be trusted. Give the model the original table."
)
_MOST_SDS = 1e9  # a wilder cell would overflow single precision


@dataclass(frozen=True, eq=False)
class Predictions:
    # subject, probability, low, high, conversations, unlike, reason, in_training, label, note
    subjects: pd.DataFrame = field(repr=False)
    validation: Validation | None = field(repr=False)
    simulated: bool  # the model's cohort, or these subjects
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Model:
    info: ModelInfo
    # The refits by split, and WHOLE, which also has the steps "unlike" and "seen".
    fits: dict[int, SplitFit] = field(repr=False)

    def predict(
        self,
        table: str | Path | pd.DataFrame,
        *,
        subject: str | None = None,
        subject_pattern: str | None = None,
        one_row_each: bool = False,
        label: str | None = None,
        positive: object = None,
        subjects: str | Path | pd.DataFrame | None = None,
        sheet: str | None = None,
        validate_all: bool = False,
        trained_on: Collection[str] = (),
    ) -> Predictions:
        """Score each subject of a table, and validate the model if the table has diagnoses.

        The arguments on subjects and diagnoses are needed only where the table differs from the
        training one. `validate_all` also counts the subjects whose conversations the model was
        fitted on. It holds no ids, so it knows their other conversations only if given those it
        was `trained_on`.
        """
        main, people = as_table(table, sheet), None if subjects is None else as_table(subjects)
        check_made_alike(self.info.made_with, main)
        tables, notes = self.read_subjects(main, people, subject, subject_pattern, one_row_each)
        raw = new_table.rows_of(self.info.columns, tables)
        repeated, said = copied_rows(main, tables.ids)
        notes += said
        if repeated.any():  # only now, so that messages above count the rows as the file does
            tables = replace(tables, main=main[~repeated].reset_index(drop=True))
            raw = new_table.rows_of(self.info.columns, tables)
        known, said = self._labels(tables, label, None if positive is None else str(positive))

        steps, simulated = self.fits[WHOLE].steps, is_simulated(tables.ids)
        returned = np.bincount(raw.subject, seen.apply(steps["seen"], raw.x)) > 0
        if tables.subject_column is not None:
            returned |= np.isin([*map(id_key, tables.ids.unique())], [*map(id_key, trained_on)])
        if bears(raw.x, Stamp.FITTED):
            notes.append(_HARMONIZED)
        centre, reach = steps["scaling"]["mean"], _MOST_SDS * steps["scaling"]["spread"]
        raw = raw.with_x(np.clip(raw.x, centre - reach, centre + reach))
        origin = [SIMULATED_MODEL] if self.info.simulated else [SIMULATED_NOTE] * simulated
        scored = self._score(tables, raw).assign(
            in_training=returned,
            label=pd.array(known, "Int64"),
            note=" ".join([NOT_DIAGNOSIS, *origin]),
        )
        used = scored[scored.label.notna() & (validate_all | ~scored.in_training)]
        validation = None
        if len(used):
            validation = validate(used.label.to_numpy(int), used.probability.to_numpy())
        notes += unlike.table_notes(steps["unlike"], self.info.columns.markers, raw)
        notes += [*said, *self._caveats(scored, validate_all)]
        return Predictions(scored, validation, bool(origin), (*origin, *notes))

    def read_subjects(
        self,
        main: pd.DataFrame,
        people: pd.DataFrame | None = None,
        subject: str | None = None,
        pattern: str | None = None,
        one_row_each: bool = False,
    ) -> tuple[Tables, list[str]]:
        """The tables with their subjects found as in training, unless told otherwise, and notes."""
        columns, notes = self.info.columns, []
        if one_row_each and subject:
            raise InputError("Name the subject column or take each row as a subject, not both.")
        subject = None if one_row_each else subject or columns.subject
        if subject is None and not one_row_each:
            if subject := names.subject_column(main):
                notes.append(f'"{subject}" is taken as the column of subject ids.')
            elif not columns.choices.one_row_each:
                raise InputError("Name the column of subject ids.")
        if subject is None:
            return Tables(main, people, None), ["Each row is taken as a subject."]
        if pattern is None and subject == columns.subject:
            pattern = columns.choices.subject_pattern
        tables = Tables(main, people, subject, pattern)
        return tables, [*notes, *tables.pattern_notes()]

    def _score(self, tables: Tables, raw: Rows) -> pd.DataFrame:
        info, whole = self.info, self.fits[WHOLE]
        probability = scoring.of_subjects(whole, info.settings, raw)
        refits = [self.fits[split] for split in range(info.settings.splits)]
        low, high = uncertainty.bounds(info, whole, refits, raw, probability)
        why: dict[int, set[str]] = defaultdict(set)
        for code, reason in chain(
            unlike.reasons(whole.steps["unlike"], info.columns.markers, raw),
            new_table.unknown_attributes(info.columns, tables, raw),
        ):
            why[code].add(reason)
        reasons = [" ".join(sorted(why[code])) for code in range(len(probability))]
        return pd.DataFrame(
            {
                "subject": tables.ids.unique(),
                "probability": probability,
                "low": low,
                "high": high,
                "conversations": np.bincount(raw.subject),
                "unlike": list(map(bool, reasons)),
                "reason": reasons,
            }
        )

    def _labels(
        self, tables: Tables, label: str | None, positive: str | None
    ) -> tuple[pd.Series, list[str]]:
        """Diagnoses that nobody asked about must not stand in the way of the probabilities."""
        name = label or self.info.columns.label or propose_roles(tables.main, tables.subjects).label
        unknown = pd.Series(np.nan, tables.ids.unique())
        if label is not None or positive is not None:
            if name is None:
                raise InputError("Name the column of diagnoses too.")
            return labels.read(self.info, tables, name, positive)
        if name is None or name not in all_columns(tables.main, tables.subjects):
            return unknown, []
        try:
            return labels.read(self.info, tables, name, None)
        except InputError as error:
            return unknown, [f"There is no validation. {error}"]

    def _caveats(self, scored: pd.DataFrame, validate_all: bool) -> list[str]:
        notes, labelled = [], scored.label.notna().any()
        if len(returned := scored.subject[scored.in_training]):
            outcome = " They are left out of the validation, which needs new subjects."
            if validate_all:
                outcome = " The validation includes them, so it is not external."
            notes.append(
                f"The model was fitted on conversations of {len(returned)} of these subjects, "
                f"{listing(returned, 3)}, so it has seen their diagnoses.{outcome * int(labelled)}"
            )
        if labelled and self.fits[WHOLE].steps["seen"]["share"] < 0.9:
            notes.append(
                "These markers have too few values to recognize every training conversation by. "
                "The validation is external only if none of these subjects was trained on."
            )
        if self.info.conversation_variance is None:
            notes.append(
                "Every training subject had one row, so an interval allows for chance in a "
                "subject's measurements only if they have several rows here."
            )
        return notes
