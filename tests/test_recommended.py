"""The blend, its members and the covariates' reference."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.preprocessing import StandardScaler

from mcidash.api import evaluate, load_cohort
from mcidash.classify import RECIPES
from mcidash.fitting.discriminant import Discriminants, ridge
from mcidash.fitting.subjects import BySubject
from mcidash.steps import FitContext, Rows
from samples import COVARIATES, cohort_of, small_table


def subject_auc(result):
    return result.metrics().query("level == 'subject' and metric == 'auc'")["mean"].tolist()


@given(st.integers(0, 10**6), st.integers(4, 20), st.integers(1, 40))
def test_ridge_equals_scikit_learns_tall_or_wide(seed, rows, columns):
    x, y = np.random.default_rng(seed).normal(size=(rows, columns)), np.arange(rows) % 2
    x -= x.mean(axis=0)
    expected = Ridge(0.5 * x.var(axis=0).sum()).fit(x, y).coef_
    np.testing.assert_allclose(ridge(x, y, 0.5), expected, atol=1e-9)


@pytest.mark.parametrize("markers", [5, 80])
def test_the_first_direction_is_a_shrunken_linear_discriminant(markers):
    rng, who = np.random.default_rng(0), np.repeat(np.arange(12), 4)
    x, y = rng.normal(size=(48, markers)) @ rng.normal(size=(markers, markers)), np.arange(12) % 2
    subjects = BySubject(who)
    means = subjects.mean(x)
    found = Discriminants(means, subjects.deviations(x, means), y).fit(y >= 0)[1][:, 0]

    within = np.cov(x - pd.DataFrame(x).groupby(who).transform("mean"), rowvar=False)
    noise = np.eye(markers) + 48 / (10 * markers) * within / within.diagonal().mean()
    between = np.cov(means, rowvar=False, ddof=0)
    penalty = 0.5 * np.trace(np.linalg.solve(noise, between)) / 12
    difference = means[y == 1].mean(axis=0) - means[y == 0].mean(axis=0)
    expected = np.linalg.solve(between + penalty * noise, difference / 4)
    np.testing.assert_allclose(found, expected, rtol=1e-5)


@pytest.mark.parametrize("sizes", [(1, 3), (2, 4), (12, 3)])
def test_the_number_of_rows_does_not_pass_for_a_signal(sizes):
    aucs, who = [], np.repeat(np.arange(60), sizes * 30)
    for seed in range(8):
        x = np.random.default_rng(seed).normal(size=(len(who), 30))
        table = pd.DataFrame(x).add_prefix("m").assign(id=who, dx=who % 2)
        cohort = load_cohort(table, subject="id", label="dx", positive=1)
        aucs.append(subject_auc(evaluate(cohort, "mixed", presets="recommended", splits=6)))
    np.testing.assert_allclose(np.mean(aucs, axis=0), 0.5, atol=0.1)
    assert f"have {sizes[1]:.1f} rows on average, and the others {sizes[0]:.1f}" in cohort.notes[0]


def test_probabilities_are_calibrated_on_new_subjects():
    def rows(count, rng):
        y, who = (np.arange(count) % 3 == 0).astype(int), np.repeat(np.arange(count), 4)
        means = rng.normal(size=(count, 30)) + 0.7 * np.outer(y, np.arange(30) < 6)
        return Rows(means[who] + rng.normal(size=(len(who), 30)), who, {}, y[who])

    rng, method, risks, labels = np.random.default_rng(0), RECIPES["recommended"], [], []
    for params in method.fit([rows(75, rng) for _ in range(30)], FitContext([]), {}):
        new = rows(300, rng)
        risks.append(method.apply(params, new))
        labels.append(new.label)
    table = pd.DataFrame({"risk": np.concatenate(risks), "label": np.concatenate(labels)})
    bins = table.groupby(pd.qcut(table.risk, 6), observed=True).mean()
    np.testing.assert_allclose(bins.risk, bins.label, atol=0.05)
    assert np.ptp(bins.risk) > 0.45


def test_it_finds_a_signal_that_no_straight_line_can():
    rng, who = np.random.default_rng(0), np.repeat(np.arange(60), 20)
    x = rng.normal(size=(len(who), 8))
    x[:, 0] *= 1 + who % 2  # the impaired only vary more
    table = pd.DataFrame(x).add_prefix("m").assign(id=who, dx=who % 2)
    cohort = load_cohort(table, subject="id", label="dx", positive=1)
    recommended, linear = subject_auc(evaluate(cohort, "none", presets="recommended", splits=10))
    assert recommended > 0.9 > 0.7 > linear


def test_a_wild_value_hardly_moves_it(table, cohort):
    table.loc[5, "mtld"] = 1e4
    clean, wild = (evaluate(c, splits=5).predictions for c in (cohort, cohort_of(table)))
    assert (clean.probability - wild.probability).abs().mean() < 0.02


def test_the_reference_is_logistic_regression_on_the_covariates(table, cohort):
    predictions = evaluate(cohort, presets="covariates", splits=1).predictions
    found = predictions.query("pipeline == 'covariates-only'")
    x = pd.get_dummies(table[COVARIATES], dtype=float)
    scaler, people = (
        StandardScaler().fit(x.drop(found.row)),
        table.drop(found.row).drop_duplicates("subject"),
    )
    model = LogisticRegression(tol=1e-10)
    model.fit(scaler.transform(x.loc[people.index]), people.diagnosis == "MCI")
    expected = model.predict_proba(scaler.transform(x.loc[found.row]))[:, 1]
    np.testing.assert_allclose(found.probability, expected, atol=1e-4)


@pytest.mark.parametrize(("effect", "verdict"), [(0, "unclear"), (1.5, "better")])
def test_markers_that_only_echo_age_add_nothing(effect, verdict):
    table = small_table(unimpaired=60, impaired=60, conversations=3, effect=effect)
    table["age"] += 3 * (table.diagnosis == "MCI")
    table["mtld"] += 5 * table.age
    result = evaluate(cohort_of(table), presets=["recommended", "covariates"], splits=20)
    assert min(subject_auc(result)) > 0.7
    assert result.compare("covariates-only").verdict.iloc[-1] == verdict
