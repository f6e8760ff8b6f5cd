"""A source of any format as transcripts. A format's library is loaded when first needed."""

import io
import re
from dataclasses import replace
from pathlib import PurePosixPath

from mcidash.cohort import limits
from mcidash.cohort.files import TABLE_SUFFIXES, ZIP_SIGNATURE, open_package
from mcidash.cohort.formats.text import decode
from mcidash.cohort.read import SeveralSheetsError, parse_table
from mcidash.errors import InputError, listing
from mcidash.transcripts.read import dialogue, table
from mcidash.transcripts.read.labels import part_of, split_part
from mcidash.transcripts.read.names import authors_subject
from mcidash.transcripts.read.sources import Source
from mcidash.transcripts.transcript import Transcript, Utterance


def read(source: Source) -> list[Transcript]:
    """The source's conversations. One alone has the name of its file, less the suffix."""
    files = [(name, _read_file(name, data)) for name, data in source.content()]
    if len(files) == 1:
        name, transcripts = files[0]
        if part_of(_speaker_named(name)) == "interviewer":
            transcripts = [replace(one, utterances=_attributed(one, name)) for one in transcripts]
    else:
        said = [one for name, (transcript,) in files for one in _attributed(transcript, name)]
        said.sort(key=lambda one: one.start or 0)
        transcripts = [Transcript(PurePosixPath(source.name).stem, tuple(said))]
    if not any(transcript.utterances for transcript in transcripts):
        raise InputError(f'"{source.name}" holds no speech.')
    return transcripts


def _speaker_named(name: str) -> str:
    return split_part(PurePosixPath(name).stem)[1]


def _attributed(transcript: Transcript, name: str) -> tuple[Utterance, ...]:
    """In a file of one speaker's own, its name says who that is."""
    speakers = transcript.speakers
    if len(speakers) != 1 or part_of(speakers[0]) or speakers[0] in transcript.about:
        return transcript.utterances
    return tuple(one._replace(speaker=_speaker_named(name)) for one in transcript.utterances)


def _read_file(name: str, data: bytes) -> list[Transcript]:
    path = PurePosixPath(name)
    suffix = path.suffix.lower()
    if data.startswith(ZIP_SIGNATURE):  # documents and workbooks are zips
        open_package(io.BytesIO(data), name, limits.TRANSCRIPT_MEGABYTES)
    try:
        if suffix in TABLE_SUFFIXES:
            return _tabular(data, path)
        if suffix == ".docx":
            from mcidash.transcripts.read import word

            return [_prose(word.text_of(data), path.stem)]
        text = decode(data)
        if text is None:
            raise InputError("It is not a text file. Save it again as UTF-8 text.")
        return _textual(re.sub(r"\r\r\n|\r\n?", "\n", text), path)
    except SeveralSheetsError as error:
        raise InputError(
            f'"{name}" has several sheets: {listing(error.sheets)}. Save each as its own file.'
        ) from error
    except InputError as error:
        opening = f'Cannot read "{name}". '  # the table reader's messages have it already
        raise InputError(opening + str(error).removeprefix(opening)) from error


def _tabular(data: bytes, path: PurePosixPath) -> list[Transcript]:
    cells = parse_table(data, str(path))
    subject = authors_subject(path.stem) if table.is_authors_layout(cells) else ""
    return table.read(cells, path.stem, subject)


def _textual(text: str, path: PurePosixPath) -> list[Transcript]:
    suffix, opening = path.suffix.lower(), text.lstrip()[:1000]
    if suffix == ".cha" or opening.startswith(("@UTF8", "@Begin")):
        from mcidash.transcripts.read import chat

        return [chat.read(text, path.stem)]
    if suffix == ".textgrid":
        from mcidash.transcripts.read import textgrid

        return [textgrid.read(text, path.stem)]
    is_vtt = suffix == ".vtt" or opening.startswith("WEBVTT")
    if is_vtt or suffix == ".srt" or re.match(r"1\n[\d:,]+ --> ", opening):
        from mcidash.transcripts.read import subtitles

        return [(subtitles.read_vtt if is_vtt else subtitles.read_srt)(text, path.stem)]
    if table.is_header(opening.partition("\n")[0]):
        return _tabular(text.encode(), path)
    return [_prose(text, path.stem)]


def _prose(text: str, name: str) -> Transcript:
    lines = [line for line in text.splitlines() if not ("\t" in line and table.is_header(line))]
    return Transcript(name, dialogue.utterances(list(map(dialogue.Line, lines))))
