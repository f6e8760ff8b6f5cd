"""Which numeric columns must not become markers unless the user insists."""

from math import comb

import numpy as np
import pandas as pd

from mcidash.cohort.roles import describing

_GIVEAWAY = "it gives the diagnosis away without a single error"
_MOST_CODES = 6


def screen(markers: pd.DataFrame, subject: pd.Series, label: pd.Series) -> dict[str, str]:
    """The columns to set aside, each with its reason."""
    reasons = dict.fromkeys(giveaways(markers, subject, label), _GIVEAWAY)
    for name, column in markers.items():
        if name.startswith("Unnamed: ") or _counts_rows(column):
            reasons[name] = "it looks like a row number"
        elif column.isna().all():
            reasons[name] = "it is empty"
    return reasons


def screen_auxiliary(markers: pd.DataFrame, subject: pd.Series, label: pd.Series) -> dict[str, str]:
    """A scan may well separate the diagnoses of a few subjects, so only codes count as giveaways.

    Exports of scans come with demographics and test scores, which would pass for imaging.
    """
    reasons = {
        name: reason
        for name, reason in screen(markers, subject, label).items()
        if reason != _GIVEAWAY or markers[name].nunique() <= _MOST_CODES
    }
    described = describing(list(markers))
    if len(described) < markers.shape[1]:  # or they are what the table is about
        reasons |= dict.fromkeys(
            described, "it is named like a fact about the subject or the visit"
        )
    return reasons


def constant_within_subjects(markers: pd.DataFrame, subject: pd.Series) -> pd.Series:
    by_subject = markers.groupby(subject)
    return ~(by_subject.max() > by_subject.min()).any()


def _counts_rows(column: pd.Series) -> bool:
    """Whole numbers that rise on every row, nearly always by one."""
    steps = np.diff(column.to_numpy())
    return bool((steps >= 1).all() and (steps == 1).mean() > 0.5)


def giveaways(markers: pd.DataFrame, subject: pd.Series, label: pd.Series) -> list[str]:
    """Facts about the subject, such as a clinical score, that separate the diagnoses perfectly.

    A column that varies between a subject's rows is a measurement, and stays however strong.
    """
    impaired, unimpaired = markers[label == 1], markers[label == 0]
    apart = (impaired.min() > unimpaired.max()) | (impaired.max() < unimpaired.min())
    suspects = markers.loc[:, apart]
    found = []
    for name in suspects.columns[constant_within_subjects(suspects, subject).to_numpy(bool)]:
        known = label[markers[name].notna()].groupby(subject).first()
        # Among few subjects and many markers, some marker separates the diagnoses by luck.
        lucky = 2 * markers.shape[1] / comb(len(known), int(known.sum())) > 0.01
        if not lucky or (markers[name].nunique() == 2 and len(known) == subject.nunique()):
            found.append(name)
    return found
