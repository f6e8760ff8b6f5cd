"""`mcidash report`."""

from pathlib import Path
from typing import Annotated

import typer

from mcidash.cli import shared
from mcidash.cli.shared import flag


def report(
    folder: Annotated[
        Path, typer.Argument(help="The --out folder of evaluate or crossmodal.", metavar="DIR")
    ],
    out: Annotated[
        list[Path],
        flag(
            "The report. End it with .xlsx for all tables, or .zip for the figures; repeatable.",
            "FILE.html",
        ),
    ],
    subject_ids: Annotated[
        bool, typer.Option("--subject-ids", help="Use the real ids, not made-up letters.")
    ] = False,
    overwrite: shared.Replace = False,
) -> None:
    """Write a run up as one HTML file that opens offline and prints."""
    from mcidash.report.files import write_report

    with shared.progress_bars() as progress:
        write_report(folder, *out, subject_ids=subject_ids, overwrite=overwrite, progress=progress)
    print(f"Wrote {', '.join(map(str, out))}")
