"""What the lessons have in common."""

from dataclasses import dataclass
from typing import NamedTuple

NOTICEABLE = 0.02  # a smaller difference in AUC counts as none


@dataclass(frozen=True)
class Slider:
    label: str
    positions: tuple[float, ...]
    start: float


class Takeaway(NamedTuple):
    """Both are worked out from the figures on screen."""

    finding: str
    evidence: str
