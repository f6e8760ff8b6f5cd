"""Confirming what each column is for. Every change is saved at once."""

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

_PREVIEW_ROWS, _PREVIEW_COLUMNS = 5, 200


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
        "Choose the diagnosis column, or add the table that has it.": roles.label,
        "Choose which diagnosis means impaired. In some studies 1 means normal.": roles.positive,
    }
    if question := next((text for text, answer in unanswered.items() if answer is None), None):
        st.info(question)
        return None
    try:
        cohort, objections = cached.study_cohort(study, roles)
    except InputError as error:
        st.error(plain(error))
        return None
    for note in cohort.notes[cohort.simulated :]:
        st.warning(plain(note))
    if objections:
        _pick_many(study, roles, "keep", "Use as markers anyway", list(objections))
    return cohort


def _key(study: Study, role: str) -> str:
    return f"role_{study.id}_{role}"


def _changed(study: Study, role: str) -> None:
    value = st.session_state[_key(study, role)]
    changes = {role: tuple(value) if isinstance(value, list) else value}
    roles = study.info().roles
    if role == "label":
        values = levels(value, *cached.tables(study)) if value else []
        changes["positive"] = propose_positive(values)
    if role not in ("positive", "keep"):  # a column has one role, so it leaves its old one
        taken = value if isinstance(value, list) else [value]
        for other in {"subject", "label", "site", "covariates", "exclude"} - {role}:
            old = getattr(roles, other)
            if isinstance(old, tuple):
                changes[other] = tuple(name for name in old if name not in taken)
            elif old in taken:
                changes[other] = None
    study.set_roles(roles.model_copy(update=changes))


def _pick_one(study: Study, roles: Roles, role: str, label: str, options: list[str]) -> None:
    value = getattr(roles, role)
    st.session_state[_key(study, role)] = value if value in options else None
    st.selectbox(
        label, options, None, key=_key(study, role), on_change=unless_deleted(_changed, study, role)
    )


def _pick_many(study: Study, roles: Roles, role: str, label: str, options: list[str]) -> None:
    st.session_state[_key(study, role)] = [name for name in getattr(roles, role) if name in options]
    st.multiselect(
        label,
        options,
        key=_key(study, role),
        on_change=unless_deleted(_changed, study, role),
        placeholder="None",
        select_all=False,
    )


def _pickers(study: Study, roles: Roles) -> None:
    main, subjects = cached.tables(study)
    columns = all_columns(main, subjects)
    first, second, third = st.columns(3)
    with first:
        _pick_one(study, roles, "subject", "Subject", list(main))
        _pick_many(study, roles, "covariates", "Covariates, such as age and sex", columns)
    with second:
        _pick_one(study, roles, "label", "Diagnosis", columns)
        _pick_one(study, roles, "site", "Site (optional)", columns)
    with third:
        values = levels(roles.label, main, subjects) if roles.label else []
        _pick_one(study, roles, "positive", "Which diagnosis is impaired?", values)
        _pick_many(study, roles, "exclude", "Ignored", list(main))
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
