import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as sk

from mcidash.api import InputError, evaluate
from mcidash.cohort.bands import groups, parse_cuts
from mcidash.evaluate import intervals, metrics, subgroups
from mcidash.evaluate.units import by_level
from mcidash.figures.subgroups import subgroup_table
from samples import cohort_of


def scikit_learn(rows, level):
    """The five metrics of one split, NaN where a class that they need is absent."""
    rows = rows.assign(vote=rows.probability > 0.5)
    if level == "subject":
        rows = rows.groupby("subject")[["label", "probability", "vote"]].mean()
    y, called, classes = rows.label == 1, rows.vote > 0.5, set(rows.label)
    return {
        "auc": sk.roc_auc_score(y, rows.probability) if len(classes) == 2 else np.nan,
        "f1": sk.f1_score(y, called) if 1 in classes else np.nan,
        "accuracy": sk.accuracy_score(y, called),
        "sensitivity": sk.recall_score(y, called) if 1 in classes else np.nan,
        "specificity": sk.recall_score(~y, ~called) if 0 in classes else np.nan,
    }


def by_split(predictions, level):
    return pd.DataFrame([scikit_learn(rows, level) for _, rows in predictions.groupby("split")])


def test_metrics_equal_scikit_learns_with_corrected_intervals(result):
    summary = result.metrics()
    assert len(summary) == 6 * 2 * 5
    for (pipeline, level), found in summary.groupby(["pipeline", "level"]):
        scores = by_split(result.predictions[result.predictions.pipeline == pipeline], level)
        mean, t = scores.mean(), stats.t.ppf(0.975, 11)
        drift = 1 + 3 * min(scores.sensitivity.corr(scores.specificity), 0) ** 2
        share = 6 / 28 * np.array([1, drift, 1, drift, drift])  # 6 of the 28 are held out
        size = mean * (1 - mean) / (scores.var() * (1 / 12 + 2 * share))
        held = result.predictions.groupby("subject").label.first()
        size = np.minimum(size, [np.inf, len(held), len(held), held.sum(), (1 - held).sum()])
        # Wilson's bounds are the shares p with (mean − p)² = t² p (1 − p) / size.
        bounds = [
            np.sort(np.roots([1 + k, -2 * m - k, m**2]))
            for m, k in zip(mean, t**2 / size, strict=True)
        ]
        expected = np.column_stack([mean, scores.std(), bounds])
        found = found.set_index("metric").loc[scores.columns, ["mean", "sd", "low", "high"]]
        np.testing.assert_allclose(found, expected, atol=1e-12)


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 8)), min_size=1, max_size=30))
def test_metrics_equal_scikit_learns_with_ties_and_absent_classes(cells):
    rows = pd.DataFrame(cells, columns=["subject", "eighths"]).assign(pipeline="p", split=0)
    rows = rows.assign(label=rows.subject % 2, probability=rows.eighths / 8)
    for _, level, units in by_level(rows):
        found = metrics.tallies(units).per_split().iloc[0].to_dict()
        assert found == pytest.approx(scikit_learn(rows, level), nan_ok=True)
    if rows.label.nunique() == 2:
        auc = metrics.auc(rows.label.to_numpy() == 1, rows.probability.to_numpy())
        assert auc == pytest.approx(sk.roc_auc_score(rows.label, rows.probability))


def test_a_perfect_score_is_not_certain(table):
    table["mtld"] += 1000 * (table.diagnosis == "MCI")
    summary = evaluate(cohort_of(table), splits=60).metrics().set_index(["level", "metric"])
    found = summary.loc[[("subject", "sensitivity")], ["mean", "low", "high"]].iloc[0].tolist()
    assert found == pytest.approx([1, 13 / (13 + stats.t.ppf(0.975, 59) ** 2), 1])


