"""Simulated tables that several test files use."""

from pathlib import Path

from mcidash.api import load_cohort, simulate_cohort

ROOT = Path(__file__).resolve().parents[1]
COVARIATES = ["age", "sex", "education"]
ROLES = {"subject": "subject", "label": "diagnosis", "positive": "MCI", "covariates": COVARIATES}
FLAGS = ["--subject", "subject", "--label", "diagnosis", "--positive", "MCI"]


def small_table(**changes):
    """28 subjects, 224 rows and 8 markers, five of which carry the diagnosis."""
    recipe = {"unimpaired": 15, "impaired": 13, "conversations": 8, "markers": 8}
    return simulate_cohort(**recipe | {"effect": 0.6, "style": 0.8, "seed": 11} | changes)


def cohort_of(table, **changes):
    return load_cohort(table, **ROLES | changes)


def markers_of(table):
    return table.drop(columns=["subject", "diagnosis", *COVARIATES], errors="ignore")
