"""The whole `mcidash evaluate` command against a plain PyTorch loop, split for split."""

import json
import os
import subprocess
import sys
import time
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks import cohorts

ROLES = ["--subject", "subject", "--label", "diagnosis", "--positive", "MCI"]
ROLES += ["--exclude", ",".join(cohorts.COVARIATES)]
# The baseline's harmonizer, and the pipelines that are timed against it.
ARMS = {
    "none": ["none+mlp"],
    "deep-paper": ["deep-paper+mlp", "deep+mlp", "recommended", "mixed+logistic"],
}


def timed(command: list[str]) -> tuple[float, float]:
    """Seconds and peak gigabytes, on Linux."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(status, command)
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e9


def main() -> None:
    parser = cohorts.parser(__doc__)
    parser.add_argument("--baseline", default="../shared/baseline/plain_loop.py")
    parser.add_argument("--baseline-splits", default="5")
    parser.add_argument("--splits", type=int, default=100)
    parser.add_argument("--device", action="append", help="repeatable; default: cpu")
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        table = str(cohorts.write(arguments, folder))
        for arm, pipelines in ARMS.items():
            baseline = [sys.executable, arguments.baseline, table, *ROLES, "--harmonizer", arm]
            baseline += ["--splits", arguments.baseline_splits]
            plain = json.loads(subprocess.check_output(baseline))
            print(
                f"{arm}+mlp, plain loop: {plain['seconds_per_split']:.2f} s a split, "
                f"AUC {plain['subject_auc']:.3f} over {arguments.baseline_splits} splits"
            )
            for pipeline, device in product(pipelines, arguments.device or ["cpu"]):
                out = Path(folder, pipeline, device)
                command = [sys.executable, "-m", "mcidash", "evaluate", table, *ROLES]
                command += ["--splits", str(arguments.splits), "--device", device]
                if "+" in pipeline:
                    harmonizer, classifier = pipeline.split("+")
                    command += ["--harmonizer", harmonizer, "--classifier", classifier]
                seconds, gigabytes = timed([*command, "--out", str(out)])
                metrics = pd.read_csv(out / "metrics.csv", index_col=["level", "metric"])
                print(
                    f"{pipeline}, {device}: {seconds:.1f} s, "
                    f"{plain['seconds_per_split'] * arguments.splits / seconds:.1f}×, "
                    f"{gigabytes:.2f} GB, AUC {metrics['mean']['subject', 'auc']:.3f}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
