"""Subject AUC of `recommended` against scikit-learn's defaults, on identical splits."""

import warnings
from typing import Any

import pandas as pd
from joblib import Parallel, delayed
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks import cohorts, public
from mcidash import api

_SIMULATED: dict[str, dict[str, Any]] = {
    "paper-size": {},
    "few markers": {"markers": 4, "conversations": 150, "unimpaired": 15, "impaired": 15},
    "many markers": {"markers": 1500, "conversations": 4, "effect": 0.9},
    "many subjects": {"unimpaired": 400, "impaired": 200, "conversations": 2, "markers": 30},
}


def plain_auc(cohort: api.Cohort, held: pd.Index, classifier: Any) -> float:
    model = make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), classifier)
    with warnings.catch_warnings(action="ignore"):  # of blank markers and slow convergence
        model.fit(cohort.markers.drop(held).to_numpy(), cohort.label.drop(held))
        risk = model.predict_proba(cohort.markers.loc[held].to_numpy())[:, 1]
    subjects = cohort.label[held].to_frame().assign(risk=risk).groupby(cohort.subject).mean()
    return roc_auc_score(subjects.label, subjects.risk)


def measure(cohort: api.Cohort, splits: int, seed: int) -> dict[str, object]:
    result = api.evaluate(cohort, splits=splits, seed=seed)
    held = [pd.Index(rows) for _, rows in result.predictions.groupby("split").row]
    line: dict[str, object] = {"subjects": len(cohort.subject_labels)}
    line["rows"], line["markers"] = cohort.markers.shape
    for name, classifier in (
        ("logistic", LogisticRegression()),
        ("forest", RandomForestClassifier(random_state=0)),
    ):
        aucs = Parallel(-1)(delayed(plain_auc)(cohort, rows, classifier) for rows in held)
        line[name] = sum(aucs) / splits
    line["recommended"] = result.metrics().set_index(["level", "metric"])["mean"]["subject", "auc"]

    # Calibration: the slope of the diagnosis on the predicted log odds is 1 when it is perfect.
    scored = result.decisions("recommended")
    odds = pd.DataFrame(scored.score / (1 - scored.score)).transform("log")
    slope = LogisticRegression(C=1e9).fit(odds, scored.impaired, scored.weight).coef_.item()
    brier = scored.brier().iloc[0]
    return line | {"slope": slope, "brier": brier.brier, "base rate's": brier.base_rate_brier}


def main() -> None:
    parser = cohorts.seeded(__doc__)
    parser.add_argument("--splits", type=int, default=100)
    arguments = parser.parse_args()
    splits, seed = arguments.splits, arguments.seed
    simulated = {f"Simulated, {n}": cohorts.simulated(seed, **r) for n, r in _SIMULATED.items()}
    for title, group, count in (
        ("Repeated measures", public.repeated_measures(), splits),
        ("One row each", public.one_row_each(), splits),
        ("Simulated", simulated, max(2, splits // 5)),
    ):
        table = pd.DataFrame([measure(c, count, seed) for c in group.values()], list(group))
        print(f"{title}: seed {seed}, {count} splits\n{table.round(3).to_string()}")
        means = table[["logistic", "forest", "recommended"]].mean().round(3)
        print(f"Means: {means.to_dict()}\n", flush=True)


if __name__ == "__main__":
    main()
