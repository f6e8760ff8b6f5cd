"""The crossmodal pipelines, and a checked request for them."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from mcidash.classify import CROSSMODAL
from mcidash.cohort.modalities import Modalities
from mcidash.errors import InputError, listing
from mcidash.evaluate.presets import Pipeline
from mcidash.evaluate.settings import Settings, settle
from mcidash.steps import OptionValue


class Kind(NamedTuple):
    title: str  # {0} and {1} are the names of the main and the auxiliary modality
    reads: Literal["main", "auxiliary", "both"]  # what a new subject must bring

    def describe(self, modalities: Modalities) -> str:
        return self.title.format(*modalities.names).capitalize()


PIPELINES = {
    "main": Kind("{0} alone", "main"),
    "augmented": Kind("{0} with synthesized {1}", "main"),
    "recommended": Kind("{0} taught by {1}", "main"),
    "augmented-shuffled": Kind("{0} with synthesized {1}, shuffled", "main"),
    "recommended-shuffled": Kind("{0} taught by {1}, shuffled", "main"),
    "auxiliary": Kind("{1} alone", "auxiliary"),
    "auxiliary-augmented": Kind("{1} with synthesized {0}", "auxiliary"),
    "ConFusion": Kind("both, side by side", "both"),
    "VotingAvgFusion": Kind("both, as two models averaged", "both"),
    "InterFusion": Kind("both, multiplied", "both"),
    "InterConFusion": Kind("both, side by side and multiplied", "both"),
}
SHUFFLED = "-shuffled"


def plan(
    modalities: Modalities,
    pipelines: Sequence[str] = (),
    *,
    harmonizer: str = "none",
    splits: int = 100,
    seed: int = 0,
    device: str = "auto",
    options: Mapping[str, Mapping[str, OptionValue]] | None = None,
) -> Settings:
    """All the pipelines, or `main` and the named ones."""
    wanted = [pipelines] if isinstance(pipelines, str) else pipelines or list(PIPELINES)
    if unknown := [name for name in wanted if name not in PIPELINES]:
        raise InputError(
            f"There is no pipeline {listing(unknown)}. Choose from {listing(PIPELINES, 20)}."
        )
    chosen = [
        Pipeline(name=name, harmonizer=harmonizer, classifier=CROSSMODAL.name)
        for name in PIPELINES
        if name in ("main", *wanted)
    ]
    return settle(modalities.main, chosen, splits, seed, device, options)
