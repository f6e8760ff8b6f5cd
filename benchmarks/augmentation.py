"""`mcidash crossmodal` against a scikit-learn transcription of Algorithm 1, on the same splits."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from benchmarks import cohorts, transcription
from benchmarks.commands import MCIDASH, timed
from benchmarks.training import ROLES
from mcidash import api

SIZES: dict[str, dict[str, Any]] = {
    "paper": {},
    "large": {"both": (80, 80), "language_only": (120, 120), "imaging_only": (90, 180)},
    "wide": {"markers": 990},
}


def transcribed_auc(result: api.CrossmodalResult) -> float:
    people = result.modalities.subjects
    language, imaging = (c.markers.set_index(c.subject) for c in result.modalities.cohorts)
    label = pd.Series(people.label.array, people.subject)
    splits = result.predictions.groupby("split").subject.unique().items()
    return float(
        np.mean(
            [transcription.subject_auc(language, imaging, label, held, s) for s, held in splits]
        )
    )


def main() -> None:
    parser = cohorts.seeded(__doc__)
    parser.add_argument("--size", choices=SIZES, default="paper")
    parser.add_argument("--splits", type=int, default=100)
    parser.add_argument("--cohorts", type=int, default=30, help="for comparing the AUC")
    arguments = parser.parse_args()
    tables = api.simulate_modalities(**SIZES[arguments.size], seed=arguments.seed)
    modalities = cohorts.paired(*tables)
    print(f"Simulated cohort: {arguments.size}, seed {arguments.seed}")

    start = time.perf_counter()
    result = api.crossmodal(modalities, ["augmented"], splits=arguments.splits)
    seconds = {"Python, augmented": time.perf_counter() - start}
    with TemporaryDirectory() as folder:
        files = [str(Path(folder, name)) for name in ("language.csv", "imaging.csv")]
        for table, file in zip(tables, files, strict=True):
            table.to_csv(file, index=False)
        command = [*MCIDASH, "crossmodal", *files, *ROLES, "--overwrite"]
        command += ["--splits", str(arguments.splits), "--out", str(Path(folder, "out"))]
        seconds["Command, augmented"] = timed(*command, "--pipeline", "augmented")[0]
        seconds["Command, all 11 pipelines"] = timed(*command)[0]

    start = time.perf_counter()
    transcribed_auc(result)
    baseline = time.perf_counter() - start
    print(f"Transcription: {baseline:.1f} s")
    for name, taken in seconds.items():
        print(f"{name}: {taken:.1f} s, {baseline / taken:.1f}×")

    if not arguments.cohorts:
        return
    aucs = []
    for seed in range(arguments.seed + 1, arguments.seed + 1 + arguments.cohorts):
        tables = api.simulate_modalities(**SIZES[arguments.size], seed=seed)
        result = api.crossmodal(cohorts.paired(*tables), ["augmented"], splits=5)
        own = result.metrics().set_index(["pipeline", "level", "metric"])["mean"]
        aucs.append((own["augmented", "subject", "auc"], transcribed_auc(result)))
    table = pd.DataFrame(aucs, columns=["mcidash", "transcription"])
    table["difference"] = table.mcidash - table.transcription
    print(f"Subject AUC in {len(table)} more cohorts")
    print(table.agg(["mean", "sem"]).round(3))


if __name__ == "__main__":
    main()
