"""The simulated cohorts that the benchmarks run on."""

import argparse
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from mcidash.api import Cohort, Modalities, load_cohort, load_modalities, simulate_cohort

SIZES: dict[str, dict[str, Any]] = {
    "small": {"unimpaired": 20, "impaired": 20, "conversations": 12, "markers": 20},
    "paper": {},
    "long": {"conversations": 915},
    "many": {"unimpaired": 360, "impaired": 380},
    "wide": {"markers": 990},
    "huge": {"conversations": 6757, "markers": 100},
}
COVARIATES = ["age", "sex", "education"]


def seeded(description: str | None) -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(description=description)
    options.add_argument(
        "--seed", type=int, default=secrets.randbelow(10**6), help="default: one never used"
    )
    return options


def parser(description: str | None) -> argparse.ArgumentParser:
    options = seeded(description)
    options.add_argument("--size", choices=SIZES, default="paper")
    return options


def simulated(seed: int, **recipe: Any) -> Cohort:
    table = simulate_cohort(**recipe, seed=seed)
    return load_cohort(
        table, subject="subject", label="diagnosis", positive="MCI", covariates=COVARIATES
    )


def paired(main: pd.DataFrame, auxiliary: pd.DataFrame) -> Modalities:
    return load_modalities(
        main, auxiliary, subject="subject", label="diagnosis", positive="MCI", covariates=COVARIATES
    )


@contextmanager
def written(size: str, seed: int) -> Iterator[Path]:
    """A CSV file in a folder of its own."""
    with TemporaryDirectory() as folder:
        table, path = simulate_cohort(**SIZES[size], seed=seed), Path(folder, "cohort.csv")
        print(f"Simulated cohort: {size}, seed {seed}, {len(table):,} rows", flush=True)
        table.to_csv(path, index=False)
        del table
        yield path
