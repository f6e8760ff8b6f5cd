"""A table with a row for each utterance. The lists of column names are model-written."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby
from statistics import median

import pandas as pd

from mcidash.cohort.read import UNNAMED
from mcidash.cohort.values import as_text
from mcidash.errors import InputError, listing
from mcidash.transcripts.read import dialogue
from mcidash.transcripts.read.labels import NO_LABEL, is_personal, part_of, plain
from mcidash.transcripts.read.speech import cleaned, seconds
from mcidash.transcripts.transcript import Transcript, Utterance

_UNIT = "(?:time)?(?:s|secs?|seconds|ms)?"
# Names in lower case and without punctuation. Of several columns that fit, the earlier name wins.
_COLUMNS = {
    "text": "text asr transcript transcription utterance utterancetext speech content sentence "
    "dialogue words response value",
    "speaker": "speaker speakerlabel speakername spk spkr who talker",
    "role": "role speakerrole",
    "speaker_id": "speakerid",
    "subject": "subject subjectid subj subjid subid tssubid participantid patientid personid pid "
    "participant patient",
    "start": f"st start{_UNIT} begin{_UNIT} onset{_UNIT} tmin timestamp time",
    "end": f"et end{_UNIT} stop{_UNIT} offset{_UNIT} tmax",
    "age": "age",
    "sex": "sex gender",
    "group": "group diagnosis dx",
}
_CONVERSATION = re.compile(
    "(?:conversation|conv|session|visit|interview|meeting|recording|doc|document|file|task|date)"
    "(?:id|name|number|no|date)?|(?:transcript|dialogue)id"
)
_COUNTER = re.compile(r"unnamed\d+|index|line|row|turn|uttid|utteranceid|duration|confidence")
_SLOWEST = 20  # seconds for a word; beyond it, times are in milliseconds

Row = dict[str, str]


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _columns(names: Iterable[str]) -> dict[str, str]:
    """The column that serves each purpose."""
    names, found = list(names), {}
    for purpose, patterns in _COLUMNS.items():
        fits = (name for it in patterns.split() for name in names if re.fullmatch(it, _key(name)))
        if name := next(fits, None):
            found[purpose] = name
    return found


def is_header(line: str) -> bool:
    """Whether a line of a text file or a document names the columns of a table."""
    found = _columns(re.split("[\t,;]", line[:500]))
    return "text" in found and len(found) > 1


def is_authors_layout(table: pd.DataFrame) -> bool:
    return {"role", "asr"} <= set(map(_key, table.columns))


def read(table: pd.DataFrame, name: str, subject: str = "") -> list[Transcript]:
    """One transcript for each conversation. `subject` serves where no column names one."""
    columns = _columns(table.columns)
    if "text" not in columns:
        raise InputError(
            f'No column holds the speech: there are {listing(table.columns)}. Name it "text".'
        )
    table = _as_text(table, columns)
    keys = [column for column in table.columns if _CONVERSATION.fullmatch(_key(column))]
    _find_speakers(table, columns, keys)
    cells = {purpose: table[column].tolist() for purpose, column in columns.items()}
    for purpose in ("speaker", "role", "speaker_id"):
        if purpose in cells:  # spreadsheets name a speaker once, on the first of their rows
            cells["label"] = cells.get("label") or _filled(cells[purpose])
    rows = [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)]

    occasions = defaultdict(list)
    for row, *key in zip(rows, *(_filled(table[key].tolist()) for key in keys), strict=True):
        occasions[tuple(key)].append(row)
    conversations = [
        (" ".join(filter(None, (owner, *occasion))), owner or subject, own)
        for occasion, some in occasions.items()
        for owner, own in _by_subject(some).items()
    ]
    return [
        _transcript(own, title if len(conversations) > 1 else name, owner)
        for title, owner, own in sorted(conversations, key=lambda one: one[1])
    ]


def _as_text(table: pd.DataFrame, columns: dict[str, str]) -> pd.DataFrame:
    """With blanks as "", and without copied rows. Only a time shows that a row is a copy."""
    # In speech, "na" and "null" are words; and NA may be a speaker's initials.
    blanks = {columns["text"]: ["NA", "#N/A", "#NAME?"], columns.get("speaker"): ["#N/A"]}
    table = pd.DataFrame(
        {
            name: cells.astype("str").mask(cells.isin(blanks[name]))
            if name in blanks
            else as_text(cells)
            for name, cells in table.items()
        }
    )
    if {"start", "end"} <= columns.keys():
        start, end = table[columns["start"]], table[columns["end"]]
        timed = start.notna() & end.notna() & (start != end)
        keys = [name for name in table if not name.startswith(UNNAMED)]
        table = table[~(timed & table.ffill().duplicated(keys))]
    return table.fillna("")


def _find_speakers(table: pd.DataFrame, columns: dict[str, str], keys: list[str]) -> None:
    """Without a column known by its name, speakers are in one that holds roles, or in none."""
    if columns.keys() & {"speaker", "role", "speaker_id"}:
        return
    for column in table.columns.drop(columns["text"]):
        if any(part_of(label) == "interviewer" for label in table[column].unique()[:20]):
            columns["speaker"] = column
            if columns.get("subject") == column:
                del columns["subject"]
            return
    others = table.columns.drop([*columns.values(), *keys])
    if unknown := [column for column in others if not _COUNTER.fullmatch(_key(column))]:
        raise InputError(
            f"No column is known to say who speaks. If it is one of {listing(unknown)}, name it "
            '"speaker". If these columns do not say so, remove them.'
        )


def _filled(cells: list[str]) -> list[str]:
    """Each blank takes the value above it."""
    above = ""
    return [above := cell or above for cell in cells]


def _runs(values: Iterable[str]) -> int:
    return sum(1 for _ in groupby(values))


def _by_subject(rows: list[Row]) -> dict[str, list[Row]]:
    """A subject column says whose conversation a row is part of, or else who speaks in it."""
    named = [row for row in rows if row.get("subject")]
    if not named:
        return {"": rows}
    subjects = {row["subject"] for row in named}
    pairs = {(row["subject"], plain(row.get("label", ""))) for row in named}
    taking_turns = _runs(row["subject"] for row in named) > len(subjects)
    if taking_turns and len(pairs) == len(subjects) and "label" in rows[0]:
        return {"": [row | {"speaker_id": row["subject"], "personal": "yes"} for row in rows]}
    groups = defaultdict(list)
    for row, subject in zip(rows, _filled([row["subject"] for row in rows]), strict=True):
        groups[subject or named[0]["subject"]].append(row)
    return groups


def _transcript(rows: list[Row], name: str, subject: str) -> Transcript:
    times = _times(rows)
    if "label" not in rows[0]:
        lines = [
            dialogue.Line(line, *time)
            for row, time in zip(rows, times, strict=True)
            for line in row["text"].splitlines()
        ]
        said = dialogue.utterances(lines)
        return Transcript(name, said, {one.speaker: _facts(rows[0], subject) for one in said})

    ids, spelling = defaultdict[str, set[str]](set), dict[str, str]()
    for row in rows:
        row["label"] = spelling.setdefault(plain(row["label"]), row["label"]) or NO_LABEL
        ids[row["label"]].update(filter(None, [row.get("speaker_id")]))
    utterances, about = [], defaultdict[str, Row](dict)
    for row, time in zip(rows, times, strict=True):
        speaker = row["label"]
        if len(ids[speaker]) > 1:  # several people under one label
            row["role"], speaker = row.get("role") or speaker, row["speaker_id"] or NO_LABEL
        about[speaker] = _facts(row, subject) | about[speaker]
        utterances.append(Utterance(speaker, row["text"], *time))
    one_after_another = _runs(one.speaker for one in utterances) == len(about)
    if one_after_another and all(one.start is not None for one in utterances):
        utterances.sort(key=lambda one: one.start or 0)
    return Transcript(name, cleaned(utterances), dict(about))


def _facts(row: Row, subject: str) -> Row:
    own = row.get("speaker_id", "")
    facts = {fact: row.get(fact, "") for fact in ("role", "age", "sex", "group")}
    facts["subject"] = subject or (own if own and ("personal" in row or is_personal(own)) else "")
    return {fact: value for fact, value in facts.items() if value}


def _times(rows: list[Row]) -> list[tuple[float | None, float | None]]:
    times = [(seconds(row.get("start", "")), seconds(row.get("end", ""))) for row in rows]
    paces = [
        (end - start) / (row["text"].count(" ") + 1)
        for row, (start, end) in zip(rows, times, strict=True)
        if start is not None and end is not None
    ]
    if paces and median(paces) > _SLOWEST:
        return [(start and start / 1000, end and end / 1000) for start, end in times]
    return times
