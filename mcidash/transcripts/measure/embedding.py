"""The meaning of a sentence as a vector."""

from __future__ import annotations

import os
from functools import cache, lru_cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from mcidash.transcripts.models import Models, unusable

if TYPE_CHECKING:
    from onnxruntime import InferenceSession
    from tokenizers import CompiledTokenizer

LONGEST = 256  # word pieces; the model's publishers cut longer texts here too


@lru_cache(maxsize=4096)
def embed(models: Models, sentence: str) -> NDArray[np.float64]:
    """A vector of length one, which callers share and must not change.

    Each sentence runs alone. The quantized model scales its numbers to the largest in a batch, so
    a batch would make every vector depend on its neighbours; alone, none needs padding either.
    """
    tokenizer, session = _load(models)
    ids = np.array([tokenizer.encode(sentence).ids], np.int64)
    inputs = {
        "input_ids": ids,
        "attention_mask": np.ones_like(ids),
        "token_type_ids": np.zeros_like(ids),
    }
    vector = session.run(None, inputs)[0][0].sum(axis=0, dtype=np.float64)
    return vector / np.linalg.norm(vector)


@cache
def _load(models: Models) -> tuple[CompiledTokenizer, InferenceSession]:
    # ONNX Runtime reports its use to its makers unless told not to before it starts.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime
    from tokenizers import Tokenizer, Truncation

    onnxruntime.disable_telemetry_events()
    try:
        tokenizer = Tokenizer.from_file(models.tokenizer)
    except (OSError, ValueError) as error:
        raise unusable(models.tokenizer) from error
    tokenizer.padding = None
    tokenizer.truncation = Truncation(max_length=LONGEST)

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    try:
        session = onnxruntime.InferenceSession(
            models.embedder, options, providers=["CPUExecutionProvider"]
        )
    except Exception as error:  # ONNX Runtime's errors have no narrower class in common
        raise unusable(models.embedder) from error
    return tokenizer.compile(), session
