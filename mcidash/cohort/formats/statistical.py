"""SPSS, Stata and SAS files, with their value labels and their codes for missing values."""

import io
import re
import warnings
from pathlib import Path
from typing import Any, BinaryIO

import pandas as pd

from mcidash.cohort import limits
from mcidash.errors import InputError

# By pyreadstat's name for the format: the program, and how its files begin.
_KINDS = {
    "sav": ("SPSS", rb"\$FL[23]@\(#\)"),
    "dta": ("Stata", rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01"),
    "sas7bdat": ("SAS", rb"\x00{12}\xc2\xea\x81\x60"),
    "xport": ("SAS", rb"HEADER RECORD\*{7}LIB"),
}
_XPORT_RECORD = 80  # bytes
# Model-written: labels that mark a code as missing although the file does not declare it so.
_NO_ANSWER = re.compile(
    r"missing.*|refused|unknown|n/?a|no (?:answer|response|data)|don['’]?t know"
    r"|not (?:applicable|available|assessed|administered|done|known|recorded|measured)",
    re.IGNORECASE,
)


def kind_of(start: bytes) -> str | None:
    return next((kind for kind, (_, opening) in _KINDS.items() if re.match(opening, start)), None)


def read(stream: BinaryIO, kind: str, path: Path | None) -> pd.DataFrame:
    """`path` is where the file lies: SAS keeps value labels in a catalog beside it."""
    import pyreadstat

    reader, program = getattr(pyreadstat, f"read_{kind}"), _KINDS[kind][0]
    damaged = InputError(f"The {program} file is damaged or cut short. Save it again, or as CSV.")
    if kind == "xport" and stream.seek(0, io.SEEK_END) % _XPORT_RECORD:
        raise damaged  # it does not state its length, and would only lose rows

    def attempt(**options: Any) -> Any:
        stream.seek(0)
        try:
            with warnings.catch_warnings(action="error", category=UserWarning):
                return reader(stream, **options)
        except UserWarning as warning:  # about a repeated name, which it would change
            raise InputError(f"In the {program} file, {warning}.") from warning
        except Exception as error:  # besides its own errors, any from decoding text and dates
            raise damaged from error

    about = attempt(metadataonly=True)[1]
    limits.check_shape(about.number_rows or 0, about.number_columns)
    most = min(limits.ROWS, limits.CELLS // max(about.number_columns, 1))
    table, about = attempt(row_limit=0 if about.number_rows else most + 1)
    limits.check_shape(*table.shape)

    labels = about.variable_value_labels
    if program == "SAS" and path and about.variable_to_label:
        formats = _catalog(path)
        named = {name: _format(text) for name, text in about.variable_to_label.items()}
        labels = {name: formats[key] for name, key in named.items() if key in formats}
    for name in labels.keys() & set(table):
        table[name] = _labelled(table[name], labels[name])
    return table


def _format(name: str) -> str:
    """A SAS format's name without its width: SEX for "sex8."."""
    return name.upper().rstrip("0123456789.")


def _catalog(path: Path) -> dict[str, dict[Any, str]]:
    import pyreadstat

    for catalog in (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")):
        if catalog.is_file():
            try:
                formats = pyreadstat.read_sas7bcat(catalog)[1].value_labels
            except Exception as error:
                raise InputError(f'Its value labels in "{catalog.name}" are damaged.') from error
            return {_format(name): labels for name, labels in formats.items()}
    return {}


def _labelled(codes: pd.Series, labels: dict[Any, str]) -> pd.Series:
    """Labels if every value has one. Otherwise it is a measurement with a few values explained."""
    codes = codes.mask(codes.isin([c for c, text in labels.items() if _NO_ANSWER.fullmatch(text)]))
    given = codes.dropna()
    return codes.map(labels) if given[given != ""].isin(list(labels)).all() else codes
