"""`deep` and `mixed`, on subjects that they never saw."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from benchmarks import identity
from mcidash import api
from mcidash.api import Harmonizer, evaluate
from mcidash.explain.confounds import explained
from mcidash.harmonize import targets
from mcidash.steps import Rows
from samples import cohort_of, markers_of, small_table


def subject_aucs(result):
    table = result.metrics().query("level == 'subject' and metric == 'auc'")
    return table.set_index("pipeline")["mean"]


def test_both_hide_unseen_subjects_at_paper_size_and_keep_the_diagnosis():
    cohort = cohort_of(api.simulate_cohort(seed=77))
    result = evaluate(cohort, identity.HARMONIZERS, splits=4, device="cpu")
    held = pd.Index(result.predictions.query("split == 0").row.unique())
    with threadpool_limits(1):
        raw, deep, mixed = (identity.probe(cohort, name, held, 0) for name in identity.HARMONIZERS)
    assert max(raw[:2]) > 0.9
    assert max(deep[:2]) < 0.6 * max(raw[:2])
    assert max(mixed[:2]) < 0.2 * max(raw[:2])
    assert deep[3] < 0.8
    assert mixed[3] < 0.4
    aucs = subject_aucs(result)
    assert aucs["deep+logistic"] == pytest.approx(aucs["none+logistic"], abs=0.02)


def planted(subjects, rows, markers, seed=0):
    """Ids, labels, noise, and an offset for each row's subject."""
    rng = np.random.default_rng(seed)
    who = np.repeat(np.arange(subjects), rows)
    return (
        who,
        who % 2,
        rng.normal(size=(len(who), markers)),
        rng.normal(size=(subjects, markers))[who],
    )


