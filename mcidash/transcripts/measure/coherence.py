"""How close in meaning a speaker's sentences are."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from mcidash.transcripts.measure.embedding import embed
from mcidash.transcripts.measure.trees import Sentence
from mcidash.transcripts.models import Models

# "Yeah." and "I see." have no topic, and repeating them would pass for perfect coherence.
FEWEST_WORDS = 3


def coherence(models: Models, responses: Sequence[Sequence[Sentence]]) -> dict[str, list[float]]:
    """Cosines: one for each pair of neighbours in a response, and one for each sentence."""
    vectors = [
        [embed(models, sentence.text) for sentence in response if sentence.words >= FEWEST_WORDS]
        for response in responses
    ]
    local = [float(first @ second) for one in vectors for first, second in pairwise(one)]
    every = np.array([vector for one in vectors for vector in one])
    overall = []
    if len(every) > 1:
        # The mean cosine with the others. The cosine with their mean would grow with their number.
        others = every.sum(axis=0) - every
        overall = ((every * others).sum(axis=1) / (len(every) - 1)).tolist()
    return {"local_coherence": local, "global_coherence": overall}
