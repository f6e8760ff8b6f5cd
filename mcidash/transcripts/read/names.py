"""The subjects that the names of files and folders stand for. The lists are model-written."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import NamedTuple

_GAP = "[-_ .]"
_VISIT = "visit|session|sess?|week|wk|wave|day|month|year|time|timepoint|part|round|take|followup"
_TASK = (
    "interview|consultation|conversation|recording|transcripts?|meeting|call|chat|audio|file|task"
    "|sample|cookie|fluency|recall|sentence|picture|story|baseline|pre|post|zoom|gmt|data|text"
)
_GROUP = "controls?|patients?|healthy|dementia|mci|nl|nc|hc|cn|ad|cases?|group|site|cohort|batch"
_PERSON = "participant|patient|subject|subj?|simulated|person|speaker|pt|id|p|s"
_DATE = rf"(?:19|20)\d\d{_GAP}?[01]\d{_GAP}?[0-3]\d|\d\d?{_GAP}\d\d?{_GAP}(?:19|20)\d\d"
_BATCH = rf"(?:site|group|cohort|batch){_GAP}?\d+"
_OCCASION = rf"(?:{_VISIT}){_GAP}?\d+|[vt]\d(?!\d)|gmt\d{{8}}-\d{{6}}|{_DATE}"


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_DEMENTIABANK = _pattern(r"(\d+)-\d\d?[a-z]?\.cha")
_PERSON_ID = _pattern(rf"(?:{_PERSON}){_GAP}?\d+")
_ANONYMOUS = _pattern(rf"(?:(?:{_VISIT}|{_TASK}|{_GROUP}|{_PERSON})(?![a-z])|[\W\d_])*")
_SAME_PERSON = _pattern(rf"(?:{_OCCASION}|{_TASK}|followup|{_GAP})*")
_AFTER_ID = _pattern(rf"(?:{_SAME_PERSON.pattern}(?<!\d)\d(?!\d))?{_SAME_PERSON.pattern}")
_OTHER_PEOPLE = _pattern(rf"(?<![a-z])(?:(?:{_GROUP})(?![a-z])|{_PERSON_ID.pattern})")
_WITH_PERSON = _pattern(rf"(?:(.*?){_GAP})??({_PERSON_ID.pattern})(?:{_GAP}(.*))?")
_WITH_OCCASION = _pattern(rf"(.+?){_GAP}+({_OCCASION}){_SAME_PERSON.pattern}")
_ID_AND_REST = _pattern(rf"(\D*\d[^\W_]*){_GAP}+(.+)")
_LONG_ID = _pattern(r"(?!(?:19|20)\d\d$)(?:\d+|.*\d\d.*)")  # not a year, nor "room2"
_NO_ID = _pattern(rf"(?:{_OCCASION}|{_BATCH})(?![^\W_]){_GAP}*(.*)")
_ASIDE = _pattern(rf"(?<![a-z])(?:{_OCCASION}|(?:{_TASK}|follow{_GAP}?up)(?![a-z]))")


class _Reading(NamedTuple):
    subject: str
    # Files of different subjects with the same kin may be one person's after all.
    kin: str | None = None
    anywhere: bool = False  # the id means the same person in every folder


def authors_subject(stem: str) -> str:
    """The subject in `<subject>_<anything>`, or "" if the name begins as "interview_01" does."""
    prefix = stem.partition("_")[0]
    is_id = prefix.isdigit() or _PERSON_ID.fullmatch(prefix) or not _ANONYMOUS.fullmatch(prefix)
    return prefix if is_id and not _NO_ID.fullmatch(stem) else ""


def infer(names: Iterable[str]) -> tuple[dict[str, str], dict[str, str]]:
    """Each file's subject; and for a file in doubt, another that may be the same person's."""
    paths = {name: PurePosixPath(name) for name in names}
    endings = Counter(ending for _, ending in {_halves(path.stem) for path in paths.values()})
    readings = {name: _reading(path, endings) for name, path in paths.items()}
    spelling: dict[str, str] = {}
    subjects = {
        name: spelling.setdefault(reading.subject.casefold(), reading.subject)
        for name, reading in readings.items()
    }
    # Files that share a key must agree on its value.
    clues = defaultdict[tuple[str, ...], dict[str, str]](dict)
    forms = {subject: {_pieces(subject), _core(subject)} for subject in subjects.values()}
    known = set().union(*forms.values())
    for name, (_, kin, anywhere) in readings.items():
        starts = (it[: last + 1] for it in forms[subjects[name]] for last in range(len(it)))
        for start in sorted(filter(known.__contains__, starts)):  # "001" and "001-1_corrected"
            clues[("start", *start)][name] = subjects[name]
        if kin is not None:
            clues[("kin", *_pieces(kin))][name] = subjects[name]
        if not anywhere:
            folders = [part for part in paths[name].parts[:-1] if not _SAME_PERSON.fullmatch(part)]
            clues["place", subjects[name]][name] = "/".join(folders)
    doubts = {}
    for values in clues.values():
        examples = list({value: name for name, value in values.items()}.items())[:2]
        if len(examples) > 1:
            for name, own in values.items():
                doubts[name] = next(other for value, other in examples if value != own)
    return subjects, doubts


def _pieces(text: str) -> tuple[str, ...]:
    """Words and numbers, so that "P01" and "p_1" are alike."""
    return tuple(it.lstrip("0") or "0" for it in re.findall(r"\d+|[^\W\d_]+", text.casefold()))


def _core(subject: str) -> tuple[str, ...]:
    """What tells a subject from others: no visit or task, and nothing after a full name."""
    if _ANONYMOUS.fullmatch(subject):
        return _pieces(subject)
    pieces = _pieces(_ASIDE.sub(" ", subject))
    return pieces if any(map(_ANONYMOUS.fullmatch, pieces[:2])) else pieces[:2]


def _halves(stem: str) -> tuple[str, str]:
    first, *rest = re.split(_GAP, stem.casefold(), maxsplit=1)
    return first, "".join(rest)


def _reading(path: PurePosixPath, endings: Counter[str]) -> _Reading:
    stem, folders = path.stem, path.parts[:-1]
    if found := _DEMENTIABANK.fullmatch(path.name):
        return _Reading(found[1], anywhere=True)
    if folder := next(filter(_PERSON_ID.fullmatch, reversed(folders)), None):
        place = folders[: folders.index(folder)]
        # The same id below "MCI" and below "NL" may be two people.
        return _Reading(folder, anywhere=all(map(_SAME_PERSON.fullmatch, place)))
    if found := _WITH_PERSON.fullmatch(stem):  # "P01_02", "baseline_P01"
        before, person, after = found.groups("")
        if _SAME_PERSON.fullmatch(before) and not _OTHER_PEOPLE.search(after):
            return _Reading(person, kin=person)
    if _SAME_PERSON.fullmatch(stem):  # "visit2"
        return _Reading(stem, kin="")
    if found := _NO_ID.fullmatch(stem):  # "day1_consultation01", "visit2_alice"
        rest = found[1]
        counted = _ANONYMOUS.fullmatch(rest) and not _PERSON_ID.match(rest) and not rest.isdigit()
        return _Reading(stem, _own_folder(folders) if counted else rest)
    if found := _WITH_OCCASION.fullmatch(stem):  # "alice_visit2", but not "clinic_2024-03-01"
        before, occasion = found.groups()
        named = not (_ANONYMOUS.fullmatch(before) or occasion[0].isdigit())
        if named or re.search(r"\d", before):
            return _reading(path.with_stem(before), endings)
        return _Reading(stem, kin=before)
    if found := _ID_AND_REST.fullmatch(stem):  # "017_cookie", but not "2024_smith"
        head, rest = found.groups()
        return _Reading(
            head if _LONG_ID.fullmatch(head) and _AFTER_ID.fullmatch(rest) else stem, head
        )
    return _Reading(stem, _kin(stem, folders, endings))


def _kin(stem: str, folders: tuple[str, ...], endings: Counter[str]) -> str | None:
    """What a name that stands for a subject of its own might share with that person's others."""
    if _ANONYMOUS.fullmatch(stem) and not re.fullmatch(r"\d{3,}", stem):  # "interview_01"
        return _own_folder(folders)
    if found := re.fullmatch(rf"(.*\d)[a-z]|(.+?){_GAP}+\(?\d+\)?", stem, re.IGNORECASE):
        return found[1] or found[2]  # "adler01a", "alice_2"
    first, ending = _halves(stem)
    has_digit = re.search(r"\d", stem)
    is_shared = endings[ending] > 1 or _SAME_PERSON.fullmatch(ending)
    if ending and (is_shared or has_digit) and not _ANONYMOUS.fullmatch(first):
        return first  # "alice_recall"
    return stem if has_digit else _own_folder(folders) or stem


def _own_folder(folders: tuple[str, ...]) -> str | None:
    """The folder, if it could be one person's."""
    named = [it for it in folders if it.isdigit() or not _ANONYMOUS.fullmatch(it)]
    return "/".join(named) or None
