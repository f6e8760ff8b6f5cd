"""How long the participant's responses are, how fast they come, and the silences around them."""

import math
from statistics import fmean, median, pvariance

from mcidash.transcripts.measure import words
from mcidash.transcripts.transcript import Transcript, Utterance

_SHORTEST_PAUSE = 0.25  # seconds
_FEWEST_SECONDS = 5
_FEWEST_GAPS = 3


def measure(transcript: Transcript, speaker: str) -> dict[str, float]:
    """Always the same six markers, with NaN for those that the transcript cannot support."""
    responses = [
        [(utterance, words.in_text(utterance.text)) for utterance in response]
        for response in transcript.responses(speaker)
    ]
    lengths = [total for response in responses if (total := sum(n for _, n in response))]
    timed = [(span, n) for response in responses for u, n in response if n and (span := _span(u))]
    seconds = _covered([span for span, _ in timed])
    minutes = seconds / 60 if seconds >= _FEWEST_SECONDS else math.nan
    own, delays = _gaps(transcript, speaker)
    pauses = [gap for gap in own if gap >= _SHORTEST_PAUSE]
    return {
        "response_length_mean": fmean(lengths) if lengths else math.nan,
        "response_length_var": float(pvariance(lengths)) if len(lengths) > 1 else math.nan,
        "speech_rate": sum(n for _, n in timed) / minutes,
        "pause_mean": fmean(pauses) if _informative(own) and pauses else math.nan,
        "pause_rate": len(pauses) / minutes if _informative(own) else math.nan,
        "response_delay": max(median(delays), 0.0) if _informative(delays) else math.nan,
    }


def _span(utterance: Utterance) -> tuple[float, float] | None:
    """Start and end, if both are known and time passes between them."""
    start, end = utterance.start, utterance.end
    return (start, end) if start is not None and end is not None and end > start else None


def _covered(spans: list[tuple[float, float]]) -> float:
    """Seconds within any of the spans, so that overlaps count once."""
    seconds, reached = 0.0, -math.inf
    for start, end in sorted(spans):
        seconds += max(end - max(start, reached), 0)
        reached = max(reached, end)
    return seconds


def _gaps(transcript: Transcript, speaker: str) -> tuple[list[float], list[float]]:
    """Seconds before each of the speaker's utterances: after their own, and after another's.

    A gap starts when the last voice stops, so an "mm-hm" spoken over the participant does not
    turn their next pause into a delay. It is negative for an overlap.
    """
    own: list[float] = []
    delays: list[float] = []
    last_voice, stopped = None, -math.inf
    for utterance in transcript.utterances:
        if (span := _span(utterance)) is None:
            last_voice, stopped = None, -math.inf
            continue
        if utterance.speaker == speaker and last_voice is not None:
            (own if last_voice == speaker else delays).append(round(span[0] - stopped, 6))
        if span[1] >= stopped:
            last_voice, stopped = utterance.speaker, span[1]
    return own, delays


def _informative(gaps: list[float]) -> bool:
    """Captions that each end just as the next begins say nothing about silence."""
    return len(gaps) >= _FEWEST_GAPS and any(abs(gap) > 0.002 for gap in gaps)
