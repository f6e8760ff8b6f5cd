"""Who speaks in which conversation, who counts, and as which subject: for the user to correct."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath

import pandas as pd

from mcidash.cohort.values import as_text
from mcidash.errors import InputError, listing
from mcidash.transcripts.models import Progress
from mcidash.transcripts.read import formats, who
from mcidash.transcripts.read.sources import Source

KEY = ["file", "conversation", "speaker"]
FACTS = ["age", "sex", "group"]
EDITABLE = ["counts", "subject", *FACTS]
_ANSWERS = {
    "true": True,
    "yes": True,
    "1": True,
    "false": False,
    "no": False,
    "0": False,
    "": False,
}


def survey(sources: Sequence[Source], progress: Progress) -> tuple[list[who.Outline], list[str]]:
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
    return pd.DataFrame(lines, columns=[*KEY, "words", *EDITABLE, "doubt"])


def corrected(roster: pd.DataFrame, edited: pd.DataFrame) -> pd.DataFrame:
    """With the user's version of it, which a spreadsheet may have reordered and cut short."""
    if missing := [name for name in (*KEY, "counts", "subject") if name not in edited]:
        raise InputError(f"The corrected list lacks the column(s) {listing(missing)}.")
    edited = edited.astype("str").fillna("").apply(lambda column: column.str.removeprefix("'"))
    answers = edited.counts.str.strip().str.lower()
    if len(odd := answers[~answers.isin(_ANSWERS)]):
        raise InputError(f'Column "counts" takes True or False, not {listing(odd.unique())}.')
    edited = edited.assign(counts=answers.map(_ANSWERS)).set_index(KEY)
    roster = roster.set_index(KEY)
    if len(odd := edited.index[edited.index.duplicated() | ~edited.index.isin(roster.index)]):
        raise InputError(
            f"The corrected list has {listing(map(' / '.join, odd), 3)} twice, or the transcripts "
            "have no such file, conversation and speaker. Leave those three columns as they were."
        )
    changed = [name for name in EDITABLE if name in edited]
    roster.loc[edited.index, changed] = edited[changed]
    return roster.reset_index()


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
