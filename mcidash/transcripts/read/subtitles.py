"""WebVTT and SRT."""

import html
import re
from collections.abc import Iterator

import srt
import webvtt
from webvtt.errors import MalformedCaptionError, MalformedFileError

from mcidash.errors import InputError
from mcidash.transcripts.read.dialogue import Line, utterances
from mcidash.transcripts.transcript import Transcript

_VOICE = re.compile(r"<v(?:\.[^\s>]*)?\s+([^<>]+)>")
_LONG_GAP = re.compile(r"\s{20,}")  # the parser's time grows with its square
_STYLE = re.compile(r"</?(?:[ibucv]|font|lang)\b[^<>]*>|\{\\[^{}]*\}")


def read_vtt(text: str, name: str) -> Transcript:
    try:
        captions = webvtt.from_string(text.lstrip()).captions
    except (MalformedFileError, MalformedCaptionError, ValueError) as error:
        raise InputError(f"It is not valid WebVTT ({error}).") from error
    cues = [
        (cue.raw_text, cue.start_in_milliseconds / 1000, cue.end_in_milliseconds / 1000)
        for cue in captions
    ]
    return _transcript(cues, text, name)


def read_srt(text: str, name: str) -> Transcript:
    if re.search(r"(?<!\d)\d{200}", text):  # on which the parser would take very long
        raise InputError("It is not valid SRT: it has a number of hundreds of digits.")
    try:
        cues = [
            (cue.content, cue.start.total_seconds(), cue.end.total_seconds())
            for cue in srt.parse(
                _LONG_GAP.sub(lambda gap: "\n" * min(gap[0].count("\n"), 2) or " ", text)
            )
        ]
    except (srt.SRTParseError, ValueError, OverflowError) as error:
        raise InputError("It is not valid SRT: some text has no times above it.") from error
    return _transcript(cues, text, name)


def _transcript(cues: list[tuple[str, float, float]], text: str, name: str) -> Transcript:
    # The parsers pass over a cue whose times are mistyped, or take it for speech.
    if len(re.findall(r"^.*\d[ \t]*-->.*\n.*\S", text, re.MULTILINE)) > len(cues):
        raise InputError("The times of a subtitle are mistyped, so its speech would be lost.")
    return Transcript(name, utterances([line for cue in cues for line in _lines(*cue)]))


def _lines(cue: str, start: float, end: float) -> Iterator[Line]:
    pieces = _VOICE.split(cue)
    for voice, speech in zip(["", *pieces[1::2]], pieces[::2], strict=True):
        speaker = html.unescape(voice).strip() or None
        lines = html.unescape(_STYLE.sub("", speech)).strip().splitlines()
        for number, line in enumerate([" ".join(lines)] if speaker else lines):
            yield Line(line, start, end, speaker, wrapped=number > 0)
