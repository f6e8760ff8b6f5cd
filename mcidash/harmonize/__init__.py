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
    ),
    Method(
        "mixed",
        "Mixed model",
        "Subtracts each subject's own style, as all their conversations show it, except for the "
        "part that looks like impairment. Fast.",
        "mcidash.harmonize.mixed",
        needs_labels=True,
        pools_rows=True,
    ),
    Method(
        "gls",
        "Least squares",
        "Subtracts the straight-line effect of the covariates, such as age, sex and education.",
        "mcidash.harmonize.gls",
        covariates="needed",
    ),
    Method(
        "combat",
        "ComBat",
        "Evens out sites or scanners, and preserves the effect of the covariates.",
        "mcidash.harmonize.combat",
        covariates="optional",
        needs_site=True,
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
    ),
)
