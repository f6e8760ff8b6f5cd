"""The checked table that every analysis starts from."""

import hashlib
import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mcidash.cohort.roles import Roles
from mcidash.errors import InputError

PLAIN_CLASSES = "Unimpaired", "Impaired"
SIMULATED_PREFIX = "simulated-"
SIMULATED_NOTE = "Simulated data. No real person is behind these figures."


def is_simulated(subject: pd.Series) -> bool:
    """The simulator marks the ids, so the fact survives saving and uploading the table."""
    return bool(subject.str.startswith(SIMULATED_PREFIX).all())


@dataclass(frozen=True, eq=False)
class Cohort:
    """Conversations, their markers and their subjects' diagnoses.

    The four pandas objects share one index: each row's 0-based position in the source table.
    """

    markers: pd.DataFrame  # float64, NaN where missing
    subject: pd.Series  # ids, as text
    label: pd.Series  # 1 = impaired
    attributes: pd.DataFrame  # the covariates and the site: float64 or text
    site: str | None
    positive: str  # empty, like `negative`, if there are no diagnoses; every label is then 0
    negative: str
    notes: tuple[str, ...] = ()  # what was left out or assumed, for the user to read
    made_with: str | None = None  # how the markers came from transcripts, if the table says
    roles: Roles | None = None  # by which it was read, so that a model can read new tables alike

    def take(self, rows: NDArray[np.bool_]) -> "Cohort":
        parts = ("markers", "subject", "label", "attributes")
        return replace(self, **{name: getattr(self, name)[rows] for name in parts})

    @property
    def labelled(self) -> bool:
        return bool(self.positive)

    def require_labels(self) -> None:
        if not self.labelled:
            raise InputError("This needs diagnoses, and the cohort has none.")

    @property
    def covariates(self) -> pd.DataFrame:
        return self.attributes[[name for name in self.attributes if name != self.site]]

    @cached_property
    def subject_codes(self) -> NDArray[np.int64]:
        """Each row's subject as 0, 1, ... in the order of the ids, whatever the rows' order."""
        return pd.factorize(self.subject, sort=True)[0].astype(np.int64)

    @cached_property
    def subject_labels(self) -> NDArray[np.int64]:
        """The label of each subject code."""
        return self.label.groupby(self.subject_codes).first().to_numpy(np.int64)

    @property
    def fewest(self) -> int:
        """How many subjects have the rarer diagnosis."""
        return int(np.bincount(self.subject_labels).min())

    @property
    def class_names(self) -> tuple[str, str]:
        """What to call labels 0 and 1: the cohort's own words, unless they are mere codes."""
        if not self.labelled:
            return "No diagnosis", ""
        if re.fullmatch(r"[-\d.]+( or [-\d.]+)*|yes|no|y|n|true|false", self.positive.casefold()):
            return PLAIN_CLASSES
        return self.negative, self.positive

    @cached_property
    def diagnosis(self) -> pd.Series:
        """Each row's class name."""
        return self.label.map(dict(enumerate(self.class_names)))

    @cached_property
    def subject_diagnosis(self) -> pd.Series:
        """The same by subject id."""
        return self.diagnosis.groupby(self.subject).first()

    @cached_property
    def simulated(self) -> bool:
        return is_simulated(self.subject)

    @cached_property
    def fingerprint(self) -> str:
        """A hash of every cell, column name and role."""
        names = [list(self.markers), list(self.attributes), self.site, self.positive, self.negative]
        digest = hashlib.sha256(repr(names).encode())
        cells = pd.concat([self.markers, self.subject, self.label, self.attributes], axis=1)
        digest.update(pd.util.hash_pandas_object(cells).to_numpy().tobytes())
        return digest.hexdigest()
