"""Public cohorts, read in place. docs/development.md credits them."""

from pathlib import Path
from typing import Any

import pandas as pd
from sklearn import datasets

from mcidash.api import Cohort, Modalities, load_cohort, load_modalities

FOLDER = Path(__file__).resolve().parents[2] / "shared" / "cohorts"
SITE = "_collection site"


def repeated_measures() -> dict[str, Cohort]:
    tables: dict[str, tuple[str, str, str, object, dict[str, Any]]] = {
        "Parkinson's speech": ("parkinson_speech.csv", "subject_id", "class_info", 1, {}),
        "Parkinson's vowels": (
            "parkinson_vowels.csv",
            "ID",
            "Status",
            1,
            {"exclude": ["Recording", "Gender"]},
        ),
        "Parkinson's voices": ("parkinsons.data", "name", "status", 1, {"subject_pattern": "ID_*"}),
        "Alzheimer's handwriting": (
            "alzheimer_handwriting.csv",
            "ID",
            "class",
            "P",
            {"exclude": ["task"]},
        ),
    }
    return {
        name: load_cohort(FOLDER / file, subject=subject, label=label, positive=positive, **others)
        for name, (file, subject, label, positive, others) in tables.items()
    }


def proteomics() -> pd.DataFrame:
    return pd.read_excel(FOLDER / "alzheimer_proteomics.xlsx", engine="calamine")


def one_row_each() -> dict[str, Cohort]:
    proteins, diagnosis = proteomics(), "_clinical AD diagnosis"
    described = [name for name in proteins if name.startswith("_") and name != diagnosis]
    tumours, diabetes = (
        load(as_frame=True).frame for load in (datasets.load_breast_cancer, datasets.load_diabetes)
    )
    diabetes["target"] = (diabetes.target > diabetes.target.median()).astype(int)
    return {
        "Alzheimer's CSF": load_cohort(
            FOLDER / "alzheimer_csf.csv",
            subject="subject",
            label="Class",
            positive="Impaired",
            exclude=["age", "male", "Genotype"],
        ),
        "Alzheimer's proteomics": load_cohort(
            proteins, subject=None, label=diagnosis, positive="AD", exclude=described
        ),
    } | {
        name: load_cohort(table, subject=None, label="target", positive=1)
        for name, table in (("Breast tumours", tumours), ("Diabetes", diabetes))
    }


def two_modalities() -> dict[str, Modalities]:
    """Each cohort's panel with its tau and amyloid as the auxiliary table, and the other way."""
    csf = pd.read_csv(FOLDER / "alzheimer_csf.csv").drop(columns=["age", "male", "Genotype"])
    # Two tables are paired by their ids, so the halves of this one need some.
    proteins = proteomics().rename(columns={"_clinical AD diagnosis": "Class"}).copy()
    proteins = proteins.reset_index(names="subject")
    core = [name for name in proteins if "tau [" in name or name.startswith("_Abeta")]
    proteins = proteins[[name for name in proteins if name in core or not name.startswith("_")]]
    cohorts = {
        "CSF panel": (csf, ["tau", "p_tau", "Ab_42"], "Impaired"),
        "Proteomics": (proteins, core, "AD"),
    }
    found = {}
    for name, (table, columns, positive) in cohorts.items():
        parts = table.drop(columns=columns), table[["subject", "Class", *columns]]
        for title, (main, auxiliary) in ((name, parts), (f"{name}, reversed", parts[::-1])):
            found[title] = load_modalities(
                main, auxiliary, subject="subject", label="Class", positive=positive
            )
    return found
