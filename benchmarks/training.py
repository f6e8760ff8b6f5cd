"""The whole `mcidash evaluate` command against a plain PyTorch loop, split for split."""

import json
import subprocess
import sys
from itertools import product
from pathlib import Path

import pandas as pd

from benchmarks import cohorts
from benchmarks.commands import MCIDASH, timed

ROLES = ["--subject", "subject", "--label", "diagnosis", "--positive", "MCI"]
ROLES += ["--exclude", ",".join(cohorts.COVARIATES)]
# The baseline's harmonizer, and the pipelines that are timed against it.
ARMS = {
    "none": ["none+mlp"],
    "deep-paper": ["deep-paper+mlp", "deep+mlp", "recommended", "mixed+logistic"],
}


def measure(table: Path, baseline: str, sampled: int, splits: int, devices: list[str]) -> None:
    """The baseline runs `sampled` splits, and its median is scaled up."""
    for arm, pipelines in ARMS.items():
        loop = [sys.executable, baseline, str(table), *ROLES, "--harmonizer", arm]
        plain = json.loads(subprocess.check_output([*loop, "--splits", str(sampled)]))
        print(f"{arm}+mlp, plain loop: {plain['seconds_per_split']:.2f} s a split")
        for pipeline, device in product(pipelines, devices):
            out = table.parent / pipeline / device
            words = ["evaluate", table, *ROLES, "--splits", splits, "--device", device]
            if "+" in pipeline:
                harmonizer, classifier = pipeline.split("+")
                words += ["--harmonizer", harmonizer, "--classifier", classifier]
            seconds, gigabytes = timed(*MCIDASH, *words, "--out", out)
            metrics = pd.read_csv(out / "metrics.csv", index_col=["level", "metric"])
            print(
                f"{pipeline}, {device}: {seconds:.1f} s, "
                f"{plain['seconds_per_split'] * splits / seconds:.1f}×, "
                f"{gigabytes:.2f} GB, AUC {metrics['mean']['subject', 'auc']:.3f}",
                flush=True,
            )
