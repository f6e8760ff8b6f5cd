"""Fit one pipeline on a whole cohort, and again on the splits that give it its intervals."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from mcidash import __version__
from mcidash.classify import CROSSMODAL, RECIPES
from mcidash.cohort.cohort import Cohort
from mcidash.cohort.modalities import Modalities
from mcidash.cohort.roles import Roles
from mcidash.crossmodal.settings import PIPELINES
from mcidash.errors import InputError, listing
from mcidash.evaluate import metrics
from mcidash.evaluate.parallel import Progress, no_progress
from mcidash.evaluate.pipeline import SplitFit, prediction_table
from mcidash.evaluate.presets import WITH_MARKERS, Pipeline, pair
from mcidash.evaluate.settings import Settings, settle
from mcidash.evaluate.splits import all_rows
from mcidash.model import refits, scoring, seen, uncertainty, unlike
from mcidash.model.info import Columns, ModelInfo
from mcidash.model.model import Model
from mcidash.model.refits import WHOLE
from mcidash.steps import HISTORY, OptionValue

REFITS = 20
# The pipelines that have a name of their own, and can score a subject from the main table alone.
_NAMED = ("recommended", WITH_MARKERS)
_NAMED_CROSSMODAL = ("recommended", "augmented", "main")
_CHOICES = {
    "one_row_each", "subject_pattern", "positive", "also_positive", "negative", "if_changed",
    "visit",
}  # fmt: skip
_OF_TRAINING = ("anchor_codes", "training_scores", HISTORY)  # parameters that scoring never reads


def fit(
    data: Cohort | Modalities,
    harmonizer: str | None = None,
    classifier: str | None = None,
    *,
    pipeline: str | None = None,
    subject: str | None = None,
    label: str | None = None,
    seed: int = 0,
    device: str = "auto",
    options: Mapping[str, Mapping[str, OptionValue]] | None = None,
    progress: Progress = no_progress,
) -> Model:
    """Fit a harmonizer and a classifier, or a named `pipeline`; by default `recommended`.

    `subject` and `label` name the columns to look for in new tables, which otherwise are guessed.
    The rest is as for `evaluate`.
    """
    if isinstance(data, Modalities):
        if classifier:
            raise InputError("A crossmodal pipeline has its own classifier. Name the pipeline.")
        name = _checked(pipeline, _NAMED_CROSSMODAL)
        chosen = Pipeline(name=name, harmonizer=harmonizer or "none", classifier=CROSSMODAL.name)
    elif harmonizer or classifier:
        if pipeline:
            raise InputError("Name either a pipeline, or a harmonizer and a classifier.")
        chosen = pair(harmonizer or "none", classifier or "logistic")
    else:
        name = _checked(pipeline, _NAMED)
        chosen = Pipeline(name=name, harmonizer="none", classifier=name)
    settings = settle(refits.main_cohort(data), [chosen], REFITS, seed, device, options)
    return fit_as_planned(data, settings, subject, label, progress)


def can_be_saved(pipeline: Pipeline) -> bool:
    """Controls and references cannot, nor what needs a new subject's auxiliary table."""
    if pipeline.classifier == CROSSMODAL.name:
        return pipeline.name in _NAMED_CROSSMODAL
    return pipeline.classifier not in RECIPES or pipeline.name in _NAMED


def narrowed(settings: Settings, pipeline: str) -> Settings:
    """A run's settings as those of a model of one of its pipelines."""
    return settings.only(pipeline).model_copy(update={"splits": REFITS})


def title_of(data: Cohort | Modalities, pipeline: Pipeline) -> str:
    if isinstance(data, Cohort):
        return pipeline.title
    title = PIPELINES[pipeline.name].describe(data)
    harmonizer = pipeline.methods[0]
    return title if harmonizer.name == "none" else f"{title}, after {harmonizer.full_title.lower()}"


def fit_as_planned(
    data: Cohort | Modalities,
    settings: Settings,
    subject: str | None,
    label: str | None,
    progress: Progress,
) -> Model:
    cohort, (pipeline,) = refits.main_cohort(data), settings.pipelines
    fits = {
        split: _for_scoring(fitted, pipeline)
        for split, fitted in refits.fit_all(data, settings, progress).items()
    }
    rows, tables, variances = all_rows(cohort), [], []
    for split in range(settings.splits):
        mask = refits.held_rows(data, settings.seed, split)
        given = fits[split], settings, rows.take(mask)
        tables.append(
            prediction_table(cohort, split, mask, {pipeline.name: scoring.of_rows(*given)})
        )
        variances.append(uncertainty.conversation_variances(*given))
    share, variance = tables[0].subject.nunique() / cohort.subject.nunique(), pd.concat(variances)
    summary = metrics.summarize(cohort, pd.concat(tables, ignore_index=True), share)
    auc = summary.query("level == 'subject' and metric == 'auc'").iloc[0]

    steps = fits[WHOLE].steps
    columns = _columns(cohort, pipeline, fits[WHOLE], subject, label)
    read = replace(rows, covariates={name: rows.covariates[name] for name in columns.covariates})
    steps["unlike"] = unlike.fit(read, cohort.subject_labels)
    steps["seen"] = seen.fit(rows.x, cohort.fingerprint)
    info = ModelInfo(
        title=title_of(data, pipeline),
        release=__version__,
        settings=settings,
        columns=columns,
        positive=cohort.positive,
        negative=cohort.negative,
        class_names=cohort.class_names,
        subjects=np.bincount(cohort.subject_labels).tolist(),
        conversations=len(rows.x),
        simulated=cohort.simulated,
        auc=(auc["mean"], auc.low, auc.high),
        held_out_share=share,
        conversation_variance=variance.mean() if len(variance) else None,
        anchors=len(steps[f"classifier:{pipeline.name}"].get("anchors", ())),
        made_with=cohort.made_with,
    )
    return Model(info, fits)


def _checked(name: str | None, known: Sequence[str]) -> str:
    if name not in (None, *known):
        raise InputError(f'No model can be made of "{name}" here. Choose from {listing(known)}.')
    return name or known[0]


def _for_scoring(fitted: SplitFit, pipeline: Pipeline) -> SplitFit:
    needed = "scaling", "main taming", f"harmonizer:{pipeline.harmonizer}"
    return SplitFit(
        {
            step: {key: value for key, value in params.items() if not key.startswith(_OF_TRAINING)}
            for step, params in fitted.steps.items()
            if step in (*needed, f"classifier:{pipeline.name}")
        }
    )


def _columns(
    cohort: Cohort, pipeline: Pipeline, whole: SplitFit, subject: str | None, label: str | None
) -> Columns:
    reads_covariates = any(method.covariates != "unused" for method in pipeline.methods)
    covariates = {
        name: None if column.dtype.kind == "f" else tuple(sorted(column.dropna().unique()))
        for name, column in cohort.covariates.items()
        if reads_covariates
    }
    sites = whole.steps[f"harmonizer:{pipeline.harmonizer}"].get("sites")
    roles = cohort.roles or Roles()
    return Columns(
        choices=Roles(**roles.model_dump(include=_CHOICES)),
        subject=subject or (roles.subject if roles.subject_pattern else None),
        label=label,
        markers=tuple(cohort.markers),
        covariates=covariates,
        site=None if sites is None else cohort.site,
        sites=() if sites is None else tuple(sites.tolist()),
    )
