"""What each column is for, and a first guess at it."""

import re
from collections.abc import Iterable, Sequence

import pandas as pd
from pydantic import BaseModel

from mcidash.cohort.tables import all_columns
from mcidash.cohort.values import as_categories, as_text, match_key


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

    @property
    def assigned(self) -> list[str]:
        """The columns with a role other than marker or ignored."""
        names = (self.subject, self.label, *self.covariates, self.site)
        return [name for name in names if name is not None]


def roles_from(
    subject: str,
    label: str | None,
    positive: object,
    covariates: Sequence[str],
    site: str | None,
    exclude: Sequence[str],
    keep: Sequence[str],
) -> Roles:
    """From the Python API's arguments, where one name may stand for a list of one."""
    lists = {"covariates": covariates, "exclude": exclude, "keep": keep}
    return Roles.model_validate(
        {"subject": subject, "label": label, "site": site, "no_diagnosis": label is None}
        | {"positive": None if positive is None else str(positive)}
        | {role: (names,) if isinstance(names, str) else names for role, names in lists.items()}
    )


# Model-written word lists. Each word is matched against whole words of a column's name.
_SUBJECT = [
    "subject", "subj", "sub", "participant", "patient", "speaker", "ptid", "rid", "id", "name",
]  # fmt: skip
_OF_ID = {*_SUBJECT, "no", "nr", "num", "number", "code", "study"}
_OF_ROW = {"session", "visit", "recording", "conversation", "transcript", "file", "task", "row"}
_LABEL = ["diagnosis", "dx", "label", "class", "status", "group", "normcog", "mci", "impaired"]
_COVARIATE = ["age", "sex", "gender", "male", "female", "education", "educ", "edu"]
_SITE = ["site", "centre", "center", "clinic", "scanner"]
_BOOKKEEPING = r"(.* )?id|index|(session|visit|recording|conversation|task|trial|row)( no| num\w*)?"
_CLINICAL = ["mmse", "moca", "cdr", "cdrsb", "adas", "faq", "npi", "gds", "updrs"]
_IMPAIRED = {
    "mci", "amci", "ad", "dementia", "impaired", "patient", "case", "pd", "p", "probablead",
}  # fmt: skip
_UNIMPAIRED = {"nl", "nc", "cn", "hc", "h", "normal", "control", "healthy", "unimpaired"}


def _words(name: str) -> list[str]:
    return re.findall(r"[a-z]+(?:\d+[a-z]+)*", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def _named(columns: Iterable[str], words: list[str]) -> list[str]:
    """Columns whose name has one of the words: earlier words first, then shorter names."""
    ranked = sorted(columns, key=lambda name: len(_words(name)))
    return list(dict.fromkeys(name for word in words for name in ranked if word in _words(name)))


def named_as_diagnoses(columns: Iterable[str]) -> list[str]:
    return _named(columns, _LABEL)


def describing(columns: Sequence[str]) -> list[str]:
    """The columns named like demographics, bookkeeping, a diagnosis or a clinical score."""
    telling, found = {*_LABEL, *_COVARIATE, *_SITE, *_CLINICAL}, []
    for name in columns:
        words = _words(name)  # a long name, such as "sex hormone binding globulin", is a marker's
        if (telling & set(words) and len(words) <= 3) or re.fullmatch(
            _BOOKKEEPING, " ".join(words)
        ):
            found.append(name)
    return found


def levels(name: str, main: pd.DataFrame, subjects: pd.DataFrame | None) -> list[str]:
    """The distinct values of a column of either table."""
    source = main if name in main or subjects is None else subjects
    return sorted(as_categories(source[name]).dropna().unique())


def propose_positive(values: list[str]) -> str | None:
    """The value that reads as impaired. Codes say nothing: in some studies 1 means normal."""
    impaired = [value for value in values if match_key(value) in _IMPAIRED]
    others = [value for value in values if match_key(value) not in _UNIMPAIRED]
    for candidates in (impaired, others):
        if len(values) == 2 and len(candidates) == 1:
            return candidates[0]
    return None


def _propose_subject(main: pd.DataFrame) -> str | None:
    """A wrong guess would split one person's rows, so markers and recording ids are ruled out."""
    candidates = []
    for name in _named(main, _SUBJECT):
        words, cells = set(_words(name)), as_text(main[name])
        measured = cells.isna().any() or cells.str.fullmatch(r"-?\d*\.\d+(e.*)?").any()
        if words <= _OF_ID or not (measured or words & _OF_ROW):
            candidates.append(name)
    return min(
        candidates,
        key=lambda name: (not set(_words(name)) <= _OF_ID, main[name].is_unique),
        default=None,
    )


def propose_roles(main: pd.DataFrame, subjects: pd.DataFrame | None = None) -> Roles:
    """Guess the roles from column names, for the user to confirm."""
    subject = _propose_subject(main)
    free = [name for name in all_columns(main, subjects) if name != subject]
    labels = {name: levels(name, main, subjects) for name in _named(free, _LABEL)}
    label = next((name for name, values in labels.items() if len(values) == 2), None)
    label = label or next(iter(labels), None)
    free = [name for name in free if name != label]
    site = next(iter(_named(free, _SITE)), None)
    covariates = [
        name
        for name in _named(free, _COVARIATE)
        if name != site and "acquisition" not in _words(name)  # "age of acquisition" is a marker
    ]
    bookkeeping = [
        name
        for name in main
        if name not in (subject, label, site, *covariates)
        and re.fullmatch(_BOOKKEEPING, " ".join(_words(name)))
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
    stands = label == roles.label and roles.positive in values
    changes = {
        "label": label,
        "no_diagnosis": roles.no_diagnosis and label is None,
        "positive": roles.positive if stands else propose_positive(values),
        "site": one(roles.site, proposed.site),
        "covariates": (
            *(name for name in roles.covariates if name in columns),
            *(name for name in proposed.covariates if name in added),
        ),
    }
    return roles.model_copy(update=changes)
