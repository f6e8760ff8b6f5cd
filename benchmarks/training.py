"""The whole `mcidash evaluate` command against a plain PyTorch loop, split for split."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks import cohorts

ROLES = ["--subject", "subject", "--label", "diagnosis", "--positive", "MCI"]
ROLES += ["--exclude", ",".join(cohorts.COVARIATES)]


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
        for harmonizer in ("none", "deep-paper"):
            shared = [table, *ROLES, "--harmonizer", harmonizer, "--splits"]
            baseline = [sys.executable, arguments.baseline, *shared, arguments.baseline_splits]
            plain = json.loads(subprocess.check_output(baseline))
            print(
                f"{harmonizer}+mlp, plain loop: {plain['seconds_per_split']:.2f} s a split, "
                f"AUC {plain['subject_auc']:.3f} over {arguments.baseline_splits} splits"
            )
            for device in arguments.device or ["cpu"]:
                out = Path(folder, harmonizer, device)
                command = [sys.executable, "-m", "mcidash", "evaluate", *shared]
                command += [str(arguments.splits), "--classifier", "mlp", "--device", device]
                seconds, gigabytes = timed([*command, "--out", str(out)])
                metrics = pd.read_csv(out / "metrics.csv", index_col=["level", "metric"])
                print(
                    f"{harmonizer}+mlp, {device}: {seconds:.1f} s, "
                    f"{plain['seconds_per_split'] * arguments.splits / seconds:.1f}×, "
                    f"{gigabytes:.2f} GB, AUC {metrics['mean']['subject', 'auc']:.3f}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
