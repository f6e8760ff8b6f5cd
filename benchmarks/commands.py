"""The time and memory of a whole command."""

import subprocess
import sys
import time
from contextlib import suppress

import psutil

MCIDASH = "-m", "mcidash"


def timed(*words: object) -> tuple[float, float]:
    """Seconds, and the peak gigabytes of `python WORDS` with its helpers, sampled."""
    command, start, peak = [sys.executable, *map(str, words)], time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while True:
        with suppress(psutil.TimeoutExpired):
            if process.wait(0.2):
                sys.exit(f"{command[:4]} failed.")
            return time.perf_counter() - start, peak / 1e9
        with suppress(psutil.Error):
            peak = max(peak, sum(p.memory_info().rss for p in (process, *process.children(True))))
