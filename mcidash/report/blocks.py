"""What a report is made of. All text is plain; whatever renders it escapes it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

import pandas as pd
import plotly.graph_objects as go


class Text(NamedTuple):
    text: str
    lead: str = ""  # in bold, before it


class Table(NamedTuple):
    title: str
    table: pd.DataFrame  # a cell's further lines are details
    reading: str = ""


class Flow(NamedTuple):
    steps: Sequence[tuple[str, str]]  # each with what left the cohort after it, if anything


class Command(NamedTuple):
    text: str


Block: TypeAlias = Text | Table | Flow | Command | go.Figure
Blocks = Iterator[Block]
Sections = dict[str, list[Block]]  # by heading
