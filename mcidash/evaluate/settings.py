"""What to evaluate."""

from collections.abc import Mapping, Sequence
from itertools import product

from pydantic import BaseModel

from mcidash.classify import CLASSIFIERS
from mcidash.cohort.cohort import Cohort
from mcidash.errors import InputError, listing
from mcidash.harmonize import HARMONIZERS
from mcidash.steps import Method, OptionValue
from mcidash.training.devices import resolve_device

MAX_SPLITS = 10_000


class Pipeline(BaseModel, frozen=True):
    name: str
    harmonizer: str
    classifier: str


RECOMMENDED = Pipeline(name="recommended", harmonizer="none", classifier="elasticnet")


class Settings(BaseModel, frozen=True):
    """Everything that decides a run's result, with no default left to look up later."""

    pipelines: tuple[Pipeline, ...]
    splits: int
    seed: int
    device: str
    options: dict[str, dict[str, OptionValue]]  # by method

    @property
    def harmonizers(self) -> list[str]:
        return list(dict.fromkeys(pipeline.harmonizer for pipeline in self.pipelines))

    @property
    def methods(self) -> list[Method]:
        return _methods(self.pipelines)


def _methods(pipelines: Sequence[Pipeline]) -> list[Method]:
    used = [m for p in pipelines for m in (HARMONIZERS[p.harmonizer], CLASSIFIERS[p.classifier])]
    return list({method.name: method for method in used}.values())


def plan(
    cohort: Cohort,
    harmonizers: Sequence[str] = (),
    classifiers: Sequence[str] = (),
    *,
    splits: int = 100,
    seed: int = 0,
    device: str = "auto",
    options: Mapping[str, Mapping[str, OptionValue]] | None = None,
) -> Settings:
    """Check a request, and pair every harmonizer with every classifier."""
    pairs = dict.fromkeys(product(_names(harmonizers, "none"), _names(classifiers, "logistic")))
    pipelines = [Pipeline(name=f"{h}+{c}", harmonizer=h, classifier=c) for h, c in pairs]
    if not harmonizers and not classifiers:
        pipelines = [RECOMMENDED]
    methods = _methods(pipelines)
    for method in methods:
        method.check_covariates(list(cohort.covariates))
    if splits not in range(1, MAX_SPLITS + 1):
        raise InputError(f"Splits must be a whole number from 1 to {MAX_SPLITS:,}.")
    if seed < 0:
        raise InputError("The seed cannot be negative.")
    options = options or {}
    if unused := set(options) - {method.name for method in methods}:
        raise InputError(f"There are options for {listing(unused)}, which this run does not use.")
    return Settings(
        pipelines=tuple(pipelines),
        splits=splits,
        seed=seed,
        device=resolve_device(device, needed=any(method.uses_torch for method in methods)),
        options={m.name: m.resolve(options.get(m.name, {})) for m in methods},
    )


def _names(given: Sequence[str], default: str) -> Sequence[str]:
    return [given] if isinstance(given, str) else given or [default]
