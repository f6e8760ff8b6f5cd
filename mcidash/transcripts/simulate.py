"""Simulated conversations in CHAT, put together from model-written phrases.

Impairment adds fillers and shortens sentences. Everything else is a subject's own style, or chance.
"""

from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from mcidash.cohort.cohort import SIMULATED_PREFIX
from mcidash.paths import APP_ROOT

FOLDER = APP_ROOT / "data_demo" / "transcripts"

# Each question, with the clauses that answer it.
_TOPICS = {
    "what did you do over the weekend": "we drove out to the lake|my daughter came for lunch"
    "|I cleared out the garage|we watched an old film|I didn't go anywhere special"
    "|the neighbours had a party|I wrote a few letters|we walked down to the market"
    "|my grandson played his trumpet|I mended the back gate",
    "can you tell me about your garden": "I grow beans and tomatoes|the roses need a lot of pruning"
    "|we planted a pear tree|the slugs ate my lettuces|I water the pots by the door"
    "|the soil isn't very good|a robin follows me around|my brother built the little shed"
    "|I pull up the weeds|we sit under the big maple",
    "what do you like to cook": "I make a thick barley soup|we bake our own bread"
    "|I never follow a recipe|my aunt taught me to make dumplings|I roast a chicken with lemon"
    "|the children ask for pancakes|I don't use much salt|we bottle plums and peaches"
    "|the whole kitchen smells of onions|I try something new",
    "where did you grow up": "we lived above a hardware shop|my father worked at the mill"
    "|I shared a room with my sister|we didn't have a car|my mother kept hens and ducks"
    "|I cycled three miles to school|we swam in the river|everybody knew everybody else"
    "|the winters were long and cold|I delivered the newspapers",
    "what kind of work did you do": "I kept the books for a timber yard|we started very early"
    "|I trained the younger people|the manager trusted me with the keys|I answered the telephone"
    "|we weren't paid very much|I travelled to the other offices|the customers told me their news"
    "|I checked all the orders|we ate our sandwiches outside",
    "can you tell me about a trip you enjoyed": "we took the train along the coast"
    "|I saw the mountains for the first time|we stayed in a tiny hotel|I lost my best hat"
    "|our friends showed us the harbour|I couldn't read the signs|we ate fish by the water"
    "|I took dozens of photographs|the ferry left without us|we climbed an old tower",
}
_OPENERS = "well|you know|I think|of course|I suppose|actually|and then|so|to be honest|oh"
_ADDITIONS = (
    "because it seemed the right thing|when the weather was fine|although it was hard work"
    "|which was a bit of a surprise|if I remember rightly|as most people did|for quite a while"
    "|even though nobody expected it|which still makes me smile|without any fuss"
)
_FOLLOW_UPS = ("what else ?", "tell me more .", "mhm .", "how was that ?")


class _Style(NamedTuple):
    filler: float  # the chance of one before a word
    growth: float  # the chance that a sentence goes on
    retracing: float  # the chance that a sentence's first word is repeated
    um: float  # the share of fillers that are "um"
    openers: list[str]
    additions: list[str]
    sentences: int  # the most in one answer
    pace: float  # words a second


def simulate_transcripts(subjects: int = 12, visits: int = 3, seed: int = 0) -> dict[str, str]:
    """The text of each file by its name. Every second subject has MCI."""
    rng, files = Random(seed), {}
    for number in range(1, subjects + 1):
        impaired = number % 2 == 0
        style = _Style(
            filler=0.035 * rng.lognormvariate(0.4 * impaired, 0.4),
            growth=rng.uniform(0.35, 0.6) - 0.1 * impaired,
            retracing=rng.uniform(0.02, 0.15),
            um=rng.random(),
            openers=rng.sample(_OPENERS.split("|"), 3),
            additions=rng.sample(_ADDITIONS.split("|"), 6),
            sentences=rng.randint(3, 5),
            pace=rng.uniform(2, 3),
        )
        age, sex = rng.randint(70, 88), rng.choice(["female", "male"])
        group = "MCI" if impaired else "NL"
        for visit in range(1, visits + 1):
            lines = [
                "@UTF8",
                "@Begin",
                "@Languages:\teng",
                "@Participants:\tPAR Participant, INV Investigator",
                f"@ID:\teng|simulated|PAR|{age};|{sex}|{group}||Participant|||",
                "@ID:\teng|simulated|INV|||||Investigator|||",
                "@Comment:\tSimulated by mcidash. No real person said this.",
                *_timed(_turns(rng, style), rng, style),
                "@End\n",
            ]
            files[f"{SIMULATED_PREFIX}{number:02}_visit{visit}.cha"] = "\n".join(lines)
    return files


def _turns(rng: Random, style: _Style) -> Iterator[tuple[str, str]]:
    words = rng.randint(260, 320)
    for question in rng.sample(list(_TOPICS), len(_TOPICS)):
        clauses = _TOPICS[question].split("|")
        rng.shuffle(clauses)
        prompt = f"{question} ?"
        while clauses:
            yield "INV", prompt
            for _ in range(rng.randint(1, style.sentences)):
                if clauses:
                    sentence = _sentence(clauses, rng, style)
                    yield "PAR", f"{' '.join(sentence)} ."
                    words -= len(sentence) - sentence.count("[/]")
                if words <= 0:
                    return
            prompt = rng.choice(_FOLLOW_UPS)


def _sentence(clauses: list[str], rng: Random, style: _Style) -> list[str]:
    """Uses up the clauses that it takes."""
    parts = [rng.choice(style.openers)] * (rng.random() < 0.35) + [clauses.pop()]
    additions = rng.sample(style.additions, 3)
    while additions and rng.random() < style.growth:
        addition = additions.pop()
        parts.append(f"and {clauses.pop()}" if clauses and rng.random() < 0.4 else addition)
    words = " ".join(parts).split()
    said = [words[0], "[/]"] if rng.random() < style.retracing else []
    for word in words:
        if rng.random() < style.filler:
            said.append("&-um" if rng.random() < style.um else "&-uh")
        said.append(word)
    return said


def _timed(turns: Iterator[tuple[str, str]], rng: Random, style: _Style) -> Iterator[str]:
    end = 0
    for speaker, text in turns:
        start = end + rng.randint(200, 1200)
        end = start + round(1000 * text.count(" ") / style.pace * rng.uniform(0.85, 1.15))
        yield f"*{speaker}:\t{text} \x15{start}_{end}\x15"


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name, text in simulate_transcripts().items():
        (FOLDER / name).write_text(text, encoding="utf-8", newline="\n")
