"""Pipelines by name, and named sets of them."""

from collections.abc import Sequence

from pydantic import BaseModel

from mcidash.classify import CLASSIFIERS, CROSSMODAL, NO_CLASSIFIER, RECIPES
from mcidash.errors import InputError, listing
from mcidash.harmonize import HARMONIZERS
from mcidash.steps import Method, hiding

PRESETS = {
    "recommended": (
        "Recommended pipeline",
        "The most accurate choice on most cohorts, with calibrated probabilities. It judges each "
        "subject on all of their conversations.",
    ),
    "covariates": (
        "Covariates as a reference",
        "Do the markers add anything to what covariates such as age already tell?",
    ),
    "paper": (
        "The paper's Table 3",
        "Every row of it, with both deep methods against the subject and each covariate. Slow.",
    ),
}
WITHOUT_MARKERS, WITH_MARKERS = "covariates-only", "covariates-and-markers"


class Pipeline(BaseModel, frozen=True):
    name: str
    harmonizer: str
    classifier: str  # or a recipe

    @property
    def methods(self) -> tuple[Method, Method]:
        whole = {**RECIPES, CROSSMODAL.name: CROSSMODAL, NO_CLASSIFIER.name: NO_CLASSIFIER}.get(
            self.classifier
        )
        return HARMONIZERS[self.harmonizer], whole or CLASSIFIERS[self.classifier]

    @property
    def title(self) -> str:
        """What people read. Files and commands use the name."""
        harmonizer, classifier = self.methods
        if classifier.name in RECIPES:
            return classifier.title
        first = "Unharmonized" if harmonizer.name == "none" else harmonizer.full_title
        return first if classifier is NO_CLASSIFIER else f"{first} + {classifier.title.lower()}"

    @property
    def additive(self) -> bool:
        return all(method.additive for method in self.methods)

    @property
    def is_reference(self) -> bool:
        """There only to be compared with, and not to be explained."""
        return self.name in (WITHOUT_MARKERS, WITH_MARKERS)


def methods_of(pipelines: Sequence[Pipeline]) -> list[Method]:
    return list({m.name: m for pipeline in pipelines for m in pipeline.methods}.values())


def pipelines_for(
    covariates: Sequence[str],
    harmonizers: Sequence[str],
    classifiers: Sequence[str],
    presets: Sequence[str],
) -> list[Pipeline]:
    pipelines = [pipeline for name in presets for pipeline in preset(name, covariates)]
    if harmonizers or classifiers:
        pipelines += [
            pair(h, c) for h in harmonizers or ["none"] for c in classifiers or ["logistic"]
        ]
    return list(dict.fromkeys(pipelines))


def pair(harmonizer: str, classifier: str) -> Pipeline:
    name = f"{harmonizer}+{CLASSIFIERS[classifier].name}"
    return Pipeline(name=name, harmonizer=harmonizer, classifier=classifier)


def alone(harmonizer: str) -> Pipeline:
    return Pipeline(name=harmonizer, harmonizer=harmonizer, classifier=NO_CLASSIFIER.name)


def preset(name: str, covariates: Sequence[str]) -> list[Pipeline]:
    if name not in PRESETS:
        raise InputError(f'There is no preset "{name}". Choose from {listing(PRESETS)}.')
    if name != "paper":
        recipes = [WITH_MARKERS, WITHOUT_MARKERS] if name == "covariates" else [name]
        return [Pipeline(name=recipe, harmonizer="none", classifier=recipe) for recipe in recipes]
    deep = ["deep-paper", "deep"]
    plain = ["none", *(["gls"] if covariates else []), *deep]
    hidden = [covariates, *([covariate] for covariate in covariates)] if covariates else []
    return [pair(h, c) for h in plain for c in ("logistic-paper", "mlp")] + [
        pair(hiding(method, names), "mlp") for method in deep for names in hidden
    ]
