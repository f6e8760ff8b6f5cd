"""Column roles that would let a model know a held-out subject's diagnosis."""

import pandas as pd

from mcidash.cohort.screen import giveaways
from mcidash.errors import InputError, listing

# The person in a recording's name: all but its last part, or all up to its first number.
_PERSON = [r"^(.+?)[-_ .][^-_ .]+(?:\.[A-Za-z]\w+)?$", r"^(\D*\d+)"]
_SEVERAL = 4


def check_not_recordings(ids: pd.Series, label: pd.Series, name: str) -> None:
    """Taking S01_1 and S01_2 for two subjects would put one person on both sides of a split."""
    if ids.nunique() < 0.75 * len(ids):
        return
    for pattern in _PERSON:
        person = ids.str.extract(pattern, expand=False)
        shared = ids.groupby(person).transform("nunique") > 1
        # Prefixes such as control_ or a site's name make few groups, or groups of mixed diagnoses.
        alike = shared & (label.groupby(person).transform("nunique") == 1)
        people = [person[alike & (label == value)].nunique() for value in (0, 1)]
        if min(people) >= _SEVERAL and alike.sum() >= 0.8 * max(shared.sum(), len(ids) / 2):
            examples = ids[person == person[alike].iloc[0]].unique()[:2]
            raise InputError(
                f'Column "{name}" seems to name recordings, not subjects: {listing(examples)} look '
                "like one person. Add a column with the subject alone. If each row is a different "
                "person, number them 1, 2, 3."
            )


def check_covariate(covariate: pd.Series, subject: pd.Series, label: pd.Series) -> None:
    """Harmonizing against a copy of the diagnosis would write it into held-out markers."""
    share = label.groupby(covariate).mean()
    few_values = len(share) <= subject.nunique() / _SEVERAL
    if (few_values and set(share) == {0, 1}) or (
        covariate.dtype.kind == "f" and giveaways(covariate.to_frame(), subject, label)
    ):
        raise InputError(
            f'The covariate "{covariate.name}" tells the diagnosis of every subject, so '
            "harmonizing against it would give the diagnosis away. Leave it out."
        )
