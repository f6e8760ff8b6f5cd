"""Seconds that each lesson takes to answer a slider position that it has not seen."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd

from benchmarks import cohorts
from mcidash.harmonize import HARMONIZERS
from mcidash.teach import augmenting, harmonizing, sampling, speaking, splitting
from mcidash.teach.lesson import Slider

LESSONS: dict[str, tuple[Callable[..., Any], Slider]] = {
    "Splitting": (splitting.run, splitting.CONVERSATIONS),
    "Speaking style": (speaking.run, speaking.STYLE),
    **{
        f"Harmonizers: {name}": (partial(harmonizing.run, name), harmonizing.slider_of(name))
        for name in HARMONIZERS
    },
    "Small tests": (sampling.run, sampling.TESTED),
    "Augmentation": (partial(augmenting.run, shared=True), augmenting.ATROPHY),
}


def measure(run: Callable[..., Any], position: float, seed: int) -> dict[str, float]:
    wall, processor = time.perf_counter(), time.process_time()
    run(position, seed=seed)
    return {"wall": time.perf_counter() - wall, "processor": time.process_time() - processor}


def main() -> None:
    seed, lines = cohorts.seeded(__doc__).parse_args().seed, {}
    for name, (run, slider) in LESSONS.items():
        run(slider.start, seed=seed + 1)  # loads the libraries
        moves = pd.DataFrame([measure(run, position, seed) for position in slider.positions])
        lines[name] = moves.agg(["median", "max"]).unstack()
    print(f"Seed {seed}")
    print(pd.DataFrame(lines).T.round(2).to_string())


if __name__ == "__main__":
    main()
