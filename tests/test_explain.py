import numpy as np
import pandas as pd
import pytest
from sklearn.inspection import permutation_importance as reference_importance
from sklearn.linear_model import LogisticRegression
from sklearn.manifold import trustworthiness
from sklearn.neighbors import NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale

from mcidash.api import evaluate, permutation_importance, subject_identification, tsne
from mcidash.cohort.demos import TRUE_MARKERS
from mcidash.explain import embedding, probes
from mcidash.steps import FitContext, Rows
from samples import cohort_of, markers_of, small_table


@pytest.mark.parametrize("seed", [21, 22])
def test_importance_finds_the_planted_markers(seed):
    table = small_table(unimpaired=60, impaired=60, markers=25, effect=0.7, style=0.3, seed=seed)
    result = evaluate(cohort_of(table), ["none", "gls"], ["logistic", "mlp"], splits=10)
    ranked = permutation_importance(result).query("level == 'row'").groupby("pipeline").head(5)
    # The noise is correlated, so a marker that cancels some of it can earn a place too.
    assert ranked.marker.isin(TRUE_MARKERS).groupby(ranked.pipeline).sum().min() >= 4


def test_importance_at_subject_level_finds_a_planted_marker_through_a_network():
    table = small_table(unimpaired=30, impaired=30, effect=0)
    table["mtld"] += 25 * (table.diagnosis == "MCI")
    result = evaluate(cohort_of(table), ["none", "deep-paper"], ["mlp"], splits=10)
    first = permutation_importance(result).groupby(["pipeline", "level"]).marker.first()
    assert first.tolist() == ["mtld"] * 4


def test_importance_equals_scikit_learns_over_many_shuffles(table, cohort):
    result = evaluate(cohort, "none", "logistic", splits=1)
    train, test = table.drop(result.predictions.row), table.loc[result.predictions.row]
    model = make_pipeline(StandardScaler(), LogisticRegression())
    model.fit(markers_of(train).to_numpy(), train.diagnosis == "MCI")
    expected = reference_importance(
        model,
        markers_of(test).to_numpy(),
        test.diagnosis == "MCI",
        scoring="roc_auc",
        n_repeats=100,
        random_state=0,
    )
    found = permutation_importance(result, repeats=2000).query("level == 'row'")
    gaps = found.set_index("marker")["mean"][list(cohort.markers)] - expected.importances_mean
    assert (gaps.abs() < 4 * expected.importances_std / np.sqrt(100)).all()
    assert expected.importances_mean.max() > 0.03


def test_the_linear_probe_identifies_as_well_as_scikit_learn():
    cohort = cohort_of(small_table(conversations=40, markers=30, style=0.6))
    rows = Rows(scale(cohort.markers), cohort.subject_codes, {})
    tested = np.arange(len(rows.x)) % 3 == 0
    train, test = rows.take(~tested), rows.take(tested)
    expected = LogisticRegression(max_iter=1000).fit(train.x, train.subject)
    context = FitContext([np.random.default_rng(0)])
    (found,) = probes.accuracies("logistic", [(train, test)], context)
    assert found == pytest.approx(expected.score(test.x, test.subject), abs=0.04)


def test_identification_follows_the_planted_style():
    def identify(style):
        table = small_table(conversations=30, effect=0, style=style)
        return subject_identification(evaluate(cohort_of(table), splits=5))

    distinct, alike = identify(5), identify(0)
    assert distinct.groupby("subjects")["count"].first().to_dict() == {"seen": 22, "unseen": 6}
    assert (distinct["mean"] > 0.9).all()
    assert (alike["mean"] < alike.chance + 0.05).all()


def test_identification_shows_how_far_the_markers_moved(result):
    change = subject_identification(result).groupby("harmonizer").change.max()
    assert change["none"] == 0
    assert 0 < change["gls"] < 1 < change["deep-paper"]


def test_one_conversation_each_leaves_nobody_to_identify():
    result = evaluate(cohort_of(small_table(conversations=1).drop_duplicates("subject")), splits=2)
    assert subject_identification(result).empty


def test_tsne_keeps_neighbours_together_and_repeats():
    cohort = cohort_of(small_table(conversations=15, markers=20, style=3))
    result = evaluate(cohort, ["gls"], splits=1)
    points = tsne(result, subjects=10)
    pd.testing.assert_frame_equal(tsne(result, subjects=10), points)
    before, after = (points[points.harmonizer == name] for name in ("none", "gls"))
    assert before.row.tolist() == after.row.tolist()
    assert not np.allclose(before.x, after.x)
    assert set(before.row[before.held_out]) == set(before.row) & set(result.predictions.row)

    who = cohort.subject[before.row].to_numpy()
    assert len(set(who)) == 10
    assert trustworthiness(scale(cohort.markers.loc[before.row]), before[["x", "y"]]) > 0.95
    nearest = NearestNeighbors(n_neighbors=1).fit(before[["x", "y"]]).kneighbors()[1][:, 0]
    assert np.mean(who[nearest] == who) > 0.95


@pytest.mark.parametrize("markers", [1, 3])
def test_tsne_copes_with_four_distinct_rows(table, markers):
    x = {f"m{i}": table.index % 4 * (i + 1.0) for i in range(markers)}
    table = table.drop(columns=list(markers_of(table))).assign(**x)
    points = tsne(evaluate(cohort_of(table), splits=1))
    assert len(points) == len(table)
    assert np.isfinite(points[["x", "y"]]).all(axis=None)


def test_tsne_samples_a_large_cohort(result, monkeypatch):
    monkeypatch.setattr(embedding, "MAX_ROWS", 50)
    assert tsne(result).groupby("harmonizer").row.nunique().tolist() == [50] * 3
