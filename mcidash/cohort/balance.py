"""Notes on ways in which the diagnoses differ that have nothing to do with the markers."""

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from mcidash.errors import listing

_CLEARLY = 0.01  # a p-value


def balance_notes(subject: pd.Series, label: pd.Series, site: pd.Series | None) -> list[str]:
    notes, by_subject = [], label.groupby(subject)
    diagnosis, sizes = by_subject.first(), by_subject.size()
    if _p_value(sizes.rank(), diagnosis) < _CLEARLY:
        unimpaired, impaired = sizes.groupby(diagnosis).mean()
        notes.append(
            f"Impaired subjects have {impaired:.1f} rows on average, and the others "
            f"{unimpaired:.1f}. Classifiers of rows give the larger group more weight, and after "
            '"mixed" a network can tell subjects with a single row from the rest.'
        )
    if site is None:
        return notes
    home = site.groupby(subject).first().dropna()
    if _p_value(diagnosis[home.index], home) < _CLEARLY:
        notes.append(
            f'The sites in "{site.name}" differ in their share of impaired subjects. A model may '
            'detect the site rather than impairment: compare with "combat", and see each site '
            "as a subgroup."
        )
    counts = subject.groupby(site).nunique()
    if len(lonely := counts.index[counts < 2]):
        notes.append(f'"combat" cannot adjust a site with one subject: {listing(lonely)}.')
    return notes


def _p_value(values: pd.Series, group: pd.Series) -> float:
    """Whether the groups' means differ: Kruskal-Wallis for ranks, and chi-squared for 0 and 1."""
    if values.nunique() < 2 or group.nunique() < 2:
        return 1
    explained = np.var(values.groupby(group).transform("mean")) / np.var(values)
    return float(chdtrc(group.nunique() - 1, (len(values) - 1) * explained))
