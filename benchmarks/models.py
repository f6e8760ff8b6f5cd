"""A saved model's intervals and flags, over many cohorts from one simulated population.

The same new subjects meet every cohort's model, each time with other conversations of theirs. The
mean of a subject's log odds over the cohorts is the truth that their intervals should hold.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit

from benchmarks import cohorts, public
from mcidash import api
from mcidash.fitting.subjects import folds

_POOL, _NEW, _TALKS = 600, 40, 100  # subjects of each diagnosis, and conversations of each subject
_SIZES = (1, 5, 40)  # a new subject's conversations
# Subjects of each diagnosis, their conversations, the population's recipe, and the pipeline.
_SMALL = {"markers": 20, "effect": 0.7, "style": 0.8}
SCENARIOS: dict[str, tuple[int, int, dict[str, Any], tuple[str, ...]]] = {
    "Small, recommended": (20, 12, _SMALL, ()),
    "Small, none+logistic": (20, 12, _SMALL, ("none", "logistic")),
    "Small, mixed+logistic": (20, 12, _SMALL, ("mixed", "logistic")),
    "Weak, recommended": (37, 30, {"markers": 50}, ()),
}


def conversations(
    population: pd.DataFrame, subjects: Any, count: int, rng: np.random.Generator
) -> pd.DataFrame:
    own = population[population.subject.isin(subjects)]
    return own.groupby("subject").sample(count, replace=True, random_state=rng)


def changed(table: pd.DataFrame, spread: pd.Series, marker: str) -> dict[str, pd.DataFrame]:
    """`spread` is each marker's SD over all conversations."""
    return {
        "unchanged": table,
        "all +1 SD": table.assign(**(table[spread.index] + spread)),
        "one +5 SD": table.assign(**{marker: table[marker] + 5 * spread[marker]}),
        "one ÷ 100": table.assign(**{marker: table[marker] / 100}),
    }


def measure(scenario: str, count: int, seed: int) -> pd.DataFrame:
    subjects, talks, recipe, pipeline = SCENARIOS[scenario]
    rng = np.random.default_rng(seed)
    population = api.simulate_cohort(
        unimpaired=_POOL, impaired=_POOL, conversations=_TALKS, seed=seed, **recipe
    )
    people = population.drop_duplicates("subject")
    new = people.groupby("diagnosis").head(_NEW).subject
    pool = people[~people.subject.isin(new)].groupby("diagnosis").subject
    scored, flags = [], []
    for turn in range(count):
        table = conversations(population, pool.sample(subjects, random_state=rng), talks, rng)
        roles = {"subject": "subject", "label": "diagnosis", "covariates": cohorts.COVARIATES}
        cohort = api.load_cohort(table, positive="MCI", **roles)  # type: ignore[arg-type]
        model, spread = api.fit(cohort, *pipeline, seed=turn), cohort.markers.std()
        for size in _SIZES:
            table = conversations(population, new, size, rng).drop(columns="diagnosis")
            versions = changed(table, spread, rng.choice(spread.index))
            found = {name: model.predict(version) for name, version in versions.items()}
            scored.append(found["unchanged"].subjects)
            flags.append({"conversations": size})
            flags[-1] |= {f"flagged: {k}": v.subjects.unlike.mean() for k, v in found.items()}
            for name in ("unchanged", "one ÷ 100"):
                flags[-1][f"units note: {name}"] = "Check the units" in " ".join(found[name].notes)
    every = pd.concat(scored, ignore_index=True)
    odds = logit(every[["probability", "low", "high"]].clip(1e-9, 1 - 1e-9))
    truth = odds.probability.groupby([every.subject, every.conversations]).transform("mean")
    intervals = {"coverage": truth.between(odds.low, odds.high), "width": every.high - every.low}
    by_size = pd.DataFrame(intervals).groupby(every.conversations).mean()
    return by_size.join(pd.DataFrame(flags).groupby("conversations").mean())


def flagged_when_left_out(cohort: api.Cohort) -> float:
    flags = []
    for fold in folds(cohort.subject_labels, 5):
        new = fold[cohort.subject_codes]
        model = api.fit(cohort.take(~new), "none", subject="subject")
        table = pd.concat([cohort.subject, cohort.markers], axis=1)[new]
        flags += model.predict(table).subjects.unlike.tolist()
    return float(np.mean(flags))


def main() -> None:
    parser = cohorts.seeded(__doc__)
    parser.add_argument("--cohorts", type=int, default=40)
    parser.add_argument("--public", action="store_true", help="false flags in the public cohorts")
    arguments = parser.parse_args()
    if arguments.public:
        for name, cohort in (public.repeated_measures() | public.one_row_each()).items():
            count = len(cohort.subject_labels)
            print(f"{name}: {flagged_when_left_out(cohort):.1%} of {count} flagged", flush=True)
        return
    print(f"Seed {arguments.seed}, {arguments.cohorts} simulated cohorts of each kind")
    for scenario in SCENARIOS:
        table = measure(scenario, arguments.cohorts, arguments.seed)
        print(scenario, table.T.map("{:.1%}".format).to_string(), sep="\n", flush=True)


if __name__ == "__main__":
    main()
