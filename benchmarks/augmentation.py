"""`mcidash crossmodal` against a scikit-learn transcription of Algorithm 1, on the same splits."""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from benchmarks import cohorts, transcription
from benchmarks.training import ROLES, timed
from mcidash import api

SIZES: dict[str, dict[str, Any]] = {
    "paper": {},
    "large": {"both": (80, 80), "language_only": (120, 120), "imaging_only": (90, 180)},
    "wide": {"markers": 990},
}


def main() -> None:
    parser = cohorts.seeded(__doc__)
    parser.add_argument("--size", choices=SIZES, default="paper")
    parser.add_argument("--splits", type=int, default=100)
    arguments = parser.parse_args()
    tables = api.simulate_modalities(**SIZES[arguments.size], seed=arguments.seed)
    modalities = cohorts.paired(*tables)
    print(f"Simulated cohort: {arguments.size}, seed {arguments.seed}")

    start = time.perf_counter()
    result = api.crossmodal(modalities, ["augmented"], splits=arguments.splits)
    seconds = {"Python, augmented": time.perf_counter() - start}
    aucs = result.metrics().query("level == 'subject' and metric == 'auc'")["mean"]
    with TemporaryDirectory() as folder:
        files = [str(Path(folder, name)) for name in ("language.csv", "imaging.csv")]
        for table, file in zip(tables, files, strict=True):
            table.to_csv(file, index=False)
        command = [sys.executable, "-m", "mcidash", "crossmodal", *files, *ROLES, "--overwrite"]
        command += ["--splits", str(arguments.splits), "--out", str(Path(folder, "out"))]
        seconds["Command, augmented"] = timed([*command, "--pipeline", "augmented"])[0]
        seconds["Command, all 11 pipelines"] = timed(command)[0]

    language, imaging = (c.markers.set_index(c.subject) for c in modalities.cohorts)
    label = pd.Series(modalities.subjects.label.array, modalities.subjects.subject)
    splits = result.predictions.groupby("split").subject.unique()
    start = time.perf_counter()
    found = [
        transcription.subject_auc(language, imaging, label, held, split)
        for split, held in splits.items()
    ]
    baseline = time.perf_counter() - start
    print(
        f"Transcription: {baseline:.1f} s, AUC {np.mean(found):.3f}; mcidash's {aucs.iloc[1]:.3f}"
    )
    for name, taken in seconds.items():
        print(f"{name}: {taken:.1f} s, {baseline / taken:.1f}×")


if __name__ == "__main__":
    main()
