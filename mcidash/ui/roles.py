"""Confirming what each column is for. Every change is saved at once."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from mcidash.cohort.cohort import Cohort
from mcidash.cohort.roles import Roles, levels, propose_positive
from mcidash.cohort.tables import all_columns
from mcidash.errors import InputError
from mcidash.store.study import Study
from mcidash.ui import cached
from mcidash.ui.opening import upload
from mcidash.ui.session import unless_deleted
from mcidash.ui.text import plain

Choice = str | tuple[str, ...] | None
_PREVIEW_ROWS, _PREVIEW_COLUMNS = 5, 200
_WHICH_DIAGNOSIS = "Choose the diagnosis column, or add the table that has it."


def editor(study: Study) -> Cohort | None:
    """Show the roles, and return the cohort that they make if they make one."""
    info = study.info()
    # Whether the box starts open is fixed per visit, or editing a role would redraw it.
    opened = st.session_state.setdefault(f"roles_open_{study.id}", not info.confirmed)
    with st.expander("Column roles", expanded=opened):
        _pickers(study, info.roles)
        _subjects_table(study, info.subjects_name)
        if st.toggle("Show the first rows"):
            preview = cached.tables(study)[0].iloc[:_PREVIEW_ROWS, :_PREVIEW_COLUMNS]
            st.table(preview.fillna("").map(plain).rename(columns=plain), hide_index=True)

    roles = info.roles
    unanswered = {
        "Choose the column that says which subject a row belongs to.": roles.subject,
        _WHICH_DIAGNOSIS: roles.label or roles.no_diagnosis,
        "Choose which diagnosis means impaired. In some studies 1 means normal.": roles.positive
        or roles.no_diagnosis,
    }
    if question := next((text for text, answer in unanswered.items() if not answer), None):
        st.info(question)
        if question == _WHICH_DIAGNOSIS:
            st.button(
                "Go on without diagnoses",
                on_click=unless_deleted(
                    study.set_roles, roles.model_copy(update={"no_diagnosis": True})
                ),
                help="You can then compare harmonizers and see the markers, but detect nothing.",
            )
        return None
    try:
        cohort, objections = cached.study_cohort(study, roles)
    except InputError as error:
        st.error(plain(error))
        return None
    for note in cohort.notes[cohort.simulated :]:
        st.warning(plain(note))
    if objections:
        _pick(study, roles, "keep", "Use as markers anyway", list(objections))
    return cohort


def pick_role(
    key: str, label: str, options: list[str], value: Choice, save: Callable[[Choice], None]
) -> None:
    """Shows what is stored, and saves a change at once. A tuple allows several columns."""

    def changed() -> None:
        chosen = st.session_state[key]
        save(tuple(chosen) if isinstance(chosen, list) else chosen)

    callback = unless_deleted(changed)
    if isinstance(value, tuple):
        st.session_state[key] = [name for name in value if name in options]
        st.multiselect(
            label, options, key=key, on_change=callback, placeholder="None", select_all=False
        )
    else:
        st.session_state[key] = value if value in options else None
        st.selectbox(label, options, None, key=key, on_change=callback)


def _changed(study: Study, role: str, value: Choice) -> None:
    changes: dict[str, object] = {role: value}
    roles = study.info().roles
    if role == "label":
        values = levels(value, *cached.tables(study)) if isinstance(value, str) else []
        changes |= {"positive": propose_positive(values), "no_diagnosis": False}
    if role not in ("positive", "keep"):  # a column has one role, so it leaves its old one
        taken = value if isinstance(value, tuple) else (value,)
        for other in {"subject", "label", "site", "covariates", "exclude"} - {role}:
            old = getattr(roles, other)
            if isinstance(old, tuple):
                changes[other] = tuple(name for name in old if name not in taken)
            elif old in taken:
                changes[other] = None
    study.set_roles(roles.model_copy(update=changes))


def _pick(study: Study, roles: Roles, role: str, label: str, options: list[str]) -> None:
    save = partial(_changed, study, role)
    pick_role(f"role_{study.id}_{role}", label, options, getattr(roles, role), save)


def _pickers(study: Study, roles: Roles) -> None:
    main, subjects = cached.tables(study)
    columns = all_columns(main, subjects)
    first, second, third = st.columns(3)
    with first:
        _pick(study, roles, "subject", "Subject", list(main))
        _pick(study, roles, "covariates", "Covariates, such as age and sex", columns)
    with second:
        _pick(study, roles, "label", "Diagnosis", columns)
        _pick(study, roles, "site", "Site (optional)", columns)
    with third:
        values = levels(roles.label, main, subjects) if roles.label else []
        _pick(study, roles, "positive", "Which diagnosis is impaired?", values)
        _pick(study, roles, "exclude", "Ignored", list(main))
    st.caption("Every other numeric column of the marker table is a marker.")


def _subjects_table(study: Study, name: str | None) -> None:
    if name is None:
        label = "Separate table of diagnoses and demographics, one row for each subject (optional)"
        if uploaded := upload(label, "subjects"):
            study.set_subjects(*uploaded)
            st.rerun()
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.write(f"Table of subjects: **{plain(name)}**")
        st.button("Remove it", on_click=unless_deleted(study.set_subjects, None, None))
