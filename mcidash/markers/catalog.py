"""Column names, readable names and families of the 99 markers of Hoang et al. (2024)."""

from collections.abc import Sequence
from typing import NamedTuple


class Marker(NamedTuple):
    title: str
    family: str


WORDS = "Word categories"
SYNTAX = "Syntactic complexity"
DIVERSITY = "Lexical diversity"
LENGTH = "Response length"

_TITLES = {
    WORDS: {
        "funct": "Function words", "pronoun": "Pronouns", "ppron": "Personal pronouns",
        "i": "First person singular", "we": "First person plural", "you": "Second person",
        "shehe": "Third person singular", "they": "Third person plural",
        "ipron": "Impersonal pronouns", "article": "Articles", "verb": "Common verbs",
        "auxverb": "Auxiliary verbs", "past": "Past tense", "present": "Present tense",
        "future": "Future tense", "adverb": "Adverbs", "preps": "Prepositions",
        "conj": "Conjunctions", "negate": "Negations", "quant": "Quantifiers",
        "number": "Numbers", "swear": "Swear words", "social": "Social processes",
        "family": "Family", "friend": "Friends", "humans": "Humans",
        "affect": "Affective processes", "posemo": "Positive emotion",
        "negemo": "Negative emotion", "anx": "Anxiety", "anger": "Anger", "sad": "Sadness",
        "cogmech": "Cognitive processes", "insight": "Insight", "cause": "Causation",
        "discrep": "Discrepancy", "tentat": "Tentative", "certain": "Certainty",
        "inhib": "Inhibition", "incl": "Inclusive", "excl": "Exclusive",
        "percept": "Perceptual processes", "see": "Seeing", "hear": "Hearing", "feel": "Feeling",
        "bio": "Biological processes", "body": "Body", "health": "Health", "sexual": "Sexual",
        "ingest": "Ingestion", "relativ": "Relativity", "motion": "Motion", "space": "Space",
        "time": "Time", "work": "Work", "achieve": "Achievement", "leisure": "Leisure",
        "home": "Home", "money": "Money", "relig": "Religion", "death": "Death",
        "assent": "Assent", "nonfl": "Nonfluencies", "filler": "Fillers",
    },
    SYNTAX: {
        "W": "Words", "S": "Sentences", "VP": "Verb phrases", "C": "Clauses", "T": "T-units",
        "DC": "Dependent clauses", "CT": "Complex T-units", "CP": "Coordinate phrases",
        "CN": "Complex nominals", "MLS": "Mean length of sentence",
        "MLT": "Mean length of T-unit", "MLC": "Mean length of clause",
        "C/S": "Clauses per sentence", "VP/T": "Verb phrases per T-unit",
        "C/T": "Clauses per T-unit", "DC/C": "Dependent clauses per clause",
        "DC/T": "Dependent clauses per T-unit", "T/S": "T-units per sentence",
        "CT/T": "Complex T-units per T-unit", "CP/T": "Coordinate phrases per T-unit",
        "CP/C": "Coordinate phrases per clause", "CN/T": "Complex nominals per T-unit",
        "CN/C": "Complex nominals per clause",
    },
    DIVERSITY: {
        "ttr": "Type-token ratio", "root_ttr": "Root type-token ratio",
        "log_ttr": "Log type-token ratio", "maas": "Maas index",
        "msttr": "Mean segmental type-token ratio", "mattr": "Moving-average type-token ratio",
        "hdd": "Hypergeometric diversity (HD-D)", "mtld": "Textual lexical diversity (MTLD)",
        "mtld_ma_wrap": "Moving-average MTLD, wrapped",
        "mtld_ma_bid": "Moving-average MTLD, both ways",
    },
    LENGTH: {
        "response_length_mean": "Mean response length",
        "response_length_var": "Variance of response length",
    },
}  # fmt: skip

PAPER_MARKERS = {
    name: Marker(title, family)
    for family, titles in _TITLES.items()
    for name, title in titles.items()
}


def recognize(columns: Sequence[str]) -> dict[str, Marker]:
    """The columns that are the paper's markers.

    A few matches are coincidence: "time" in a handwriting table is no word category.
    """
    known = {name: PAPER_MARKERS[name] for name in columns if name in PAPER_MARKERS}
    return known if len(known) >= 10 else {}
