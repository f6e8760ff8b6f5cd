"""Comparisons, calibration, thresholds, the test against chance and the scorecard."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LinearRegression

from benchmarks.coverage import draw
from mcidash import api
from mcidash.api import InputError, evaluate
from mcidash.evaluate import comparisons
from mcidash.evaluate.decisions import Decisions
from mcidash.evaluate.splits import held_out, trained_on
from mcidash.explain.confounds import explained
from mcidash.figures.scorecard import verdict
from samples import cohort_of, markers_of, small_table, with_sites


def test_holm_equals_a_hand_calculation():
    found = comparisons.holm(np.array([0.01, 0.04, 0.03, 0.005, 0.9]))
    np.testing.assert_allclose(found, [0.04, 0.09, 0.09, 0.025, 0.9])


@given(st.lists(st.floats(0, 1), min_size=1, max_size=12))
def test_holm_rejects_what_the_step_down_rule_rejects(p):
    passed = np.sort(p) <= 0.05 / np.arange(len(p), 0, -1)
    assert (comparisons.holm(np.array(p)) <= 0.05).sum() == np.cumprod(passed).sum()


def test_a_difference_is_a_corrected_paired_t_test(result):
    subjects = result.predictions.groupby(["pipeline", "split", "subject"])[
        ["label", "probability"]
    ].mean()
    aucs = subjects.groupby(["pipeline", "split"]).apply(
        lambda s: sk.roc_auc_score(s.label, s.probability)
    )
    table = result.compare("none+mlp")
    assert (len(table), len(result.compare())) == (5, 15)
    for row in table.itertuples():
        gaps = aucs[row.pipeline] - aucs["none+mlp"]
        law = stats.t(
            11, gaps.mean(), np.sqrt(gaps.var() * (1 / 12 + 2 * 6 / 28) + (0.5 / 13) ** 2)
        )
        assert (row.low, row.high) == pytest.approx(np.clip(law.interval(0.95), -1, 1))
        assert row.p == pytest.approx(2 * min(law.cdf(0), law.sf(0)))


def test_the_sentences_follow_the_corrected_p_values(cohort):
    noise = np.tile([0.05, -0.05], 25)
    gaps = {"base": 0 * noise, "up": noise + 0.3, "down": noise - 0.3, "near": noise + 0.115}
    table = comparisons.compare(
        cohort, pd.DataFrame(gaps | {"same": 0 * noise}).rename_axis(columns="F1"), "base"
    )
    assert table.sentence[:2].tolist() == [
        "up is better than base in F1.",
        "down is worse than base in F1.",
    ]
    assert table.low[2] > 0  # significant alone, but not among four
    assert table.sentence[2:].str.startswith("With 28 subjects, we can't tell").all()


def test_one_split_settles_nothing(cohort):
    table = evaluate(cohort, ["none", "mixed"], splits=1).compare()
    assert (table.verdict.item(), table.p.isna().item()) == ("unclear", True)
    assert table.sentence.item().startswith("With so few splits")


def test_intervals_cover_the_truth_through_the_real_pipeline():
    population = cohort_of(small_table(unimpaired=900, impaired=900, conversations=3, effect=0.4))
    rng = np.random.default_rng(0)
    results = (evaluate(draw(population, (15, 15), rng), "none", splits=20) for _ in range(40))
    table = pd.concat(r.metrics().query("level == 'subject' and metric == 'auc'") for r in results)
    truth = table["mean"].mean()
    assert np.mean((table.low < truth) & (truth < table.high)) >= 0.9
    assert (table.high - table.low).mean() < 6 * table["mean"].std()


@pytest.mark.parametrize("level", ["row", "subject"])
def test_decisions_equal_scikit_learns_with_each_case_counted_once(result, level):
    cases = result.predictions.query("pipeline == 'gls+mlp'")
    if level == "subject":
        cases = cases.groupby(["split", "subject"], as_index=False)[["label", "probability"]].mean()
    y, risk = cases.label, cases.probability
    weight = 1 / cases.groupby(level).label.transform("size")
    counts = {"row": result.cohort.label, "subject": result.cohort.subject_labels}[level]
    weight *= np.bincount(counts)[y.astype(int)] / weight.groupby(y).transform("sum")
    scored = result.decisions("gls+mlp", level=level)
    assert scored.prevalence == pytest.approx(counts.mean())
    briers = [sk.brier_score_loss(s.label, s.probability) for _, s in cases.groupby("split")]
    assert scored.brier().brier.item() == pytest.approx(np.mean(briers))

    matrix = sk.confusion_matrix(y, risk > 0.3, sample_weight=weight, labels=[1, 0])
    np.testing.assert_allclose(scored.confusion(0.3).iloc[:, 1:], matrix)
    benefit = scored.net_benefit().set_index("threshold").net_benefit[0.3]
    assert benefit == pytest.approx((matrix[0, 0] - matrix[1, 0] * 3 / 7) / matrix.sum())

    rare = weight * np.where(y, 0.1 / weight[y == 1].sum(), 0.9 / weight[y == 0].sum())
    precision, recall, *_ = sk.precision_recall_fscore_support(y, risk > 0.3, sample_weight=rare)
    values = scored.predictive_values(0.3, prevalence=0.1)
    np.testing.assert_allclose(values.value, [*recall[::-1], *precision[::-1]])
    assert values.value.between(values.low, values.high).all()


def test_the_calibration_curve_equals_scikit_learns_and_covers_a_planted_one():
    rng = np.random.default_rng(0)
    risk = rng.random(3000)
    y = rng.random(3000) < risk**2
    curve = Decisions(
        np.zeros(3000), np.arange(3000), y, risk, np.ones(3000), np.bincount(y)
    ).calibration()
    observed, predicted = calibration_curve(y, risk, n_bins=10, strategy="quantile")
    np.testing.assert_allclose(curve[["observed", "predicted"]].T, [observed, predicted], atol=4e-3)
    assert (curve.predicted**2).between(curve.low, curve.high).sum() >= 8
    assert not curve.predicted[1:8].between(curve.low[1:8], curve.high[1:8]).any()


def test_wrong_requests_name_the_cause(result):
    for call, cause in (
        (lambda: result.compare("svm"), 'no pipeline "svm"'),
        (lambda: result.compare(metric="area"), '"area" is none of'),
        (lambda: result.decisions("svm"), "Choose a pipeline"),
        (lambda: result.decisions("none+mlp").confusion(50), "from 0 to 1"),
        (lambda: result.decisions("none+mlp").predictive_values(prevalence=15), "between 0 and 1"),
        (lambda: api.permutation_test(result, "svm"), 'no pipeline "svm"'),
        (lambda: api.strength_curve(result), 'harmonizer "deep"'),
    ):
        with pytest.raises(InputError, match=cause):
            call()


def test_the_permutation_test_finds_a_signal_and_not_its_absence():
    def test(effect, seed):
        table = small_table(conversations=3, effect=effect, style=1.5, seed=seed)
        result = evaluate(cohort_of(table), "none", splits=3)
        found = api.permutation_test(result, permutations=19).iloc[0]
        assert found.auc == pytest.approx(comparisons.scores(result.predictions).mean().item())
        return found

    assert test(4, 0).p == 1 / 20
    nulls = pd.DataFrame([test(0, seed) for seed in range(6)])
    assert nulls.null_mean.mean() == pytest.approx(0.5, abs=0.05)
    assert 0.25 < nulls.p.mean() < 0.75


@given(st.integers(0, 99), st.floats(0, 1))
def test_fewer_training_subjects_never_include_a_held_out_one(cohort, split, share):
    some, every = trained_on(cohort, 0, split, share), trained_on(cohort, 0, split)
    assert every.tolist() == (~held_out(cohort, 0, split)).tolist()
    assert not (some & ~every).any()
    assert cohort.subject[some].groupby(cohort.label).nunique().min() >= 3


def test_the_learning_curve_rises_to_the_runs_own_score():
    table = small_table(unimpaired=50, impaired=50, conversations=2, markers=30, effect=0.9)
    result = evaluate(cohort_of(table), splits=20)
    curve = api.learning_curve(result)
    assert curve.subjects.tolist() == [16, 32, 48, 64, 80]
    assert curve["mean"].iloc[-1] == pytest.approx(
        comparisons.scores(result.predictions).mean().item()
    )
    assert curve["mean"].iloc[0] < curve["mean"].iloc[-1] - 0.05


def test_variance_explained_is_adjusted_r_squared():
    rng = np.random.default_rng(0)
    age, x = rng.normal(size=(30, 1)), rng.normal(size=(30, 3))
    x += age
    adjusted = 1 - (1 - LinearRegression().fit(age, x).score(age, x)) * 29 / 28
    assert explained(x, np.arange(30), age[:, 0]) == pytest.approx(adjusted * 30 / 29)


def test_the_scorecard_shows_what_is_hidden_and_what_is_lost():
    table = with_sites(small_table(unimpaired=30, impaired=30, effect=1.5))
    result = evaluate(cohort_of(table), ["mixed", "combat", "deep-paper"], splits=6, device="cpu")
    card = api.scorecard(result).set_index("harmonizer")
    assert card.verdict.tolist() == ["", "keeps", "keeps", "distorts"]
    assert card.identified_unseen["mixed"] < 0.7 * card.identified_unseen["none"]
    assert card["explained_by:site"]["combat"] < 0.25 * card["explained_by:site"]["none"]
    before = evaluate(result.cohort, "none", splits=6).predictions
    assert card.auc_before["mixed"] == pytest.approx(comparisons.scores(before).mean().item())


def without_probes(result):
    """The scorecard, less its slowest part."""
    nobody = pd.DataFrame({"harmonizer": [], "subjects": [], "mean": [], "chance": []})
    return api.scorecard(result, identification=nobody)


def test_a_harmonizer_that_removes_the_signal_is_no_success():
    table = small_table(unimpaired=40, impaired=40, effect=2)
    # Each site recruited one diagnosis, but for a few subjects.
    table["site"] = ((table.diagnosis == "MCI") ^ table.subject.str.endswith("07")).map(str)
    table.loc[table.subject.str.endswith("11"), "site"] = "lone"
    cohort = cohort_of(table)
    assert "differ in their share of impaired subjects" in cohort.notes[1]
    assert 'a site with one subject: "lone"' in cohort.notes[2]
    card = without_probes(evaluate(cohort, ["none", "combat"], splits=12))
    assert card.verdict.iloc[-1] == "loses"
    assert "rather than from impairment" in verdict(card, "combat")
    noise = cohort_of(small_table(effect=0))
    assert without_probes(evaluate(noise, "mixed", splits=6)).verdict.iloc[-1] == "no signal"


def test_with_one_row_each_the_subject_harmonizers_change_nothing(table):
    result = evaluate(cohort_of(table.drop_duplicates("subject")), ["deep", "mixed"], splits=2)
    assert api.scorecard(result).verdict.tolist() == ["", "no effect", "no effect"]
    assert api.training_losses(result).empty


def test_skewed_markers_are_judged_against_what_erasing_them_would_change(table):
    x = markers_of(table)
    cohort = cohort_of(table.assign(**np.exp(2 * (x - x.mean()) / x.std())))
    card = without_probes(evaluate(cohort, "deep", splits=5, device="cpu")).iloc[-1]
    assert 1 < card.change < card.erasing
    assert card.verdict != "distorts"
