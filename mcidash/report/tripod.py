"""Where the report speaks to the topics of TRIPOD+AI, and what only a study's authors can add."""

import pandas as pd

from mcidash.report.blocks import Blocks, Table, Text

_TOPICS = [
    ("Aims, setting and data sources", "–", "All of it, with dates and sites"),
    ("Participants", "Cohort: flow and Table 1", "Eligibility, recruitment, treatments"),
    ("Outcome", "Methods: the two classes", "How and when it was diagnosed, and any blinding"),
    ("Predictors", "Cohort, Markers", "How and when they were measured"),
    ("Sample size", "Cohort: the numbers", "Why that many"),
    ("Missing data", "Cohort, Methods", "Why values are missing"),
    ("Model building and class imbalance", "Methods", "Any other runs that were tried"),
    ("Performance", "Performance, Calibration and decisions", "External validation"),
    ("Fairness", "Subgroups", "Groups that the table does not record"),
    ("Model output and threshold", "Methods, Calibration and decisions", "Why that threshold"),
    ("The model itself", "–", "Its file, from the Predict page, and who may use it"),
    ("Open science", "How to reproduce this", "Funding, conflicts, protocol, registration, data"),
    ("Ethics, patient and public involvement", "–", "All of it"),
    ("Interpretation, limitations and usability", "–", "All of it"),
]


def section() -> Blocks:
    yield Text(
        "TRIPOD+AI (BMJ, 2024) is the guideline for reporting prediction models. Software can "
        "supply only part of what it asks for, so this report does not claim to comply with it. "
        "Check a manuscript against the guideline's own checklist."
    )
    columns = ["Topic", "In this report", "For the authors to add"]
    yield Table("What is here, and what is not", pd.DataFrame(_TOPICS, columns=columns))
