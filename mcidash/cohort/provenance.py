"""The column in which a table records how its markers were made from transcripts."""

import pandas as pd

from mcidash.cohort.values import as_text
from mcidash.errors import InputError, listing

MADE_WITH = "made_with"


def made_with(table: pd.DataFrame) -> str | None:
    if MADE_WITH not in table:
        return None
    ways = as_text(table[MADE_WITH]).fillna("").unique()
    if len(ways) > 1:
        raise InputError(
            f'The rows were made in {len(ways)} different ways, says column "{MADE_WITH}": '
            f"{_both(*ways[:2])} A model could tell these apart instead of the diagnoses. Make all "
            "the markers in one go."
        )
    return ways[0] or None


def check_made_alike(known: str | None, table: pd.DataFrame) -> None:
    """Markers of one name differ between parsers and word lists."""
    if (new := made_with(table)) != known:
        raise InputError(
            "These markers were not made as those that it was fitted on, going by column "
            f'"{MADE_WITH}": {_both(new, known)} Make them the same way, and keep that column.'
        )


def _both(first: str | None, second: str | None) -> str:
    """Only the parts that differ."""
    parts = [(way or "").split("; ") for way in (first, second)]
    own = [[part for part in a if part and part not in b] for a, b in (parts, parts[::-1])]
    return " against ".join(listing(each) or "nothing said" for each in own) + "."
