"""Praat's TextGrid, in which each interval tier is a speaker."""

import re

from praatio.utilities import errors, textgrid_io

from mcidash.errors import InputError
from mcidash.transcripts.read.labels import NO_LABEL
from mcidash.transcripts.read.speech import cleaned
from mcidash.transcripts.transcript import Transcript, Utterance

_NOT_SPEECH = re.compile(r"\b(?:phones?|phonemes?|syllables?|comments?|notes?|events?)$", re.I)
_WORD_TIER = re.compile(r"(|.*[^\s_-])[\s_-]*words?", re.IGNORECASE)
_PAUSE = 0.5  # seconds of silence that end an utterance in a tier of single words


def read(text: str, name: str) -> Transcript:
    if "ooTextFile" not in text[:100]:
        raise InputError('It is not a TextGrid in text form. In Praat, use "Save as text file".')
    try:
        tiers = [
            (tier["name"], [(float(a), float(b), said) for a, b, said in tier["entries"]])
            for tier in textgrid_io.parseTextgridStr(text.lstrip() + "\n", True)["tiers"]
            if tier["class"] == "IntervalTier"
        ]
    except (errors.PraatioException, ValueError, LookupError) as error:
        raise InputError("The TextGrid is damaged or cut short.") from error
    declared = re.findall(r'(?:intervals: size = |"IntervalTier"\n.*\n.*\n.*\n)(\d{1,9})\b', text)
    if sum(map(int, declared)) > sum(len(intervals) for _, intervals in tiers):
        raise InputError("The TextGrid has fewer intervals than it says, so it may be cut short.")

    utterances: list[Utterance] = []
    for label, intervals in tiers:
        if _NOT_SPEECH.search(label.replace("_", " ")):
            continue
        words = _WORD_TIER.fullmatch(label)
        speaker = (words[1] if words else label).strip() or NO_LABEL
        last = float("-inf")
        for start, end, said in intervals:
            if not said or (words and said in ("sil", "sp", "spn")):
                continue
            if words and start - last < _PAUSE:
                before = utterances.pop()
                utterances.append(before._replace(text=f"{before.text} {said}", end=end))
            else:
                utterances.append(Utterance(speaker, said, start, end))
            last = end
    return Transcript(name, cleaned(sorted(utterances, key=lambda one: one.start or 0)))
