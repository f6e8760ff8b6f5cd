"""Confirming what each column is for. Every change is saved at once."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import streamlit as st

from mcidash.cohort.cohort import Cohort
from mcidash.cohort.copies import COPIES
from mcidash.cohort.roles import CHECKS, RULES, ChoiceError, Roles, levels, with_label
from mcidash.cohort.tables import all_columns
from mcidash.errors import InputError
from mcidash.store.study import Study
from mcidash.ui import cached
from mcidash.ui.opening import upload
from mcidash.ui.session import unless_deleted
from mcidash.ui.text import plain

Choice = str | tuple[str, ...] | None
_PREVIEW_ROWS, _PREVIEW_COLUMNS = 5, 200
_RIVALS = {"subject", "label", "site", "covariates", "exclude"}, {"impaired", "negative"}
_CHECKED = {
    "recordings": ("subject",),
    "repeats": ("subject",),
    "reversed": ("positive", "impaired", "negative"),
    "covariate": ("covariates", "site"),
}
_MOST_DIAGNOSES = 200  # values to offer, should a column of numbers be chosen
_WHICH_SUBJECT = "Choose the column that says which subject a row belongs to."
_WHICH_DIAGNOSIS = "Choose the diagnosis column, or add the table that has it."
_WHICH_IMPAIRED = (
    "Choose which diagnosis means impaired. In some studies 1 means normal. With three or more "
    "diagnoses, choose the unimpaired too: those on one side are merged, and the rest left out."
)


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
        _WHICH_SUBJECT: roles.subject or roles.one_row_each,
        _WHICH_DIAGNOSIS: roles.label or roles.no_diagnosis,
        _WHICH_IMPAIRED: roles.positive or roles.no_diagnosis,
    }
    if question := next((text for text, answer in unanswered.items() if not answer), None):
        st.info(question)
        if question == _WHICH_SUBJECT:
            hint = "Subjects then go by the numbers of their rows."
            _answer(study, "There are no ids: each row is one person", hint, one_row_each=True)
        if question == _WHICH_DIAGNOSIS:
            hint = "You can then compare harmonizers and see the markers, but detect nothing."
            _answer(study, "Go on without diagnoses", hint, no_diagnosis=True)
        return None
    cohort, objections, asked = None, dict[str, str](), None
    with st.container():
        try:
            cohort, objections = cached.study_cohort(study, roles)
        except ChoiceError as error:
            asked = error
            st.error(plain(error.plain))
        except InputError as error:
            st.error(plain(error))
        for note in cohort.notes[cohort.simulated :] if cohort else ():
            st.warning(plain(note))
    choices(study, roles, asked)
    if objections:
        _pick(study, roles, "keep", "Use as markers anyway", list(objections))
    overrules(study, asked, cohort.notes if cohort else ())
    return cohort


def _answer(study: Study, label: str, hint: str | None, **changes: object) -> None:
    def save() -> None:
        study.set_roles(study.info().roles.but(**changes))

    st.button(label, on_click=unless_deleted(save), help=hint)


def choices(study: Study, roles: Roles, asked: ChoiceError | None) -> None:
    """What few tables need. Each is shown once it has been asked for, and while it is set."""
    wanted = asked and asked.role
    if roles.subject_pattern or wanted == "subject_pattern":
        key = f"role_{study.id}_subject_pattern"
        st.session_state[key] = roles.subject_pattern or ""
        with st.container(horizontal=True, vertical_alignment="bottom"):
            if asked and wanted == "subject_pattern":
                _answer(study, plain(asked.offer), None, subject_pattern=asked.example)
            st.text_input(
                "Where in a name is the subject?",
                key=key,
                on_change=unless_deleted(
                    lambda: _changed(
                        study, "subject_pattern", st.session_state[key].strip() or None
                    )
                ),
                help=plain(
                    "ID is the subject, * any text and ? a letter. ID_* finds S01 in S01_2."
                ),
                width=260,
            )
    if roles.if_changed or wanted == "if_changed":
        with st.container(horizontal=True):
            _pick(study, roles, "if_changed", "Where a subject's diagnosis changes", RULES)
            if roles.if_changed in ("first", "last"):
                columns = list(cached.tables(study)[0])
                _pick(study, roles, "visit", "Column that puts the visits in order", columns)


def overrules(study: Study, asked: ChoiceError | None, notes: Sequence[str]) -> None:
    """A box for each check that has stopped something, or is overruled."""

    def save(check: str, key: str) -> None:
        info, ticked = study.info(), st.session_state[key]
        allow = tuple(name for name in info.roles.allow if name != check) + (check,) * ticked
        study.set_roles(info.roles.but(allow=allow), confirmed=info.confirmed and ticked)

    allowed = study.info().roles.allow
    offered = {*allowed, asked and asked.check, any(COPIES in note for note in notes) and "copies"}
    for check in filter(offered.__contains__, CHECKS):
        key = f"allow_{study.id}_{check}"
        st.session_state[key] = check in allowed
        st.checkbox(CHECKS[check], key=key, on_change=unless_deleted(save, check, key))


def pick_role(
    key: str,
    label: str,
    options: list[str] | Mapping[str, str],
    value: Choice,
    save: Callable[[Choice], None],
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
        title = options.__getitem__ if isinstance(options, Mapping) else str
        st.selectbox(label, list(options), None, title, key=key, on_change=callback)


def _changed(study: Study, role: str, value: Choice) -> None:
    changes: dict[str, object] = {role: value}
    roles, taken = study.info().roles, value if isinstance(value, tuple) else (value,)
    if role == "label":
        name = value if isinstance(value, str) else None
        values = levels(name, *cached.tables(study)) if name else []
        roles = with_label(roles.but(no_diagnosis=False), name, values)
    if role == "subject":
        changes |= {"one_row_each": False, "subject_pattern": None}
    if role == "if_changed" and value not in ("first", "last"):
        changes["visit"] = None
    # A check was overruled for the roles as they then were.
    changes["allow"] = tuple(c for c in roles.allow if role not in _CHECKED.get(c, ()))
    for rivals in _RIVALS:  # a column has one role and a diagnosis one side, so it leaves the old
        for other in rivals - {role} if role in rivals else ():
            old = getattr(roles, other)
            if isinstance(old, tuple):
                changes[other] = tuple(name for name in old if name not in taken)
            elif old in taken:
                changes[other] = None
    study.set_roles(roles.but(**changes))


def _pick(
    study: Study, roles: Roles, role: str, label: str, options: list[str] | Mapping[str, str]
) -> None:
    save = partial(_changed, study, role)
    pick_role(f"role_{study.id}_{role}", label, options, getattr(roles, role), save)


def _pickers(study: Study, roles: Roles) -> None:
    main, subjects = cached.tables(study)
    columns = all_columns(main, subjects)
    values = levels(roles.label, main, subjects)[:_MOST_DIAGNOSES] if roles.label else []
    first, second, third, *more = st.columns(4 if len(values) > 2 else 3)
    with first:
        _pick(study, roles, "subject", "Subject", list(main))
        _pick(study, roles, "covariates", "Covariates, such as age and sex", columns)
    with second:
        _pick(study, roles, "label", "Diagnosis", columns)
        _pick(study, roles, "site", "Site (optional)", columns)
    with third:
        if more:
            _pick(study, roles, "impaired", "Which diagnoses are impaired?", values)
            _pick(study, roles, "negative", "Which are unimpaired?", values)
        else:
            _pick(study, roles, "positive", "Which diagnosis is impaired?", values)
    with more[0] if more else third:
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
