"""The report as one HTML file, which needs nothing else and asks for nothing else."""

import json
from pathlib import Path

import plotly.graph_objects as go
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from mcidash.cohort.cohort import SIMULATED_NOTE
from mcidash.figures import style
from mcidash.readable import NOT_DIAGNOSIS
from mcidash.report.blocks import Sections
from mcidash.store.analysis import Analysis

WIDTH = 680  # pixels, which fit the text of a page of A4 or US Letter


def on_paper(figure: go.Figure) -> go.Figure:
    return figure.update_layout(width=WIDTH, paper_bgcolor="white", font_size=13)


def render(analysis: Analysis, sections: Sections) -> bytes:
    loader = FileSystemLoader(Path(__file__).parent)
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    environment.filters |= {
        "kind": lambda block: type(block).__name__,
        "drawing": lambda figure: json.loads(on_paper(figure).to_json()),
        "chart_title": style.title_of,
        "reading": style.reading_of,
        "file_name": style.file_name,
    }
    origin = analysis.info.origin
    page = environment.get_template("report.html").render(
        title=f"Detecting {impaired}"
        if (impaired := analysis.cohort.class_names[1])
        else "Harmonization",
        source=[*([origin.table.name] if origin else []), analysis.info.name],
        created=analysis.info.created,
        simulated=SIMULATED_NOTE if analysis.cohort.simulated else "",
        caution=NOT_DIAGNOSIS,
        ids=analysis.ids,
        sections=sections,
        width=WIDTH,
        config=style.CHART_CONFIG | {"displayModeBar": False},
        plotly=get_plotlyjs(),
    )
    return page.encode()
