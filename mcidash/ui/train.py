"""Choosing what to train, and starting it."""

import streamlit as st

from mcidash.classify import CLASSIFIERS, RECIPES
from mcidash.cohort.cohort import Cohort
from mcidash.evaluate.presets import PRESETS, WITHOUT_MARKERS, alone, methods_of, pipelines_for
from mcidash.evaluate.settings import MAX_SPLITS, plan
from mcidash.harmonize import HARMONIZERS
from mcidash.steps import Method, Option, OptionValue, Registry, hiding
from mcidash.store import classroom
from mcidash.store.study import Study
from mcidash.training.devices import DEVICE_TITLES, available_devices
from mcidash.ui import cached, session, show
from mcidash.ui.router import PAGES
from mcidash.ui.text import plain

_SPLITS_FOR_SCORECARD = 10
_PRESELECTED = {"recommended", "covariates", "none", "deep", "mixed", "logistic"}


def form(study: Study) -> None:
    cohort, _ = cached.study_cohort(study, study.info().roles)
    show.context(cohort, study.info().name, f"{len(cohort.subject_labels):,} subjects")
    left, right = st.columns([2, 1], gap="large")
    with left:
        st.subheader("Harmonizers to compare", anchor=False)
        harmonizers = _pick(study, cohort, HARMONIZERS)
    with right:
        st.subheader("Run", anchor=False)
        splits = st.number_input(
            "Splits",
            1,
            most_splits(),
            100 if cohort.labelled else _SPLITS_FOR_SCORECARD,
            help="Each split holds out a fifth of each diagnosis's subjects to test on.",
            key="splits" if cohort.labelled else "scorecard_splits",
            persist_state="session",
        )
        device_slot, button_slot = st.container(), st.container()
    with st.expander("Expert settings"):
        classifiers, presets = _pick_classifiers(study, cohort) if cohort.labelled else ([], [])
        harmonizers += _hiding_covariates(study, cohort, harmonizers)
        if not cohort.labelled:
            chosen = [alone(name) for name in harmonizers]
        else:
            if not (harmonizers and classifiers):
                harmonizers, classifiers = [], []
            chosen = pipelines_for(list(cohort.covariates), harmonizers, classifiers, presets)
        seed = st.number_input("Seed", 0, key="seed", persist_state="session", width=200)
        options = {method.name: method_options(method) for method in methods_of(chosen)}
    # Last, because looking for a GPU loads torch and the rest of the page need not wait for it.
    device = device_slot.selectbox(
        "Device",
        available_devices(),
        format_func=DEVICE_TITLES.__getitem__,
        key="device",
        persist_state="session",
    )

    pressed = button_slot.button("Train", type="primary", disabled=not chosen, width="stretch")
    summary = "On the same splits, this trains:\n" + "".join(
        f"\n- {plain(p.title)}" for p in chosen
    )
    button_slot.caption(summary if chosen else "Pick a harmonizer and a classifier.")
    if pressed:
        settings = plan(
            cohort,
            harmonizers,
            classifiers,
            presets=presets,
            splits=splits,
            seed=seed,
            device=device,
            options=options,
        )
        session.choose(study, study.start_run(cohort, settings, study.next_run_name()))
        st.switch_page(PAGES["Summary" if cohort.labelled else "Harmonization"])


def most_splits() -> int:
    return classroom.MOST_SPLITS if classroom.applies() else MAX_SPLITS


def _pick_classifiers(study: Study, cohort: Cohort) -> tuple[list[str], list[str]]:
    """And the presets."""
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("Classifiers", anchor=False, help="Each is paired with each harmonizer.")
        classifiers = _pick(study, cohort, CLASSIFIERS)
    with right:
        return classifiers, _pick_presets(study, cohort)


def _pick(study: Study, cohort: Cohort, registry: Registry) -> list[str]:
    return [
        name
        for name, method in registry.items()
        if _tick(
            study, name, f"**{method.title}** `{name}`", method.explanation, lacks(cohort, method)
        )
    ]


def _pick_presets(study: Study, cohort: Cohort) -> list[str]:
    st.subheader("Ready-made", anchor=False)
    lacking = {"covariates": lacks(cohort, RECIPES[WITHOUT_MARKERS])}
    return [
        name
        for name, (title, explanation) in PRESETS.items()
        if _tick(study, name, f"**{title}**", explanation, lacking.get(name))
    ]


def lacks(cohort: Cohort, method: Method) -> str | None:
    if method.covariates == "needed" and cohort.covariates.columns.empty:
        return "covariates"
    return "site column" if method.needs_site and cohort.site is None else None


def _tick(study: Study, name: str, label: str, explanation: str, lacking: str | None) -> bool:
    with st.container(gap=None):
        ticked = st.checkbox(
            label,
            not lacking and name in _PRESELECTED,
            key=f"method_{study.id}_{name}_{lacking}",
            disabled=bool(lacking),
            persist_state="session",
        )
        st.caption(explanation + (f" This cohort has no {lacking}." if lacking else ""))
    return ticked


def _hiding_covariates(study: Study, cohort: Cohort, harmonizers: list[str]) -> list[str]:
    deep = [name for name in harmonizers if HARMONIZERS[name].against is not None]
    if not deep or cohort.covariates.columns.empty:
        return []
    covariates = st.multiselect(
        "Also train the deep methods to hide",
        list(cohort.covariates),
        key=f"hide_{study.id}",
        placeholder="No covariate",
        help="Adds a harmonizer that hides these covariates together, in place of the subject.",
        persist_state="session",
    )
    return [hiding(name, covariates) for name in deep] if covariates else []


def method_options(method: Method) -> dict[str, OptionValue]:
    if not method.options:
        return {}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        return {option.name: _option(method, option) for option in method.options}


def _option(method: Method, option: Option) -> OptionValue:
    label, key = f"{method.title}: {option.title.lower()}", f"option_{method.name}_{option.name}"
    if isinstance(option.default, bool):
        return st.checkbox(label, option.default, key, option.explanation, persist_state="session")
    kind = type(option.default)
    return st.number_input(
        label,
        kind(option.low),
        kind(option.high),
        option.default,
        step=1 if kind is int else 0.05,
        format="%d" if kind is int else "%g",
        key=key,
        help=option.explanation,
        persist_state="session",
        width=260,
    )
