"""What to evaluate."""

from collections.abc import Mapping, Sequence

from pydantic import BaseModel

from mcidash.classify import NO_CLASSIFIER
from mcidash.cohort.cohort import Cohort
from mcidash.errors import InputError, listing
from mcidash.evaluate import cluster
from mcidash.evaluate.presets import Pipeline, alone, methods_of, pair, pipelines_for, preset
from mcidash.steps import Method, OptionValue
from mcidash.training.devices import resolve_device

MAX_SPLITS = 10_000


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
        return methods_of(self.pipelines)

    @property
    def explained(self) -> list[Pipeline]:
        """All but the references."""
        return [pipeline for pipeline in self.pipelines if not pipeline.is_reference]

    @property
    def lead(self) -> Pipeline:
        """The one to report first. It is never the best-scoring, whose score would flatter."""
        named = [pipeline for pipeline in self.pipelines if pipeline.name == "recommended"]
        return (named or self.explained or list(self.pipelines))[0]

    @property
    def baselines(self) -> list[Pipeline]:
        """What to compare the others with: plain classifiers come first."""
        return sorted(self.explained, key=lambda pipeline: not pipeline.name.startswith("none+"))

    @property
    def harmonized_pairs(self) -> list[tuple[Pipeline, Pipeline]]:
        """Each classifier without and with a harmonizer, where the run has both."""
        pairs = [(pair("none", p.classifier), p) for p in self.pipelines if p.harmonizer != "none"]
        return [(before, after) for before, after in pairs if before in self.pipelines]

    @property
    def titles(self) -> dict[str, str]:
        return {pipeline.name: pipeline.title for pipeline in self.pipelines}

    @property
    def before_and_after(self) -> list[str]:
        return list(dict.fromkeys(["none", *self.harmonizers]))

    def only(self, *names: str) -> "Settings":
        known = {pipeline.name: pipeline for pipeline in self.pipelines}
        if unknown := [name for name in names if name not in known]:
            raise InputError(
                f"There is no pipeline {listing(unknown)}. This run has {listing(known, 20)}."
            )
        return self.with_pipelines([known[name] for name in names])

    def with_pipelines(self, pipelines: Sequence[Pipeline]) -> "Settings":
        """The same splits and options for other pipelines."""
        options = {m.name: m.resolve(self.options.get(m.name, {})) for m in methods_of(pipelines)}
        return self.model_copy(update={"pipelines": tuple(pipelines), "options": options})


def plan(
    cohort: Cohort,
    harmonizers: Sequence[str] = (),
    classifiers: Sequence[str] = (),
    *,
    presets: Sequence[str] = (),
    splits: int = 100,
    seed: int = 0,
    device: str = "auto",
    options: Mapping[str, Mapping[str, OptionValue]] | None = None,
) -> Settings:
    """Check a request: the presets' pipelines, then every harmonizer with every classifier."""
    named = [
        [given] if isinstance(given, str) else given
        for given in (harmonizers, classifiers, presets)
    ]
    covariates = list(cohort.covariates)
    if cohort.labelled or any(named[1:]):
        pipelines = pipelines_for(covariates, *named) or preset("recommended", covariates)
    else:
        pipelines = [alone(name) for name in dict.fromkeys(named[0] or ("deep", "mixed"))]
    return settle(cohort, pipelines, splits, seed, device, options)


def settle(
    cohort: Cohort,
    pipelines: Sequence[Pipeline],
    splits: int,
    seed: int,
    device: str,
    options: Mapping[str, Mapping[str, OptionValue]] | None,
) -> Settings:
    """Check that the cohort suits the pipelines, and fill in every default."""
    for pipeline in pipelines:
        if pipeline.classifier != NO_CLASSIFIER.name:
            cohort.require_labels()
        for method in pipeline.methods:
            method.check_columns(list(cohort.covariates), cohort.site is not None)
    methods = methods_of(pipelines)
    if splits not in range(1, MAX_SPLITS + 1):
        raise InputError(f"Splits must be a whole number from 1 to {MAX_SPLITS:,}.")
    if seed < 0:
        raise InputError("The seed cannot be negative.")
    options = options or {}
    if unused := set(options) - {method.name for method in methods}:
        raise InputError(f"There are options for {listing(unused)}, which this run does not use.")
    networks = sum(method.uses_torch for method in methods)
    if cluster.connected():
        if device not in ("auto", "cpu"):
            raise InputError("A cluster trains on its processors. Leave the device at auto.")
        device = "cpu"
    return Settings(
        pipelines=tuple(pipelines),
        splits=splits,
        seed=seed,
        device=resolve_device(device, splits * networks, cohort.markers.shape),
        options={m.name: m.resolve(options.get(m.name, {})) for m in methods},
    )
