"""The report's figures as SVG and PNG, in one zip."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import plotly.graph_objects as go

from mcidash.errors import InputError
from mcidash.figures import style
from mcidash.report.blocks import Sections
from mcidash.report.page import on_paper

_SCALES = {"svg": 1, "png": 3}


def render(sections: Sections) -> bytes:
    blocks = (block for section in sections.values() for block in section)
    figures = [on_paper(block) for block in blocks if isinstance(block, go.Figure)]
    file = BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        # In a thread of its own, because a notebook's already has an event loop.
        with ThreadPoolExecutor(1) as thread:
            images = thread.submit(asyncio.run, _draw(figures)).result()
        for name, image in images.items():
            archive.writestr(name, image)
    return file.getvalue()


async def _draw(figures: list[go.Figure]) -> dict[str, bytes]:
    from kaleido import Kaleido
    from kaleido.errors import BrowserClosedError, BrowserFailedError, ChromeNotFoundError

    images = {}
    try:
        async with Kaleido(mathjax=False) as browser:  # MathJax would come from the internet
            for number, figure in enumerate(figures, 1):
                size = {"width": figure.layout.width, "height": figure.layout.height}
                for kind, scale in _SCALES.items():
                    name = f"{number:02}-{style.file_name(figure)}.{kind}"
                    options = size | {"format": kind, "scale": scale}
                    images[name] = await browser.calc_fig(figure, opts=options)
    except (ChromeNotFoundError, BrowserFailedError, BrowserClosedError) as error:
        raise InputError(
            "Drawing all the figures at once needs a working Chrome, Chromium or Edge on this "
            "computer. Without one, open the report and press Save SVG or Save PNG below a "
            "chart."
        ) from error
    return images
