"""One fit's probabilities for raw rows, whichever kind of pipeline it is."""

import numpy as np
from scipy.special import logit

from mcidash.crossmodal.pipeline import from_one_table, prepare_main
from mcidash.evaluate.pipeline import SplitFit
from mcidash.evaluate.settings import Settings
from mcidash.model.info import is_crossmodal
from mcidash.steps import Array, Rows

_NEAREST = 1e-9  # to 0 or 1, so that log odds are finite


def of_rows(fit: SplitFit, settings: Settings, raw: Rows) -> Array:
    (pipeline,) = settings.pipelines
    if is_crossmodal(settings):
        params = fit.steps[f"classifier:{pipeline.name}"]
        return from_one_table(params, prepare_main(fit, settings, raw))
    return fit.predict(settings, fit.scale(raw))[pipeline.name]


def of_subjects(fit: SplitFit, settings: Settings, raw: Rows) -> Array:
    """The mean over each subject's rows. Subjects' codes run from 0 with no gap."""
    return np.bincount(raw.subject, of_rows(fit, settings, raw)) / np.bincount(raw.subject)


def log_odds(probability: Array) -> Array:
    return logit(np.clip(probability, _NEAREST, 1 - _NEAREST))
