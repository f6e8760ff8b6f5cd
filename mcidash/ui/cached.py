"""What the pages read and work out, kept between clicks.

Streamlit hashes large arrays from a sample, so none is ever a key. Keys are a folder, whose random
name is never reused, and how far its content has got.
"""

import pandas as pd
import streamlit as st

from mcidash.cohort import time
from mcidash.cohort.build import build_cohort
from mcidash.cohort.cohort import Cohort
from mcidash.cohort.modalities import Modalities
from mcidash.cohort.pairing import pair
from mcidash.cohort.roles import Roles
from mcidash.evaluate import comparisons
from mcidash.evaluate import roc as roc_module
from mcidash.evaluate import subgroups as subgroups_module
from mcidash.evaluate.decisions import Decisions
from mcidash.explain import what_if as what_if_module
from mcidash.figures import summary
from mcidash.store.analysis import Analysis
from mcidash.store.run import Run
from mcidash.store.study import AuxiliaryInfo, Study
from mcidash.ui.visitor import room

_KEYS = {
    Run: lambda run: str(run.folder),
    Study: lambda study: (str(study.folder), study.tables_version()),
    Roles: Roles.model_dump_json,
    AuxiliaryInfo: AuxiliaryInfo.model_dump_json,
}
_large = st.cache_resource(max_entries=room(4), hash_funcs=_KEYS, show_spinner="Reading…")  # type: ignore[arg-type]
_small = st.cache_resource(max_entries=room(64), hash_funcs=_KEYS, show_spinner=False)  # type: ignore[arg-type]


@_large
def tables(study: Study) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    return study.tables()


@_large
def study_cohort(study: Study, roles: Roles) -> tuple[Cohort, dict[str, str]]:
    return build_cohort(*tables(study), roles)


@_large
def run_cohort(run: Run) -> Cohort:
    return run.cohort()


@st.cache_resource(max_entries=room(4), hash_funcs=_KEYS, show_spinner=False)  # type: ignore[arg-type]
def analysis(run: Run, splits: int) -> Analysis:
    return Analysis(run, data=run_modalities(run) if run.is_crossmodal else run_cohort(run))


@_small
def what_if(run: Run, splits: int, pipeline: str, subject: str, marker: str) -> pd.DataFrame:
    return what_if_module.what_if(analysis(run, splits).result, pipeline, subject, marker)


@_small
def findings(run: Run, splits: int, inspections: tuple[str, ...]) -> list[summary.Finding]:
    return summary.findings(analysis(run, splits))


def forget_bands() -> None:
    """After a change of a run's bands, which its summary follows."""
    analysis.clear()
    findings.clear()


@_small
def orderings(study: Study) -> dict[str, pd.Series]:
    return time.orderings(tables(study)[0])


@_small
def scores(run: Run, splits: int, level: str, metric: str) -> pd.DataFrame:
    return comparisons.scores(analysis(run, splits).predictions, level, metric)


@_large
def decisions(run: Run, splits: int, pipeline: str, level: str) -> Decisions:
    return analysis(run, splits).decisions(pipeline, level)


@_small
def roc(run: Run, splits: int) -> pd.DataFrame:
    return roc_module.mean_curves(analysis(run, splits).predictions)


@_small
def subgroups(
    run: Run, splits: int, pipeline: str, by: str, cuts: list[float] | None
) -> pd.DataFrame:
    return subgroups_module.summarize(run_cohort(run), analysis(run, splits).of(pipeline), by, cuts)


@_large
def run_modalities(run: Run) -> Modalities:
    return run.modalities()


@_large
def auxiliary(study: Study) -> pd.DataFrame:
    return study.auxiliary()


@_large
def study_modalities(
    study: Study, roles: Roles, second: AuxiliaryInfo
) -> tuple[Modalities, dict[str, str]]:
    return pair(*tables(study), roles, auxiliary(study), second.roles, second.notes)


def forget() -> None:
    """After a deletion, so that nothing of it lingers in memory."""
    st.cache_resource.clear()
