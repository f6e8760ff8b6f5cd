"""The baseline for speed: markers of AMI meetings from a plain spaCy and MiniLM script."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from mcidash.transcripts.models import locate

BATCH = 32
CLAUSES = {"ROOT", "ccomp", "advcl", "relcl", "csubj"}


def spoken(file: Path) -> pd.DataFrame:
    """A meeting's utterances without their annotation codes."""
    table = pd.read_csv(file, keep_default_na=False)
    table["text"] = [" ".join(re.sub(r"\{\w+\}", " ", text).split()) for text in table.text]
    return table[table.text.str.contains(r"\w")]


def run(files: Iterable[Path]) -> int:
    """Work out the markers, and return how many words were read."""
    return int(markers(files).words.sum())


def markers(files: Iterable[Path]) -> pd.DataFrame:
    """One row for each speaker in each meeting."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime
    import spacy
    from tokenizers import Padding, Tokenizer

    models = locate(None, lambda *_: None)
    nlp = spacy.load(models.parser)
    session = onnxruntime.InferenceSession(models.embedder)
    editable = Tokenizer.from_file(models.tokenizer)
    editable.padding = Padding()  # to the longest of a batch, not to the file's fixed 128
    tokenizer = editable.compile()

    def embed(texts: list[str]) -> np.ndarray:
        encoded = tokenizer.encode_batch(texts)
        ids = np.array([one.ids for one in encoded])
        mask = np.array([one.attention_mask for one in encoded])
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        vectors = (session.run(None, inputs)[0] * mask[..., None]).sum(axis=1)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    rows = []
    for file in files:
        table = spoken(file)
        docs = list(nlp.pipe(table.text))
        for speaker, positions in table.groupby("speaker").indices.items():
            sentences = [sentence for i in positions for sentence in docs[i].sents]
            tokens = [token for s in sentences for token in s if not token.is_punct]
            texts = [sentence.text for sentence in sentences]
            vectors = np.vstack([embed(texts[i : i + BATCH]) for i in range(0, len(texts), BATCH)])
            rows.append(
                {
                    "speaker": speaker,
                    "words": sum(len(re.findall(r"\S*\w\S*", docs[i].text)) for i in positions),
                    "word_length": np.mean([len(token) for token in tokens]),
                    "sentence_length": len(tokens) / len(sentences),
                    "clauses": sum(token.dep_ in CLAUSES for token in tokens) / len(sentences),
                    "depth": np.mean([len(list(token.ancestors)) for token in tokens]),
                    "diversity": len({token.lemma_ for token in tokens}) / len(tokens),
                    "local_coherence": (vectors[1:] * vectors[:-1]).sum(axis=1).mean(),
                    "global_coherence": (vectors @ vectors.mean(axis=0)).mean(),
                }
            )
    return pd.DataFrame(rows)
