"""Tables and charts, the same way on every page."""

from typing import TYPE_CHECKING

import pandas as pd
import streamlit as st

from mcidash.cohort.cohort import SIMULATED_NOTE, Cohort
from mcidash.cohort.export import csv_bytes
from mcidash.ui.text import plain

if TYPE_CHECKING:
    import plotly.graph_objects as go


def context(cohort: Cohort, *facts: str) -> None:
    """One line on what the page is showing."""
    badge = f":orange-badge[{SIMULATED_NOTE}] " if cohort.simulated else ""
    st.markdown(badge + f":gray[{' · '.join(map(plain, facts))}]")


def table(cohort: Cohort, shown: pd.DataFrame, name: str, data: pd.DataFrame | None = None) -> None:
    """A table and its download, which holds the unrounded `data` where there is any."""

    def cell(value: object) -> str:
        first, *details = (plain(line) for line in str(value).split("\n"))
        return "  \n".join([first, *(f":gray[:small[{line}]]" for line in details)])

    st.table(shown.map(cell).rename(columns=plain), hide_index=True, border="horizontal")
    download(cohort, shown if data is None else data, name)


def download(cohort: Cohort, data: pd.DataFrame, name: str, label: str = "Download CSV") -> None:
    if cohort.simulated:
        data, name = data.assign(source="simulated"), f"simulated-{name}"
    st.download_button(
        label,
        lambda: csv_bytes(data, bom=True),
        f"{name}.csv",
        "text/csv",
        key=f"download-{name}",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )


def chart(figure: "go.Figure", key: str) -> None:
    from mcidash.figures import style

    config = {"showSendToCloud": False, "displaylogo": False}
    st.plotly_chart(figure, key=key, config=config, alt=style.title_of(figure))
    st.caption(f"**How to read this.** {plain(style.reading_of(figure))}")
