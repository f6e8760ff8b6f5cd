"""The Predict page's first step: fit a model, or open a saved one."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import streamlit as st

from mcidash.cohort.cohort import Cohort
from mcidash.cohort.modalities import Modalities
from mcidash.evaluate.settings import Settings, plan
from mcidash.figures.predictions import stand_in
from mcidash.model.model import Model
from mcidash.model.training import REFITS, can_be_saved, narrowed, title_of
from mcidash.store.model_file import load_model, model_from_bytes
from mcidash.store.model_jobs import ModelJob
from mcidash.store.study import Study
from mcidash.ui import cached, memory, opening, progress, session, show, visitor
from mcidash.ui.text import plain

_FIT, _OPEN = "Fit one on the open cohort", "Open a model file"


@dataclass(frozen=True)
class _Candidate:
    data: Cohort | Modalities
    settings: Settings


def choose() -> tuple[Model, list[str], dict[str, Any]] | None:
    """The model, the ids that it was trained on if known, and a place to keep its predictions."""
    study = session.current()[0]
    source = st.segmented_control(
        "Where the model comes from",
        [_FIT, _OPEN],
        default=_FIT if study else _OPEN,
        required=True,
        key=f"model_source_{study.id if study else ''}",
        label_visibility="collapsed",
        persist_state="session",
    )
    with st.container():
        if source == _OPEN:
            model = _opened(lead=study is None)
            return (model, [], st.session_state.setdefault("scores", {})) if model else None
        if study is None:
            session.lead_to("Cohort", "To fit a model, open a cohort first.")
        return _fitted(study)


def _opened(*, lead: bool) -> Model | None:
    if "opened_model" not in st.session_state:
        uploaded = opening.upload_files(
            "A model saved from this page, or by `mcidash fit`",
            "model",
            lambda files, _: (files[0][0], model_from_bytes(files[0][1], files[0][0])),
        )
        if uploaded:
            st.session_state.opened_model = uploaded[1]
            st.rerun()
        if lead:
            session.lead_to("Cohort", "No model yet? Open a cohort, and fit one here.")
        return None
    name, model = st.session_state.opened_model
    with st.container(border=True):
        _describe(model, name)
        st.button("Open another model", on_click=st.session_state.pop, args=("opened_model", None))
    return model


def _fitted(study: Study) -> tuple[Model, list[str], dict[str, Any]] | None:
    if study.info().roles.no_diagnosis:
        session.lead_to("Cohort", "A model needs diagnoses to learn, and this cohort has none.")
    if not (candidates := _candidates(study)):
        session.lead_to("Cohort", "Confirm the column roles first.")
    title = st.selectbox(
        "Pipeline", list(candidates), key=f"model_{study.id}", persist_state="session", width=600
    )
    chosen = candidates[title]
    job = ModelJob.of(study, chosen.data, chosen.settings)
    # Asked first: a job that ends just after this has written its file.
    running = job.process.running
    if job.file.exists():
        model = _loaded(str(job.file))
        with st.container(border=True):
            _describe(model, study.info().name)
            _download(model, job.file)
        ids = chosen.data.subjects if isinstance(chosen.data, Modalities) else chosen.data
        return model, list(ids.subject.unique()), memory.shelf(job.folder)
    if running:
        progress.wait_for(job.process, job.cancel)
        return None
    if error := job.process.activity().error:
        st.error(plain(error))
    st.caption(
        f"The model learns from every subject. It is fitted {REFITS} more times, each without a "
        "fifth of them, to find how certain it can be."
    )
    if st.button("Fit the model", type="primary"):
        job.start(chosen.data, chosen.settings)
        st.rerun()
    return None


def _candidates(study: Study) -> dict[str, _Candidate]:
    """By title: the recommended pipeline, then those of the open runs with the runs' options."""
    found, info = {}, study.info()
    for crossmodal in (False, True):
        if (run := session.current(crossmodal=crossmodal)[1]) is None or not run.info().positive:
            continue
        data = cached.run_modalities(run) if crossmodal else cached.run_cohort(run)
        about = run.info()
        for pipeline in sorted(about.settings.pipelines, key=lambda p: p.name != "recommended"):
            if can_be_saved(pipeline):
                title = f"{title_of(data, pipeline)}, as in {about.name}"
                found[title] = _Candidate(data, narrowed(about.settings, pipeline.name))
    first = next((c.settings.pipelines[0].classifier for c in found.values()), None)
    if info.confirmed and first != "recommended":
        cohort = cached.study_cohort(study, info.roles)[0]
        settings = plan(cohort, splits=REFITS)
        found = {settings.pipelines[0].title: _Candidate(cohort, settings)} | found
    return found


@st.cache_resource(max_entries=visitor.room(4), show_spinner=False)
def _loaded(path: str) -> Model:
    return load_model(path)


def _describe(model: Model, source: str) -> None:
    show.context(stand_in(model.info, model.info.simulated), source)
    st.write(plain(model.info.summary))
    if warning := model.info.sharing_warning:
        st.warning(plain(warning))


def _download(model: Model, file: Path) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        name = f"{'simulated-' * model.info.simulated}model.safetensors"
        show.offer("Download the model", file.read_bytes, name)
        st.caption("One file, which holds no code and no subject ids.")
