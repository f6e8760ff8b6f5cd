"""Users' text for the many Streamlit elements that read Markdown."""

import re

_PUNCTUATION = re.compile(r"([!-/:-@\[-`{-~])")
# Links, emoji codes and arrows are found after escapes are undone. An invisible joiner breaks them.
_STILL_ACTIVE = re.compile(r"(:(?=\S)|@|www(?=\.)|[-<>~](?=[->=]))", re.IGNORECASE)


def plain(value: object) -> str:
    """Markdown that shows exactly this text, on one line."""
    joined = _STILL_ACTIVE.sub("\\1\u2060", " ".join(str(value).split()))
    return _PUNCTUATION.sub(r"\\\1", joined)
