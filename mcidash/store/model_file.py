"""A model as one safetensors file: arrays, and JSON in the header. Nothing in it is ever run."""

import hashlib
import json
from pathlib import Path

from safetensors import SafetensorError

from mcidash.cohort.files import read_within
from mcidash.errors import InputError
from mcidash.model.info import ModelInfo
from mcidash.model.model import Model
from mcidash.store.files import FORMAT, Stored, too_new
from mcidash.store.fits import fits_from_bytes, fits_to_bytes, flattened, record_in
from mcidash.writing import write_atomically

_LARGEST_HEADER = 10**8  # that safetensors accepts


class _Record(Stored):
    info: str  # JSON, kept as text so that the checksum does not depend on who parses it
    checksum: str


def save_model(model: Model, path: str | Path) -> None:
    """Write the model to exactly this path. See `model.info.sharing_warning` before sharing it."""
    write_atomically(Path(path), model_to_bytes(model))


def load_model(path: str | Path) -> Model:
    return model_from_bytes(read_within(path), str(path))


def is_model(path: Path) -> bool:
    with path.open("rb") as file:
        return record_in(file.read(_LARGEST_HEADER)) is not None


def model_to_bytes(model: Model) -> bytes:
    info = model.info.model_dump_json()
    record = _Record(info=info, checksum=_checksum(info, model))
    return fits_to_bytes(model.fits, record.model_dump_json())


def model_from_bytes(data: bytes, name: str) -> Model:
    """`name` is for messages."""
    if (text := record_in(data)) is None:
        raise InputError(f'"{name}" is not a model saved by mcidash, or is damaged.')
    try:
        if (version := Stored.model_validate_json(text).format) <= FORMAT:
            record = _Record.model_validate_json(text)
            model = Model(ModelInfo.model_validate_json(record.info), fits_from_bytes(data))
            if _checksum(record.info, model) != record.checksum:
                raise ValueError("The checksum differs.")
    except (ValueError, KeyError, TypeError, RecursionError, MemoryError, SafetensorError) as error:
        raise InputError(f'"{name}" is damaged. Copy or fit the model again.') from error
    if version > FORMAT:
        raise too_new(name, version)
    try:
        _ = model.info.pipeline.methods  # a file names methods; only the registries name modules
    except InputError as error:
        raise InputError(f'"{name}" needs mcidash {model.info.release}. {error}') from error
    return model


def _checksum(info: str, model: Model) -> str:
    """Safetensors has none, and a changed byte would silently change a subject's probability."""
    digest = hashlib.sha256(info.encode())
    for key, value in sorted(flattened(model.fits).items()):
        text = value.dtype.kind == "U"
        digest.update(json.dumps([key, value.shape, text or value.dtype.name]).encode())
        digest.update(json.dumps(value.tolist()).encode() if text else value.tobytes())
    return digest.hexdigest()
