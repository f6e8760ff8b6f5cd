"""Kill jobs and servers at random moments, fill the disk, and train from ten browsers at once.

Each part stops at the first run that is lost, corrupt or different from an undisturbed one.
"""

import argparse
import os
import random
from tempfile import TemporaryDirectory

from benchmarks.faults.crowd import browsers
from benchmarks.faults.full_disk import disk
from benchmarks.faults.kills import servers, workers
from mcidash.store import jobs, queue
from mcidash.store.run import Run


def main() -> None:
    parts = {part.__name__: part for part in (workers, servers, disk, browsers)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--times", type=int, default=10, help="Kills, full disks or browsers.")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--folder", help="Where to keep the studies meanwhile.")
    given = parser.parse_args()
    with TemporaryDirectory(dir=given.folder) as folder:
        os.environ["MCIDASH_HOME"] = folder
        try:
            counts = parts[given.part](given.times, random.Random(given.seed))
        finally:
            for entry in reversed(queue.entries()):
                jobs.cancel(Run(entry.worker.folder))
    for what, count in sorted(counts.items()):
        print(f"{count:4} {what}")


if __name__ == "__main__":
    main()