def test_deep_drops_the_largest_component_when_it_is_all_style():
    who, y, x, offsets = planted(60, 40, 20)
    style = offsets[who // 2 * 80, :1]  # shared by a subject of each diagnosis
    x[:, :4] = 2 * style + 0.5 * x[:, :4]
    deep = Harmonizer("deep", device="cpu").fit(x[:1600], y[:1600], subjects=who[:1600])
    assert deep.transform(x[1600:])[:, :4].var() < 0.05 * x[1600:, :4].var()


def test_the_adversary_hides_more_than_the_linear_code_it_starts_from():
    who, y, x, offsets = planted(60, 60, 20)
    # Subjects differ only in how much the main component varies, which no mean shows.
    x[:, :6] = 0.3 * x[:, :6] + x[:, 6:7] * np.exp(0.8 * offsets[:, :1])

    def spread_of_spreads(epochs):
        deep = Harmonizer("deep", options={"epochs": epochs}, device="cpu")
        new = deep.fit(x[:2400], y[:2400], subjects=who[:2400]).transform(x[2400:])
        return np.log(pd.Series(new[:, 0]).groupby(who[2400:]).std()).std()

    assert spread_of_spreads(40) < 0.8 * spread_of_spreads(1)


def test_deep_against_a_covariate_hides_it_and_little_else():
    who, y, x, _ = planted(80, 30, 20)
    sex = pd.DataFrame({"sex": np.where(who % 4 < 2, "F", "M")})
    x[:, :5] += 2 * (sex.to_numpy() == "F")
    deep = Harmonizer("deep:sex", device="cpu").fit(x[:1800], y[:1800], covariates=sex[:1800])
    new, values = deep.transform(x[1800:]), sex.sex[1800:].to_numpy(str)
    assert explained(new, who[1800:], values) < 0.1 * explained(x[1800:], who[1800:], values)
    assert np.mean((new - x[1800:])[:, 5:] ** 2) < 0.3


def test_more_strength_hides_more_and_changes_more():
    cohort = cohort_of(small_table(conversations=25, markers=30))
    result = evaluate(cohort, "deep", splits=2, device="cpu")
    curve = api.strength_curve(result)
    assert curve.strength.tolist() == [0, 0.1, 0.3, 0.5, 0.7, 0.9]
    assert curve.change[:5].is_monotonic_increasing
    assert curve.identified[1:5].is_monotonic_decreasing
    assert curve.auc[3] == pytest.approx(subject_aucs(result).item())


def test_deep_stays_bounded_however_long_it_trains(cohort):
    options = {name: {"epochs": 150} for name in ("deep", "deep-paper")}
    result = evaluate(cohort, list(options), splits=1, options=options, device="cpu")
    losses = api.training_losses(result)
    change = losses[losses.term == "change"].groupby("harmonizer").loss.max()
    assert change["deep"] < 1 < 10 < change["deep-paper"]
    assert losses.loss.min() >= 0


def test_covariates_are_binned_as_the_authors_did():
    years = np.array([*range(10, 26), np.nan])
    covariates = {"age": years, "Education years": years, "sex": years % 2}
    age, education, sex = targets.classes(Rows(years, years, covariates), list(covariates))
    assert np.bincount(age).tolist() == [1, 3, 3, 3, 3, 4]
    assert np.bincount(education).tolist() == [1, 5, 5, 6]
    assert np.bincount(sex).tolist() == [8, 8, 1]


@pytest.mark.parametrize("markers", [10, 400])
def test_mixed_recovers_planted_rows_without_their_offsets(markers):
    who, y, noise, offsets = planted(80, 30, markers)
    clean = noise + 3 * np.outer(y, np.arange(markers) < 5)
    x = clean + offsets
    mixed = Harmonizer("mixed").fit(x[:1800], y[:1800], subjects=who[:1800])
    new = mixed.transform(x[1800:], subjects=who[1800:])
    assert np.mean((new - clean[1800:]) ** 2) < 0.2
    scores = pd.Series(new[:, :5].sum(axis=1)).groupby(who[1800:]).mean()
    assert roc_auc_score(scores.index % 2, scores) > 0.95


@given(st.integers(0, 10**6), st.integers(1, 30), st.integers(1, 5))
def test_mixed_moves_all_of_a_subjects_rows_alike_in_any_order(seed, markers, rows):
    who, y, noise, offsets = planted(12, rows, markers, seed)
    x, order = noise + offsets, np.random.default_rng(seed).permutation(len(who))
    found = Harmonizer("mixed").fit_transform(x, y, subjects=who)
    assert np.ptp((found - x).reshape(12, rows, markers), axis=1).max() < 1e-5
    shuffled = Harmonizer("mixed").fit_transform(x[order], y[order], subjects=who[order])
    np.testing.assert_allclose(shuffled, found[order], atol=1e-2)


def test_mixed_hides_subjects_with_few_rows_among_many_markers():
    cohort = cohort_of(
        small_table(unimpaired=30, impaired=30, conversations=6, markers=400, effect=1.2)
    )
    result = evaluate(cohort, ["none", "mixed"], splits=8)
    held = pd.Index(result.predictions.query("split == 0").row.unique())
    raw, mixed = (identity.probe(cohort, name, held, 0) for name in ("none", "mixed"))
    assert max(mixed[:2]) < 0.4 < 0.9 < max(raw[:2])
    aucs = subject_aucs(result)
    assert aucs["mixed+logistic"] >= aucs["none+logistic"]


def test_mixed_leaves_most_of_a_single_row():
    who, y, noise, offsets = planted(200, 20, 10)
    x = noise + 0.4 * offsets
    mixed = Harmonizer("mixed").fit(x[:2000], y[:2000], subjects=who[:2000])
    single = slice(2000, None, 20)
    new = mixed.transform(x[single], subjects=who[single])
    assert new.std() > 0.7 * x[single].std()
    assert np.mean((new - noise[single]) ** 2) < np.mean((x - noise)[single] ** 2) * 1.5


def test_mixed_changes_nothing_when_everyone_has_one_row(table):
    table = table.drop_duplicates("subject")
    x = markers_of(table).astype(float)
    found = Harmonizer("mixed").fit_transform(x, table.diagnosis, subjects=table.subject)
    pd.testing.assert_frame_equal(found, x)


def test_mixed_does_not_separate_its_own_subjects_on_noise():
    aucs = []
    for seed in range(10):
        who, y, noise, offsets = planted(40, 5, 200, seed)
        x, mixed = noise + offsets, Harmonizer("mixed")
        outputs = mixed.fit_transform(x, y, subjects=who), mixed.transform(x, subjects=who)
        difference = x[y == 1].mean(axis=0) - x[y == 0].mean(axis=0)
        means = [(out @ difference).reshape(40, 5).mean(axis=1) for out in outputs]
        aucs.append([roc_auc_score(y[::5], mean) for mean in means])
    cross_fitted, own = np.mean(aucs, axis=0)
    assert 0.5 < cross_fitted < 0.8
    assert own > 0.99
