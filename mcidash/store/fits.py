"""Fitted parameters as safetensors. Arrays of text, which that format lacks, go in its header."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load, save

from mcidash.evaluate.pipeline import SplitFit
from mcidash.steps import Array

_RECORD = "mcidash"  # the header's one entry that is not an array


def fits_to_bytes(fits: dict[int, SplitFit], record: str | None = None) -> bytes:
    """`record` is any text to keep with the fits."""
    arrays = flattened(fits)
    text = {key: json.dumps(v.tolist()) for key, v in arrays.items() if v.dtype.kind == "U"}
    numbers = {key: value for key, value in arrays.items() if key not in text}
    return save(numbers, text | ({_RECORD: record} if record else {}) or None)


def flattened(fits: dict[int, SplitFit]) -> dict[str, Array]:
    return {
        f"{split}/{step}/{name}": np.ascontiguousarray(value)
        for split, fit in fits.items()
        for step, params in fit.steps.items()
        for name, value in params.items()
    }


def read_fits(path: Path) -> dict[int, SplitFit]:
    return fits_from_bytes(path.read_bytes())


def fits_from_bytes(data: bytes) -> dict[int, SplitFit]:
    numbers, header = load(data), _header(data)
    text = header.pop("__metadata__", {})
    arrays = {key: numbers[key] for key in header}  # in the file's order, which `load` loses
    arrays |= {key: np.array(json.loads(v), str) for key, v in text.items() if key != _RECORD}
    fits: dict[int, SplitFit] = {}
    for key, value in arrays.items():
        split, rest = key.split("/", 1)
        step, name = rest.rsplit("/", 1)  # a step's name may hold a covariate's
        fits.setdefault(int(split), SplitFit({})).steps.setdefault(step, {})[name] = value
    return fits


def record_in(data: bytes) -> str | None:
    """The text kept with the fits. Any other kind of file has none."""
    try:
        return str(_header(data)["__metadata__"][_RECORD])
    except (ValueError, KeyError, TypeError, RecursionError):
        return None


def _header(data: bytes) -> Any:
    return json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
