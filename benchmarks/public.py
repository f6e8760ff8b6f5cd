"""Public cohorts, read in place. docs/development.md credits them."""

from pathlib import Path

import pandas as pd
from sklearn import datasets

from mcidash.api import Cohort, load_cohort

FOLDER = Path(__file__).resolve().parents[2] / "shared" / "cohorts"
SITE = "_collection site"


def repeated_measures() -> dict[str, Cohort]:
    voices = pd.read_csv(FOLDER / "parkinsons.data")
    voices["name"] = voices.name.str.rsplit("_", n=1).str[0]
    tables = {
        "Parkinson's speech": ("parkinson_speech.csv", "subject_id", "class_info", 1, ["UPDRS"]),
        "Parkinson's vowels": ("parkinson_vowels.csv", "ID", "Status", 1, ["Recording", "Gender"]),
        "Parkinson's voices": (voices, "name", "status", 1, []),
        "Alzheimer's handwriting": ("alzheimer_handwriting.csv", "ID", "class", "P", ["task"]),
    }
    return {
        name: load_cohort(
            FOLDER / table if isinstance(table, str) else table,
            subject=subject,
            label=label,
            positive=positive,
            exclude=exclude,
        )
        for name, (table, subject, label, positive, exclude) in tables.items()
    }


def proteomics() -> pd.DataFrame:
    table = pd.read_excel(FOLDER / "alzheimer_proteomics.xlsx", engine="calamine")
    return pd.concat([_ids(len(table)), table], axis=1)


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
            proteins, subject="id", label=diagnosis, positive="AD", exclude=described
        ),
    } | {
        name: load_cohort(
            table.assign(id=_ids(len(table))), subject="id", label="target", positive=1
        )
        for name, table in (("Breast tumours", tumours), ("Diabetes", diabetes))
    }


def _ids(count: int) -> pd.Series:
    return pd.Series(range(count), name="id")
