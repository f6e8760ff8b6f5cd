"""`mcidash markers` on the AMI meetings against a plain script, and who its markers give away."""

import argparse
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from mcidash import api

AMI = Path(__file__).resolve().parents[2] / "shared/transcripts/ami"
_PLAIN = "import sys; from benchmarks.plain_markers import run; run(sys.argv[1:])"


def timed(*words: object, home: str) -> tuple[float, float]:
    """Seconds, and the peak megabytes of a Python command with its helpers."""
    command, start, peak = [sys.executable, *map(str, words)], time.perf_counter(), 0
    environment = os.environ | {"MCIDASH_HOME": home}
    process = psutil.Popen(command, env=environment, stderr=subprocess.DEVNULL)
    while True:
        with suppress(psutil.TimeoutExpired):
            if process.wait(0.5):
                sys.exit(f"{command[:4]} failed.")
            return time.perf_counter() - start, peak / 2**20
        with suppress(psutil.Error):
            peak = max(peak, sum(p.memory_info().rss for p in (process, *process.children(True))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--meetings", type=int, default=128)
    parser.add_argument("--no-baseline", action="store_true")
    arguments = parser.parse_args()
    files = sorted(AMI.glob("*.csv"))[: arguments.meetings]
    with TemporaryDirectory() as folder:
        out = Path(folder, "markers.csv")

        def ours(some: list[Path], home: str) -> tuple[float, float]:
            return timed("-m", "mcidash", "markers", *some, "--out", out, home=f"{folder}/{home}")

        few = ours(files[: len(files) // 8], "few")
        (seconds, megabytes), again = ours(files, "all"), ours(files, "all")
        words = api.list_speakers(files).words.sum()
        print(f"{words:,} words in {seconds:.0f} s, {words / seconds:,.0f} a second")
        print(f"Unchanged, again: {again[0]:.1f} s")
        print(f"Peak memory: {megabytes:.0f} MB, and {few[1]:.0f} MB for an eighth of the files")
        if not arguments.no_baseline:
            plain = timed("-c", _PLAIN, *files, home=folder)[0]
            print(f"The plain script: {plain:.0f} s. Ratio: {plain / seconds:.1f}×", flush=True)
        cohort = api.load_cohort(out, subject="subject", label=None)
    result = api.evaluate(cohort, ["mixed", "deep"], splits=10)
    identification = api.subject_identification(result)
    print(f"{cohort.markers.shape[1]} markers", identification.round(3).to_string(), sep="\n")
    print(api.scorecard(result, identification=identification).round(3).to_string())


if __name__ == "__main__":
    main()
