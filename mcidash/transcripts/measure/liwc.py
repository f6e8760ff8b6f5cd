"""A LIWC dictionary: reading a .dic or .dicx file, and finding its entries among words."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from mcidash.cohort import limits
from mcidash.cohort.files import read_within
from mcidash.cohort.formats.text import decode
from mcidash.cohort.read import UNNAMED, parse_table
from mcidash.errors import InputError, listing
from mcidash.markers.catalog import MARKERS, ROW_COLUMNS, WORDS
from mcidash.transcripts.measure.words import WORD, Mark, Word, phrase, spelling

# 125, or (02 134)125/464 which looks at the word before, or <of>131/125 at the word after.
_CODE = re.compile(
    r"(?:\((?P<previous>\s*\d[\d\s]*)\)|<(?P<after>[^<>]+)>)(?P<then>\d+)(?:/(?P<otherwise>\d+))?"
    r"|(?P<always>\d+)|(?P<wrong>[^\s,]+)"
)
_LONGEST_WORD = 100


class Context(NamedTuple):
    """What must stand around an entry. An empty field asks for nothing."""

    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    previous: tuple[str, ...] = ()  # the word before has one of these categories

    def holds(self, words: Sequence[Word], start: int, stop: int, last: frozenset[str]) -> bool:
        return (
            _fit(self.before, words, start - len(self.before))
            and _fit(self.after, words, stop)
            and not (self.previous and last.isdisjoint(self.previous))
        )


class Choice(NamedTuple):
    context: Context
    then: tuple[str, ...]
    otherwise: tuple[str, ...]


class Entry(NamedTuple):
    patterns: tuple[str, ...]  # one for each word
    context: Context
    categories: tuple[str, ...]
    choices: tuple[Choice, ...] = ()


def _fit(patterns: tuple[str, ...], words: Sequence[Word], start: int) -> bool:
    # Most phrases fail on their last word, which is far cheaper to try than all of them.
    last = start + len(patterns) - 1
    if patterns and not (0 <= last < len(words) and fnmatchcase(words[last].text, patterns[-1])):
        return False
    said = phrase(words, start, len(patterns))
    return len(said) == len(patterns) and all(map(fnmatchcase, said, patterns))


def _precedence(entry: Entry) -> tuple[int, ...]:
    """More words first, then more context, then exact spellings, then longer stems."""
    text = "".join(entry.patterns)
    context = len(entry.context.before) + bool(entry.context.previous)
    return -len(entry.patterns), -context, "*" in text, -len(text.replace("*", ""))


class Dictionary:
    def __init__(self, categories: Iterable[str], entries: Iterable[Entry]) -> None:
        self.categories = tuple(categories)
        merged: dict[tuple[tuple[str, ...], Context], Entry] = {}
        for entry in entries:
            earlier = merged.get(entry[:2], entry)
            merged[entry[:2]] = entry._replace(
                categories=tuple(sorted({*earlier.categories, *entry.categories})),
                choices=tuple(sorted({*earlier.choices, *entry.choices})),
            )
        self.entries = sorted(merged.values())
        self._by_stem = defaultdict(list)
        for entry in self.entries:
            self._by_stem[entry.patterns[0].partition("*")[0]].append(entry)
        self._candidates: dict[str, list[Entry]] = {}

    def _starting_with(self, word: str) -> list[Entry]:
        if word not in self._candidates:
            near = (e for n in range(len(word) + 1) for e in self._by_stem.get(word[:n], ()))
            fitting = (entry for entry in near if fnmatchcase(word, entry.patterns[0]))
            self._candidates[word] = sorted(fitting, key=_precedence)
        return self._candidates[word]

    def marks(self, words: Sequence[Word]) -> Iterator[Mark]:
        """Left to right, the one best entry for each word. A phrase uses up its words."""
        at = 0
        last: frozenset[str] = frozenset()
        while at < len(words):
            for patterns, context, categories, choices in self._starting_with(words[at].text):
                stop = at + len(patterns)
                if len(patterns) > 1 and not _fit(patterns, words, at):
                    continue
                if any(context) and not context.holds(words, at, stop, last):
                    continue
                chosen = (
                    choice.then if choice.context.holds(words, at, stop, last) else choice.otherwise
                    for choice in choices
                )
                last = frozenset(categories).union(*chosen)
                yield words[at].start, words[stop - 1].end, last
                break
            else:
                stop, last = at + 1, frozenset()
            at = stop


def read(path: Path) -> Dictionary:
    return parse(read_within(path, limits.TRANSCRIPT_MEGABYTES), path.name)


def parse(data: bytes, name: str) -> Dictionary:
    limits.check_size(f'"{name}"', len(data), limits.TRANSCRIPT_MEGABYTES)
    text = decode(data)
    is_dic = name.lower().endswith(".dic") or (text or "").lstrip().startswith("%")
    table = None if is_dic else parse_table(data, name)
    try:
        names, entries = _dic(text) if table is None else _dicx(table)
        # Emoticons and the like are never spoken.
        spoken = [entry for entry in entries if _is_words(entry.patterns)]
        if not spoken:
            raise InputError("It lists no words.")
    except InputError as error:
        raise InputError(f'Cannot read "{name}". {error}') from error
    return Dictionary(names, spoken)


def _is_words(patterns: tuple[str, ...]) -> bool:
    whole = (
        0 < len(p.strip("*")) <= _LONGEST_WORD and WORD.fullmatch(p.replace("*", "a"))
        for p in patterns
    )
    return bool(patterns) and all(whole)


def _patterns(text: str) -> tuple[str, ...]:
    return tuple(word.strip("'.") for word in spelling(text).split())


def _column(heading: str, earlier: Iterable[str]) -> str:
    """The column of "posemo (Positive Emotions)" is posemo, and that of "age" is age_words."""
    name = heading.partition(" (")[0] if heading.endswith(")") else heading
    markers = (column for column, marker in MARKERS.items() if marker.family != WORDS)
    taken = {column.casefold() for column in (*ROW_COLUMNS, *markers, *earlier)}
    while name.casefold() in taken:
        name += "_words"
    return name


def _entry(
    term: str, names: dict[str, str], categories: Iterable[str], choices: Iterable[Choice] = ()
) -> Entry:
    """In "(to) like" the bracket holds what comes before: words, or a category in `names`."""
    context = Context()
    if found := re.fullmatch(r"\(([\w\s'’*]+)\)\s+(.+)", term):
        lead, term = found.groups()
        number = lead.lstrip("0")
        known = number in names
        context = Context(previous=(names[number],)) if known else Context(before=_patterns(lead))
    return Entry(_patterns(term), context, tuple(categories), tuple(choices))


def _dic(text: str | None) -> tuple[list[str], list[Entry]]:
    if text is None:
        raise InputError("It is not a text file. Export the dictionary from LIWC as .dic or .dicx.")
    lines = [(n, line.rstrip()) for n, line in enumerate(text.splitlines(), 1) if line.strip()]
    fences = [at for at, (_, line) in enumerate(lines) if line.strip() == "%"]
    if len(fences) < 2 or fences[0] != 0:
        raise InputError(
            f"Line {lines[0][0] if lines else 1} should start the list of categories, which has a "
            "line with only % before it and another after it."
        )
    header = _Header()
    entries = []
    for at, (number, line) in enumerate(lines):
        try:
            if 0 < at < fences[1]:
                header.add(line)
            elif at not in fences:
                entries.append(header.entry(line.strip()))
        except InputError as error:
            raise InputError(f"Line {number}, {listing([line.strip()])}, {error}") from error
    return list(header.names.values()), entries


class _Header:
    """The numbered categories of a .dic file. An indented one is part of the one above it."""

    def __init__(self) -> None:
        self.names: dict[str, str] = {}  # by number, without leading zeros
        self._lineages: dict[str, tuple[str, ...]] = {}
        self._above: list[tuple[int, str]] = []  # indent and name

    def add(self, line: str) -> None:
        found = re.fullmatch(r"(\s*)(\d+)\s+(.+)", line)
        if not found:
            raise InputError("should be a category's number and then its name.")
        indent, number = len(found[1].expandtabs(4)), found[2].lstrip("0")
        if number in self.names:
            raise InputError(f"repeats the category number {found[2]}.")
        name = self.names[number] = _column(" ".join(found[3].split()), self.names.values())
        # One stray space is no indent.
        self._above = [*(pair for pair in self._above if pair[0] + 1 < indent), (indent, name)]
        self._lineages[number] = tuple(name for _, name in self._above)

    def _lineage(self, number: str | None) -> tuple[str, ...]:
        """A category, after those that it is part of."""
        if number is None:
            return ()
        if number.lstrip("0") not in self.names:
            raise InputError(f"uses category {number}, which the top of the file does not list.")
        return self._lineages[number.lstrip("0")]

    def entry(self, line: str) -> Entry:
        parts = re.split(r"\t" if "\t" in line else r"\s(?=[\d(<])", line, maxsplit=1)
        if len(parts) < 2:
            raise InputError("should be a word, a tab and the numbers of its categories.")
        categories: list[str] = []
        choices = []
        for code in _CODE.finditer(parts[1]):
            if code["wrong"]:
                raise InputError(f"has {listing([code[0]])} where a category's number belongs.")
            categories += self._lineage(code["always"])
            if code["then"]:
                previous = sorted(self._lineage(n)[-1] for n in (code["previous"] or "").split())
                context = Context(after=_patterns(code["after"] or ""), previous=tuple(previous))
                outcomes = map(self._lineage, code.group("then", "otherwise"))
                choices.append(Choice(context, *outcomes))
        return _entry(parts[0].rstrip(), self.names, categories, choices)


def _dicx(table: pd.DataFrame) -> tuple[list[str], list[Entry]]:
    if len(table.columns) > 1 and table.columns[0].startswith(UNNAMED):  # a saved index
        table = table.iloc[:, 1:]
    first, *headings = table.columns
    if first.casefold() not in ("dicterm", "entry", "term", "word") or not headings:
        raise InputError('Line 1 should be "DicTerm" and then the names of the categories.')
    names: list[str] = []
    for heading in headings:
        names.append(_column(heading, names))
    entries = []
    for row, (term, *cells) in enumerate(table.astype("str").fillna("").to_numpy().tolist(), 1):
        ticks = {name: cell for name, cell in zip(names, cells, strict=True) if cell}
        wrong = [c for c in ticks.values() if not re.fullmatch(r"[xX]|[01](\.0+)?", c)]
        if wrong or not term:
            fault = f"has {listing(wrong)}" if wrong else "has no word"
            raise InputError(
                f"Data row {row}, {listing([term])}, {fault}. A row is a word and then X or 1 "
                "under each of its categories; weights are not supported."
            )
        entries.append(_entry(term, {}, (name for name, c in ticks.items() if c[0] != "0")))
    return names, entries
