"""What each column is for, the choices that a table leaves to the user, and a first guess."""

from collections.abc import Iterable
from typing import Any

import pandas as pd
from pydantic import BaseModel

from mcidash.cohort import names
from mcidash.cohort.tables import all_columns
from mcidash.cohort.values import as_categories
from mcidash.errors import InputError, listing

# For a subject whose diagnosis changes between visits.
RULES = {
    "first": "Use the first diagnosis, and only the visits that have it",
    "last": "Use the last diagnosis, and only the visits that have it",
    "ever": "Count whoever was ever impaired as impaired, at every visit",
    "exclude": "Leave these subjects out",
}
# The checks that can be overruled, each with what the user then says.
CHECKS = {
    "recordings": "Ids that look alike are different people",
    "repeats": "Each row is a different person, though an id repeats",
    "reversed": "The healthier-sounding diagnosis is the impaired one",
    "covariate": "Use a covariate or site that tells the diagnosis",
    "copies": "Keep identical rows of different subjects",
    "harmonized": "Use a table that was harmonized on everyone",
}


class Roles(BaseModel, frozen=True):
    """Column roles. Every other numeric column of the marker table is a marker."""

    subject: str | None = None
    label: str | None = None
    positive: str | None = None
    covariates: tuple[str, ...] = ()
    site: str | None = None
    exclude: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()  # markers to use although `cohort.screen` would set them aside
    no_diagnosis: bool = False  # the user has said that there is none, which a blank does not say
    one_row_each: bool = False  # likewise, that there is no subject column
    subject_pattern: str | None = None  # see `cohort.recordings`
    also_positive: tuple[str, ...] = ()  # diagnoses merged with `positive`
    negative: tuple[str, ...] = ()  # needed only if several diagnoses are not impaired
    if_changed: str | None = None  # of RULES
    visit: str | None = None  # what puts visits in order; the column may have another role too
    allow: tuple[str, ...] = ()  # of CHECKS

    @property
    def assigned(self) -> list[str]:
        """The columns with a role other than marker or ignored."""
        names = (self.subject, self.label, *self.covariates, self.site)
        return [name for name in names if name is not None]

    @property
    def impaired(self) -> tuple[str, ...]:
        return (self.positive, *self.also_positive) if self.positive else ()

    def but(self, **changes: Any) -> "Roles":
        """A copy, in which `impaired` can be changed like a field."""
        if "impaired" in changes:
            first, *others = changes.pop("impaired") or [None]
            changes |= {"positive": first, "also_positive": tuple(others)}
        return self.model_copy(update=changes)

    def overrule(self, check: str, problem: str, advice: str) -> str:
        """Stop, unless the user allows this. Then the problem is returned, as a note."""
        if check not in self.allow:
            raise ChoiceError(f"{problem} {advice}", check=check)
        return f"Allowed by choice: {problem}"


class ChoiceError(InputError):
    """The user has to set a `role`, or else overrule a `check`.

    `plain` is the message for a page, which offers those choices instead of naming options.
    """

    def __init__(
        self,
        plain: str,
        role: str = "",
        example: str = "",
        offer: str = "For example",
        check: str = "",
    ) -> None:
        words = [plain]
        for lead, name, value in ((offer, role, example), ("To go on anyway", "allow", check)):
            if value:
                option = f"--{name.replace('_', '-')} " + (
                    value if value.isalnum() else f'"{value}"'
                )
                words.append(f'{lead}: {option} (in Python, {name}="{value}").')
        super().__init__(" ".join(words))
        self.plain, self.role, self.example, self.offer, self.check = (
            plain,
            role,
            example,
            offer,
            check,
        )


def roles_from(subject: str | None, label: str | None, positive: object, **others: Any) -> Roles:
    """From the Python API's arguments, where one name may stand for a list of one."""
    lists = ("covariates", "exclude", "keep", "negative", "allow")
    given: dict[str, Any] = {
        role: _texts(value) if role in lists else value for role, value in others.items()
    }
    roles = Roles(
        subject=subject,
        label=label,
        one_row_each=subject is None,
        no_diagnosis=label is None,
        **given,
    ).but(impaired=_texts(positive))
    for kind, chosen, known in (
        ("check", roles.allow, CHECKS),
        ("rule", [roles.if_changed], RULES),
    ):
        if unknown := [name for name in chosen if name not in (None, *known)]:
            raise InputError(
                f"There is no {kind} {listing(unknown)}. Choose from {listing(known)}."
            )
    return roles


def _texts(given: object) -> tuple[str, ...]:
    if isinstance(given, Iterable) and not isinstance(given, str):
        return tuple(map(str, given))
    return () if given is None else (str(given),)


def levels(name: str, main: pd.DataFrame, subjects: pd.DataFrame | None) -> list[str]:
    """The distinct values of a column of either table."""
    source = main if name in main or subjects is None else subjects
    return sorted(as_categories(source[name]).dropna().unique())


def propose_positive(values: list[str]) -> str | None:
    """Of two values, the one that reads as impaired."""
    impaired = [value for value in values if names.reads_as_impaired(value)]
    others = [value for value in values if names.reads_as_impaired(value) is not False]
    for candidates in (impaired, others):
        if len(values) == 2 and len(candidates) == 1:
            return candidates[0]
    return None


def propose_roles(main: pd.DataFrame, subjects: pd.DataFrame | None = None) -> Roles:
    """Guess the roles from column names, for the user to confirm."""
    subject = names.subject_column(main)
    free = [name for name in all_columns(main, subjects) if name != subject]
    labels = {name: levels(name, main, subjects) for name in names.named(free, names.LABEL)}
    label = next((name for name, values in labels.items() if len(values) == 2), None)
    label = label or next(iter(labels), None)
    free = [name for name in free if name != label]
    site = next(iter(names.named(free, names.SITE)), None)
    covariates = [
        name
        for name in names.named(free, names.COVARIATE)
        if name != site and "acquisition" not in names.words(name)  # its age is a marker
    ]
    bookkeeping = [
        name
        for name in main
        if name not in (subject, label, site, *covariates) and names.is_bookkeeping(name)
    ]
    return Roles(
        subject=subject,
        label=label,
        positive=propose_positive(labels[label]) if label else None,
        covariates=tuple(covariates),
        site=site,
        exclude=tuple(bookkeeping),
    )


def carry_over(roles: Roles, main: pd.DataFrame, subjects: pd.DataFrame | None) -> Roles:
    """The roles once the table of subjects has changed. Choices that can stand, do."""
    columns, proposed = all_columns(main, subjects), propose_roles(main, subjects)
    added = [name for name in proposed.assigned if name not in main and name not in roles.assigned]

    def one(name: str | None, guess: str | None) -> str | None:
        return name if name in columns else guess if guess in added else None

    label = one(roles.label, proposed.label)
    values = levels(label, main, subjects) if label else []
    if label != roles.label or not roles.positive or {*roles.impaired, *roles.negative} - {*values}:
        roles = with_label(roles, label, values)
    return roles.but(
        site=one(roles.site, proposed.site),
        visit=one(roles.visit, None),
        covariates=(
            *(name for name in roles.covariates if name in columns),
            *(name for name in proposed.covariates if name in added),
        ),
    )


def with_label(roles: Roles, label: str | None, values: list[str]) -> Roles:
    """What was chosen about another column of diagnoses does not hold for this one."""
    return roles.but(
        label=label,
        no_diagnosis=roles.no_diagnosis and label is None,
        positive=propose_positive(values),
        also_positive=(),
        negative=(),
        if_changed=None,
        allow=tuple(check for check in roles.allow if check not in ("reversed", "covariate")),
    )
