"""The Python API's other steps against what one would write with the usual libraries."""

import time
import warnings
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shap
from neuroCombat import neuroCombat
from openTSNE import TSNE
from scipy.special import logit
from sklearn import inspection
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.manifold import trustworthiness
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import permutation_test_score, train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale

from benchmarks import cohorts
from mcidash import api
from mcidash.evaluate.splits import all_rows, held_out
from mcidash.steps import Rows

SPLITS = 100
SAMPLED = 3  # splits that the slowest baselines really run; their time is scaled up
_EXPLAINED = 3  # and subjects that shap really explains


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def compare(
    step: str, ours: Callable[[], object], plain: Callable[[], object], by: float = 1
) -> None:
    show(step, seconds(ours), by * seconds(plain))


def show(step: str, own: float, other: float, detail: str = "") -> None:
    print(f"{step:<26}{own:7.2f} s against {other:7.2f} s {other / own:6.1f}× {detail}", flush=True)


def plain_fits(cohort: api.Cohort, held: list[pd.Index], **options: Any) -> list[Any]:
    models = []
    for rows in held:
        classifier = LogisticRegression(max_iter=1000, **options)
        model = make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), classifier)
        model.fit(cohort.markers.drop(rows), cohort.label.drop(rows))
        model.predict_proba(cohort.markers.loc[rows])
        models.append(model)
    return models


def plain_importance(cohort: api.Cohort, held: list[pd.Index], models: list[Any]) -> None:
    for rows, model in zip(held, models, strict=False):
        x, y = cohort.markers.loc[rows], cohort.label[rows]
        inspection.permutation_importance(model, x, y, scoring="roc_auc", n_repeats=1)


def plain_shap(cohort: api.Cohort, rows: pd.Index, model: Any) -> None:
    parts = cohort.markers.drop(rows), cohort.markers.loc[rows]
    background, x = map(model[:-1].transform, parts)
    shap.Explainer(model[-1], background)(x)


def compare_sampled_shap(cohort: api.Cohort, harmonizer: str) -> None:
    """The same pipeline, the same average row as background, and no larger an error."""
    result = api.evaluate(cohort, harmonizer, "mlp", splits=SAMPLED)
    first, name = replace(result, fits={0: result.fits[0]}), f"{harmonizer}+mlp"
    held = held_out(cohort, 0, 0)
    test, subject = first.fits[0].scale(all_rows(cohort).take(held)), cohort.subject[held]
    some = subject.isin(subject.unique()[:_EXPLAINED]).to_numpy()

    def log_odds(x: Any) -> Any:
        rows = Rows(x.astype(np.float32), np.zeros(len(x)), {})
        return logit(first.fits[0].predict(result.settings, rows)[name])

    def ours(repeats: int) -> pd.DataFrame:
        values = api.shap_values(first, repeats=repeats)
        return values.pivot(index="subject", columns="marker", values="log_odds")

    def error(found: pd.DataFrame) -> float:
        return float(
            np.sqrt(np.square((found - truth).loc[subject[some].unique()]).mean(axis=None))
        )

    truth, explainer = ours(100), shap.Explainer(log_odds, 0 * test.x[:1])
    most = max(500, 2 * test.x.shape[1] + 1)  # its default, unless it would refuse that
    explainer(test.x[:1], max_evals=most, silent=True)  # compiles it
    start = time.perf_counter()
    values = explainer(test.x[some], max_evals=most, silent=True).values
    other = (time.perf_counter() - start) * len(result.predictions) / some.sum()
    by_row = pd.DataFrame(values, columns=cohort.markers.columns)
    theirs = error(by_row.groupby(subject[some].to_numpy()).mean())
    repeats = next(n for n in count(1) if error(ours(n)) <= theirs)
    own = seconds(partial(api.shap_values, result, repeats=repeats))
    detail = f"error {error(ours(repeats)):.1e} with {repeats} repeats, against {theirs:.1e}"
    show(f"SHAP, {name}", own, other, detail)


def plain_subgroups(result: api.Result) -> None:
    sex = result.cohort.attributes.sex[result.predictions.row].to_numpy()
    for _, rows in result.predictions.groupby([sex, "split"]):
        for units in (rows, rows.groupby("subject")[["label", "probability"]].mean()):
            if units.label.nunique() == 2:
                roc_auc_score(units.label, units.probability)


