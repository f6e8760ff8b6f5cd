"""A marker table and, optionally, a table of subjects, read as one."""

from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mcidash.cohort import names
from mcidash.cohort.recordings import subjects_in
from mcidash.cohort.values import as_categories, as_numbers, as_text, id_key, is_numeric, match_key
from mcidash.errors import InputError, listing


@dataclass(frozen=True, eq=False)
class Tables:
    """Looks columns up in either table, and returns them along the marker table's rows."""

    main: pd.DataFrame
    subjects: pd.DataFrame | None
    subject_column: str | None  # None: each row is a subject
    pattern: str | None = None  # of the subject within that column's cells

    def require(self, wanted: Iterable[str]) -> None:
        columns = all_columns(self.main, self.subjects)
        for name in wanted:
            if name not in columns:
                close = closest(name, columns)
                hint = f"Did you mean {listing(close)}?" if close else f"It has {listing(columns)}."
                raise InputError(f'The table has no column "{name}". {hint}')

    @cached_property
    def written(self) -> pd.Series:
        """The subject column's cells."""
        if self.subject_column is None:
            return "row " + (self.main.index.to_series() + 1).astype("str")
        self.require([self.subject_column])
        if self.subject_column not in self.main:
            raise InputError(f'The marker table has no subject column "{self.subject_column}".')
        ids = as_text(self.main[self.subject_column])
        if ids.isna().any():
            raise InputError(
                f'Column "{self.subject_column}", data row {ids.isna().idxmax() + 1}: '
                "the subject id is blank."
            )
        return ids

    @cached_property
    def ids(self) -> pd.Series:
        """Each row's subject id."""
        if self.subject_column is None:
            return self.written
        ids = subjects_in(self.written, self.pattern) if self.pattern else self.written
        seen: dict[str, str] = {}
        for spelling in ids.unique().tolist():
            if (other := seen.setdefault(match_key(spelling), spelling)) != spelling:
                # Guessing wrong would put one person on both sides of a split, or merge two.
                raise InputError(
                    f'The subject ids "{other}" and "{spelling}" may be one subject or two. '
                    "Spell them alike, or clearly differently."
                )
        return ids

    def pattern_notes(self) -> list[str]:
        if self.pattern is None or not (cut := self.ids != self.written).any():
            return []
        return [
            f'The {self.written.nunique():,} names in "{self.subject_column}" are taken as '
            f"recordings of {self.ids.nunique():,} subject(s), such as "
            f'"{self.ids[cut].iloc[0]}" in "{self.written[cut].iloc[0]}".'
        ]

    @cached_property
    def codes(self) -> NDArray[np.intp]:
        """Each row's subject as a number, which is quicker to group by."""
        return pd.factorize(self.ids)[0]

    def varies(self, column: pd.Series) -> pd.Series:
        """The rows of subjects who have more than one value in it."""
        values = pd.factorize(column)[0]
        by_subject = pd.Series(values, column.index).where(values >= 0).groupby(self.codes)
        return by_subject.transform("min") < by_subject.transform("max")

    @cached_property
    def _keys(self) -> pd.Series:
        return self.ids.map({spelling: id_key(spelling) for spelling in self.ids.unique()})

    @cached_property
    def subjects_key(self) -> str:
        """The id column of the table of subjects: the one of the same name, or the best match."""
        assert self.subjects is not None
        if self.subject_column is None:
            raise InputError("A table of subjects can only be joined by a column of subject ids.")
        same = self.subject_column in self.subjects
        searched = self.subjects[[self.subject_column]] if same else self.subjects
        best = id_columns(searched, set(self._keys.unique()))
        if not best:
            raise InputError(
                "No subject of the marker table is in the table of subjects. Its ids look like "
                f"{listing(self.ids.unique()[:3])}."
            )
        if len(best) > 1:
            raise InputError(
                f"In the table of subjects, {listing(best)} could each be the subject id. "
                f'Rename the right one to "{self.subject_column}".'
            )
        return best[0]

    def column(self, name: str, *, categorical: bool = False) -> pd.Series:
        """A column as numbers if it mostly holds numbers, otherwise as categories.

        A value written on only some of a subject's rows fills their blank ones.
        """
        self.require([name])
        sources = [t[name] for t in (self.main, self.subjects) if t is not None and name in t]
        if not categorical and all(map(is_numeric, sources)):
            cells = pd.concat([pd.Series(as_numbers(source)) for source in sources])
        else:
            cells = as_categories(pd.concat([as_text(source) for source in sources]))

        own = cells.iloc[: len(self.main)] if name in self.main else None
        if self.subjects is None or name not in self.subjects:
            assert own is not None
            if not own.hasnans:
                return own
            return own.fillna(own.groupby(self.codes).transform("first").mask(self.varies(own)))

        joined = self._join(name, cells.iloc[-len(self.subjects) :])
        if own is None:
            return joined
        differ = own.notna() & joined.notna() & (own != joined)
        if differ.any():
            row = differ.idxmax()
            raise InputError(
                f'The two tables disagree on "{name}" for subject "{self.ids[row]}": '
                f'"{own[row]}" and "{joined[row]}".'
            )
        return own.fillna(joined)

    def categories(self, name: str, known: Iterable[str]) -> pd.Series:
        """A column in the spelling of the `known` categories, and blank where it has another."""
        spelling = {match_key(level): level for level in known}
        values = self.column(name, categorical=True)
        return values.map(match_key, na_action="ignore").map(spelling)

    def attributes(self, covariates: Sequence[str], site: str | None = None) -> pd.DataFrame:
        columns = {name: self.column(name) for name in covariates}
        if site is not None:
            columns[site] = self.column(site, categorical=True)
        return pd.DataFrame(columns, index=self.main.index)

    def _join(self, name: str, cells: pd.Series) -> pd.Series:
        assert self.subjects is not None
        keys = as_text(self.subjects[self.subjects_key]).map(id_key, na_action="ignore")
        pairs = pd.DataFrame({"key": keys, "value": cells}).dropna().drop_duplicates()
        pairs = pairs[pairs.key.isin(self._keys.unique())]
        if (twice := pairs.key.duplicated()).any():
            row = twice.idxmax()
            raise InputError(
                f'The table of subjects gives subject "{self.subjects[self.subjects_key][row]}" '
                f'more than one "{name}": {listing(pairs.value[pairs.key == keys[row]])}.'
            )
        return self._keys.map(pairs.set_index("key").value).astype(cells.dtype)


def id_keys(column: pd.Series) -> set[str]:
    return set(map(id_key, as_text(column).dropna().unique()))


def id_columns(table: pd.DataFrame, known: Set[str]) -> list[str]:
    """The columns that hold the most of these keys of ids. One that is named like an id wins."""
    named = names.subject_column(table)
    if named and id_keys(table[named]) & known:
        return [named]
    # Ages or row numbers can match numeric ids by chance, so beside a named id only words count.
    wanted = {key for key in known if not key.isdigit()} if named else known
    shared = {name: len(id_keys(cells) & wanted) for name, cells in table.items()}
    most = max(shared.values(), default=0)
    return [name for name, count in shared.items() if count == most > 0]


def closest(name: str, columns: Iterable[str]) -> list[str]:
    """The column that a name may be a misspelling of, if there is one."""
    folded = {column.casefold(): column for column in columns}
    return [folded[key] for key in get_close_matches(name.casefold(), folded, n=1)]


def all_columns(main: pd.DataFrame, subjects: pd.DataFrame | None) -> list[str]:
    return list(dict.fromkeys([*main, *([] if subjects is None else subjects)]))
