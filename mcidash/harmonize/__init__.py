"""Harmonizers: one module and one entry here for each. `mcidash.steps` gives the interface."""

from mcidash.steps import Method, Option, Registry

HARMONIZERS = Registry(
    "harmonizer",
    Method(
        "none",
        "No harmonization",
        "Leaves the markers as they are. This is the “before” of every comparison.",
        "mcidash.harmonize.none",
        additive=True,
        formally="",
    ),
    Method(
        "deep",
        "Deep",
        "A network that hides who is speaking, one conversation at a time, while keeping the "
        "markers close to the original.",
        "mcidash.harmonize.deep",
        (
            Option("strength", "Strength", 0.5, "Higher hides more, and changes more.", 0.1, 0.9),
            Option("epochs", "Epochs", 20, "Passes over the training rows.", 1, 1000),
        ),
        uses_torch=True,
        needs_labels=True,
        against=(),
        formally="an autoencoder trained against an adversary that names the subject (or the "
        "covariates hidden), with a linear score of the diagnosis bypassing it",
    ),
    Method(
        "mixed",
        "Mixed model",
        "Subtracts each subject's own style, as all their conversations show it, except for the "
        "part that looks like impairment. Fast.",
        "mcidash.harmonize.mixed",
        needs_labels=True,
        pools_rows=True,
        formally="a random-effects model that subtracts each subject's offset, estimated from "
        "their own unlabelled conversations, except along the difference between the "
        "diagnoses",
    ),
    Method(
        "gls",
        "Least squares",
        "Subtracts the straight-line effect of the covariates, such as age, sex and education.",
        "mcidash.harmonize.gls",
        additive=True,
        covariates="needed",
        formally="the residual of each marker after least-squares regression on the covariates",
    ),
    Method(
        "combat",
        "ComBat",
        "Evens out sites or scanners, and preserves the effect of the covariates.",
        "mcidash.harmonize.combat",
        additive=True,
        covariates="optional",
        needs_site=True,
        formally="parametric empirical-Bayes adjustment for site, preserving the covariates",
    ),
    Method(
        "deep-paper",
        "Deep, as published",
        "The paper's network for hiding who is speaking. Its objective has no minimum, so it "
        "distorts the markers heavily. For replication and teaching.",
        "mcidash.harmonize.deep_paper",
        (Option("epochs", "Epochs", 60, "Passes over the training rows.", 1, 1000),),
        uses_torch=True,
        against=(),
        formally="the network of Hoang et al. (Pacific Symposium on Biocomputing, 2024), trained"
        " on their Equation 1",
    ),
)
