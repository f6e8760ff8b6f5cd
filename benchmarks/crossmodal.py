"""Where the auxiliary table helps: subject AUC against `main`, on real and simulated cohorts."""

from typing import Any

import pandas as pd

from benchmarks import cohorts, public
from mcidash import api

PIPELINES = ["augmented", "recommended", "recommended-shuffled"]
_ALL: dict[str, Any] = {
    "language_only": (0, 0),
    "imaging_only": (0, 0),
    "effect": 0.3,
    "spread": 0.7,
}
SCENARIOS: dict[str, dict[str, Any]] = {
    "The paper's shape": {},
    "Severity, 40 with both": _ALL | {"both": (20, 20)},
    "Severity, 120 with both": _ALL | {"both": (60, 60), "conversations": 4},
    "Diagnosis only, 40 with both": _ALL | {"both": (20, 20), "shared": False},
    "Diagnosis only, 120 with both": _ALL | {"both": (60, 60), "conversations": 4, "shared": False},
    "Imaging is noise": _ALL | {"both": (20, 20), "atrophy": 0},
}


def measure(modalities: api.Modalities, splits: int, seed: int) -> dict[str, Any]:
    result = api.crossmodal(modalities, PIPELINES, splits=splits, seed=seed)
    aucs = result.metrics().query("level == 'subject' and metric == 'auc'").set_index("pipeline")
    gain = result.compare().query("pipeline == 'recommended' and reference == 'main'").iloc[0]
    return {
        "main": aucs["mean"]["main"],
        **(aucs["mean"][PIPELINES] - aucs["mean"]["main"]),
        "aligner": result.aligner()["mean"].item(),
        "helps": result.verdict().finding == "helps",
        "bounds": {"main": aucs.loc["main", ["low", "high"]], "recommended": gain[["low", "high"]]},
    }


def main() -> None:
    parser = cohorts.seeded(__doc__)
    parser.add_argument("--cohorts", type=int, default=20, help="for each simulated scenario")
    arguments = parser.parse_args()
    seed, lines = arguments.seed, {}
    for name, modalities in public.two_modalities().items():
        lines[name] = measure(modalities, 100, seed)
    print(f"Seed {seed}")
    print(
        pd.DataFrame(lines).T.drop(columns="bounds").astype(float).round(3).to_string(), flush=True
    )

    summary = {}
    for name, recipe in SCENARIOS.items():
        drawn = (api.simulate_modalities(**recipe, seed=seed + i) for i in range(arguments.cohorts))
        table = pd.DataFrame([measure(cohorts.paired(*tables), 30, seed) for tables in drawn])
        means = table.drop(columns="bounds").mean()
        summary[name] = {
            **means,
            "worst": table.recommended.min(),
            "below −0.01": (table.recommended < -0.01).mean(),
        } | {
            f"{key} covered": table.bounds.map(
                lambda b, k=key, m=means: b[k].low <= m[k] <= b[k].high
            ).mean()
            for key in ("main", "recommended")
        }
    print(pd.DataFrame(summary).T.round(3).to_string())


if __name__ == "__main__":
    main()
