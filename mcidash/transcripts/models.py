"""Finding the parser and the sentence embedder on this computer, or downloading them."""

import hashlib
import io
import json
import os
import tempfile
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from http.client import HTTPException
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.request import urlopen

from filelock import FileLock

from mcidash import paths
from mcidash.errors import InputError
from mcidash.evaluate.parallel import Report

LIBRARIES = (
    "spacy",
    "onnxruntime",
    "tokenizers",
    "huggingface_hub",
    "docx",
    "praatio",
    "pylangacq",
    "srt",
    "webvtt",
)

PARSER = "en_core_web_sm"
PARSER_RELEASE = f"{PARSER}-3.8.0"
PARSER_URL = (
    "https://github.com/explosion/spacy-models/releases/download/"
    f"{PARSER_RELEASE}/{PARSER_RELEASE}-py3-none-any.whl"
)
PARSER_SHA256 = "1932429db727d4bff3deed6b34cfc05df17794f4a52eeb26cf8928f7c1a0fb85"

EMBEDDER = "Xenova/all-MiniLM-L6-v2"
EMBEDDER_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
EMBEDDER_FILES = ("onnx/model_quantized.onnx", "tokenizer.json")


@dataclass(frozen=True)
class Models:
    parser: Path  # the folder that spaCy loads
    embedder: Path  # the ONNX file
    tokenizer: Path  # the embedder's tokenizer.json
    signature: str  # names the models and their contents, wherever they lie


def require_extra() -> None:
    if not all(find_spec(library) for library in LIBRARIES):
        raise InputError(
            "Reading transcripts needs libraries that are not installed. "
            'In mcidash\'s folder, run: pip install ".[transcripts]"'
        )


def locate(folder: Path | None, progress: Report) -> Models:
    """The models in the user's folder if there is one, else local copies, else downloads."""
    require_extra()
    if chosen := folder or os.environ.get("MCIDASH_MODELS"):
        return _from_folder(Path(chosen).expanduser().resolve())
    kept = paths.home() / "models"
    parser = installed_parser() or _parser_in(kept) or _download_parser(kept, progress)
    embedder, tokenizer = _embedder_in(kept) or [
        _from_hub(name, progress) for name in EMBEDDER_FILES
    ]
    return _describe(parser, embedder, tokenizer)


def unusable(path: Path) -> InputError:
    """For a model that is there but does not load."""
    return InputError(
        f'The language model "{path}" is damaged, or is for another version of its library. '
        "Delete it and get it again."
    )


def _from_folder(folder: Path) -> Models:
    parser, embedder = _parser_in(folder), _embedder_in(folder)
    if parser and embedder:
        return _describe(parser, *embedder)
    found = {"sentence parser": parser, "model of sentence meaning": embedder}
    lacking = " and no ".join(name for name, path in found.items() if not path)
    raise InputError(f'The models folder "{folder}" holds no {lacking}. {_by_hand("it")}')


def _by_hand(where: str) -> str:
    weights, tokenizer = (
        f"https://huggingface.co/{EMBEDDER}/resolve/{EMBEDDER_REVISION}/{name}"
        for name in EMBEDDER_FILES
    )
    return (
        f"Download these three files on any computer and put them in {where}. "
        f"The first is a zip archive: unzip it there.\n{PARSER_URL}\n{weights}\n{tokenizer}"
    )


def _not_downloaded(what: str) -> InputError:
    where = f'"{paths.home() / "models"}", or in a folder that you name in MCIDASH_MODELS'
    return InputError(
        f"The {what} could not be downloaded. Check the internet connection and the free disk "
        f"space, and try again. Or do it by hand. {_by_hand(where)}"
    )


def _search(folder: Path, name: str) -> list[Path]:
    """Deep enough for an unzipped wheel in its own folder, and never through a whole disk."""
    return [path for depth in range(4) for path in sorted(folder.glob("*/" * depth + name))]


def _parser_in(folder: Path) -> Path | None:
    found = (config.parent for config in _search(folder, "config.cfg"))
    return next((path for path in found if _release(path).startswith(f"{PARSER}-3.8.")), None)


def _release(parser: Path) -> str:
    """As "en_core_web_sm-3.8.0", or empty where the folder is no spaCy model."""
    try:
        return "{lang}_{name}-{version}".format(**json.loads((parser / "meta.json").read_bytes()))
    except (OSError, ValueError, KeyError, TypeError):
        return ""


def installed_parser() -> Path | None:
    package = find_spec(PARSER)
    return _parser_in(Path(package.origin).parent) if package and package.origin else None


def _embedder_in(folder: Path) -> tuple[Path, Path] | None:
    weights_name, tokenizer_name = (Path(name).name for name in EMBEDDER_FILES)
    for weights in _search(folder, weights_name):
        for beside in weights.parents[:2]:
            if (beside / tokenizer_name).is_file():
                return weights, beside / tokenizer_name
    return None


def _download_parser(folder: Path, progress: Report) -> Path:
    target = folder / PARSER_RELEASE
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock"):
            if not target.exists():  # another process may have held the lock for the same reason
                wheel = zipfile.ZipFile(io.BytesIO(_fetch_wheel(progress)))
                # Unpacked outside the models folder, where no search finds half a parser.
                with tempfile.TemporaryDirectory(dir=folder.parent) as partial:
                    wheel.extractall(partial)
                    Path(partial, PARSER, PARSER_RELEASE).rename(target)
    except (OSError, HTTPException) as error:
        raise _not_downloaded("sentence parser") from error
    return target


def _fetch_wheel(progress: Report) -> bytes:
    wheel = bytearray()
    with urlopen(PARSER_URL, timeout=30) as response:
        expected = int(response.headers.get("Content-Length", 0))
        while chunk := response.read(1 << 18):
            wheel += chunk
            progress("Downloading the sentence parser", len(wheel), expected)
    if hashlib.sha256(wheel).hexdigest() != PARSER_SHA256:
        raise OSError("What arrived is not the published file.")
    return bytes(wheel)


def _from_hub(name: str, progress: Report) -> Path:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # read when the library is imported
    from huggingface_hub import try_to_load_from_cache

    cached = try_to_load_from_cache(EMBEDDER, name, revision=EMBEDDER_REVISION)
    return Path(cached if isinstance(cached, str) else _download_from_hub(name, progress))


def _download_from_hub(name: str, progress: Report) -> str:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils.tqdm import tqdm

    class Bar(tqdm):
        """Reports to the callback and draws nothing."""

        def __init__(self, **options: Any) -> None:
            super().__init__(**{**options, "file": io.StringIO(), "disable": False})

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            progress("Downloading the model of sentence meaning", int(self.n), int(self.total or 0))

    try:
        return hf_hub_download(
            EMBEDDER, name, revision=EMBEDDER_REVISION, token=False, tqdm_class=Bar
        )
    except Exception as error:  # the hub's transports have no common class of error
        raise _not_downloaded("model of sentence meaning") from error


def _describe(parser: Path, embedder: Path, tokenizer: Path) -> Models:
    weights = [parser / part / "model" for part in ("tok2vec", "tagger", "parser")]
    signature = (
        f"{_release(parser)} ({_digest(parser, weights)}), "
        f"{EMBEDDER} ({_digest(embedder, [embedder, tokenizer])})"
    )
    return Models(parser, embedder, tokenizer, signature)


def _digest(model: Path, files: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for file in files:
        try:
            digest.update(file.read_bytes())
        except OSError as error:
            raise unusable(model) from error
    return digest.hexdigest()[:12]
