"""SHAP values, importance by group, and each subject's risk."""

from dataclasses import replace
from math import comb

import numpy as np
import pandas as pd
import pytest
import shap
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mcidash.api import evaluate, permutation_importance, shap_values
from mcidash.cohort.demos import TRUE_MARKERS
from mcidash.evaluate.splits import all_rows, held_out
from mcidash.evaluate.subjects import risks
from mcidash.explain.changes import Changes
from mcidash.explain.groups import members
from mcidash.explain.shapley import _as_probabilities
from mcidash.explain.what_if import what_if
from mcidash.figures.shapley import beeswarm
from mcidash.harmonize import HARMONIZERS
from mcidash.markers.catalog import GLOSSARY, PAPER_MARKERS
from samples import cohort_of, small_table, with_sites


@pytest.fixture(scope="module")
def every():
    cohort, classifiers = cohort_of(with_sites(small_table())), ["logistic", "mlp", "elasticnet"]
    return evaluate(cohort, list(HARMONIZERS), classifiers, presets=["recommended"], splits=3)


def first_split(result):
    return replace(result, fits={0: result.fits[0]}), held_out(result.cohort, 0, 0)


def wide(values, column):
    return values.pivot(index="subject", columns="marker", values=column)


def by_enumeration(score, markers):
    """The definition itself: (subjects, markers)."""
    weight = np.array([1 / (markers * comb(markers - 1, size)) for size in range(markers)])
    masks = (np.arange(2**markers)[:, None] >> np.arange(markers)) & 1
    scores, found = score(masks), []
    for marker in range(markers):
        without = np.flatnonzero(masks[:, marker] == 0)
        gains = scores[without + 2**marker] - scores[without]
        found.append(weight[masks[without].sum(axis=1)] @ gains)
    return np.array(found).T


def test_base_and_shares_add_up_to_each_subjects_held_out_probability(every):
    values = shap_values(every, repeats=1)
    grouped = values.groupby(["pipeline", "subject"])
    total = grouped.probability.sum() + grouped.base_probability.first()
    expected = every.predictions.groupby(["pipeline", "subject"]).probability.mean()
    assert total.index.get_level_values("pipeline").nunique() == 19
    pd.testing.assert_series_equal(total, expected, check_names=False, atol=1e-4)
    assert set(values.marker) == set(every.cohort.markers)
    pd.testing.assert_frame_equal(values, shap_values(every, repeats=1))


def test_a_linear_pipeline_matches_the_linear_explainer(every):
    (result, held), cohort = first_split(every), every.cohort
    model = make_pipeline(StandardScaler(), LogisticRegression(tol=1e-8))
    model.fit(cohort.markers[~held], cohort.label[~held])
    z = model[0].transform(cohort.markers)
    explainer = shap.LinearExplainer(model[1], shap.maskers.Independent(z[~held], len(z)))
    expected = pd.DataFrame(explainer.shap_values(z[held]), columns=cohort.markers.columns)
    expected = expected.groupby(cohort.subject[held].to_numpy()).mean()
    found = wide(shap_values(result, "none+logistic"), "log_odds")[expected.columns]
    np.testing.assert_allclose(found, expected, atol=1e-3)


@pytest.mark.parametrize(
    ("name", "error"),
    [
        ("gls+elasticnet", 1e-4),
        ("combat+logistic", 1e-4),
        ("mixed+logistic", 1e-4),
        ("none+mlp", 0.005),
        ("deep+mlp", 0.005),
    ],
)
def test_the_values_are_those_of_trying_every_coalition(every, name, error):
    (result, held), cohort = first_split(every), every.cohort
    fit = result.fits[0]
    test = fit.scale(all_rows(cohort).take(held))

    def score(masks):
        rows = test.with_x(test.x * masks[:, None].astype(np.float32))
        odds = logit(fit.predict(result.settings.only(name), rows)[name])
        return pd.DataFrame(odds.T).groupby(test.subject).mean().T.to_numpy()

    expected = by_enumeration(score, 8)
    found = wide(shap_values(result, name, repeats=500), "log_odds")[cohort.markers.columns]
    assert np.abs(found.to_numpy() - expected).max() < error * np.abs(expected).max()


@pytest.mark.parametrize("shortcut", [True, False])
def test_changing_some_markers_gives_what_the_whole_pipeline_gives(every, shortcut, monkeypatch):
    if not shortcut:  # as for a new harmonizer
        monkeypatch.delattr("mcidash.harmonize.deep.as_sums")
    fit, groups = every.fits[0], [[0], [3], [7], [1, 2, 6]]
    before = fit.scale(all_rows(every.cohort).take(held_out(every.cohort, 0, 0)))
    after = before.with_x(np.random.default_rng(0).permutation(before.x))
    variants = np.stack([np.where(np.isin(range(8), g), after.x, before.x) for g in groups])
    expected = fit.predict(every.settings, before.with_x(variants))
    for pipeline in every.settings.pipelines:
        changes = Changes(fit, pipeline, before, after)
        added = np.concatenate([changes.of_groups(groups[:3]), changes.of_groups(groups[3:])])
        found = expit(changes.log_odds(changes.before + added))
        np.testing.assert_allclose(found, expected[pipeline.name], atol=2e-5, err_msg=pipeline.name)


