"""The Python API's other steps against what one would write with the usual libraries."""

import time
import warnings
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import shap
from neuroCombat import neuroCombat
from openTSNE import TSNE
from sklearn import inspection
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import permutation_test_score, train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale

from benchmarks import cohorts
from mcidash import api

SPLITS = 100
SAMPLED = 3  # splits that the slowest baselines really run; their time is scaled up
_EXPLAINED = 20  # and rows that shap really explains


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def compare(
    step: str, ours: Callable[[], object], plain: Callable[[], object], by: float = 1
) -> None:
    own, other = seconds(ours), by * seconds(plain)
    print(f"{step:<26}{own:7.2f} s against {other:7.2f} s {other / own:6.1f}×", flush=True)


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


def plain_shap(cohort: api.Cohort, rows: pd.Index, model: Any, explained: int | None) -> None:
    """With the package's defaults: on a linear model itself, or else on a predict function."""
    background, x = (
        model[:-1].transform(part) for part in (cohort.markers.drop(rows), cohort.markers.loc[rows])
    )
    if explained is None:
        shap.Explainer(model[-1], background)(x)
    else:
        shap.Explainer(model[-1].predict_proba, background)(x[:explained], silent=True)


def compare_shap(result: api.Result, held: list[pd.Index]) -> None:
    cohort, (linear,) = result.cohort, plain_fits(result.cohort, held[:1])
    network = make_pipeline(*linear[:-1], MLPClassifier((32,), max_iter=5))
    network.fit(cohort.markers.drop(held[0]), cohort.label.drop(held[0]))
    deep = api.evaluate(cohort, "none", "mlp", splits=SPLITS, options={"mlp": {"epochs": 5}})
    plain_shap(cohort, held[0], network, 1)  # so that neither side's time is numba's compiling
    shap.PermutationExplainer(lambda m: m * 1.0, lambda m, _: (m[None],))(np.ones((1, 2)))
    plain = partial(plain_shap, cohort, held[0])
    compare("SHAP, linear", partial(api.shap_values, result), partial(plain, linear, None), SPLITS)
    scale_up = SPLITS * len(held[0]) / _EXPLAINED
    compare(
        "SHAP, network",
        partial(api.shap_values, deep),
        partial(plain, network, _EXPLAINED),
        scale_up,
    )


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


def plain_maps(cohort: api.Cohort) -> None:
    harmonized = api.Harmonizer("gls").fit_transform(cohort.markers, covariates=cohort.covariates)
    for markers in (cohort.markers, harmonized):
        TSNE().fit(scale(markers)[:10_000])


def main() -> None:
    warnings.simplefilter("ignore", ConvergenceWarning)
    roles: dict[str, Any] = {"subject": "subject", "label": "diagnosis", "positive": "MCI"}
    with TemporaryDirectory() as folder:
        path = cohorts.write(cohorts.parser(__doc__).parse_args(), folder)
        load = partial(api.load_cohort, path, covariates=cohorts.COVARIATES, **roles)
        cohort = load()
        compare("Read and check", load, partial(pd.read_csv, path))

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
    compare_shap(result, held)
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
    both = api.evaluate(cohort, "gls", splits=1)
    compare("t-SNE, before and after", partial(api.tsne, both), partial(plain_maps, cohort))


if __name__ == "__main__":
    main()
