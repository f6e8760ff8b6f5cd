"""A transcriber's text as the words that were spoken. The list of events is model-written."""

import html
import re
from collections.abc import Iterable
from unicodedata import normalize

from mcidash.transcripts.transcript import Utterance

CLOCK = r"(?:\d{1,2}:)?\d{1,3}:\d{1,2}(?:[.,]\d+)?"

_EVENT = (
    r"inaudible|unintelligible|indistinct|indiscernible|unclear|cross ?talk|overlap\w*|laugh\w*"
    r"|chuckl\w+|giggl\w+|cough\w*|sigh(?:s|ing)?|sniff\w*|sneez\w+|pauses?|silence|noises?|music"
    r"|applause|clears? (?:\w+ )?throat|breath\w*|[ie][nx]hal\w+|mumbl\w+|whisper\w*|cr(?:ies|ying)"
    r"|nods|nodding|smil\w+|phonetic|ph|sp|sic|rings|ringing|interruption|redacted"
)
_PAIRED_TAG = re.compile(r"</?[^\W_][^<>]{0,200}(?<!/)>|</?[^\W_]>")
_CODE = re.compile(
    rf"""\[[^\[\]]*\] | \{{[^{{}}]*\}} | <[^<>]*/> | \(\([^()]*\)\)
    | \((?:[\d.:,?\s]*|\d[\d.]*\s?s\w*)\) | \*[^\W\d]+(?:\ \w+)?\*(?!\w)
    | \((?:[\w'-]+,?\ ){{0,3}}(?:{_EVENT.replace(" ", "[ ]")})\b[^()]{{0,40}}\)
    | \b(?:xxx+|yyy|www)\b(?!\.\w) | [♪♫*<>\[\]{{}}()\x00-\x08\x0e-\x1f]""",
    re.IGNORECASE | re.VERBOSE,
)
_CHARACTERS = str.maketrans(
    {"’": "'", "\u2018": "'", "\u02bc": "'", "“": '"', "”": '"', "…": "..."}
    | dict.fromkeys("\u200b\u200e\u200f\ufeff\xad", "")
)
_SPELLED = re.compile(r"\b(?:[A-Z]_)+(?=s?\b)")  # T_V_, in the AMI corpus
_DETACHED = re.compile(r" (?=[,.?!;:]+(?: |$)|(?:n't|'(?:s|m|d|ll|re|ve))\b(?!'))")
_CROWDED = re.compile(r"[,;:]+(?=[,.?!;:])|(?<=[?!])[,.;:]+|(?<=\.)[,;:](?<!\w\.\w\..)")
_ORPHAN = re.compile(r"(?<=[.?!])(?: [,.?!;:]+(?= |$))+")
_LEADING = re.compile(r"^(?:[\s,;:?!–—-]|\.(?!\d))+")
_WORD = re.compile(r"[^\W_]")


def spoken(text: str) -> str:
    """The text without annotation codes and with ordinary spacing, or "" if no word is left."""
    text = _CODE.sub(" ", _PAIRED_TAG.sub("", html.unescape(text).translate(_CHARACTERS)))
    text = _SPELLED.sub(lambda letters: letters[0].replace("_", ""), " ".join(text.split()))
    text = _LEADING.sub("", _CROWDED.sub("", _DETACHED.sub("", _ORPHAN.sub("", text))))
    return text if _WORD.search(text) else ""


def cleaned(utterances: Iterable[Utterance]) -> tuple[Utterance, ...]:
    return tuple(one._replace(text=text) for one in utterances if (text := spoken(one.text)))


def seconds(time: str) -> float | None:
    """A number of seconds or a clock time. Anything else is no time."""
    time = re.sub(r" ?(?:s|secs?|seconds)$", "", normalize("NFKC", time))
    if not re.fullmatch(rf"{CLOCK}|(?:\d{{1,12}}(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d\d?)?", time):
        return None
    fields = reversed(time.replace(",", ".").split(":"))
    return sum(float(field) * 60**power for power, field in enumerate(fields))
