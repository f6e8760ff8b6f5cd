"""CHAT, the format of TalkBank and DementiaBank."""

import re

import pylangacq

from mcidash.cohort.files import panic_as
from mcidash.errors import InputError
from mcidash.transcripts.read.speech import cleaned
from mcidash.transcripts.transcript import HESITATION, Transcript, Utterance

# Older files mark fillers and fragments alike, as "&uh" and "&th". The list is model-written.
_FILLER = rf"{HESITATION}|o+h+m*|m+h+m*|huh|uhhuh|\w+_\w+"
_FRAGMENT = rf"(?<![^\s<])&(?:\+|(?=\w)(?!(?i:{_FILLER})\b))([\w:']+)(?:@\w+)?-?"
# pylangacq's audible form keeps parts of these codes, and would read "do(n't)" as "do".
_BEFORE = [
    (re.compile("[\u00a0\u202f]"), " "),
    (re.compile(r"&[=*{}][^\s>\]]*|\[x \d{3,}\]"), ""),
    (re.compile(r"\(([^\W\d_]+(?:'[^\W\d_]+)?|'[^\W\d_]+)\)"), r"\1"),
    (re.compile(_FRAGMENT), r"\1-"),
    (re.compile(r"^(@ID:(?:[^|\n]*\|){3}\d+)\|", re.MULTILINE), r"\1;|"),  # an age in whole years
]
_AFTER = [
    (re.compile(r'(?<!\S)\+[/."!^=]*([.?!])(?!\S)'), r"\1"),  # trailing off, interruptions
    (re.compile(r"[‡„]"), ","),
    (re.compile(r"[+_~]"), " "),
    (re.compile(r"[^\w\s'’,.?!\u0300-\u036f-]|[\u02c8\u02cc\u02d0]"), ""),  # prosody
]
_MOST_GROUPS = 200  # the parser recurses for each, and would overflow its stack
_BULLET = re.compile(r"[\x15•·](?:%\w+:\"[^\"\n]*\"_)?(\d{1,12})_(\d{1,12})-?[\x15•·]")


def read(text: str, name: str) -> Transcript:
    if not re.search(r"^\*\S+:", text, re.MULTILINE):
        raise InputError('It has no line of speech as CHAT writes them, such as "*PAR: hello ."')
    if "@Begin" in text and "@End" not in text:
        raise InputError('It has no "@End" line, so it may be cut short.')
    if any(tier.count("<") > _MOST_GROUPS for tier in re.split(r"\n(?=\S)", text)):
        raise InputError(f'An utterance has more than {_MOST_GROUPS} "<". Split it.')
    text = _BULLET.sub("\x15\\1_\\2\x15", text)
    with panic_as('An utterance is not valid CHAT. Check that each "<" has its ">".'):
        chat = pylangacq.CHAT.from_strs(
            [_rewritten(text, _BEFORE)], parallel=False, strict=False, mor_tier=None, gra_tier=None
        )
    utterances = []
    for line in chat.utterances():
        if line.participant and line.audible and line.tiers:
            bullets = _BULLET.findall(line.tiers[line.participant])
            times = (int(bullets[0][0]) / 1000, int(bullets[-1][1]) / 1000) if bullets else ()
            utterances.append(Utterance(line.participant, _rewritten(line.audible, _AFTER), *times))
    about = {}
    for person in chat.participants():
        age = person.age and str(person.age.years)
        facts = {"role": person.role, "age": age, "sex": person.sex, "group": person.group}
        about[person.code] = {fact: value for fact, value in facts.items() if value}
    return Transcript(name, cleaned(utterances), about)


def _rewritten(text: str, rules: list[tuple[re.Pattern[str], str]]) -> str:
    for pattern, replacement in rules:
        text = pattern.sub(replacement, text)
    return text
