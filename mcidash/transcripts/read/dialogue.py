"""Lines of text, with or without speakers' labels, as utterances. The lists are model-written."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from mcidash.errors import InputError, listing
from mcidash.transcripts.read.labels import NO_LABEL, UNNAMED, is_numbered, part_of, plain
from mcidash.transcripts.read.speech import CLOCK, cleaned, seconds, spoken
from mcidash.transcripts.transcript import MOST_WORDS_PER_MARK, Utterance


class Line(NamedTuple):
    text: str
    start: float | None = None
    end: float | None = None
    speaker: str | None = None
    wrapped: bool = False  # a later line of one subtitle


_STAMP = rf"[\[(]?(?P<start>{CLOCK})(?:\s*(?:-->|[-–\t])\s*(?P<end>{CLOCK}))?[\])]?"
_NAME = r"(?P<name>[^\W_][^:\t\[\]?!]{0,99}?)"
_SAID = r"\s*(?P<text>.*)"
_COLON = r"(?:\*\*)? ?(?::(?!//|(?<=\d:)\d\d)(?:\*\*)?|\t)"
_LAYOUTS = [
    re.compile(rf"(?:>>\s*|[-–—]\s*|\*\*?|\d+(?:[.)]\s+|\t(?=[^\t]+\t)))?{layout}")
    for layout in (
        rf"{_STAMP}[\s-]+{_NAME}{_COLON}{_SAID}",
        rf"{_NAME}:?\s+{_STAMP}(?::|\t|$|(?<=[\])])){_SAID}",
        rf"\[{_NAME}\]\s+{_STAMP}{_SAID}",
        rf"{_NAME}{_COLON}{_SAID}",
        rf"\[{_NAME}\]:{_SAID}",
    )
]
# Ordinary speech and events have these shapes too, so the label must be beyond doubt.
_LOOSE_LAYOUTS = [
    re.compile(rf"(?:{_STAMP}\s+)?{layout}")
    for layout in (rf"[\[(]{_NAME}[\])]{_SAID}", rf"{_NAME}\s[-–—]\s{_SAID}", _NAME)
]
_TIMED = re.compile(rf"{_STAMP}(?:$|\t|(?<=[\])])|(?<=:\d\d:\d\d)\s){_SAID}")
_BLANKS = re.compile(r"\s+")
_INNER_LABEL = re.compile(r"(?<=[.?!]) (?=([A-Z]\w{0,20}(?: \d+)?): )")
_TURN_MARK = re.compile(r">>|[-–—]\s*[^\W\d]")
_FINISHED = re.compile(r"[.?!][\"']?$")
_SENTENCE_END = re.compile(r"[.?!](?!\w)")
_HEADING = re.compile(
    r"(?:[\w-]+ )?(?:date|time|duration|length|location|place|site|title|id|number|file|filename"
    r"|name|age|sex|gender|diagnosis|group|notes?|comments?|transcriber|transcribed by|speakers"
    r"|participants|attendees|keywords|study|project|session|visit|task|recording|transcript)",
    re.IGNORECASE,
)
_NOTES = re.compile(
    r"[\W_]{0,9}(?P<title>(?:[\w'’-]+ ){0,2}"
    r"(?i:notes?|comments?|observations?|impressions?|assessment|diagnosis|summary))"
    r"[*_=#\]) -]*(?:[:\t]\**(?P<text>.*))?"
)
# A full name or an id, perhaps with particulars: "Mary Smith, female, aged 78".
_PARTICULARS = re.compile(r"(?:[A-Z][\w.'-]+(?: [A-Z][\w.'-]*)+|[A-Za-z-]*\d+)(?: ?[,;(].*)?")
_BOILERPLATE = re.compile(
    r".{1,60} (?:started|stopped) transcription|transcribed by .{1,60}|page \d+(?: of \d+)?"
    r"|(?-i:(?:[A-Z]\S* ){1,5})(?:joined|left) the meeting"
    r"|\W*end of (?:the )?(?:transcript|recording|interview|audio|file)\W*",
    re.IGNORECASE,
)
_ORDINARY = re.compile(
    r"\b(?:i|you|he|she|it|we|they|my|the|this|that|there|here|what|is|was|are|were|and|but|or"
    r"|at|to|of|in|on|about|around|until|by|like|then|now|said|says|say|asked|told|thought|goes"
    r"|look|listen|well|okay|ok|yes|yeah|no|oh|um|uh|right|anyway|remember|honestly|actually"
    r"|first|second|third|next|finally|one|two|three|things?|example|problem|reason|step"
    r"|today|yesterday|morning|evening|breakfast|lunch|dinner"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b",
    re.IGNORECASE,
)


def utterances(lines: Sequence[Line]) -> tuple[Utterance, ...]:
    """A line with no label continues the speaker before it."""
    lines = [line._replace(text=_BLANKS.sub(_one_blank, line.text).strip()) for line in lines]
    lines = [line for line in lines if line.text and not _BOILERPLATE.fullmatch(line.text)]
    lines = _labelled([turn for line in lines for turn in _run_together(line)])
    turns = list(_turns(_with_mistyped_labels(_without_notes(_without_particulars(lines)))))
    # What comes before the first label is a title, unless it is most of the text.
    opening = sum(len(turn.text) for turn, _ in turns if turn.speaker == NO_LABEL)
    if 2 * opening < sum(len(turn.text) for turn, _ in turns):
        turns = [(turn, wrapped) for turn, wrapped in turns if turn.speaker != NO_LABEL]
    elif sum(bool(_TURN_MARK.match(turn.text)) for turn, _ in turns) > 1:
        turns = [
            (turn._replace(speaker=UNNAMED) if turn.speaker == NO_LABEL else turn, wrapped)
            for turn, wrapped in turns
        ]
    return cleaned(_sentences(turns))


def _one_blank(blanks: re.Match[str]) -> str:
    return "\t" if "\t" in blanks[0] else " "


def _is_certain(name: str) -> bool:
    return part_of(name) is not None or is_numbered(name)


def _run_together(line: Line) -> Iterator[Line]:
    """A paragraph may hold several turns."""
    cuts = [found.end() for found in _INNER_LABEL.finditer(line.text) if _is_certain(found[1])]
    if cuts and line.text[: cuts[0]].rstrip(". ").isdigit():  # a line's number is no turn
        del cuts[0]
    for start, end in pairwise([0, *cuts, len(line.text)]):
        yield line._replace(text=line.text[start:end], speaker=None if start else line.speaker)


def _may_be_name(name: str) -> bool:
    words = re.sub(r"\(.*\)", "", name).split()
    ordinary = [word for word in words if _ORDINARY.fullmatch(word.strip(".,").split("'")[0])]
    if ordinary:  # "Dr. Lin He", but neither "I told Mary" nor "On Monday"
        return len(name) == 1 or (ordinary != words and not any(map(str.islower, words)))
    return len(words) <= 5 or _is_titled(name)


def _may_be_label(name: str) -> bool:
    return _is_certain(name) or _may_be_name(name) or bool(_HEADING.fullmatch(name))


def _candidate(line: Line, after_time: bool) -> Line | None:
    """The line as it reads if it begins with a label."""

    def split(found: re.Match[str]) -> Line:
        fields = found.groupdict("")
        start, end = seconds(fields.get("start", "")), seconds(fields.get("end", ""))
        times = (line.start, line.end) if start is None else (start, end)
        return Line(fields.get("text", ""), *times, " ".join(fields["name"].split()))

    text = line.text
    fits = list(filter(None, (layout.fullmatch(text) for layout in _LAYOUTS)))
    for found in fits:
        if _may_be_label(found["name"]):
            return split(found)
    for found in filter(None, (layout.fullmatch(text) for layout in _LOOSE_LAYOUTS)):
        name = found["name"]
        bare = name[0].isupper() and name[-1] not in ".,"
        named = (after_time or found["start"]) and name.istitle() and _may_be_name(name)
        if bare and (_is_certain(name) or (named and text.endswith(name))):
            return split(found)
    return split(fits[0]) if fits else None


def _taking_turns(names: list[str]) -> set[str]:
    """Whatever its words, a prefix is a label if it recurs and parts two turns of one speaker."""
    names = [name for name in names if name and not _HEADING.fullmatch(name)]
    counts, runs = Counter(names), [name for name, _ in groupby(names)]
    return {
        name
        for before, name, after in zip(runs, runs[1:], runs[2:], strict=False)
        if counts[name] > 1 and before == after and _may_be_label(before)
    }


def _labelled(lines: list[Line]) -> list[Line]:
    """Take off the labels. One that is no known role must recur, or stand where labels do."""
    candidates = [
        None if line.speaker else _candidate(line, re.fullmatch(_STAMP, above.text) is not None)
        for above, line in pairwise([Line(""), *lines])
    ]
    names = [found.speaker if found and found.speaker else "" for found in candidates]
    taking_turns = _taking_turns(names)
    names = [
        name if name and (name in taking_turns or _may_be_label(name)) else "" for name in names
    ]
    candidates = [found if name else None for found, name in zip(candidates, names, strict=True)]
    counts = Counter(plain(name) for name in names if name and not _HEADING.fullmatch(name))
    sure = {name for name in names if counts[plain(name)] > 1 or _is_certain(name)}
    has_labels = bool(sure) or counts.total() > len(lines) / 2
    has_labels |= any(found and not found.text and found.start is not None for found in candidates)
    result, spelling = [], dict[str, str]()
    for line, found, name in zip(lines, candidates, names, strict=True):
        is_heading = _HEADING.fullmatch(name) and name[0].isupper()
        if _notes_heading(line):
            result.append(line)
        elif is_heading and not (" " in name and _FINISHED.search(line.text)):  # "Last time: ..."
            continue
        elif found and (name in sure or (has_labels and _is_titled(name))):
            result.append(found._replace(speaker=spelling.setdefault(plain(name), name)))
        else:
            result.append(line)
    return result


def _is_titled(name: str) -> bool:
    words = re.sub(r"\(.*\)", "", name).split()
    return bool(words) and not (words[0].islower() or words[-1].islower())


def _without_particulars(lines: list[Line]) -> list[Line]:
    """Above a dialogue, "Participant: Mary Smith, aged 78" says who speaks, and is no speech."""
    opening = next((at for at, line in enumerate(lines) if _FINISHED.search(line.text)), 0)
    headers = {
        at
        for at, line in enumerate(lines[:opening])
        if line.start is None
        and part_of(line.speaker or "")
        and _PARTICULARS.fullmatch(line.text)
        and lines[at + 1].speaker
    }
    return [line for at, line in enumerate(lines) if at not in headers]


def _notes_heading(line: Line) -> re.Match[str] | None:
    """Such as "Notes:" or "Clinical impression: ...", but not "My impression: ..."."""
    found = None if line.speaker or line.start is not None else _NOTES.fullmatch(line.text)
    if not found or not found["title"][0].isupper() or _ORDINARY.search(found["title"]):
        return None
    return found


def _without_notes(lines: list[Line]) -> list[Line]:
    """Notes may give the diagnosis away. Those below a heading run to the next label."""
    labelled = any(line.speaker for line in lines)
    result, heading, begun = list[Line](), None, False
    for line in lines:
        if found := _notes_heading(line):
            heading = found if begun or not found["text"] else None
        elif line.speaker or not heading or re.fullmatch(_STAMP, line.text):
            result.append(line)
            heading, begun = None, begun or bool(line.speaker) or not labelled
        elif heading["text"] or not labelled:
            raise InputError(
                f"{listing([line.text])}, below {listing([heading['title']])}, may be a note or "
                'speech. Remove the notes, or begin the speech with a label such as "Participant:".'
            )
    return result


def _with_mistyped_labels(lines: list[Line]) -> list[Line]:
    """A line that begins with one of the file's labels does not just continue the turn above."""
    labels = {line.speaker.casefold(): line.speaker for line in lines if line.speaker}
    longest_first = "|".join(map(re.escape, sorted(labels.values(), key=len, reverse=True)))
    opening = re.compile(rf"({longest_first})(?![\w'’]|-\w) ?(.*)", re.IGNORECASE)
    result, begun = list[Line](), False
    for above, line in pairwise([Line(""), *lines]):
        begun |= bool(line.speaker)
        found = None if line.speaker else opening.fullmatch(line.text)
        if found and (label := labels.get(found[1].casefold())):
            rest = found[2]
            if rest.startswith(";"):
                result.append(line._replace(speaker=label, text=rest[1:].strip()))
                continue
            is_word = label.upper() in ("I", "A") and not re.match(r"\W*(?!I\b)[A-Z]", rest)
            stands_out = _FINISHED.search(above.text) or (found[1] == label and _is_certain(label))
            if begun and stands_out and not is_word:
                raise InputError(
                    f'{listing([line.text])} begins with the label "{label}", but has no colon. '
                    "Add the colon, or put the label of whoever says it in front."
                )
        result.append(line)
    return result