def test_the_recommended_shares_follow_one_marker_each(every):
    """Its score is a sum, so changing one marker must move that share alone, and by as much."""
    (result, held), cohort = first_split(every), every.cohort
    changed = replace(cohort, markers=cohort.markers.assign(mtld=cohort.markers.mtld * 1.3))
    shares, scores = [], []
    for each in (cohort, changed):
        shares.append(wide(shap_values(replace(result, cohort=each), "recommended"), "log_odds"))
        rows = result.fits[0].scale(all_rows(each).take(held))
        odds = logit(result.fits[0].predict(result.settings, rows)["recommended"])
        scores.append(pd.Series(odds).groupby(rows.subject).first().to_numpy())
    moved = shares[1] - shares[0]
    np.testing.assert_allclose(moved.pop("mtld"), scores[1] - scores[0], atol=1e-4)
    assert np.abs(scores[1] - scores[0]).min() > 0.01
    np.testing.assert_allclose(moved, 0, atol=1e-6)


@given(arrays(float, (3, 5), elements=st.floats(-30, 30)), st.floats(-5, 5))
def test_shares_of_a_probability_add_up_keep_their_sign_and_stay_within_one(terms, base):
    start, shares = _as_probabilities(np.full(3, base), terms, np.random.default_rng(0))
    np.testing.assert_allclose(start + shares.sum(1), expit(base + terms.sum(1)), atol=1e-9)
    assert (shares * np.sign(terms) >= -1e-12).all()
    assert np.abs(shares).max() <= 1
    exact = by_enumeration(lambda masks: expit(base + masks @ terms.T), 5)
    np.testing.assert_allclose(shares, exact, atol=0.15)


@pytest.mark.parametrize("name", ["recommended", "mixed+mlp", "combat+logistic"])
def test_what_if_passes_through_the_actual_risk_and_follows_the_planted_direction(every, name):
    subject = every.predictions.subject[0]
    curve = what_if(every, name, subject, "negate")
    actual = every.predictions.query("pipeline == @name and subject == @subject").probability.mean()
    assert curve.probability[curve.actual].item() == pytest.approx(actual, abs=1e-5)
    assert curve.probability.iloc[-1] > curve.probability.iloc[0]


def test_copies_hide_each_others_importance_until_shuffled_as_a_cluster():
    table = small_table(unimpaired=30, impaired=30, effect=1.5, style=0.3)
    noise = np.random.default_rng(0).normal(scale=0.1 * table.mtld.std(), size=(4, len(table)))
    copies = {f"copy, {n}": (-1) ** n * table.mtld + noise[n] for n in range(4)}
    others = [name for name in TRUE_MARKERS if name != "mtld"]
    cohort = cohort_of(table.assign(**copies), exclude=others)
    assert members(cohort, "cluster") == {"Cluster 1": ["mtld", *copies]}
    result = evaluate(cohort, splits=10)
    singly, together = (
        permutation_importance(result, by=by).query("level == 'subject'")
        for by in ("marker", "cluster")
    )
    assert together.low.item() > singly.high.max()
    assert together.members.item() == 'mtld,"copy, 0","copy, 1","copy, 2","copy, 3"'


def test_the_family_that_holds_the_signal_comes_first():
    table = small_table(unimpaired=30, impaired=30, markers=20, effect=1.2, style=0.3)
    result = evaluate(cohort_of(table, exclude=["negate", "nonfl", "mtld", "MLS"]), splits=10)
    families = permutation_importance(result, by="family").query("level == 'subject'")
    assert families.marker.tolist() == ["Response length", "Word categories"]
    assert families.low.iloc[0] > 0.1 > families["mean"].iloc[1]


def test_every_marker_of_the_paper_is_in_the_glossary():
    sizes = pd.Series([marker.family for marker in PAPER_MARKERS.values()]).value_counts()
    assert sizes.tolist() == [64, 23, 10, 2]
    assert all(marker.definition.endswith(".") for marker in GLOSSARY)


def test_risks_and_misclassification_by_hand():
    calls = {"b": (1, [0.1, 0.2, 0.3]), "a": (0, [0.1, 0.6, 0.8]), "c": (0, [0.9, 0.9])}
    lines = [
        ("p", split, subject, label, probability)
        for subject, (label, probabilities) in calls.items()
        for split, probability in enumerate(probabilities)
    ]
    found = risks(
        pd.DataFrame(lines, columns=["pipeline", "split", "subject", "label", "probability"])
    )
    assert found.subject.tolist() == ["a", "b", "c"]
    assert found.probability.tolist() == pytest.approx([0.5, 0.2, 0.9])
    assert found.wrong.tolist() == pytest.approx([2 / 3, 1, 1])
    assert found.misclassified.tolist() == [False, True, False]  # two splits are too few to say


def test_a_marker_that_only_offsets_another_is_marked_as_such():
    """`MLS` is `mtld`'s nuisance plus a little signal, so the model subtracts it."""
    table = small_table(unimpaired=80, impaired=80, conversations=1, effect=0)
    rng, impaired = np.random.default_rng(0), table.diagnosis == "MCI"
    nuisance = rng.normal(size=len(table))
    for name, effect in (("mtld", 2), ("MLS", 1)):
        table[name] = nuisance + effect * impaired + rng.normal(scale=0.3, size=len(table))
    result = evaluate(cohort_of(table), "none", splits=10)
    figure = beeswarm(result.cohort, shap_values(result), 2)
    assert figure.layout.yaxis.ticktext == ("mtld", "MLS †")
