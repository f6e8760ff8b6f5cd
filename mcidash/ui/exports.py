"""Taking a run away: the report, the workbook, the figures and the harmonized table."""

from collections.abc import Callable
from threading import Lock

import streamlit as st

from mcidash.cohort.export import csv_bytes
from mcidash.cohort.tables import Tables
from mcidash.errors import InputError
from mcidash.harmonize import HARMONIZERS
from mcidash.report.content import NEEDED
from mcidash.report.files import MAKERS
from mcidash.store import classroom
from mcidash.store.analysis import Analysis
from mcidash.ui import cached, memory, results, show
from mcidash.ui.results import Shown
from mcidash.ui.text import plain

_ONE_AT_A_TIME = Lock()  # this work is done in the server, and not in the queue


def offer(shown: Shown) -> None:
    st.header("Take it to a meeting", anchor=False)
    for name in reversed(shown.run.inspections):
        if name in NEEDED and not shown.has(name, "The report"):
            return
    prefix = "simulated-" * shown.cohort.simulated
    buttons = st.container(horizontal=True, vertical_alignment="center")
    ids = st.checkbox(
        "Include subject ids",
        key=f"ids_{shown.run.id}",
        help="Otherwise, the report, the tables and the figures name subjects by made-up letters.",
    )

    def make(kind: str) -> Callable[[], bytes]:
        return lambda: MAKERS[kind](Analysis(shown.run, ids=ids))

    state = ids, shown.run.info().cuts, shown.status.inspections, shown.run.requests(finished=True)
    with buttons:
        show.offer("Download the report", make(".html"), f"{prefix}report.html", primary=True)
        show.offer("Download all tables (Excel)", make(".xlsx"), f"{prefix}tables.xlsx")
        _prepared(
            shown, f"figures_{state}", "figures (SVG and PNG)", make(".zip"), f"{prefix}figures.zip"
        )
    if (
        shown.cohort.labelled
        and not shown.run.is_crossmodal
        and shown.settings.harmonizers != ["none"]
    ):
        with st.expander("The harmonized table"):
            _harmonized(shown, prefix)


def _prepared(shown: Shown, key: str, what: str, make: Callable[[], bytes], name: str) -> None:
    """For what is slow or can fail, which a download button would not explain."""
    key, slot = f"{shown.run.id}_{key}", st.empty()
    made = memory.shelf(shown.run.folder)
    if key not in made and slot.button(f"Prepare the {what}", key=f"prepare_{key}"):
        try:
            classroom.admit_job()
            with st.spinner("Preparing…"), _ONE_AT_A_TIME:
                made[key] = make()
        except InputError as error:
            st.error(plain(error))
    if key in made:
        with slot:
            show.offer(f"Download the {what}", made[key], name)


def _harmonized(shown: Shown, prefix: str) -> None:
    st.write(
        "Your table, ids included, with its markers harmonized in their own units. The harmonizer "
        "is fitted on everyone, so use the result to describe the cohort, never to test a model."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = results.pick_harmonizer(shown)
        assert name is not None

        def make() -> bytes:
            from mcidash.harmonize.estimator import Harmonizer
            from mcidash.harmonize.table import harmonize_table

            settings, origin = shown.settings, shown.analysis.info.origin
            roles = (origin or shown.study.info()).roles
            tables = Tables(*cached.tables(shown.study), roles.subject, roles.subject_pattern)
            options = settings.options[HARMONIZERS[name].name]
            method = Harmonizer(name, options=options, seed=settings.seed)
            return csv_bytes(harmonize_table(method, shown.cohort, tables, tables)[0], bom=True)

        _prepared(shown, f"harmonized_{name}", "harmonized table", make, f"{prefix}harmonized.csv")
