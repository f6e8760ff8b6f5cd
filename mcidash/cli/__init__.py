"""The command line. Commands import what they need, so that `--help` answers at once."""

import atexit
import gc
import sys
from pathlib import Path
from typing import Annotated

import typer

from mcidash import __version__
from mcidash.cli import crossmodal, evaluate, fit, harmonize, markers, predict, report
from mcidash.cli.shared import flag
from mcidash.errors import InputError
from mcidash.writing import cause_of

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    evaluate.evaluate,
    harmonize.harmonize,
    crossmodal.crossmodal,
    fit.fit,
    predict.predict,
    report.report,
    markers.markers,
):
    app.command()(command)


@app.callback(invoke_without_command=True)
def dashboard(
    context: typer.Context,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Default: 8501.")] = None,
    browser: Annotated[bool, flag("Open the dashboard in the default browser.")] = True,
    lab: Annotated[Path | None, flag("Serve a lab, whose users sign in.", "FILE.toml")] = None,
    demo: Annotated[
        bool, typer.Option("--demo", help="Serve a classroom: simulated data only.")
    ] = False,
    address: Annotated[
        str | None, flag("With --lab or --demo, where to listen. Default: 127.0.0.1.", "IP")
    ] = None,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Detect mild cognitive impairment from language markers: for research, not diagnosis.

    With no command, open the dashboard.
    """
    if version:
        print(f"mcidash {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        from mcidash.ui.launch import launch

        launch(port, browser, address, lab, demo)


def main() -> None:
    gc.set_threshold(50_000)  # or a sixth of the start goes on searching libraries for garbage
    atexit.register(gc.freeze)  # and half a second of the end
    try:
        app(prog_name="mcidash")
    except (InputError, OSError) as error:
        cause = cause_of(error) if isinstance(error, OSError) else error
        print(f"Error: {cause}", file=sys.stderr)
        sys.exit(2)
