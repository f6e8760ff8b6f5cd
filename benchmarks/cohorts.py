"""The simulated cohorts that the benchmarks run on."""

import argparse
import secrets
from pathlib import Path
from typing import Any

import pandas as pd

from mcidash.api import Cohort, Modalities, load_cohort, load_modalities, simulate_cohort

SIZES: dict[str, dict[str, Any]] = {
    "small": {"unimpaired": 20, "impaired": 20, "conversations": 12, "markers": 20},
    "paper": {},
    "long": {"conversations": 915},
    "wide": {"markers": 990},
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


def write(arguments: argparse.Namespace, folder: str) -> Path:
    table = simulate_cohort(**SIZES[arguments.size], seed=arguments.seed)
    print(f"Simulated cohort: {arguments.size}, seed {arguments.seed}, {len(table):,} rows")
    path = Path(folder, "cohort.csv")
    table.to_csv(path, index=False)
    return path
