"""`mcidash markers` on the AMI meetings against a plain script, and who its markers give away."""

import argparse
import os
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.commands import MCIDASH, timed
from mcidash import api

AMI = Path(__file__).resolve().parents[2] / "shared/transcripts/ami"
_PLAIN = "import sys; from benchmarks.plain_markers import run; run(sys.argv[1:])"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--meetings", type=int, default=128)
    parser.add_argument("--no-baseline", action="store_true")
    arguments = parser.parse_args()
    files = sorted(AMI.glob("*.csv"))[: arguments.meetings]
    with TemporaryDirectory() as folder:
        out = Path(folder, "markers.csv")

        def ours(some: list[Path], home: str) -> tuple[float, float]:
            os.environ["MCIDASH_HOME"] = f"{folder}/{home}"
            return timed(*MCIDASH, "markers", *some, "--out", out)

        few = ours(files[: len(files) // 8], "few")
        (seconds, peak), again = ours(files, "all"), ours(files, "all")
        words = api.list_speakers(files).words.sum()
        print(f"{words:,} words in {seconds:.0f} s, {words / seconds:,.0f} a second")
        print(f"Unchanged, again: {again[0]:.1f} s")
        print(f"Peak memory: {peak:.2f} GB, and {few[1]:.2f} GB for an eighth of the files")
        if not arguments.no_baseline:
            plain = timed("-c", _PLAIN, *files)[0]
            print(f"The plain script: {plain:.0f} s. Ratio: {plain / seconds:.1f}×", flush=True)
        cohort = api.load_cohort(out, subject="subject", label=None)
    result = api.evaluate(cohort, ["mixed", "deep"], splits=10)
    identification = api.subject_identification(result)
    print(f"{cohort.markers.shape[1]} markers", identification.round(3).to_string(), sep="\n")
    print(api.scorecard(result, identification=identification).round(3).to_string())


if __name__ == "__main__":
    main()
