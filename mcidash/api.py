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
from mcidash.evaluate.cluster import cluster
from mcidash.evaluate.evaluation import evaluate
from mcidash.evaluate.refits import learning_curve, permutation_test
from mcidash.evaluate.result import Result
from mcidash.explain.embedding import tsne
from mcidash.explain.identity import subject_identification
from mcidash.explain.importance import permutation_importance
from mcidash.explain.scorecard import scorecard
from mcidash.explain.shapley import shap_values
from mcidash.explain.tradeoff import strength_curve, training_losses
from mcidash.harmonize.estimator import Harmonizer
from mcidash.model.model import Model, Predictions
from mcidash.model.training import fit
from mcidash.report.files import write_report
from mcidash.store.model_file import load_model, save_model
from mcidash.transcripts.extraction import Extraction, extract_markers, list_speakers

__all__ = [
    "Cohort",
    "CrossmodalResult",
    "Extraction",
    "Harmonizer",
    "InputError",
    "Modalities",
    "Model",
    "Predictions",
    "Result",
    "cluster",
    "crossmodal",
    "evaluate",
    "extract_markers",
    "fit",
    "learning_curve",
    "list_speakers",
    "load_cohort",
    "load_modalities",
    "load_model",
    "permutation_importance",
    "permutation_test",
    "save_model",
    "scorecard",
    "shap_values",
    "simulate_cohort",
    "simulate_modalities",
    "strength_curve",
    "subject_identification",
    "training_losses",
    "tsne",
    "write_report",
]
