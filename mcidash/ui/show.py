"""Tables and charts, the same way on every page."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import pandas as pd
import streamlit as st

from mcidash.cohort.cohort import SIMULATED_NOTE, Cohort
from mcidash.cohort.export import csv_bytes
from mcidash.figures import style
from mcidash.ui.text import plain
from mcidash.ui.visitor import for_download

if TYPE_CHECKING:
    import plotly.graph_objects as go


def context(cohort: Cohort, *facts: str) -> None:
    """One line on what the page is showing."""
    badge = f":orange-badge[{SIMULATED_NOTE}] " if cohort.simulated else ""
    st.markdown(badge + f":gray[{' · '.join(map(plain, facts))}]")


def table(
    cohort: Cohort | None, shown: pd.DataFrame, name: str, data: pd.DataFrame | None = None
) -> None:
    """A table and its download, which holds the unrounded `data` where there is any."""

    def cell(value: object) -> str:
        first, *details = (plain(line) for line in str(value).split("\n"))
        return "  \n".join([first, *(f":gray[:small[{line}]]" for line in details)])

    st.table(shown.map(cell).rename(columns=plain), hide_index=True, border="horizontal")
    download(cohort, shown if data is None else data, name)


def download(
    cohort: Cohort | None, data: pd.DataFrame, name: str, label: str = "Download CSV"
) -> None:
    if cohort and cohort.simulated:
        data, name = data.assign(source="simulated"), f"simulated-{name}"
    st.download_button(
        label,
        for_download(lambda: csv_bytes(data, bom=True)),
        f"{name}.csv",
        "text/csv",
        key=f"download-{name}",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )


def offer(
    label: str, data: bytes | Callable[[], bytes], name: str, *, primary: bool = False
) -> None:
    """A button for a whole file."""
    kind: Any = "primary" if primary else "secondary"
    data = for_download(data)
    st.download_button(label, data, name, on_click="ignore", type=kind, icon=":material/download:")


def reading(text: str) -> None:
    st.caption(f"**How to read this.** {plain(text)}")


def chart(figure: "go.Figure", key: str, on_click: Callable[[Any], None] | None = None) -> None:
    """`on_click` is given the custom data of a point that the user clicks."""

    def selected() -> None:
        points = st.session_state[key].selection.points
        if on_click and len(points) == 1 and "customdata" in points[0]:
            on_click(points[0]["customdata"])

    title = style.title_of(figure)
    config = style.CHART_CONFIG | {
        "toImageButtonOptions": {"filename": style.file_name(figure), "scale": 3}
    }
    if on_click:  # or the last click would leave every other point faded
        figure.update_traces(unselected={"marker": {"opacity": 1}})
    st.plotly_chart(
        figure,
        key=key,
        theme=None,
        config=config,
        alt=title,
        on_select=selected if on_click else "ignore",
        selection_mode="points",
    )
    reading(style.reading_of(figure))
