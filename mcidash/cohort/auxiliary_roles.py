"""What the auxiliary table's columns are for, and a first guess at it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

import pandas as pd
from pydantic import BaseModel

from mcidash.cohort import names
from mcidash.cohort.imaging import Auxiliary
from mcidash.cohort.roles import ChoiceError, Roles, levels
from mcidash.cohort.tables import Tables, all_columns, id_columns, id_keys
from mcidash.cohort.values import match_key
from mcidash.errors import InputError, listing


class AuxiliaryRoles(BaseModel, frozen=True):
    """Where the auxiliary table's columns differ from the main table's."""

    subject: str | None = None
    label: str | None = None
    exclude: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()


def propose_auxiliary_roles(
    auxiliary: Auxiliary, main: pd.DataFrame, subjects: pd.DataFrame | None, roles: Roles
) -> AuxiliaryRoles:
    """What `pair` would settle on by itself, for the user to see."""
    subject = auxiliary.subject
    if subject is None and roles.subject is not None:
        with suppress(InputError):
            ids = Tables(main, None, roles.subject, roles.subject_pattern).ids
            subject = id_column(auxiliary.table, roles.subject, ids)
    label = roles.label and label_column(auxiliary.table, roles.label, main, subjects)
    return AuxiliaryRoles(subject=subject, label=label)


def label_column(
    auxiliary: pd.DataFrame, name: str, main: pd.DataFrame, subjects: pd.DataFrame | None
) -> str | None:
    """The column of the same name, or else one that holds the same diagnoses in words.

    Codes under another name say nothing: 1 may be the other diagnosis there.
    """
    if same := same_names(auxiliary, [name]):
        return name if name in same else same[0]
    if name not in all_columns(main, subjects):
        return None
    words = {match_key(value) for value in levels(name, main, subjects)}
    for column in names.named(auxiliary, names.LABEL):
        own = {match_key(value) for value in levels(column, auxiliary, None)}
        if own >= words and not any(word.isdigit() for word in own):
            return column
    return None


def same_names(table: pd.DataFrame, wanted: Iterable[str]) -> list[str]:
    """The table's columns with one of these names, in any case."""
    folded = {name.casefold() for name in wanted}
    return [column for column in table if column.casefold() in folded]


def id_column(auxiliary: pd.DataFrame, name: str, ids: pd.Series) -> str:
    """The column of the same name, or else the one that holds the main table's ids.

    Where ids are numbers, a score or an age may match some too, and nothing is guessed.
    """
    if name in auxiliary:
        return name
    wanted, named = id_keys(ids), names.subject_column(auxiliary)
    found = id_columns(auxiliary, wanted)
    if named and found in ([named], []):
        return named
    if len(found) != 1 or all(key.isdigit() for key in wanted):
        cause = f"{listing(found)} could be" if found else "No column seems to be"
        raise InputError(
            f"{cause} the subject id, which in the main table looks like "
            f'{listing(ids.unique()[:3])}. Name the column, or call it "{name}".'
        )
    return found[0]


@contextmanager
def about_the_auxiliary_table() -> Iterator[None]:
    try:
        yield
    except ChoiceError as error:
        asked = error.role, error.example, error.offer, error.check
        raise ChoiceError(f"Auxiliary table. {error.plain}", *asked) from error
    except InputError as error:
        raise InputError(f"Auxiliary table. {error}") from error
