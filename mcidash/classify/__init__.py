"""Classifiers: one module and one entry here for each. `mcidash.steps` gives the interface."""

from mcidash.steps import Method, Option, Registry

_STRENGTH = Option(
    "strength", "Penalty strength", 1.0, "Higher values pull the weights towards zero.", 1e-3, 1e6
)
_L1_RATIO = Option(
    "l1_ratio", "Lasso share", 0.5, "1 drops the most markers; 0 keeps them all.", 0, 1
)
_NETWORK = (
    Option("epochs", "Epochs", 100, "Passes over the training rows.", 1, 1000),
    Option(
        "penalty",
        "The authors' weight penalty",
        False,
        "The authors' code penalizes the classifier in its harmonized pipelines only. Here the "
        "penalty applies to all of a run's pipelines, and can flatten the unharmonized ones.",
    ),
)

CLASSIFIERS = Registry(
    "classifier",
    Method(
        "logistic",
        "Logistic regression",
        "A weighted sum of the markers, with a light penalty. Fast.",
        "mcidash.classify.logistic",
        (_STRENGTH,),
        additive=True,
        formally="an L2-penalized logistic regression of conversations",
    ),
    Method(
        "mlp",
        "Neural network",
        "The paper's multi-layer perceptron. It can pick up combinations of markers.",
        "mcidash.classify.mlp",
        _NETWORK,
        fixed={"hidden": 32},
        uses_torch=True,
        formally="a perceptron with 32 hidden units, trained on conversations with AdamW",
    ),
    Method(
        "elasticnet",
        "Elastic net",
        "Logistic regression that drops weak markers, the more so the fewer subjects there are.",
        "mcidash.classify.elasticnet",
        (_STRENGTH, _L1_RATIO),
        additive=True,
        formally="an elastic-net logistic regression of conversations",
    ),
    Method(
        "logistic-paper",
        "Logistic, as published",
        "The paper's linear model, trained like its network rather than to the optimum.",
        "mcidash.classify.mlp",
        _NETWORK,
        fixed={"hidden": 0},
        uses_torch=True,
        formally="a linear model trained on conversations with AdamW",
    ),
)

# Classifiers of subjects. Each is a whole pipeline: harmonizing would erase what it reads.
RECIPES = Registry(
    "recipe",
    Method(
        "recommended",
        "Recommended",
        "Four models of each subject's conversations as a whole, blended and calibrated.",
        "mcidash.classify.blend",
        fixed={"with_covariates": False},
        pools_rows=True,
        additive=True,
        formally="a blend of four ridge regressions on each subject's means and mean squares of "
        "the markers, calibrated by logistic regression on ten inner folds",
    ),
    Method(
        "covariates-only",
        "Covariates only",
        "Logistic regression on the covariates, with no markers.",
        "mcidash.classify.covariates",
        covariates="needed",
        pools_rows=True,
        formally="an L2-penalized logistic regression of subjects on their covariates",
    ),
    Method(
        "covariates-and-markers",
        "Covariates and markers",
        "The recommended pipeline, with the covariates added.",
        "mcidash.classify.blend",
        fixed={"with_covariates": True},
        covariates="needed",
        pools_rows=True,
        formally="the recommended blend of ridge regressions, with the covariates added in its "
        "last step",
    ),
)

# Ends a pipeline that only harmonizes, for a cohort with no diagnoses. It fits nothing.
NO_CLASSIFIER = Method("unclassified", "No classifier", "", "mcidash.harmonize.none", formally="")

# The pipelines that read two tables are fitted together, and share these options.
CROSSMODAL = Method(
    "crossmodal",
    "Crossmodal",
    "Elastic-net detectors that may learn from a second table.",
    "mcidash.crossmodal.pipeline",
    (
        Option("anchors", "Anchors", 15, "Subjects that a row may borrow from.", 1, 1000),
        Option("main_markers", "Main markers", 112, "Stability selection keeps these.", 1, 2000),
        Option(
            "auxiliary_markers", "Auxiliary markers", 56, "And these of the second table.", 1, 2000
        ),
        Option(
            "same_diagnosis",
            "Align by diagnosis",
            False,
            "An aligned pair takes any anchor of the same diagnosis, not only the subject's own.",
        ),
    ),
    formally="the set of detectors that may learn from the second table",
)
