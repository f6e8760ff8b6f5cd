"""The Python API. Everything else in the package may change between releases."""

from mcidash.cohort.build import load_cohort
from mcidash.cohort.cohort import Cohort
from mcidash.cohort.modalities import Modalities
from mcidash.cohort.pairing import load_modalities
from mcidash.cohort.simulate import simulate_cohort
from mcidash.cohort.simulate_imaging import simulate_modalities
from mcidash.crossmodal.evaluation import crossmodal
from mcidash.crossmodal.result import CrossmodalResult
from mcidash.errors import InputError
from mcidash.evaluate.evaluation import evaluate
from mcidash.evaluate.refits import learning_curve, permutation_test
from mcidash.evaluate.result import Result
from mcidash.explain.embedding import tsne
from mcidash.explain.identity import subject_identification
from mcidash.explain.importance import permutation_importance
from mcidash.explain.scorecard import scorecard
from mcidash.explain.tradeoff import strength_curve, training_losses
from mcidash.harmonize.estimator import Harmonizer

__all__ = [
    "Cohort",
    "CrossmodalResult",
    "Harmonizer",
    "InputError",
    "Modalities",
    "Result",
    "crossmodal",
    "evaluate",
    "learning_curve",
    "load_cohort",
    "load_modalities",
    "permutation_importance",
    "permutation_test",
    "scorecard",
    "simulate_cohort",
    "simulate_modalities",
    "strength_curve",
    "subject_identification",
    "training_losses",
    "tsne",
]
