"""Agreement with L2SCA, and what survives without punctuation. See docs/syntax.md.

python -m benchmarks.syntax [agreement | unpunctuated]
"""

import re
import sys
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

import numpy as np
import pandas as pd

from mcidash.transcripts.measure.form import WORD, form
from mcidash.transcripts.measure.parsing import parse
from mcidash.transcripts.measure.sentences import measure
from mcidash.transcripts.measure.syntax import COUNTS, RATIOS, complexity, with_ratios
from mcidash.transcripts.measure.trees import sentences_of
from mcidash.transcripts.models import Models, locate

FOLDER = Path(__file__).resolve().parents[2] / "shared" / "transcripts"


def gum() -> dict[str, pd.DataFrame]:
    """The sentences that the rules were written on, and those of every third document."""
    table = pd.read_csv(FOLDER / "gum_l2sca" / "sentences.csv", keep_default_na=False)
    held = table.doc.isin(sorted(set(table.doc))[2::3])
    return {"rule-writing": table[~held], "held out": table[held]}


def turns(speakers: Iterable[str]) -> list[tuple[str, list[int]]]:
    runs = groupby(enumerate(speakers), lambda row: row[1])
    return [(speaker, [i for i, _ in run]) for speaker, run in runs]


def scores(models: Models, table: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Our ratios and L2SCA's, with a row for each document."""
    ours, theirs = [], []
    for _, rows in table.groupby("doc"):
        docs = parse(models, list(rows.text))
        ours.append(measure(models, [[docs[i] for i in run] for _, run in turns(rows.speaker)])[0])
        theirs.append(with_ratios(dict(rows[list(COUNTS)].sum())))
    return pd.DataFrame(ours)[list(RATIOS)], pd.DataFrame(theirs)[list(RATIOS)]


def agreement(models: Models) -> None:
    parts = {name: scores(models, table) for name, table in gum().items()}
    ours, theirs = (
        pd.concat(side, ignore_index=True) for side in zip(*parts.values(), strict=True)
    )
    parts["all"] = ours, theirs
    r = pd.DataFrame({name: a.corrwith(b) for name, (a, b) in parts.items()})
    print(r.assign(level=ours.mean() / theirs.mean()).round(3), r.agg(["median", "min"]), sep="\n")

    folder = FOLDER / "l2sca_samples"
    for name, row in pd.read_csv(folder / "samples_output.csv", index_col=0).iterrows():
        markers, _ = measure(models, [parse(models, [(folder / name).read_text("utf-8")])])
        print(name, *(f"{count} {markers[count]:.0f}/{row[count]:.0f}" for count in COUNTS))


def unpunctuated(models: Models) -> None:
    """Whole turns in lower case without punctuation, against the sentences as written."""

    def unguarded(texts: list[str]) -> dict[str, float]:
        sentences = [one for doc in parse(models, texts) for one in sentences_of([doc])]
        return complexity(sentences) | {k: float(np.mean(v)) for k, v in form(sentences).items()}

    written, bare = [], []
    for _, rows in gum()["rule-writing"].groupby("doc"):
        merged = (" ".join(rows.text.iloc[run]).lower() for _, run in turns(rows.speaker))
        written.append(unguarded(list(rows.text)))
        bare.append(unguarded([" ".join(re.findall(WORD, text)) for text in merged]))
    before, after = pd.DataFrame(written), pd.DataFrame(bare)
    print(
        pd.DataFrame({"r": before.corrwith(after), "level": after.mean() / before.mean()}).round(2)
    )


if __name__ == "__main__":
    reports = {report.__name__: report for report in (agreement, unpunctuated)}
    reports[sys.argv[1] if sys.argv[1:] else "agreement"](locate(None, lambda *_: None))
