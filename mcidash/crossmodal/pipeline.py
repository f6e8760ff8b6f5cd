"""Every crossmodal pipeline on one split: prepare both tables, fit, and score the held-out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from threading import Event

import numpy as np
import pandas as pd

from mcidash.classify import CROSSMODAL
from mcidash.cohort.modalities import Modalities
from mcidash.crossmodal import augmentation, distillation, fusion, plain
from mcidash.crossmodal.settings import PIPELINES, SHUFFLED
from mcidash.crossmodal.sides import Side, Task
from mcidash.crossmodal.splits import held_out, labelled_rows
from mcidash.evaluate.pipeline import (
    FinishedStack,
    SplitFit,
    fit_harmonizer,
    fit_scaling,
    for_training,
    prediction_table,
)
from mcidash.evaluate.settings import Settings
from mcidash.evaluate.splits import stream
from mcidash.fitting import scaling, squash
from mcidash.fitting.subjects import BySubject
from mcidash.steps import Array, Params, Rows


@dataclass(frozen=True)
class Unseen:
    """One table's held-out rows, prepared as the training rows were."""

    x: Array
    subjects: BySubject
    raw: Rows


@dataclass(frozen=True)
class Tested:
    """A split's fitted pipelines, and its held-out subjects in both tables."""

    pipelines: dict[str, Params]
    codes: Array
    label: Array
    main: Unseen
    auxiliary: Unseen

    def sides(self, pipeline: str) -> tuple[Unseen, Unseen]:
        """The table that the pipeline reads, and the other."""
        reverse = PIPELINES[pipeline].reads == "auxiliary"
        return (self.auxiliary, self.main) if reverse else (self.main, self.auxiliary)

    def augmenting(self) -> Iterator[tuple[str, Params, Unseen, Unseen]]:
        for name, params in self.pipelines.items():
            if "anchors" in params:
                yield name, params, *self.sides(name)


def run_stack(
    modalities: Modalities, settings: Settings, splits: Sequence[int], stop: Event | None = None
) -> FinishedStack:
    """Nothing of a held-out subject is trained on, in either table."""
    tables, stop = labelled_rows(modalities), stop or Event()
    held = [held_out(modalities, settings.seed, split) for split in splits]
    fits, parts = fit_stack(tables, held, settings, splits, stop), []
    for split, fit, codes in zip(splits, fits, held, strict=True):
        probabilities = predict(unseen(fit, settings, tables, codes))
        mask = np.isin(tables[0].subject, codes)
        parts.append(prediction_table(modalities.main, split, mask, probabilities))
    return FinishedStack(dict(zip(splits, fits, strict=True)), pd.concat(parts, ignore_index=True))


def fit_stack(
    tables: Sequence[Rows],
    held: Sequence[Array],
    settings: Settings,
    splits: Sequence[int],
    stop: Event,
) -> list[SplitFit]:
    """Fit every pipeline on both labelled tables, less the subjects that each split has `held`."""
    fits, scaled = fit_scaling(tables[0], (~np.isin(tables[0].subject, codes) for codes in held))
    harmonized = fit_harmonizer(settings.harmonizers[0], fits, scaled, settings, splits, stop)
    for split, fit, codes, main in zip(splits, fits, held, harmonized, strict=True):
        if stop.is_set():
            raise InterruptedError
        auxiliary = for_training(tables[1], ~np.isin(tables[1].subject, codes))
        _fit(fit, main, auxiliary, settings, split)
    return fits


def _fit(fit: SplitFit, main: Rows, auxiliary: Rows, settings: Settings, split: int) -> None:
    steps, options = fit.steps, settings.options[CROSSMODAL.name]
    steps["auxiliary scaling"] = scaling.fit(auxiliary.x)
    auxiliary = auxiliary.with_x(scaling.apply(steps["auxiliary scaling"], auxiliary.x))
    seed, sides = int(stream(settings.seed, split, "selection").integers(2**32)), {}
    for table, rows in (("main", main), ("auxiliary", auxiliary)):
        assert rows.label is not None
        taming = steps[f"{table} taming"] = squash.fit(rows.x)
        most = int(options[f"{table}_markers"])
        sides[table] = Side(squash.apply(taming, rows.x), rows.subject, rows.label, most, seed)

    names = [pipeline.name for pipeline in settings.pipelines]
    if any(name.endswith(SHUFFLED) for name in names):
        sides[SHUFFLED] = sides["auxiliary"].shuffled(stream(settings.seed, split, "shuffle"))
    for name in names:
        own, other = sides["main"], sides[SHUFFLED if name.endswith(SHUFFLED) else "auxiliary"]
        if PIPELINES[name].reads == "auxiliary":
            own, other = other, own
        rng = stream(settings.seed, split, "pairs")
        task = Task(own, other, rng, int(options["anchors"]), bool(options["same_diagnosis"]))
        if PIPELINES[name].reads == "both":
            products = steps.get("classifier:InterFusion", {}).get("products")
            steps[f"classifier:{name}"] = fusion.fit(task, name, products)
        elif name.startswith("recommended"):
            steps[f"classifier:{name}"] = distillation.fit(task, steps["classifier:main"])
        else:
            steps[f"classifier:{name}"] = (augmentation if "augmented" in name else plain).fit(task)


def unseen(fit: SplitFit, settings: Settings, tables: Sequence[Rows], codes: Array) -> Tested:
    masks = [np.isin(rows.subject, codes) for rows in tables]
    raw = [rows.take(mask) for rows, mask in zip(tables, masks, strict=True)]
    scaled = scaling.apply(fit.steps["auxiliary scaling"], raw[1].x)
    tamed = prepare_main(fit, settings, raw[0]), squash.apply(fit.steps["auxiliary taming"], scaled)
    main, auxiliary = (
        Unseen(x, BySubject(rows.subject), rows) for x, rows in zip(tamed, raw, strict=True)
    )
    assert tables[0].label is not None
    label = tables[0].label[masks[0]][main.subjects.first]
    pipelines = {p.name: fit.steps[f"classifier:{p.name}"] for p in settings.pipelines}
    return Tested(pipelines, codes, label, main, auxiliary)


def prepare_main(fit: SplitFit, settings: Settings, raw: Rows) -> Array:
    harmonized = fit.harmonize(settings.harmonizers[0], fit.scale(raw))
    return squash.apply(fit.steps["main taming"], harmonized.x)


def from_one_table(params: Params, x: Array) -> Array:
    """Each prepared row's probability, by a pipeline that reads only that table."""
    return (augmentation if "anchors" in params else plain).apply(params, x)


def predict(tested: Tested) -> dict[str, Array]:
    """Each pipeline's probabilities, along the main table's rows."""
    main, auxiliary, found = tested.main, tested.auxiliary, {}
    for name, params in tested.pipelines.items():
        reads = PIPELINES[name].reads
        if reads == "main":
            found[name] = from_one_table(params, main.x)
        elif reads == "auxiliary":
            by_subject = auxiliary.subjects.mean(from_one_table(params, auxiliary.x)[:, None])
            found[name] = by_subject[main.subjects.who, 0]
        else:
            other = auxiliary.subjects.mean(auxiliary.x)[main.subjects.who]
            found[name] = fusion.apply(params, name, main.x, other)
    return found
