"""The solver, the aligner and the other parts, each against an independent answer."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

from mcidash.crossmodal import aligner, augmentation, detector, fusion
from mcidash.crossmodal.selection import select
from mcidash.crossmodal.sides import Side, Task
from mcidash.fitting import elastic
from mcidash.fitting.subjects import BySubject


def side(rng, codes, markers, rows=1, most=1000):
    subject = np.repeat(codes, rows)
    x = rng.normal(size=(len(subject), markers)).astype(np.float32)
    x[:, 0] += 2 * (subject % 2)
    return Side(x, subject, subject % 2, most, 0)


def task(same_diagnosis=False, anchors=3, seed=0):
    rng = np.random.default_rng(seed)
    own, other = side(rng, np.arange(12), 5, rows=6), side(rng, np.arange(4, 20), 4)
    return Task(own, other, rng, anchors, same_diagnosis)


def test_each_problem_of_the_solver_is_scikit_learns_elastic_net():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(80, 12)) + rng.normal(size=(80, 1))
    y = (x[:, 0] - x[:, 1] + rng.normal(size=80) > 0.5).astype(int)
    shares = rng.dirichlet(np.ones(80), 3) * (rng.random((3, 80)) > 0.2)
    l1, l2 = np.array([0.002, 0.02, 0.05]), np.array([0.3, 0.03, 0.001])
    weights, intercepts = elastic.solve(x, y, shares, l1, l2, 1e-8)
    for i in range(3):
        options = {"solver": "saga", "tol": 1e-10, "max_iter": 10**5, "random_state": 0}
        model = LogisticRegression(C=1 / (l1 + l2)[i], l1_ratio=(l1 / (l1 + l2))[i], **options)
        model.fit(x, y, sample_weight=shares[i])
        np.testing.assert_allclose(weights[i], model.coef_[0], atol=1e-5)
        assert intercepts[i] == pytest.approx(model.intercept_[0], abs=1e-5)
    assert (weights[2] == 0).sum() > 5


def test_the_aligner_is_scikit_learns_gradient_boosting():
    """With no more distinct values than bins, and enough pairs that no two questions tie."""
    rng = np.random.default_rng(1)
    rows, anchors = (rng.permuted(np.tile(np.arange(n) % 8, (4, 1)), axis=1).T for n in (96, 48))
    row, anchor = rng.integers(96, size=3000), rng.integers(48, size=3000)
    signal = (rows[row, 0] - 3.5) * (anchors[anchor, 1] - 2) + 3 * rng.normal(size=3000)
    aligned = (signal > np.median(signal)).astype(int)
    found = aligner.apply(aligner.fit(rows, anchors, row, anchor, aligned), rows, anchors)
    pairs = np.hstack([rows[row], anchors[anchor]])
    expected = GradientBoostingClassifier(random_state=0).fit(pairs, aligned).predict_proba(pairs)
    np.testing.assert_allclose(found[row, anchor], expected[:, 1], atol=1e-4)


@pytest.mark.parametrize("same_diagnosis", [False, True])
def test_pairs_are_a_subjects_own_rows_against_the_other_diagnosis(same_diagnosis):
    given = task(same_diagnosis)
    subject = given.own.code[given.own.subjects.who]
    rows, anchor, aligned = augmentation.pairs(given, given.other.position(subject))
    assert set(subject[rows]) == set(range(4, 12))
    assert len(rows) == 8 * 6
    positive, negative = (given.other.code[anchor[aligned == value]] for value in (1, 0))
    assert (positive % 2 == subject[rows] % 2).all()
    assert (negative % 2 != subject[rows] % 2).all()
    assert (positive == subject[rows]).all() != same_diagnosis
    assert negative.max() >= 12  # subjects with only the other table take part


def test_synthesis_by_hand(monkeypatch):
    scores = np.array([[0.9, 0.6, 0.8, 0.7], [0.9, 0.6, 0.8, 0.7], [0.5, 0.1, 0.2, 0.9], [0.2] * 4])
    monkeypatch.setattr(aligner, "apply", lambda *_: scores.copy())
    params = {"kept": [0], "anchors": np.array([[1.0], [10], [100], [1000]]), "most": [2]}
    x, itself = np.zeros((4, 1)), np.array([-1, 0, 3, -1])
    expected = [(0.9 + 80) / 1.7, (80 + 700) / 1.5, 111 / 3, 1111 / 4]
    assert augmentation.synthesize(params, x, itself)[:, 0] == pytest.approx(expected)
    assert next(augmentation.weigh(params, x, itself))[1].tolist() == [False, False, True, True]


def test_no_training_subject_is_their_own_anchor(monkeypatch):
    given, seen = task(anchors=1), []
    monkeypatch.setattr(detector, "fit", lambda x, *_: seen.append(x) or {})
    augmentation.fit(given)
    position = given.other.position(given.own.code)[given.own.subjects.who]
    synthesized, own = seen[0][position >= 0, 5:], given.other.means[position[position >= 0]]
    assert not np.isclose(synthesized, own).all(axis=1).any()


@given(st.integers(0, 1000), st.integers(1, 20))
def test_weights_are_shares_of_at_most_k_anchors(seed, k):
    rng = np.random.default_rng(seed)
    params = {
        "asks": rng.integers(6, size=(5, 7)),
        "threshold": rng.normal(size=(5, 7)),
        "leaves": rng.normal(size=(5, 8)),
        "kept": np.arange(3),
        "anchors": rng.normal(size=(12, 3)),
        "most": [k],
    }
    weights, none = next(augmentation.weigh(params, rng.normal(size=(30, 3))))
    np.testing.assert_allclose(weights.sum(axis=1), 1, atol=1e-6)
    assert (weights >= 0).all()
    assert ((weights[~none] > 0).sum(axis=1) <= k).all()


def test_stability_selection_finds_planted_markers_among_thousands():
    rng, label = np.random.default_rng(2), np.arange(60) % 2
    means = rng.normal(size=(60, 3000))
    means[:, [7, 1500, 2999]] += 1.5 * label[:, None]
    kept = select(means, label, label, 8, 0)
    assert len(kept) == 8
    assert {7, 1500, 2999} <= set(kept)


def test_the_detector_weighs_subjects_and_diagnoses_equally():
    rng, label = np.random.default_rng(3), (np.arange(40) < 8).astype(int)
    x = rng.normal(size=(40, 4)) + label[:, None]
    repeated = np.repeat(np.arange(40), rng.integers(1, 30, 40))
    once, often = (detector.fit(x[who], BySubject(who), label) for who in (np.arange(40), repeated))
    probability = detector.apply(once, x)
    np.testing.assert_allclose(detector.apply(often, x), probability, atol=0.02)
    assert probability[:8].mean() + probability[8:].mean() == pytest.approx(1, abs=0.03)


def test_products_find_an_interaction_without_forming_the_outer_product():
    rng, codes = np.random.default_rng(4), np.arange(200)
    x, other = rng.normal(size=(2, 200, 1000)).astype(np.float32)
    label = (x[:, 3] * other[:, 5] > 0).astype(int)
    sides = [Side(values, codes, label, 1000, 0) for values in (x, other)]
    tracemalloc.start()
    params = fusion.fit(Task(*sides, rng, 15, False), "InterFusion")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert params["products"][:, params["weights"].argmax()].tolist() == [3, 5]
    assert peak < x.nbytes * 1000 / 10