def test_a_subjects_class_is_the_vote_and_their_score_the_mean():
    rows = pd.DataFrame({"probability": [0.51, 0.52, 0.02], "subject": "a", "label": 1})
    *_, (_, level, subjects) = by_level(rows.assign(pipeline="p", split=0))
    assert (level, subjects.called.item()) == ("subject", True)
    assert subjects.score.item() == pytest.approx(0.35)


def test_the_area_under_the_mean_roc_curve_is_the_mean_auc(result):
    aucs = result.metrics().query("metric == 'auc'").set_index(["pipeline", "level"])["mean"]
    for key, curve in result.roc().groupby(["pipeline", "level"]):
        area = sk.auc(curve.false_positive_rate, curve.sensitivity)
        assert area == pytest.approx(aucs[key], abs=0.004)


@pytest.mark.parametrize(("by", "cuts"), [("sex", None), ("age", [80, 85])])
def test_subgroup_metrics_equal_scikit_learns(result, table, by, cuts):
    named = table.sex
    if cuts:
        bands = [table.age < 80, table.age < 85]
        named = pd.Series(np.select(bands, ["Under 80", "80 to under 85"], "85 and over"))
    rows = result.predictions.query("pipeline == 'gls+logistic'")
    summary = result.subgroups(by, cuts).query("pipeline == 'gls+logistic'")
    assert set(summary.group) == set(named)
    for (group, level), found in summary.groupby(["group", "level"]):
        members = rows[named[rows.row].to_numpy() == group]
        scores, found = by_split(members, level), found.set_index("metric")
        expected = pd.DataFrame(
            {"mean": scores.mean(), "sd": scores.std(), "splits": scores.count()}
        )
        ill, well = (members[members.label == label].subject.nunique() for label in (1, 0))
        too_few = np.array([min(ill, well), ill, ill + well, ill, well]) < 5
        expected.loc[too_few, ["mean", "sd"]] = np.nan
        pd.testing.assert_frame_equal(found[list(expected)], expected, check_names=False)
        assert set(found.impaired) == {members.query("label == 1").subject.nunique()}
        assert set(found.unimpaired) == {members.query("label == 0").subject.nunique()}


def test_the_jackknife_equals_really_leaving_each_subject_out(result):
    rows = result.predictions.query("pipeline == 'none+logistic' and split < 3")
    for _, level, units in by_level(rows):
        cells = metrics.tallies(units)
        scores = cells.per_split()
        found = subgroups._without_each_subject(
            cells, scores.mean().to_numpy(), scores.count().to_numpy()
        )
        expected = [by_split(rows[rows.subject != s], level).mean() for s in rows.subject.unique()]
        np.testing.assert_allclose(found, expected)


def test_subgroup_intervals_cover_a_planted_share():
    outcomes = np.random.default_rng(0).random((15, 4000)) < 0.8
    without_each = (outcomes.sum(axis=0) - outcomes) / 14
    low, high = intervals.over_subjects(
        outcomes.mean(axis=0), without_each, np.full(4000, 15), 15, 0
    )
    assert 0.93 < np.mean((low < 0.8) & (high > 0.8)) < 0.995


def test_a_group_with_one_class_or_few_subjects_gets_no_auc_interval(result, table):
    oldest = result.subgroups("age", [table.age.max()])
    oldest = oldest[oldest.group.str.endswith("and over") & (oldest.metric == "auc")]
    assert len(oldest) == 12
    assert oldest.low.isna().all()
    groups = result.subgroups("age", [table.age.max()]).query("level == 'row'")
    shown = subgroup_table(result.cohort, result.settings.pipelines[:1], groups)
    assert shown.AUC[shown.Group.str.contains("and over")].item() == "too few to judge"


def test_bands_start_at_their_cut_and_blanks_are_a_group():
    age = pd.Series([79.9, 80, 85, np.nan], name="age")
    found = groups(age, pd.Series(list("abcd")), parse_cuts("85; 80"))
    assert found.tolist() == ["Under 80", "80 to under 85", "85 and over", "Not recorded"]
    with pytest.raises(InputError, match='"eighty": give numbers'):
        parse_cuts("75, eighty")
