"""Who speaks in which conversation, who counts, and as which subject: for the user to correct."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath

import pandas as pd

from mcidash.cohort.values import as_text, match_key
from mcidash.errors import InputError, listing
from mcidash.evaluate.parallel import Report
from mcidash.transcripts.read import formats, who
from mcidash.transcripts.read.sources import Source

KEY = ["file", "conversation", "speaker"]
FACTS = ["task", "age", "sex", "group"]
EDITABLE = ["counts", "subject", *FACTS]
_SEVERAL = 3
_ANSWERS = {
    "true": True,
    "yes": True,
    "1": True,
    "false": False,
    "no": False,
    "0": False,
    "": False,
}


def survey(sources: Sequence[Source], progress: Report) -> tuple[list[who.Outline], list[str]]:
    """The conversations, and what is wrong with each file that cannot be read."""
    outlines, problems = [], []
    for done, source in enumerate(sources):
        progress("Reading the transcripts", done, len(sources))
        try:
            outlines += [who.outline(source.name, each) for each in formats.read(source)]
        except InputError as error:
            problems.append(str(error))
    progress("Reading the transcripts", len(sources), len(sources))
    return outlines, problems


def propose(outlines: Sequence[who.Outline], rules: who.Rules) -> pd.DataFrame:
    """A row for each speaker of each conversation. Where `doubt` says why, nobody counts yet."""
    lines = []
    for outline, found in zip(outlines, who.assign(outlines, rules), strict=True):
        doubt = str(found) if isinstance(found, InputError) else ""
        subjects = {} if isinstance(found, InputError) else {a.speaker: a.subject for a in found}
        for speaker, words in outline.words.items():
            facts = (outline.fact(speaker, fact) or "" for fact in FACTS)
            known = outline.source, outline.conversation, speaker, words
            lines.append((*known, speaker in subjects, subjects.get(speaker, ""), *facts, doubt))
    roster = pd.DataFrame(lines, columns=[*KEY, "words", *EDITABLE, "doubt"])
    # Folders that several subjects each have several of, such as cookie and fluency, are tasks.
    folder = roster.file.map(lambda name: PurePosixPath(name).parent.name)
    spread = folder[roster.counts.astype(bool)].groupby(roster.subject).nunique()
    return roster.assign(task=folder) if (spread > 1).sum() >= _SEVERAL else roster


def carried_over(edited: pd.DataFrame, old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """A new proposal, with the cells that the user had changed in the old one."""
    return new.assign(**{n: new[n].mask(edited[n] != old[n], edited[n]) for n in EDITABLE})


def corrected(roster: pd.DataFrame, edited: pd.DataFrame) -> pd.DataFrame:
    """With the user's version of it, which a spreadsheet may have sorted and robbed of zeros."""
    edited = edited.rename(columns=str.casefold)
    if missing := [name for name in (*KEY, "counts", "subject") if name not in edited]:
        raise InputError(f"The corrected list lacks the column(s) {listing(missing)}.")
    edited = edited.astype("str").fillna("").apply(lambda column: column.str.removeprefix("'"))
    answers = edited.counts.str.strip().str.lower()
    if len(odd := answers[~answers.isin(_ANSWERS)]):
        raise InputError(f'Column "counts" takes True or False, not {listing(odd.unique())}.')
    places = {key: place for place, key in enumerate(_keys(roster))}
    found = pd.Series([places.get(key) for key in _keys(edited)], edited.index)
    if len(odd := edited.file[found.isna() | found.duplicated()]):
        raise InputError(
            f"A row for {listing(odd, 3)} is in the corrected list twice, or names a conversation "
            "or speaker that the transcripts lack. Leave the first three columns as they were."
        )
    spelling = {match_key(id_): id_ for id_ in roster.subject if id_.isdigit()}
    subject = edited.subject.map(lambda id_: spelling.get(match_key(id_), id_))
    edited = edited.assign(counts=answers.map(_ANSWERS), subject=subject).set_axis(found)
    changed = [name for name in EDITABLE if name in edited]
    roster = roster.assign(
        counts=False, doubt='"' + roster.file + '" is not in the corrected list.'
    )
    roster.loc[edited.index, [*changed, "doubt"]] = edited[changed].assign(doubt="")
    return roster


def _keys(roster: pd.DataFrame) -> list[tuple[str, ...]]:
    return [
        (row.file, match_key(row.conversation), match_key(row.speaker))
        for row in roster.itertuples()
    ]


def doubts(roster: pd.DataFrame) -> list[str]:
    """Why conversations in which nobody counts are left out."""
    settled = roster.groupby(KEY[:2]).counts.transform("any")
    return [doubt for doubt in roster.doubt[~settled].unique() if doubt]


def counted(roster: pd.DataFrame) -> pd.DataFrame:
    """The rows of the marker table, each with a `name` that is unique and safe for a file."""
    rows = roster[roster.counts].reset_index(drop=True)
    rows["subject"] = rows.subject.str.strip()
    if len(blank := rows[as_text(rows.subject).isna()]):
        raise InputError(f"Give a subject to whoever counts in {listing(blank.file.unique())}.")
    parts = {
        "file": rows.file.map(lambda name: PurePosixPath(name).stem),
        "conversation": rows.conversation.where(_several(rows, ["file"], "conversation"), ""),
        "speaker": rows.speaker.where(_several(rows, KEY[:2], "speaker"), ""),
    }
    names, seen = [], Counter[str]()
    for words in zip(*parts.values(), strict=True):
        name = re.sub(r"[^\w-]+", "_", " ".join(filter(None, words)))[:100]
        seen[name.casefold()] += 1
        names.append(name + f"~{seen[name.casefold()]}" * (seen[name.casefold()] > 1))
    return rows.assign(name=names)


def _several(rows: pd.DataFrame, within: list[str], column: str) -> pd.Series:
    return rows.groupby(within)[column].transform("nunique") > 1
