"""One subject's held-out risk, had one of their markers been higher or lower."""

import numpy as np
import pandas as pd

from mcidash.evaluate.result import Result
from mcidash.evaluate.splits import all_rows

_QUANTILES = np.linspace(0.025, 0.975, 20)


def what_if(result: Result, pipeline: str, subject: str, marker: str) -> pd.DataFrame:
    """Columns: value (the subject's median), probability, and whether that is the `actual` one.

    All of their conversations move together, within the range of the cohort's values.
    """
    cohort, settings = result.cohort, result.settings.only(pipeline)
    own, values = (cohort.subject == subject).to_numpy(), cohort.markers[marker]
    medians = values.groupby(cohort.subject).median()
    tried = np.unique([medians[subject], *medians.quantile(_QUANTILES)])
    raw = all_rows(cohort.take(own))
    x = np.tile(raw.x, (len(tried), 1, 1))
    moved = values[own].to_numpy() + (tried - medians[subject])[:, None]
    x[..., cohort.markers.columns.get_loc(marker)] = moved.clip(values.min(), values.max())
    splits = result.predictions.split[result.predictions.subject == subject].unique()
    fits = (result.fits[split] for split in splits)
    risks = [fit.predict(settings, fit.scale(raw.with_x(x)))[pipeline] for fit in fits]
    columns = {"value": tried, "probability": np.mean(risks, axis=(0, 2))}
    return pd.DataFrame(columns).assign(actual=tried == medians[subject])
