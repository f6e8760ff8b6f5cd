"""Choosing what to train, and starting it."""

import streamlit as st

from mcidash.classify import CLASSIFIERS
from mcidash.cohort.cohort import Cohort
from mcidash.evaluate.settings import MAX_SPLITS, plan
from mcidash.harmonize import HARMONIZERS
from mcidash.steps import Method, Option, OptionValue, Registry
from mcidash.store.study import Study
from mcidash.training.devices import DEVICE_TITLES, available_devices
from mcidash.ui import cached, session, show

_PRESELECTED = {"none", "gls", "logistic", "mlp"}


def form(study: Study, *, introduce: bool) -> None:
    cohort, _ = cached.study_cohort(study, study.info().roles)
    if introduce:
        show.context(cohort, study.info().name, f"{len(cohort.subject_labels):,} subjects")
    left, middle, right = st.columns([4, 4, 3], gap="large")
    with left:
        harmonizers = _pick(study, cohort, "Harmonizers", HARMONIZERS)
    with middle:
        classifiers = _pick(study, cohort, "Classifiers", CLASSIFIERS)
    with right:
        st.subheader("Run", anchor=False)
        splits = st.number_input(
            "Splits",
            1,
            MAX_SPLITS,
            100,
            help="Each split holds out a fifth of each diagnosis's subjects to test on.",
            key="splits",
            persist_state="session",
        )
        device_slot, button_slot = st.container(), st.container()
    with st.expander("Expert settings"):
        seed = st.number_input("Seed", 0, key="seed", persist_state="session", width=200)
        options = {method.name: _options(method) for method in (*harmonizers, *classifiers)}
    # Last, because looking for a GPU loads torch and the rest of the page need not wait for it.
    device = device_slot.selectbox(
        "Device",
        available_devices(),
        format_func=DEVICE_TITLES.__getitem__,
        key="device",
        persist_state="session",
    )

    count = len(harmonizers) * len(classifiers)
    pressed = button_slot.button("Train", type="primary", disabled=not count, width="stretch")
    summary = f"{count} pipeline(s), all on the same splits."
    button_slot.caption(summary if count else "Pick a harmonizer and a classifier.")
    if pressed:
        names = ([method.name for method in chosen] for chosen in (harmonizers, classifiers))
        settings = plan(cohort, *names, splits=splits, seed=seed, device=device, options=options)
        session.choose(study, study.start_run(cohort, settings, _next_name(study)))
        st.rerun()


def _next_name(study: Study) -> str:
    taken = [run.info().name for run in study.runs()]
    candidates = (f"Run {number}" for number in range(len(taken) + 1, 2 * len(taken) + 2))
    return next(name for name in candidates if name not in taken)


def _pick(study: Study, cohort: Cohort, title: str, registry: Registry) -> list[Method]:
    st.subheader(title, anchor=False)
    chosen = []
    for method in registry.values():
        usable = not (method.needs_covariates and cohort.covariates.columns.empty)
        with st.container(gap=None):
            if st.checkbox(
                f"**{method.title}** `{method.name}`",
                usable and method.name in _PRESELECTED,
                key=f"method_{study.id}_{method.name}_{usable}",
                disabled=not usable,
                persist_state="session",
            ):
                chosen.append(method)
            st.caption(method.explanation + ("" if usable else " This cohort has no covariates."))
    return chosen


def _options(method: Method) -> dict[str, OptionValue]:
    if not method.options:
        return {}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        return {option.name: _option(method, option) for option in method.options}


def _option(method: Method, option: Option) -> OptionValue:
    label, key = f"`{method.name}` {option.title}", f"option_{method.name}_{option.name}"
    if isinstance(option.default, bool):
        return st.checkbox(label, option.default, key, option.explanation, persist_state="session")
    kind = type(option.default)
    return st.number_input(
        label,
        kind(option.low),
        kind(option.high),
        option.default,
        format="%d" if kind is int else "%g",
        key=key,
        help=option.explanation,
        persist_state="session",
        width=260,
    )
