"""Simulated tables that several test files use."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from neuroCombat import neuroCombat

from mcidash.api import load_cohort, load_modalities, simulate_cohort, simulate_modalities
from mcidash.cli import main

ROOT = Path(__file__).resolve().parents[1]
COVARIATES = ["age", "sex", "education"]
ROLES = {"subject": "subject", "label": "diagnosis", "positive": "MCI", "covariates": COVARIATES}
FLAGS = ["--subject", "subject", "--label", "diagnosis", "--positive", "MCI"]


def run(*words):
    """The command line in this process, which has its libraries loaded. Returns the exit status."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "argv", ["mcidash", *map(str, words)])
        with pytest.raises(SystemExit) as ended:
            main()
    return ended.value.code


def small_table(**changes):
    """28 subjects, 224 rows and 8 markers, five of which carry the diagnosis."""
    recipe = {"unimpaired": 15, "impaired": 13, "conversations": 8, "markers": 8}
    return simulate_cohort(**recipe | {"effect": 0.6, "style": 0.8, "seed": 11} | changes)


def cohort_of(table, **changes):
    return load_cohort(
        table,
        **ROLES | {"site": "site" if "site" in getattr(table, "columns", ()) else None} | changes,
    )


def markers_of(table):
    return table.drop(columns=["subject", "diagnosis", "site", *COVARIATES], errors="ignore")


def with_sites(table):
    """Three sites, each with a shift and a spread of its own."""
    site = pd.factorize(table.subject)[0] % 3
    x = markers_of(table)
    moved = x + (x - x.mean()).mul(site / 2, axis=0) + np.outer(site, x.std())
    others = table.drop(columns=list(x)).assign(site=np.array(["north", "south", "west"])[site])
    return pd.concat([others, moved], axis=1)


def neurocombat(x, covariates, sites):
    kinds = (
        {"categorical_cols": ["sex"], "continuous_cols": ["age"]} if len(covariates.columns) else {}
    )
    found = neuroCombat(x.T.to_numpy(), covariates.assign(site=sites), "site", **kinds)
    return pd.DataFrame(found["data"].T, x.index, x.columns)


def two_tables(**changes):
    """20 subjects with 4 conversations of 8 markers, 22 with some imaging, 14 with both."""
    recipe = {"both": (7, 7), "language_only": (3, 3), "imaging_only": (3, 5), "conversations": 4}
    language, imaging = simulate_modalities(
        **recipe | {"markers": 8, "effect": 0.8, "seed": 5} | changes
    )
    return language, imaging.filter(
        regex="subject|diagnosis|entorhinal|fusiform|Hippo|cuneus|insula|pole"
    )


def modalities_of(main, auxiliary, **changes):
    return load_modalities(main, auxiliary, **ROLES | changes)
