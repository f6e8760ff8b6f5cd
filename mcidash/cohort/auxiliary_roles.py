"""What the auxiliary table's columns are for, and a first guess at it."""

from contextlib import suppress

import pandas as pd
from pydantic import BaseModel

from mcidash.cohort import matching
from mcidash.cohort.imaging import Auxiliary
from mcidash.cohort.roles import Roles, propose_roles
from mcidash.cohort.values import as_text
from mcidash.errors import InputError, listing


class AuxiliaryRoles(BaseModel, frozen=True):
    """Where the auxiliary table's columns differ from the main table's."""

    subject: str | None = None
    label: str | None = None
    exclude: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()


def propose_auxiliary_roles(
    auxiliary: Auxiliary, main: pd.DataFrame, roles: Roles
) -> AuxiliaryRoles:
    guess, subject = propose_roles(auxiliary.table), auxiliary.subject
    if subject is None and roles.subject is not None:
        with suppress(InputError):
            subject = id_column(
                auxiliary.table, roles.subject, as_text(main[roles.subject]).dropna()
            )
    subject = subject or guess.subject
    label = roles.label if roles.label in auxiliary.table else guess.label
    ignored = [*guess.assigned, *guess.exclude]
    exclude = tuple(name for name in ignored if name not in (subject, label))
    return AuxiliaryRoles(subject=subject, label=label, exclude=exclude)


def id_column(auxiliary: pd.DataFrame, name: str, ids: pd.Series) -> str:
    """The column of the same name, or else the one that holds the main table's ids.

    Where ids are numbers, a score or an age may match some too, and nothing is guessed.
    """
    if name in auxiliary:
        return name
    wanted, found = {matching.shared_key(text) for text in ids.unique()}, []
    for column, cells in auxiliary.items():
        if not wanted.isdisjoint(map(matching.shared_key, as_text(cells).dropna().unique())):
            found.append(column)
    named = propose_roles(auxiliary).subject
    if named and (named in found or not found):
        return named
    if len(found) != 1 or all(key.isdigit() for key in wanted):
        cause = f"{listing(found)} could be" if found else "No column seems to be"
        raise InputError(
            f"{cause} the subject id, which in the main table looks like "
            f'{listing(ids.unique()[:3])}. Name the column, or call it "{name}".'
        )
    return found[0]
