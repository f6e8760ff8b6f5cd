"""The Python API. Everything else in the package may change between releases."""

from mcidash.cohort.build import load_cohort
from mcidash.cohort.cohort import Cohort
from mcidash.cohort.simulate import simulate_cohort
from mcidash.errors import InputError
from mcidash.evaluate.evaluation import evaluate
from mcidash.evaluate.result import Result
from mcidash.explain.embedding import tsne
from mcidash.explain.identity import subject_identification
from mcidash.explain.importance import permutation_importance
from mcidash.harmonize.estimator import Harmonizer

__all__ = [
    "Cohort",
    "Harmonizer",
    "InputError",
    "Result",
    "evaluate",
    "load_cohort",
    "permutation_importance",
    "simulate_cohort",
    "subject_identification",
    "tsne",
]
