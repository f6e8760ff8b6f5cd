"""All of a run's tables as one Excel workbook."""

import math
from io import BytesIO

import pandas as pd
from xlsxwriter import Workbook

from mcidash.cohort.cohort import SIMULATED_NOTE
from mcidash.figures.cohort import table_one
from mcidash.readable import NOT_DIAGNOSIS
from mcidash.report.blocks import Text
from mcidash.report.content import opening
from mcidash.store.analysis import Analysis

MOST_ROWS = 100_000  # of a sheet; longer tables are for scripts, and stay CSV files
MOST_COLUMNS = 16_384  # that Excel allows


def render(analysis: Analysis) -> bytes:
    tables = {name: t for name, t in (*analysis.scored(), *analysis.inspected()) if not t.empty}
    long = [name for name, table in tables.items() if not _fits(table)]
    about = [
        *([SIMULATED_NOTE] if analysis.cohort.simulated else []),
        NOT_DIAGNOSIS,
        *(f"{b.lead} {b.text}".strip() for b in opening(analysis) if isinstance(b, Text)),
        *(f"Too long for a sheet, and left out: {name}. It is available as CSV." for name in long),
    ]
    sheets = {
        "summary": pd.DataFrame({"Summary": about}),
        "cohort": table_one(analysis.cohort),
    } | tables
    file = BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        for name, table in sheets.items():
            if name not in long:
                marked = table.assign(source="simulated") if analysis.cohort.simulated else table
                _write(book, name, table if name == "summary" else marked)
    return file.getvalue()


def _fits(table: pd.DataFrame) -> bool:
    return len(table) <= MOST_ROWS and table.shape[1] < MOST_COLUMNS  # "source" may be added


def _write(book: Workbook, name: str, table: pd.DataFrame) -> None:
    """Cell by cell and by type: a library's guess would turn some text into formulas or links."""
    sheet, bold = book.add_worksheet(name), book.add_format({"bold": True})
    sheet.freeze_panes(1, 0)
    for column, (title, values) in enumerate(table.items()):
        sheet.write_string(0, column, title, bold)
        for row, value in enumerate(values.tolist(), 1):
            if isinstance(value, str):
                sheet.write_string(row, column, value)
            elif isinstance(value, bool):
                sheet.write_boolean(row, column, value)
            elif pd.notna(value) and math.isfinite(value):
                sheet.write_number(row, column, value)
        longest = values.head(200).astype("str").str.len().max() if values.dtype.kind == "O" else 8
        sheet.set_column(column, column, min(max(len(title), longest) + 2, 160))
