"""The simulated cohorts that ship with the dashboard."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mcidash.cohort.roles import Roles
from mcidash.paths import APP_ROOT

# The only markers that simulated impairment moves, and in which direction.
TRUE_MARKERS = {"negate": 1, "nonfl": 1, "MLS": -1, "mtld": -1, "response_length_mean": -1}
# The only regions that it shrinks, on both sides.
TRUE_REGIONS = ("entorhinal", "parahippocampal", "inferiortemporal", "middletemporal", "fusiform")
TRUE_STRUCTURES = ("Hippocampus", "Amygdala")

DEMO_ROLES = Roles(
    subject="subject", label="diagnosis", positive="MCI", covariates=("age", "sex", "education")
)


@dataclass(frozen=True)
class Demo:
    title: str
    description: str
    file: str
    recipe: dict[str, Any]  # arguments of its simulator
    auxiliary: str | None = None  # the file of a second table

    @property
    def path(self) -> Path:
        return APP_ROOT / "data_demo" / self.file


DEMOS = (
    Demo(
        "Small demo",
        "40 simulated subjects, 480 conversations, 20 markers. Trains in seconds.",
        "simulated_small.csv",
        {"unimpaired": 20, "impaired": 20, "conversations": 12, "markers": 20}
        | {"effect": 0.7, "style": 0.8},
    ),
    Demo(
        "Paper-size demo",
        "74 simulated subjects, 6,771 conversations, 99 markers: the shape of the paper's cohort.",
        "simulated_paper.csv",
        {},
    ),
    Demo(
        "Crossmodal demo",
        "40 simulated subjects with 15 transcripts each, and 43 with MRI, of whom 16 have both.",
        "simulated_language.csv",
        {},
        "simulated_imaging.csv",
    ),
)
