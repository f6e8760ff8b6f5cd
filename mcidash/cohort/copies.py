"""Identical rows under different subjects, which a split would put on both sides."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mcidash.cohort.cohort import Cohort
from mcidash.cohort.restating import Restating
from mcidash.cohort.roles import Roles
from mcidash.errors import listing

_FIRST_LOOK = 8  # markers, which tell nearly all rows apart
_COARSE = 10  # markers with no more values than this agree by chance, and often all together
_ODDS = 100  # against any two of the rows agreeing by chance
COPIES = "identical rows"


def row_hashes(x: NDArray[np.float64]) -> NDArray[np.uint64]:
    hashes = np.zeros(len(x), np.uint64)
    for column in x.T:
        cells = np.where(np.isnan(column), np.inf, column + 0.0)  # one blank, and one zero
        hashes = hashes * np.uint64(1_000_003) + pd.util.hash_array(cells)
    return hashes


def without_copies(cohort: Cohort, roles: Roles) -> tuple[Cohort, list[str]]:
    """A subject entered twice stays once. Any other shared row is nobody's for sure, and goes."""
    rows = _shared(cohort)
    if rows.empty:
        return cohort, []
    together = rows.subject[rows.hash == rows.hash.iloc[0]].unique()
    problem = (
        f"{len(rows):,} rows of {rows.subject.nunique():,} subjects have the same markers as a row "
        f"of another subject, as do {listing(together, 3)}. A model would be tested on rows that "
        "it was trained on."
    )
    by_subject = rows.drop_duplicates(["subject", "hash"]).groupby("subject")
    people = by_subject.agg({"hash": "sum", "label": "first"})
    whole = rows.subject.value_counts().eq(cohort.subject.value_counts())
    people = people[whole[people.index]]
    again = rows.subject.isin(people.index[people.duplicated()])
    still = rows[~again].groupby("hash").subject.transform("nunique") > 1
    lost = rows.index[again].union(still.index[still])
    if "copies" in roles.allow or still.sum() > len(cohort.subject) / 2:
        return cohort, [roles.overrule("copies", problem, "Check the table.")]
    note = f"Left out {len(lost):,} {COPIES}: {problem} To keep them, allow “copies”."
    return cohort.take(~cohort.subject.index.isin(lost)), [note]


def _shared(cohort: Cohort) -> pd.DataFrame:
    """The subject, label and hash of rows that agree with another subject's, and not by chance."""
    x = cohort.markers.to_numpy()
    at = np.flatnonzero(pd.Index(row_hashes(x[:, :_FIRST_LOOK])).duplicated(keep=False))
    rows = pd.DataFrame({"subject": cohort.subject.iloc[at], "label": cohort.label.iloc[at]})
    if rows.empty:
        return rows
    rows = rows.assign(hash=row_hashes(x[at]), at=at)
    rows = rows[(np.abs(x[at]) > 0).any(axis=1)]  # all who say nothing agree
    rows = rows[rows.groupby("hash").subject.transform("nunique") > 1]
    if rows.empty:
        return rows
    distinct = np.ones(len(x), bool)
    distinct[rows["at"][rows.hash.duplicated()]] = False
    surprise, needed = np.zeros(len(rows)), np.log(_ODDS * distinct.sum() ** 2 / 2)
    restates = Restating(distinct)
    for column in x.T:
        values, counts = np.unique(column[distinct], return_counts=True)
        if not restates(column) and len(values) > _COARSE:
            cells = column[rows["at"].to_numpy()]
            own = np.log(distinct.sum() / counts[np.searchsorted(values, cells)])
            surprise += np.where(np.abs(cells) > 0, own, 0)
        if surprise.min() > needed:
            break
    return rows[surprise > needed]
