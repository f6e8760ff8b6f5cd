"""Subjects' names from the names of folders and files."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

from mcidash.cohort.files import File
from mcidash.cohort.values import id_key
from mcidash.errors import InputError, listing

_GENERIC = r"fdt_network_matrix|(?:connectome|connectivity|adjacency|network|matrix)s?"
_TOOL_FOLDER = rf"{_GENERIC}|dwi|dmri|dti|mrtrix\d?|probtrackx\d?|ses-[^/]*"


def from_folders(paths: Sequence[str]) -> list[str]:
    """Each path's last part or, if different paths all end alike, the part that differs."""
    parts = [tuple(re.findall(r"[^/\\]+", path)) or ("",) for path in paths]
    last = [path[-1].removesuffix(".zip") for path in parts]
    if len(set(last)) > 1 or len(set(parts)) == 1 or len(set(map(len, parts))) > 1:
        return last
    differing = [level for level in zip(*parts, strict=True) if len(set(level)) > 1]
    # Folders that only group the subjects, such as sites, are no part of a name.
    if len(set(differing[-1])) == len(set(parts)):
        differing = differing[-1:]
    return ["_".join(part.removesuffix(".zip") for part in p) for p in zip(*differing, strict=True)]


def from_files(files: Sequence[File], known: set[str]) -> list[str]:
    """One subject for each file. `known` holds the match keys of the other files' subjects."""
    folders = [file.path.rpartition("/")[0] for file in files]
    stems = [re.sub(r"\.[A-Za-z]{2,5}$", "", file.path.rpartition("/")[2]) for file in files]
    bare = [re.sub(rf"(?i)^(?:(?:{_GENERIC})(?:[-_. ]|$))+", "", stem) for stem in stems]
    if not any(bare) or (len(files) > 1 and len(set(stems)) == 1):
        names = from_folders([_above_tools(folder) for folder in folders])
    else:
        options = [*_without_suffix(bare), _without_prefix(_without_suffix(bare)[0]), stems]
        names = max(options, key=lambda option: len(known & set(map(id_key, option))))
    if not all(names):
        raise InputError(
            f'Nothing says whose matrix "{files[names.index("")].name}" is. Name each file after '
            "its subject, or zip the subjects' folders."
        )
    _check_one_each(files, names)
    return names


def _above_tools(folder: str) -> str:
    return re.sub(rf"(?i)(?:/(?:{_TOOL_FOLDER}))+$", "", folder)


def _common_start(texts: list[str]) -> str:
    alike = takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))
    return "".join(letters[0] for letters in alike)


def _without_suffix(stems: list[str]) -> list[list[str]]:
    """Namings that drop words from the common ending, the shortest first."""
    ending = _common_start([stem[::-1] for stem in stems])[::-1]
    # A word starts with a letter: the _01 of A_01 and B_01 is part of the ids.
    word = r"[-_. ]+[A-Za-z]" if len(stems) > 1 else rf"[-_. ]+(?:{_GENERIC})"
    cuts = [len(ending) - found.start() for found in re.finditer(word, ending, re.IGNORECASE)]
    return [*([stem[:-cut] for stem in stems] for cut in cuts), stems]


def _without_prefix(stems: list[str]) -> list[str]:
    start = re.match(r"(?:.*[-_. ])?", _common_start(stems))
    return [stem[start.end() if start else 0 :] for stem in stems]


def _check_one_each(files: Sequence[File], names: list[str]) -> None:
    owners = [id_key(name) for name in names]
    # S01_count and S01_length beside S02_count and S02_length are two subjects, not four.
    split = [re.fullmatch(r"(.*\d.*)[-_. ]([a-z]{2,})", owner) for owner in owners]
    if all(split):
        heads, kinds = zip(*(found.groups() for found in split if found), strict=True)
        owners = list(heads) if len(set(kinds)) < len(kinds) else owners
    owner, count = Counter(owners).most_common(1)[0]
    if count > 1:
        same = [file.name for file, other in zip(files, owners, strict=True) if other == owner]
        raise InputError(
            f"The matrices {listing(same, 3)} seem to belong to one subject. Give one matrix for "
            "each subject, named after that subject or in that subject's folder."
        )
