"""Fitted parameters as safetensors. Arrays of text, which that format lacks, go in its header."""

import json
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save

from mcidash.evaluate.pipeline import SplitFit


def fits_to_bytes(fits: dict[int, SplitFit]) -> bytes:
    arrays = {
        f"{split}/{step}/{name}": np.ascontiguousarray(value)
        for split, fit in fits.items()
        for step, params in fit.steps.items()
        for name, value in params.items()
    }
    text = {key: json.dumps(v.tolist()) for key, v in arrays.items() if v.dtype.kind == "U"}
    return save({key: value for key, value in arrays.items() if key not in text}, text or None)


def read_fits(path: Path) -> dict[int, SplitFit]:
    with safe_open(path, "numpy") as file:
        arrays = {key: file.get_tensor(key) for key in file.offset_keys()}
        arrays |= {key: np.array(json.loads(v), str) for key, v in (file.metadata() or {}).items()}
    fits: dict[int, SplitFit] = {}
    for key, value in arrays.items():
        split, rest = key.split("/", 1)
        step, name = rest.rsplit("/", 1)  # a step's name may hold a covariate's
        fits.setdefault(int(split), SplitFit({})).steps.setdefault(step, {})[name] = value
    return fits
