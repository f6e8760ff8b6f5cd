"""The tables that follow from a run's folder. Pages, commands and the report all read these."""

import hashlib
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import pandas as pd

from mcidash.cohort.bands import MAX_GROUPS, groups
from mcidash.cohort.cohort import Cohort
from mcidash.cohort.modalities import Modalities
from mcidash.cohort.pseudonyms import pseudonyms, without_ids
from mcidash.crossmodal import controls
from mcidash.crossmodal import tables as crossmodal
from mcidash.crossmodal.settings import PIPELINES
from mcidash.evaluate import comparisons, metrics, subgroups, subjects
from mcidash.evaluate.decisions import Decisions
from mcidash.evaluate.presets import Pipeline
from mcidash.evaluate.result import Result
from mcidash.evaluate.units import positions
from mcidash.explain import importance
from mcidash.harmonize import HARMONIZERS
from mcidash.store.run import Run

IMPORTANCES = {"marker": "importance", "family": "families", "cluster": "clusters"}
Tables = Iterable[tuple[str, pd.DataFrame]]


class Analysis:
    """Of the splits that have finished. Without `ids`, subjects go by pseudonyms throughout."""

    def __init__(self, run: Run, *, ids: bool = True, data: Cohort | Modalities | None = None):
        """Pass the run's `data` if it has been read already."""
        self.run, self.info, self.ids = run, run.info(), ids
        self.settings = self.info.settings
        data = data or (run.modalities() if run.is_crossmodal else run.cohort())
        cohorts: Sequence[Cohort] = data.cohorts if isinstance(data, Modalities) else (data,)
        self._names: dict[str, str] = {}
        if not ids:
            everyone = (id_ for cohort in cohorts for id_ in cohort.subject.unique())
            # Not the fingerprint, which the report prints.
            salt = hashlib.sha256(cohorts[0].markers.to_numpy().tobytes()).hexdigest()
            self._names = pseudonyms(everyone, salt, simulated=cohorts[0].simulated)
            roles = self.info.origin.roles.assigned if self.info.origin else []
            columns = (name for cohort in cohorts for name in (*cohort.markers, *cohort.attributes))
            harmless = {*roles, *columns, *HARMONIZERS}
            cohorts = tuple(without_ids(cohort, self._names, harmless) for cohort in cohorts)
        self.cohort = cohorts[0]
        self.modalities = Modalities(*cohorts) if run.is_crossmodal else None
        self._importances: dict[str, pd.DataFrame] = {}
        self._shap: dict[str, pd.DataFrame] = {}

    def _renamed(self, table: pd.DataFrame) -> pd.DataFrame:
        columns = [] if self.ids else [name for name in ("subject", "anchor") if name in table]
        return table.assign(**{name: table[name].map(self._names) for name in columns})

    @property
    def tested(self) -> Cohort:
        """Those whom splits draw their held-out subjects from."""
        return self.modalities.both if self.modalities else self.cohort

    @property
    def notes(self) -> tuple[str, ...]:
        return (self.modalities or self.cohort).notes

    @property
    def titles(self) -> dict[str, str]:
        """By the pipeline's name."""
        if self.modalities:
            return {
                p.name: PIPELINES[p.name].describe(self.modalities) for p in self.settings.pipelines
            }
        return self.settings.titles

    @cached_property
    def predictions(self) -> pd.DataFrame:
        return self._renamed(self.run.predictions())

    @cached_property
    def _positions(self) -> dict[str, Any]:
        return positions(self.predictions)

    def of(self, pipeline: str) -> pd.DataFrame:
        """One pipeline's predictions."""
        return self.predictions.iloc[self._positions[pipeline]]

    @cached_property
    def result(self) -> Result:
        return Result(self.cohort, self.settings, self.predictions, self.run.fits())

    @cached_property
    def metrics(self) -> pd.DataFrame:
        if self.modalities:
            return crossmodal.metrics(self.modalities, self.predictions)
        return metrics.summarize(self.cohort, self.predictions)

    @cached_property
    def aucs(self) -> pd.DataFrame:
        """Of subjects: (splits, pipelines)."""
        return comparisons.scores(self.predictions)

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        if self.modalities:
            return crossmodal.differences(self.modalities, self.predictions)
        return comparisons.compare(self.cohort, self.aucs)

    @cached_property
    def subjects(self) -> pd.DataFrame:
        return subjects.risks(self.predictions)

    @cached_property
    def lead_subgroups(self) -> pd.DataFrame:
        return self.subgroups([self.settings.lead])

    def subgroups(self, pipelines: Sequence[Pipeline]) -> pd.DataFrame:
        """By every covariate that makes few enough groups, in the user's bands."""
        cohort, cuts = self.tested, self.info.cuts
        parts = {
            name: subgroups.in_groups(
                [
                    subgroups.summarize(cohort, self.of(p.name), name, cuts.get(name))
                    for p in pipelines
                ]
            )
            for name, values in cohort.attributes.items()
            if groups(values, cohort.subject, cuts.get(name)).nunique() <= MAX_GROUPS
        }
        return _stacked(parts, "covariate") if parts else pd.DataFrame()

    def decisions(self, pipeline: str, level: str = "subject") -> Decisions:
        return Decisions.of(self.tested, self.of(pipeline), pipeline, level)

    def inspection(self, name: str) -> pd.DataFrame:
        return self._renamed(self.run.inspection(name))

    def importance(self, by: str = "marker") -> pd.DataFrame:
        if by not in self._importances:
            drops = self.inspection(IMPORTANCES[by])
            self._importances[by] = importance.summarize(self.cohort, drops)
        return self._importances[by]

    def ranking(
        self, pipeline: Pipeline, by: str = "marker", level: str = "subject"
    ) -> pd.DataFrame:
        table = self.importance(by)
        return table[(table.pipeline == pipeline.name) & (table.level == level)]

    def shap(self, pipeline: Pipeline) -> pd.DataFrame:
        if (name := shap_inspection(pipeline)) not in self._shap:
            # Pseudonyms would otherwise stand in the order of the real ids.
            self._shap[name] = self.inspection(name).sort_values("subject", kind="stable")
        table = self._shap[name]
        return table[table.pipeline == pipeline.name]

    def verdict(self) -> controls.Verdict:
        assert self.modalities
        return controls.verdict(self.modalities, self.comparisons, self.inspection("aligner"))

    def scored(self) -> Tables:
        """What needs only the predictions, by the name of its CSV file."""
        if not self.cohort.labelled:
            return
        yield "predictions", self.predictions
        yield "metrics", self.metrics
        yield "comparisons", self.comparisons
        if self.modalities:
            yield "pipelines", crossmodal.pipelines(self.modalities, self.settings)
            yield "overlap", self.modalities.subjects

    def inspected(self) -> Tables:
        """The rest, as far as the inspections have got."""
        ready = self.run.finished_inspections()
        if self.modalities:
            yield from ((name, self.inspection(name)) for name in ready)
            return
        for name in ("identification", "scorecard", "strengths", "losses", "tsne-all"):
            if name in ready:
                yield name.removesuffix("-all"), self.inspection(name)
        if not self.cohort.labelled:
            return
        yield "subject_risks", self.subjects
        yield "subgroups", self.subgroups(self.settings.pipelines)
        decisions = {p.name: self.decisions(p.name) for p in self.settings.pipelines}
        for table in (Decisions.brier, Decisions.calibration, Decisions.net_benefit):
            yield table.__name__, _stacked({n: table(d) for n, d in decisions.items()}, "pipeline")
        for by, name in IMPORTANCES.items():
            if name in ready:
                yield "importance" + f"_by_{by}" * (by != "marker"), self.importance(by)
        if parts := [self.shap(p) for p in self.settings.explained if shap_inspection(p) in ready]:
            yield "shap_values", pd.concat(parts)


def shap_inspection(pipeline: Pipeline) -> str:
    return "shap-exact" if pipeline.additive else "shap-sampled"


def _stacked(parts: dict[str, pd.DataFrame], key: str) -> pd.DataFrame:
    return pd.concat(parts, names=[key]).reset_index(key)
