"""What `deep` and `mixed` hide and cost in subjects they never saw, by scikit-learn's probes."""

import warnings

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks import cohorts, public
from mcidash import api

HARMONIZERS = ["none", "deep", "mixed"]
PROBED_SPLITS = 5


def probe(cohort: api.Cohort, name: str, held: pd.Index, seed: int) -> tuple[float, ...]:
    """The accuracy of a linear and a tree probe, chance, and the mean squared change."""
    x, who = cohort.markers, cohort.subject
    harmonizer = api.Harmonizer(name, seed=seed)
    harmonizer.fit(x.drop(held), cohort.label.drop(held), subjects=who.drop(held))
    shuffled = who[held].sample(frac=1, random_state=seed)
    turn = shuffled.groupby(shuffled).cumcount()
    parts = shuffled.index[turn % 5 != 1], shuffled.index[turn % 5 == 1]
    train, test = (harmonizer.transform(x.loc[part], subjects=who[part]) for part in parts)
    accuracies = [
        model.fit(train, who[train.index]).score(test, who[test.index])
        for model in (
            make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)),
            RandomForestClassifier(n_jobs=-1, random_state=seed),
        )
    ]
    moved = harmonizer.transform(x.loc[held], subjects=who[held]) - x.loc[held]
    change = (moved / x.drop(held).std(ddof=0)).pow(2).mean(axis=None)
    return *accuracies, who[test.index].value_counts(normalize=True).max(), change


def measure(cohort: api.Cohort, splits: int, seed: int) -> pd.DataFrame:
    result = api.evaluate(cohort, HARMONIZERS, ["logistic", "mlp"], splits=splits, seed=seed)
    aucs = result.metrics().query("level == 'subject' and metric == 'auc'").set_index("pipeline")
    held = [pd.Index(rows.unique()) for _, rows in result.predictions.groupby("split").row]
    lines = {}
    for name in HARMONIZERS:
        found = [probe(cohort, name, rows, i) for i, rows in enumerate(held[:PROBED_SPLITS])]
        linear, trees, chance, change = np.mean(found, axis=0)
        lines[name] = {"identified": max(linear, trees), "chance": chance, "change": change}
        lines[name] |= {kind: aucs["mean"][f"{name}+{kind}"] for kind in ("logistic", "mlp")}
    table = pd.DataFrame(lines).T
    table.insert(1, "of raw", table.identified / table.identified["none"])
    return table


def main() -> None:
    warnings.filterwarnings("ignore", "The number of unique classes")
    parser = cohorts.seeded(__doc__)
    parser.add_argument("--splits", type=int, default=50)
    parser.add_argument("--simulated", type=int, default=5, help="paper-size cohorts")
    arguments = parser.parse_args()
    seed = arguments.seed
    simulated = {
        f"Simulated, seed {own}": cohorts.simulated(own)
        for own in range(seed, seed + arguments.simulated)
    }
    for group in (simulated, public.repeated_measures()):
        table = pd.concat({name: measure(c, arguments.splits, seed) for name, c in group.items()})
        print(table.round(3).to_string())
        print(
            f"Means\n{table.groupby(level=1, sort=False).mean().round(3).to_string()}\n", flush=True
        )


if __name__ == "__main__":
    main()
