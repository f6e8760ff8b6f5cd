"""Harmonizers: one module and one entry here for each. `mcidash.steps` gives the interface."""

from mcidash.steps import Method, Option, Registry

HARMONIZERS = Registry(
    "harmonizer",
    Method(
        "none",
        "No harmonization",
        "Leaves the markers as they are. This is the “before” of every comparison.",
        "mcidash.harmonize.none",
    ),
    Method(
        "gls",
        "Least squares",
        "Subtracts the straight-line effect of the covariates, such as age, sex and education.",
        "mcidash.harmonize.gls",
        needs_covariates=True,
    ),
    Method(
        "deep-paper",
        "Deep, as published",
        "The paper's network for hiding who is speaking. Its objective has no minimum, so it "
        "distorts the markers heavily. For replication and teaching.",
        "mcidash.harmonize.deep_paper",
        (Option("epochs", "Epochs", 60, "Passes over the training rows.", 1, 1000),),
        uses_torch=True,
        needs_subjects=True,
    ),
)