def _turns(lines: list[Line]) -> Iterator[tuple[Utterance, bool]]:
    """Each line of speech, with the speaker and time that the lines above it give."""
    speaker, start, end = NO_LABEL, None, None
    for line in lines:
        speaker, text = line.speaker or speaker, line.text
        if line.start is not None:
            start, end = line.start, line.end
        elif timed := _TIMED.fullmatch(text):
            text, start, end = timed["text"], seconds(timed["start"]), seconds(timed["end"] or "")
        if text:
            yield Utterance(speaker, text, start, end), line.wrapped and not line.speaker
            start = end = None


def _sentences(turns: list[tuple[Utterance, bool]]) -> Iterator[Utterance]:
    """Join the lines that a subtitle or a margin has cut in the middle of a sentence."""
    texts = [spoken(turn.text) for turn, _ in turns]
    whole = " ".join(texts)
    punctuated = len(_SENTENCE_END.findall(whole)) * MOST_WORDS_PER_MARK >= len(whole.split())
    runs: list[list[Utterance]] = []
    unfinished = False
    for (turn, wrapped), text in zip(turns, texts, strict=True):
        if not text:
            continue
        if runs and runs[-1][0].speaker == turn.speaker and (wrapped or unfinished):
            runs[-1].append(turn)
        else:
            runs.append([turn])
        unfinished = punctuated and not _FINISHED.search(text)
    for run in runs:
        yield run[0]._replace(text=" ".join(turn.text for turn in run), end=run[-1].end)
