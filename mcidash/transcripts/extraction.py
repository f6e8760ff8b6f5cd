"""From transcripts to a table of markers, on all cores, and never twice for one file."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from mcidash.cohort.build import as_table
from mcidash.cohort.cohort import SIMULATED_NOTE, is_simulated
from mcidash.cohort.provenance import MADE_WITH
from mcidash.errors import InputError
from mcidash.evaluate.parallel import Report, in_processes, no_report
from mcidash.transcripts import cache, joining, roster
from mcidash.transcripts.models import locate, require_extra
from mcidash.transcripts.read import formats, sources, who
from mcidash.transcripts.read.sources import Source
from mcidash.transcripts.recipe import Measured, Recipe
from mcidash.transcripts.transcript import Transcript

_UNIT_WORDS = 20_000  # a table of many conversations is shared out in parts of about this size
_JOINED = "; joined columns "
_WORKER_BYTES = 2**29
_last_read: dict[Path, dict[str, Transcript]] = {}  # by a worker, which may get its next part too
Paths = str | Path | Sequence[str | Path]


@dataclass(frozen=True, eq=False)
class Extraction:
    # subject, conversation, file, speaker; any of task, age, sex and group; the markers; made_with
    table: pd.DataFrame = field(repr=False)
    left_out: tuple[str, ...]  # why, for each file or conversation that has no row
    notes: tuple[str, ...]

    def joined(self, other: str | Path | pd.DataFrame, name: str = "the table") -> "Extraction":
        """With the output of L2SCA or LIWC, whose columns replace those of the same name."""
        name = name if isinstance(other, pd.DataFrame) else Path(other).name
        theirs = as_table(other)
        table, notes = joining.join(self.table, theirs, name)
        columns = hashlib.sha256(repr(sorted(theirs)).encode()).hexdigest()[:10]
        ours, *others = self.table[MADE_WITH].iloc[0].split(_JOINED)
        way = _JOINED.join([ours, *sorted({*others, columns})])
        table = table.drop(columns=MADE_WITH).copy().assign(**{MADE_WITH: way})
        return Extraction(table, self.left_out, (*self.notes, *notes))


class _Unit(NamedTuple):
    source: Source
    rows: list[int]
    speakers: list[tuple[str, str]]  # (conversation, speaker) of each row
    words: int
    cached: Path


def extract_markers(
    transcripts: Paths,
    *,
    participant: Sequence[str] = (),
    everyone: bool = False,
    subject_from: str = "auto",
    speakers: str | Path | pd.DataFrame | None = None,
    dictionary: str | Path | None = None,
    counts: bool = False,
    models: str | Path | None = None,
    progress: Report = no_report,
) -> Extraction:
    """A row of markers for each participant of each conversation, from files, folders and zips.

    `speakers` is a corrected `list_speakers`. Word categories come from a LIWC `dictionary` if one
    is given, and are rates per 100 words unless `counts` is set.
    """
    recipe = recipe_of(models, dictionary, progress)
    rules = rules_from(participant, everyone, subject_from)
    found, listed, problems = surveyed(transcripts, rules, speakers, progress)
    return measure(found, listed, problems, recipe, counts, progress)


def list_speakers(
    transcripts: Paths,
    *,
    participant: Sequence[str] = (),
    everyone: bool = False,
    subject_from: str = "auto",
) -> pd.DataFrame:
    """Who would count, and as which subject: a row for each speaker of each conversation."""
    return surveyed(transcripts, rules_from(participant, everyone, subject_from))[1]


def rules_from(participant: Sequence[str], everyone: bool, subject_from: str) -> who.Rules:
    labels = (participant,) if isinstance(participant, str) else participant
    try:
        return who.Rules.model_validate(
            {"participant": labels, "everyone": everyone, "subject_from": subject_from}
        )
    except ValueError as error:
        raise InputError("Take the subject from auto, file, prefix, folder or speaker.") from error


def recipe_of(
    models: str | Path | None, dictionary: str | Path | None, progress: Report = no_report
) -> Recipe:
    if dictionary and not Path(dictionary).is_file():
        raise InputError(f'There is no dictionary "{dictionary}".')
    located = locate(Path(models) if models else None, progress)
    return Recipe(located, Path(dictionary).resolve() if dictionary else None)


def surveyed(
    transcripts: Paths,
    rules: who.Rules,
    speakers: str | Path | pd.DataFrame | None = None,
    progress: Report = no_report,
) -> tuple[list[Source], pd.DataFrame, list[str]]:
    """The sources, their roster, and why any could not be read."""
    require_extra()
    paths = [transcripts] if isinstance(transcripts, str | Path) else transcripts
    found = sources.find([Path(path) for path in paths])
    outlines, problems = roster.survey(found, progress)
    listed = roster.propose(outlines, rules)
    if speakers is not None:
        listed = roster.corrected(listed, as_table(speakers))
    return found, listed, problems


def measure(
    found: Sequence[Source],
    listed: pd.DataFrame,
    problems: Sequence[str],
    recipe: Recipe,
    counts: bool,
    progress: Report,
) -> Extraction:
    left_out = [*roster.doubts(listed), *problems]
    if not listed.counts.any():
        raise InputError(_nothing_left(left_out))
    rows, measured, waiting = roster.counted(listed), dict[int, Measured](), []
    for unit in _units(found, rows, recipe.signature):
        if known := cache.load(unit.cached):
            measured |= zip(unit.rows, known, strict=True)
        else:
            waiting.append(unit)
    waiting.sort(key=lambda unit: -unit.words)  # so that the cores finish together
    done, total = 0, sum(unit.words for unit in waiting)
    if waiting:
        progress("Measuring words", done, total)
        work = partial(_measure_unit, recipe)
        with closing(in_processes(work, waiting, unit_bytes=_WORKER_BYTES)) as finishing:
            for unit, outcome in finishing:
                if isinstance(outcome, str):
                    left_out.append(outcome)
                else:
                    cache.save(unit.cached, outcome)
                    measured |= zip(unit.rows, outcome, strict=True)
                progress("Measuring words", done := done + unit.words, total)
    if not measured:
        raise InputError(_nothing_left(left_out))
    measured = dict(sorted(measured.items()))
    table = _table(rows.loc[list(measured)], measured, counts)
    table[MADE_WITH] = (
        f"{recipe.signature}; word categories {'counted' if counts else 'per 100 words'}"
    )
    said = Counter(note for each in measured.values() for note in each.notes)
    notes = [f"In {count:,} of {len(table):,} conversations: {n}" for n, count in said.items()]
    simulated = [SIMULATED_NOTE] * is_simulated(table.subject)
    return Extraction(table, tuple(dict.fromkeys(left_out)), (*simulated, *notes))


def _nothing_left(reasons: Sequence[str]) -> str:
    rest = f" {len(reasons) - 2} more could not be used either." * (len(reasons) > 2)
    return " ".join(reasons[:2] or ["Nobody's speech counts."]) + rest


def _units(found: Sequence[Source], rows: pd.DataFrame, signature: str) -> Iterator[_Unit]:
    by_name = {source.name: source for source in found}
    for name, own in rows.groupby("file", sort=False):
        folder = cache.folder_of(by_name[name])
        for _, part in own.groupby((own.words.cumsum() - own.words) // _UNIT_WORDS):
            speakers = list(zip(part.conversation, part.speaker, strict=True))
            cached = cache.file_for(folder, signature, speakers)
            yield _Unit(by_name[name], list(part.index), speakers, int(part.words.sum()), cached)


def _measure_unit(recipe: Recipe, unit: _Unit) -> tuple[_Unit, list[Measured] | str]:
    try:
        if unit.cached.parent not in _last_read:
            _last_read.clear()
            _last_read[unit.cached.parent] = transcripts_of(unit.source)
        transcripts = _last_read[unit.cached.parent]
        return unit, [recipe.measure(transcripts[name], each) for name, each in unit.speakers]
    except InputError as error:
        return unit, f'"{unit.source.name}" could not be measured. {error}'


def _table(rows: pd.DataFrame, measured: dict[int, Measured], counts: bool) -> pd.DataFrame:
    facts = [name for name in roster.FACTS if (rows[name] != "").any()]
    about = rows[["subject", "name", "file", "speaker", *facts]].replace("", None).astype("str")
    markers = pd.DataFrame([each.markers(counts=counts) for each in measured.values()])
    about = about.rename(columns={"name": "conversation"}).reset_index(drop=True)
    return pd.concat([about, markers], axis=1)


def texts(found: Sequence[Source], listed: pd.DataFrame) -> Iterator[tuple[str, str]]:
    """Each row's participant-only text, by the file name that other programs should be given."""
    by_name = {source.name: source for source in found}
    for name, own in roster.counted(listed).groupby("file", sort=False):
        transcripts = transcripts_of(by_name[name])
        for row in own.itertuples():
            said = transcripts[row.conversation].utterances
            yield (
                f"{row.name}.txt",
                "".join(f"{u.text}\n" for u in said if u.speaker == row.speaker),
            )


def transcripts_of(source: Source) -> dict[str, Transcript]:
    return {transcript.name: transcript for transcript in formats.read(source)}
