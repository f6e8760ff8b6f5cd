"""Two checked tables about overlapping sets of subjects."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mcidash.cohort.cohort import Cohort
from mcidash.markers.anatomy import describe
from mcidash.markers.catalog import recognize


@dataclass(frozen=True, eq=False)
class Modalities:
    """A subject who is in both cohorts has the same id and label in each."""

    main: Cohort
    auxiliary: Cohort

    @property
    def cohorts(self) -> tuple[Cohort, Cohort]:
        return self.main, self.auxiliary

    @property
    def notes(self) -> tuple[str, ...]:
        return self.main.notes + self.auxiliary.notes

    @property
    def fingerprint(self) -> str:
        return self.main.fingerprint + self.auxiliary.fingerprint

    @cached_property
    def subjects(self) -> pd.DataFrame:
        """Columns: subject, label, main_rows, auxiliary_rows. A subject's code is their place."""
        labels = pd.concat([c.label.groupby(c.subject).first() for c in self.cohorts])
        table = labels.groupby("subject").first().to_frame()
        for name, cohort in zip(("main_rows", "auxiliary_rows"), self.cohorts, strict=True):
            table[name] = cohort.subject.value_counts().reindex(table.index, fill_value=0)
        return table.reset_index()

    @cached_property
    def row_codes(self) -> list[NDArray[np.int64]]:
        return [pd.Index(self.subjects.subject).get_indexer(c.subject) for c in self.cohorts]

    @cached_property
    def paired_codes(self) -> NDArray[np.int64]:
        return np.intersect1d(self.row_codes[0], self.row_codes[1])

    @cached_property
    def both(self) -> Cohort:
        """The main table's rows of the subjects who are in both."""
        return self.main.take(np.isin(self.row_codes[0], self.paired_codes))

    @cached_property
    def names(self) -> tuple[str, str]:
        """What to call the two tables, going by their columns."""
        main, auxiliary = (_kind(list(cohort.markers)) for cohort in self.cohorts)
        if main == auxiliary:
            main = auxiliary = None
        return main or "main data", auxiliary or "auxiliary data"


def _kind(columns: list[str]) -> str | None:
    if recognize(columns):
        return "language"
    scans = [name for name in columns if name.startswith("fibres:") or describe(name)]
    return "imaging" if len(scans) > len(columns) / 2 else None
