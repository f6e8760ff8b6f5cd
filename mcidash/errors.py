"""The error whose message is meant for the user."""

from collections.abc import Iterable


class InputError(ValueError):
    """Something the user can put right. The message is plain text and names the cause."""


def listing(items: Iterable[object], most: int = 6) -> str:
    """Quote the first few items for a message, and count the rest."""
    quoted = [f'"{str(item)[:60]}"' for item in items]
    rest = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def unopened(name: object, error: OSError) -> InputError:
    return InputError(f'Cannot open "{name}": {error.strerror}.')
