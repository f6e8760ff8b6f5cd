"""Whose turn it is to work."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

TURN_SECONDS = 10
FIRST_TURN_SECONDS = 30  # loading the libraries takes some of it
_STATES = ("new", "paused", "working")


@dataclass(frozen=True)
class Claim:
    owner: str
    state: Literal["new", "working", "paused"]
    since: float  # when it came into this state
    under_way: bool = False  # it has its first numbers


def in_order(claims: Sequence[Claim], now: float) -> list[int]:
    """The positions of the claims, from the first to be served to the last.

    A working job keeps its place until its turn ends. Then owners alternate, however many jobs each
    has, and whoever has waited longest goes first.
    """
    served: dict[str, float] = {}
    for claim in claims:
        last = {"new": 0, "working": now, "paused": claim.since}[claim.state]
        served[claim.owner] = max(last, served.get(claim.owner, 0))
    ending, placed = _ending(claims, now), Counter[str]()

    def rank(position: int) -> tuple[object, ...]:
        claim = claims[position]
        keeps = claim.state == "working" and position != ending
        between_owners = placed[claim.owner], served[claim.owner]
        return not keeps, *between_owners, _STATES.index(claim.state), claim.since

    order, rest = [], list(range(len(claims)))
    while rest:
        order.append(first := min(rest, key=rank))
        rest.remove(first)
        placed[claims[first].owner] += 1
    return order


def _ending(claims: Sequence[Claim], now: float) -> int | None:
    """The job whose turn ends now. For a new job, any turn does that has given first numbers.

    Turns end one at a time, or an owner could pass a place from job to job for ever.
    """
    usual = 0 if any(claim.state == "new" for claim in claims) else TURN_SECONDS
    over = sorted(
        (claim.since, position)
        for position, claim in enumerate(claims)
        if claim.state == "working"
        and not 0 <= now - claim.since < (usual if claim.under_way else FIRST_TURN_SECONDS)
    )
    return over[int(now) % len(over)][1] if over else None
