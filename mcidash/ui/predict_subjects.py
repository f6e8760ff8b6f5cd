"""The Predict page's second step: new subjects' probabilities, and the model's validation."""

from typing import Any

import pandas as pd
import streamlit as st

from mcidash.cohort.cohort import Cohort
from mcidash.cohort.read import parse_table
from mcidash.cohort.roles import levels, propose_roles
from mcidash.cohort.tables import all_columns
from mcidash.cohort.values import id_key
from mcidash.errors import listing
from mcidash.figures import predictions as figures
from mcidash.figures.decisions import calibration_curve
from mcidash.model.info import ModelInfo
from mcidash.model.model import Model, Predictions
from mcidash.model.validation import Validation
from mcidash.readable import NOT_DIAGNOSIS
from mcidash.ui import opening, show
from mcidash.ui.text import plain

_PAGE = 15  # lines of the table
_MOST_DIAGNOSES = 50  # values to offer, should a column of numbers be chosen


def score(model: Model, trained_on: list[str], kept: dict[str, Any]) -> None:
    """The new tables stay in this tab's memory, and are never stored."""
    columns = model.info.columns
    others = [*columns.covariates, *filter(None, [columns.site])]
    needs = f"the model's {len(columns.markers):,} markers"
    needs += f", and {listing(others)}" if others else ""
    label = f"One row for each conversation, with a subject id and {plain(needs)}, in any order"
    if (table := _kept("new_table", label)) is None:
        kept.clear()
        return
    options = _options(model.info, table)
    if options["subject"] is not None:
        ids = model.read_subjects(table, subject=options["subject"])[0].ids
        options["trained_on"] = _same_people(ids, trained_on)
    elif columns.choices.one_row_each:
        options["one_row_each"] = True
    else:
        st.info("Choose the column that names the subject.")
        return
    found = _predictions(model, table, options, kept)
    cohort = figures.stand_in(model.info, found.simulated)
    st.subheader(figures.flag_summary(found), anchor=False)
    st.markdown(f"**{NOT_DIAGNOSIS}** {plain(model.info.meaning)}")
    with st.container():
        if found.notes:
            st.warning("\n\n".join(map(plain, found.notes)))
    _risks(cohort, found.subjects)
    if found.validation:
        _validation(cohort, model.info, found.validation)


def _same_people(ids: pd.Series, trained_on: list[str]) -> list[str]:
    known = {*map(id_key, trained_on)}
    shared = [id_ for id_ in ids.unique() if id_key(id_) in known]
    label = f"The {len(shared):,} id(s) that are also in the training cohort mean other people here"
    return [] if not shared or st.checkbox(label) else shared


def _kept(key: str, label: str) -> pd.DataFrame | None:
    if key not in st.session_state:
        if uploaded := opening.upload_files(label, key, _named_table):
            st.session_state[key] = uploaded[1]
            st.rerun()
        return None
    name, table = st.session_state[key]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{plain(name)}** :gray[{len(table):,} rows]")
        st.button("Remove", key=f"remove_{key}", on_click=_remove, args=(key,))
    return table


def _named_table(files: list[tuple[str, bytes]], sheet: str | None) -> tuple[str, pd.DataFrame]:
    ((name, data),) = files
    return name, parse_table(data, name, sheet)


def _remove(key: str) -> None:
    # One table's diagnoses must not be taken for the next one's.
    for name in (key, "new_subjects"):
        st.session_state.pop(name, None)


def _options(info: ModelInfo, table: pd.DataFrame) -> dict[str, Any]:
    """The arguments of `Model.predict`, with None for whatever is as in training."""
    usual = info.columns.subject or propose_roles(table).subject
    with st.expander("Columns, and a separate table of diagnoses", expanded=usual not in table):
        people = _kept("new_subjects", "Diagnoses or demographics, one row for each subject")
        names = [name for name in all_columns(table, people) if name not in info.columns.markers]
        ids, turn = (
            [name for name in names if name in table],
            st.session_state.upload_turn_new_table,
        )
        with st.container(horizontal=True):
            index = ids.index(usual) if usual in ids else None
            subject = st.selectbox(
                "Subject id", ids, index, key=f"new_id_{turn}", persist_state="session"
            )
            label = _unless_usual("Diagnosis", names, turn)
            column = label or info.columns.label
            values = levels(column, table, people)[:_MOST_DIAGNOSES] if column in names else []
            positive = _unless_usual("Value that means impaired", values, turn)
    return {"subject": subject, "label": label, "positive": positive, "subjects": people}


def _unless_usual(label: str, options: list[str], turn: int) -> str | None:
    key = f"new_{label}_{turn}"
    return st.selectbox(
        label, options, None, key=key, placeholder="As in training", persist_state="session"
    )


def _predictions(
    model: Model, table: pd.DataFrame, options: dict[str, Any], kept: dict[str, Any]
) -> Predictions:
    # A model equals only itself, and every upload has a turn of its own.
    turns = st.session_state.upload_turn_new_table, st.session_state.upload_turn_new_subjects
    key = model, turns, options | {"subjects": options["subjects"] is not None}
    if kept.get("key") != key:
        with st.spinner("Scoring…"):
            kept.update(found=model.predict(table, **options), key=key)
    return kept["found"]


def _risks(cohort: Cohort, scored: pd.DataFrame) -> None:
    ranked = scored.sort_values("probability", ascending=False, kind="stable")
    show.chart(figures.risks(cohort, ranked), "risks")
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        start = 0
        if len(ranked) > _PAGE:
            sought = st.text_input("Find a subject", width=220)
            ranked = ranked[ranked.subject.str.contains(sought.strip(), case=False, regex=False)]
            if st.toggle("Only those flagged"):
                ranked = ranked[ranked.unlike]
        if len(ranked) > _PAGE:
            lines = {
                f"{n + 1} to {min(n + _PAGE, len(ranked))}": n for n in range(0, len(ranked), _PAGE)
            }
            start = lines[st.selectbox("Show", list(lines), width=160)]
    if ranked.empty:
        st.info("No subject matches.")
        return
    shown = figures.risks_table(cohort, ranked.iloc[start : start + _PAGE])
    show.table(cohort, shown, "new-subjects", scored)


def _validation(cohort: Cohort, info: ModelInfo, validation: Validation) -> None:
    st.header("External validation", anchor=False)
    st.write(
        plain(figures.validation_heading(info, validation)),
        "A model file recognizes the conversations that it was fitted on, but not other "
        "conversations of the same people, who would make these figures too good.",
    )
    left, right = st.columns(2, gap="large")
    with left:
        show.table(cohort, figures.validation_table(validation), "validation", validation.metrics)
    with right:
        if validation.calibration.empty:
            st.info("Calibration needs more subjects, of both diagnoses.")
        else:
            show.chart(calibration_curve(cohort, info.pipeline, validation.calibration), "external")
            show.download(cohort, validation.calibration, "external-calibration")
