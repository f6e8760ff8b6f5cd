"""Whose speech counts, and which subject they are. Where that is in doubt, the user decides."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict

from mcidash.errors import InputError, listing
from mcidash.transcripts.read import names
from mcidash.transcripts.read.labels import NO_LABEL, UNNAMED, Part, is_personal, part_of, plain
from mcidash.transcripts.transcript import Transcript

# Initials mean a part only beside their counterpart: the participant's, then the interviewer's.
_INITIALS = {"p": "idreqmtc", "a": "q", "r": "i", "s": "ie"}
# Model-written: what one person asks of another.
_ASKING = re.compile(
    r"\byour?\b(?! know| see| mean)[^.?!]{0,200}\?|(?:^|[.?!] )(?:\w+,? ){0,2}"
    r"(?:(?:can|could|do|did|have|are|were) you(?! know)|tell me)\b[^.?!]*\??",
    re.IGNORECASE,
)


class Rules(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    participant: tuple[str, ...] = ()  # the labels or roles that count, in any case
    everyone: bool = False  # every speaker is a subject
    subject_from: Literal["auto", "file", "prefix", "folder", "speaker"] = "auto"


class Assignment(NamedTuple):
    speaker: str
    subject: str


class ParticipantError(InputError):
    """`Rules.participant` or `Rules.everyone` would settle it."""


class SubjectError(InputError):
    """`Rules.subject_from` would settle it."""


@dataclass(frozen=True)
class Outline:
    """What `assign` needs of a transcript, without its text."""

    source: str
    conversation: str
    words: Mapping[str, int]  # by speaker, in order of appearance
    turns: Mapping[str, int]
    about: Mapping[str, Mapping[str, str]]
    sounds_like_dialogue: bool  # although it has one speaker

    @property
    def title(self) -> str:
        alone = self.conversation == PurePosixPath(self.source).stem
        return f'"{self.source}"' if alone else f'"{self.conversation}" in "{self.source}"'

    def fact(self, speaker: str, fact: str) -> str | None:
        return self.about.get(speaker, {}).get(fact)

    def part(self, speaker: str) -> Part | None:
        return part_of(self.fact(speaker, "role") or "") or part_of(speaker)


def outline(source_name: str, transcript: Transcript) -> Outline:
    words = Counter[str]()
    for utterance in transcript.utterances:
        words[utterance.speaker] += len(utterance.text.split())
    asked = (len(_ASKING.findall(utterance.text)) for utterance in transcript.utterances)
    dialogue = len(words) == 1 and (UNNAMED in words or sum(asked) > 1)
    turns = Counter(speaker for speaker, _ in groupby(it.speaker for it in transcript.utterances))
    return Outline(
        source_name, transcript.name, dict(words), dict(turns), transcript.about, dialogue
    )


def assign(
    outlines: Sequence[Outline], rules: Rules | None = None
) -> list[list[Assignment] | InputError]:
    """For each outline, who counts as which subject, or why the rules cannot tell.

    Give all outlines at once: what a file's name means depends on the others.
    """
    rules = rules or Rules()
    naming = _Naming(outlines, rules)
    results: list[list[Assignment] | InputError] = []
    for one in outlines:
        try:
            speakers = participants(one, rules)
            results.append([Assignment(it, naming.subject(one, it, speakers)) for it in speakers])
        except InputError as error:
            results.append(error.with_traceback(None))
    if rules.subject_from != "auto":
        return results
    return _without_merged(outlines, _without_split(outlines, results))


def participants(one: Outline, rules: Rules) -> list[str]:
    """The speakers who count. Unlike their subjects, these depend on no other transcript."""
    speakers = list(one.words)
    if not speakers:
        raise InputError(f"{one.title} holds no speech.")
    if rules.everyone:
        return speakers
    if rules.participant:
        wanted = {plain(label) for label in rules.participant}
        if chosen := [
            speaker
            for speaker in speakers
            if wanted & {plain(speaker), plain(one.fact(speaker, "role") or speaker)}
        ]:
            return chosen
        raise ParticipantError(
            f"In {one.title}, nobody is labelled {listing(rules.participant)}. Its speakers are "
            f"{listing(speakers)}. Add the participant's label."
        )
    if chosen := _evident(one):
        return chosen
    if one.sounds_like_dialogue and one.part(speakers[0]) != "interviewer":
        raise ParticipantError(
            f"{one.title} reads like a dialogue, but does not say who speaks when. Begin each turn "
            'with "Participant:" or "Interviewer:". If all of it is the participant\'s, name '
            f"{listing(speakers)} as the participant."
        )
    raise ParticipantError(
        f"{one.title} does not make clear who the participant is. Its speakers are "
        f"{listing(speakers)}. Name the participant's label, or count every speaker."
    )


def _evident(one: Outline) -> list[str]:
    speakers = list(one.words)
    # A header may declare a participant who never speaks; nobody else then stands in.
    declared = [it for it in {**one.words, **one.about} if one.part(it) == "participant"]
    if not _have_own_ids(one, speakers):  # the conversation is the subject's, who may go by that id
        declared = declared or [it for it in speakers if one.fact(it, "subject") == it]
    others = [speaker for speaker in speakers if one.part(speaker) is None]
    interviewed = any(one.part(speaker) == "interviewer" for speaker in speakers)
    if one.sounds_like_dialogue and not (declared and one.about):
        return []
    if declared:
        speaking = [speaker for speaker in declared if speaker in one.words]
        # One turn of "Participant:" beside a dialogue between "Jane" and "John" may be a heading.
        if not one.about and others and sum(one.turns[it] for it in speaking) == 1:
            return []
        return speaking if len(speaking) == 1 or _have_own_ids(one, speaking) else []
    if len(speakers) == 1:
        return others
    children = [speaker for speaker in others if one.fact(speaker, "role") == "Child"]
    if len(others) == 1 and (interviewed or children):
        return others
    if others == speakers and _have_own_ids(one, speakers):
        return speakers
    initials = {plain(speaker).rstrip("0123456789"): speaker for speaker in others}
    if len(initials) == len(others):
        for own, counterparts in _INITIALS.items():
            if own in initials and initials.keys() - {own} <= set(counterparts):
                return [initials[own]]
    return []


def _have_own_ids(one: Outline, speakers: list[str]) -> bool:
    return len({one.fact(speaker, "subject") for speaker in speakers} - {None}) == len(speakers)


class _Naming:
    def __init__(self, outlines: Sequence[Outline], rules: Rules) -> None:
        self._rule, self._several = rules.subject_from, len(outlines) > 1
        self._conversations = Counter(one.source for one in outlines)
        self._subjects, self._doubts = names.infer(
            one.source for one in outlines if not any(one.fact(it, "subject") for it in one.words)
        )

    def subject(self, one: Outline, speaker: str, counted: list[str]) -> str:
        if self._rule == "speaker":
            return speaker
        if self._rule != "auto":
            subject = self._as_told(one)
            return subject if len(counted) == 1 else f"{subject} {speaker}"
        if _have_own_ids(one, counted):
            return one.about[speaker]["subject"]
        if len(counted) > 1:
            if not self._several:
                return speaker
            raise SubjectError(
                f"Several speakers count in {one.title}: {listing(counted)}. If a label means the "
                "same person in every conversation, take the subject from the speaker. If each "
                "conversation has other people, take it from the file."
            )
        if self._conversations[one.source] > 1 or one.source not in self._subjects:
            raise SubjectError(
                f'Nothing says whose conversation {one.title} is. Give the table a "subject" '
                "column, or say where to take the subject from."
            )
        if other := self._doubts.get(one.source):
            raise _same_person(one, other)
        return self._subjects[one.source]

    def _as_told(self, one: Outline) -> str:
        path = PurePosixPath(one.source)
        if self._rule == "prefix":
            return re.split("(?<=.)[-_]", path.stem)[0]
        if self._rule == "file":
            whole = str(path.with_suffix(""))
            return whole if self._conversations[one.source] == 1 else f"{whole} {one.conversation}"
        if not path.parent.name:
            raise SubjectError(
                f"{one.title} is not in a subject's folder. Give the folder that holds one folder "
                "for each subject, or take the subject from elsewhere."
            )
        return path.parent.name


def _same_person(one: Outline, other: str, clue: str = "") -> SubjectError:
    return SubjectError(
        f'{one.title} and "{other}" may or may not be the same person{clue}. Say where to take '
        "the subject from: the file, the start of its name, its folder or the speaker."
    )


def _without_split(
    outlines: Sequence[Outline], results: list[list[Assignment] | InputError]
) -> list[list[Assignment] | InputError]:
    """Subjects who speak under one personal name may be one person."""
    named = [
        (at, row)
        for at, (one, rows) in enumerate(zip(outlines, results, strict=True))
        for row in (rows if isinstance(rows, list) else ())
        if is_personal(row.speaker)
        and row.speaker not in (NO_LABEL, UNNAMED)
        and not one.fact(row.speaker, "subject")
        and one.fact(row.speaker, "role") not in (row.speaker, "Child")
    ]
    sources = defaultdict[str, dict[str, str]](dict)  # by name, then by subject
    for at, row in named:
        sources[plain(row.speaker)][row.subject] = outlines[at].source
    results = results.copy()
    for at, row in named:
        others = (it for own, it in sources[plain(row.speaker)].items() if own != row.subject)
        if other := next(others, None):
            results[at] = _same_person(outlines[at], other, f': "{row.speaker}" speaks in both')
    return results


def _without_merged(
    outlines: Sequence[Outline], results: list[list[Assignment] | InputError]
) -> list[list[Assignment] | InputError]:
    """An id that is a man's in one file and a woman's in another may be two people's."""
    sexes = defaultdict(set)
    for one, rows in zip(outlines, results, strict=True):
        for row in rows if isinstance(rows, list) else ():
            sexes[row.subject].add((one.fact(row.speaker, "sex") or "")[:1].casefold())
    mixed = {subject for subject, seen in sexes.items() if {"m", "f"} <= seen}

    def checked(one: Outline, rows: list[Assignment]) -> list[Assignment] | InputError:
        if clashing := [row.subject for row in rows if row.subject in mixed]:
            return SubjectError(
                f"Subject {listing(clashing)} of {one.title} is male in one conversation and "
                "female in another. Correct that, or say where to take the subject from."
            )
        return rows

    return [
        checked(one, rows) if isinstance(rows, list) else rows
        for one, rows in zip(outlines, results, strict=True)
    ]