def plain_identification(cohort: api.Cohort, held: list[pd.Index]) -> None:
    for rows in held:
        for part in (cohort.markers.drop(rows), cohort.markers.loc[rows]):
            x, x_test, y, y_test = train_test_split(scale(part), cohort.subject[part.index])
            for probe in (
                LogisticRegression(max_iter=1000),
                MLPClassifier((64,)),
                ExtraTreesClassifier(50),
            ):
                probe.fit(x, y).score(x_test, y_test)


def plain_chance(cohort: api.Cohort, held: list[pd.Index]) -> None:
    model = make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), LogisticRegression())
    folds = [(cohort.label.index.drop(rows), rows) for rows in held]
    x, y = cohort.markers.to_numpy(), cohort.label.to_numpy()
    permutation_test_score(model, x, y, cv=folds, n_permutations=19, scoring="roc_auc")


def plain_combat(markers: pd.DataFrame, columns: pd.DataFrame) -> None:
    with redirect_stdout(None):
        neuroCombat(markers.T, columns, "site", ["sex"], ["age", "education"])


def compare_maps(cohort: api.Cohort) -> None:
    result = api.evaluate(cohort, "deep", splits=1)
    start = time.perf_counter()
    maps = api.tsne(result)
    own, other, trust = time.perf_counter() - start, 0.0, []
    for name, points in maps.groupby("harmonizer", sort=False):
        rows = all_rows(cohort).take(cohort.label.index.get_indexer(points.row))
        x = result.fits[0].harmonize(name, result.fits[0].scale(rows)).x
        start = time.perf_counter()
        plain = TSNE().fit(x)
        other += time.perf_counter() - start
        scores = (trustworthiness(x, each) for each in (points[["x", "y"]], np.asarray(plain)))
        trust.append("{:.3f} against {:.3f}".format(*scores))
    show("t-SNE, before and after", own, other, f"trustworthiness {' and '.join(trust)}")


def measure(table: Path) -> None:
    warnings.simplefilter("ignore", ConvergenceWarning)
    roles: dict[str, Any] = {"subject": "subject", "label": "diagnosis", "positive": "MCI"}
    load = partial(api.load_cohort, table, covariates=cohorts.COVARIATES, **roles)
    cohort = load()
    compare("Read and check", load, partial(pd.read_csv, table))

    evaluate = partial(api.evaluate, cohort, "none", splits=SPLITS)
    result = evaluate("logistic")
    held = [pd.Index(rows) for _, rows in result.predictions.groupby("split").row]
    compare("Logistic regression", partial(evaluate, "logistic"), partial(plain_fits, cohort, held))
    saga = {"solver": "saga", "l1_ratio": 0.5, "C": cohort.subject.nunique() / len(cohort.subject)}
    compare(
        "Elastic net", partial(evaluate, "elasticnet"), partial(plain_fits, cohort, held, **saga)
    )
    compare("Subgroups", partial(result.subgroups, "sex"), partial(plain_subgroups, result))
    compare(
        "Permutation importance",
        partial(api.permutation_importance, result),
        partial(plain_importance, cohort, held, plain_fits(cohort, held[:SAMPLED])),
        SPLITS / SAMPLED,
    )
    linear = partial(plain_shap, cohort, held[0], *plain_fits(cohort, held[:1]))
    compare("SHAP, linear", partial(api.shap_values, result), linear, SPLITS)
    for harmonizer in ("none", "deep"):
        compare_sampled_shap(cohort, harmonizer)
    compare(
        "Subject identification",
        partial(api.subject_identification, result),
        partial(plain_identification, cohort, held[:SAMPLED]),
        5 / SAMPLED,
    )
    compare(
        "Test against chance",
        partial(api.permutation_test, result, permutations=19),
        partial(plain_chance, cohort, held[:SAMPLED]),
        20 / SAMPLED,
    )
    sites = cohort.subject_codes % 4
    combat = api.Harmonizer("combat").fit_transform
    compare(
        "ComBat",
        partial(combat, cohort.markers, covariates=cohort.covariates, sites=sites),
        partial(plain_combat, cohort.markers, cohort.covariates.assign(site=sites)),
    )
    compare_maps(cohort)
