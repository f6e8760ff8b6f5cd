"""`mcidash markers`."""

from pathlib import Path
from typing import Annotated

import typer

from mcidash.cli import shared
from mcidash.cli.shared import flag
from mcidash.errors import InputError

_SETTLE = (
    "To settle the conversations in doubt, use --participant, --everyone or --subject-from, "
    "or correct a --preview and pass it as --speakers."
)


def markers(
    transcripts: Annotated[
        list[Path], typer.Argument(help="Transcript files, folders or zips.", metavar="FILES...")
    ],
    out: Annotated[Path, flag("The table of markers.", "FILE.csv")],
    participant: Annotated[
        list[str] | None, flag("The speaker whose speech counts; repeatable.", "LABEL")
    ] = None,
    everyone: Annotated[
        bool, typer.Option("--everyone", help="Every speaker is a subject.")
    ] = False,
    subject_from: Annotated[str, flag("auto, file, prefix, folder or speaker.", "RULE")] = "auto",
    preview: Annotated[
        bool, typer.Option("--preview", help="Only write who would count, and as which subject.")
    ] = False,
    speakers: Annotated[
        Path | None, flag("The preview, as you have corrected it.", "TABLE")
    ] = None,
    dictionary: Annotated[Path | None, flag("Your LIWC .dic or .dicx file.", "FILE")] = None,
    counts: Annotated[
        bool, typer.Option("--counts", help="Count word categories, not per 100 words.")
    ] = False,
    texts: Annotated[
        Path | None, flag("Write the participants' texts to a new folder.", "DIR")
    ] = None,
    join: Annotated[
        list[Path] | None, flag("Output of L2SCA or LIWC; repeatable.", "TABLE")
    ] = None,
    models: Annotated[Path | None, flag("Where the language models are.", "DIR")] = None,
    overwrite: shared.Replace = False,
) -> None:
    """Make a table of language markers from transcripts."""
    from mcidash.cohort.export import csv_bytes
    from mcidash.transcripts import extraction, roster
    from mcidash.writing import write_atomically

    _check_outputs(out, texts, [*transcripts, speakers, dictionary, *(join or ())], overwrite)
    rules = extraction.rules_from(participant or (), everyone, subject_from)
    with shared.progress_bars() as report:
        recipe = None if preview else extraction.recipe_of(models, dictionary, report)
        found, listed, problems = extraction.surveyed(transcripts, rules, speakers, report)
        doubts = roster.doubts(listed)
        shared.tell([_SETTLE] * bool(doubts))
        if recipe is None:
            table, left_out, notes = listed, [*doubts, *problems], []
        else:
            made = extraction.measure(found, listed, problems, recipe, counts, report)
            for other in join or ():
                made = made.joined(other)
            table, left_out, notes = made.table, list(made.left_out), list(made.notes)
    out.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(out, csv_bytes(table))
    if texts:
        texts.mkdir(mode=0o700, parents=True, exist_ok=True)
        for name, text in extraction.texts(found, listed):
            (texts / name).write_text(text, "utf-8")
    shared.tell([*notes, *(f"Left out. {reason}" for reason in left_out)])
    rows = listed[listed.counts] if preview else table
    print(f"{len(rows):,} conversation(s) of {rows.subject.nunique():,} subject(s). Wrote {out}")


def _check_outputs(
    out: Path, texts: Path | None, inputs: list[Path | None], overwrite: bool
) -> None:
    """An earlier table of markers may be replaced. A transcript or a corrected preview may not."""
    from mcidash.store.guard import check_output, header_has

    if out.suffix.lower() != ".csv":
        raise InputError("The table is written as CSV. End --out with .csv.")
    files = [path for path in inputs if path and path.is_file()]  # it may lie among transcripts
    check_output(out, files, ours=header_has(b",made_with"), overwrite=overwrite)
    if texts and texts.exists() and any(texts.iterdir()):
        raise InputError(f'"{texts}" is not empty. Name a new folder for --texts.')
