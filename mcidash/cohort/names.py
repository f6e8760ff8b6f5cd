"""What the names of columns and of diagnoses suggest. The word lists are model-written."""

import re
from collections.abc import Iterable, Sequence

import pandas as pd

from mcidash.cohort.values import as_text, match_key

# Each word is matched against whole words of a column's name.
_SUBJECT = [
    "subject", "subj", "sub", "participant", "patient", "speaker", "ptid", "rid", "id", "name",
]  # fmt: skip
_OF_ID = {*_SUBJECT, "no", "nr", "num", "number", "code", "study"}
_OF_ROW = {"session", "visit", "recording", "conversation", "transcript", "file", "task", "row"}
LABEL = ["diagnosis", "dx", "label", "class", "status", "group", "normcog", "mci", "impaired"]
COVARIATE = ["age", "sex", "gender", "male", "female", "education", "educ", "edu"]
SITE = ["site", "centre", "center", "clinic", "scanner"]
_BOOKKEEPING = (
    r"(.* )?id|index|date|(session|visit|recording|conversation|task|trial|row)( no| num\w*)?"
)
_CLINICAL = ["mmse", "moca", "cdr", "cdrsb", "adas", "faq", "npi", "gds", "updrs"]
_ALSO_OF_MARKERS = {"label", "class", "status", "group"}  # as in "open class ratio"
_DATE = {"date", "day", "week", "month", "year", "wave"}
_UNIMPAIRED = {
    "nl", "nc", "cn", "cu", "hc", "h", "normal", "normcog", "control", "controls", "ctrl",
    "healthy", "unimpaired", "nondemented", "intact",
}  # fmt: skip
_MILD = {"mci", "amci", "namci", "emci", "lmci"}
_DEMENTIA = {"ad", "dementia", "demented", "alzheimer", "alzheimers", "probablead", "possiblead"}
_IMPAIRED = {
    *_MILD, *_DEMENTIA, "impaired", "impairment", "patient", "patients", "case", "cases", "pd", "p",
    "cind", "pdd", "dlb", "lbd", "ftd", "bvftd", "ppa", "vad", "converter", "converters",
    "progressor", "progressors", "decliner", "decliners",
}  # fmt: skip
_DENIED = re.compile(r"\b(?:no|non|not|without) (?:(?:cognitive(?:ly)?|mild|an?) )*(\w+)")
_YES_AND_NO = [("1", "0"), ("yes", "no"), ("y", "n"), ("true", "false")]


def words(name: str) -> list[str]:
    return re.findall(r"[a-z]+(?:\d+[a-z]+)*", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def named(columns: Iterable[str], wanted: list[str]) -> list[str]:
    """Columns whose name has one of the words: earlier words first, then shorter names."""
    ranked = sorted(((name, words(name)) for name in columns), key=lambda pair: len(pair[1]))
    return list(dict.fromkeys(name for word in wanted for name, own in ranked if word in own))


def is_bookkeeping(name: str) -> bool:
    return bool(re.fullmatch(_BOOKKEEPING, " ".join(words(name))))


def is_id(name: str) -> bool:
    own = words(name)
    return bool(own) and (own[-1] in ("id", "mrn") or set(own) <= _OF_ID)


def is_clinical(name: str, *, coded: bool) -> bool:
    """Named like a diagnosis, or like a score that diagnoses are made from."""
    labels = [word for word in LABEL if coded or word not in _ALSO_OF_MARKERS]
    return _is_about(name, [*labels, *_CLINICAL])


def is_when(name: str) -> bool:
    """Named like a date or a visit, and not like "words per day" or "task duration"."""
    own = set(words(name))
    return is_bookkeeping(name) or ("per" not in own and not own.isdisjoint(_DATE))


def lasting(columns: Iterable[str], covariates: Sequence[str]) -> list[str]:
    """The columns that are the same in all of a person's recordings."""
    plain = [name for name in columns if words(name) in (["sex"], ["gender"])]
    return list(dict.fromkeys([*plain, *named(covariates, [w for w in COVARIATE if w != "age"])]))


def describing(columns: Sequence[str]) -> list[str]:
    """The columns named like demographics, bookkeeping, a diagnosis or a clinical score."""
    telling = [*LABEL, *COVARIATE, *SITE, *_CLINICAL]
    return [name for name in columns if _is_about(name, telling) or is_bookkeeping(name)]


def _is_about(name: str, telling: list[str]) -> bool:
    own = words(name)  # a long name, such as "sex hormone binding globulin", is a marker's
    return len(own) <= 3 and not set(own).isdisjoint(telling)


def subject_column(table: pd.DataFrame) -> str | None:
    """A wrong guess would split one person's rows, so markers and recording ids are ruled out."""
    candidates = []
    for name in named(table, _SUBJECT):
        own, cells = set(words(name)), as_text(table[name])
        measured = cells.isna().any() or cells.str.fullmatch(r"-?\d*\.\d+(e.*)?").any()
        if own <= _OF_ID or not (measured or own & _OF_ROW):
            candidates.append(name)
    return min(
        candidates,
        key=lambda name: (not set(words(name)) <= _OF_ID, table[name].is_unique),
        default=None,
    )


def reads_as_impaired(text: str) -> bool | None:
    """None if the words do not say, as codes never do: in some studies 1 means normal."""
    said = " ".join(words(text))
    # What is denied counts only if nothing else does: "impaired, not MCI" is impaired.
    stated, denied = {*_DENIED.sub("", said).split(), match_key(text)}, {*_DENIED.findall(said)}
    for own, meant in ((stated, True), (denied, False)):
        well, ill = bool(own & _UNIMPAIRED), bool(own & _IMPAIRED)
        if well or ill:
            return None if well and ill else ill == meant
    return None


def is_reversed(column: str, impaired: Sequence[str], unimpaired: Sequence[str]) -> bool:
    """Whether the words say that those taken as impaired are the healthier."""
    first, second = ({*map(match_key, values)} for values in (impaired, unimpaired))
    for yes, no in _YES_AND_NO:
        if first | second == {yes, no}:
            # Only a name such as "is_healthy" says what 1 means. "control_vs_other" does not.
            plain = len(set(words(column)) - {"is", "has"}) == 1
            return plain and reads_as_impaired(column) == (no in first)
    ill, well = ({*map(reads_as_impaired, values)} for values in (impaired, unimpaired))
    milder = first <= _MILD and not second.isdisjoint(_DEMENTIA)
    healthy = False in ill and well != {False}
    return healthy or (True in well and True not in ill) or (milder and False not in well)
