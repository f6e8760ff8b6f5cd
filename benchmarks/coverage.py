"""How often the 95% intervals hold the truth, over many cohorts from one simulated population.

Held-out subjects are independent of the training ones, so the mean of the cohorts' estimates is
the truth: what the pipeline scores on new people, after training on this many.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks import cohorts
from mcidash import api

_POOL = 3000  # subjects of each diagnosis
# Unimpaired and impaired subjects of a cohort, and the population's recipe.
SCENARIOS: dict[str, tuple[int, int, dict[str, Any]]] = {
    "No signal": (20, 20, {"conversations": 8, "markers": 20, "effect": 0, "style": 0.8}),
    "Weak": (36, 38, {"conversations": 10, "markers": 40, "effect": 0.35, "style": 0.6}),
    "Strong": (20, 20, {"conversations": 8, "markers": 20, "effect": 1.3, "style": 0.8}),
    "Unbalanced": (8, 24, {"conversations": 6, "markers": 20, "effect": 0.8, "style": 0.8}),
    "One row each": (80, 40, {"conversations": 1, "markers": 30, "effect": 0.5}),
}


def draw(population: api.Cohort, sizes: tuple[int, int], rng: np.random.Generator) -> api.Cohort:
    labels = population.subject_labels
    chosen = [rng.choice(np.flatnonzero(labels == i), n, False) for i, n in enumerate(sizes)]
    rows = np.isin(population.subject_codes, np.concatenate(chosen))
    parts = ("markers", "subject", "label", "attributes")
    return replace(population, **{name: getattr(population, name)[rows] for name in parts})


def intervals(cohort: api.Cohort, splits: int, seed: int) -> pd.DataFrame:
    presets = ["recommended", "covariates"]
    result = api.evaluate(cohort, ["none", "mixed"], presets=presets, splits=splits, seed=seed)
    metrics = result.metrics().query("not pipeline.str.startswith('covariates')")
    is_auc = metrics.metric == "auc"
    gaps = result.compare("recommended").rename(columns={"difference": "mean"})
    recommended = replace(result, predictions=result.predictions.query("pipeline == 'recommended'"))
    women = recommended.subgroups("sex").query("group == 'F' and level == 'subject'")
    scored = result.decisions("recommended")
    calls = scored.predictive_values(0.4, 0.2).rename(columns={"value": "mean"})
    brier = scored.brier().rename(columns={"brier": "mean"})
    kinds = {
        "Subject AUC": metrics[is_auc & (metrics.level == "subject")],
        "Row AUC": metrics[is_auc & (metrics.level == "row")],
        "Other metrics": metrics[~is_auc],
        "Differences": gaps,
        "Subgroup AUC": women[women.metric == "auc"],
        "At 0.4": calls,
        "Brier": brier.assign(pipeline="recommended"),
    }
    parts = {
        kind: table.set_index(table.filter(["pipeline", "level", "metric"]).agg(" ".join, axis=1))
        for kind, table in kinds.items()
    }
    return pd.concat(parts, names=["kind", "quantity"])[["mean", "low", "high"]]


def main() -> None:
    parser = cohorts.seeded(__doc__)
    parser.add_argument("--cohorts", type=int, default=150)
    parser.add_argument("--splits", type=int, default=40)
    arguments = parser.parse_args()
    rng = np.random.default_rng(arguments.seed)
    print(f"Seed {arguments.seed}, {arguments.cohorts} simulated cohorts of each kind")
    for name, (unimpaired, impaired, recipe) in SCENARIOS.items():
        population = cohorts.simulated(arguments.seed, unimpaired=_POOL, impaired=_POOL, **recipe)
        if not recipe["effect"]:  # age and sex would still tell a little
            shuffled = rng.permutation(population.subject_labels)[population.subject_codes]
            population = replace(population, label=pd.Series(shuffled, name="label"))
        drawn = (draw(population, (unimpaired, impaired), rng) for _ in range(arguments.cohorts))
        work = (delayed(intervals)(cohort, arguments.splits, i) for i, cohort in enumerate(drawn))
        table = pd.concat(Parallel(-1)(work))
        truth = table.groupby(["kind", "quantity"])["mean"].transform("mean")
        held = truth.between(table.low, table.high)[table.low.notna()]
        rates = held.groupby(["kind", "quantity"], sort=False).mean()
        aucs = truth[truth.index.get_level_values("kind") == "Subject AUC"]
        print(f"{name}: mean subject AUC {aucs.mean():.3f}")
        for kind, own in rates.groupby("kind", sort=False):
            print(f"  {kind:<14}{own.mean():7.1%}; lowest {own.min():.1%}: {own.idxmin()[1]}")


if __name__ == "__main__":
    main()
