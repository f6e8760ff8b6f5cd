"""Each lesson's figures against an independent answer, and its message on an unseen draw."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mcidash.evaluate.evaluation import evaluate
from mcidash.evaluate.splits import held_out
from mcidash.harmonize import HARMONIZERS
from mcidash.teach import augmenting, harmonizing, population, sampling, speaking, splitting

SEED = 4711


def test_new_subjects_are_scored_as_scikit_learn_would():
    everyone = population.simulate(SEED, subjects=90, conversations=3, markers=8, effect=1, style=1)
    study, new = population.divide(everyone, 30)
    assert np.bincount(study.subject_labels).tolist() == [15, 15]
    assert not set(study.subject) & set(new.subject)

    training = study.take(~held_out(study, 0, 0))
    model = make_pipeline(StandardScaler(), LogisticRegression(tol=1e-8, max_iter=1000))
    expected = model.fit(training.markers, training.label).predict_proba(new.markers)[:, 1]
    found = population.predict(evaluate(study, ["none"], splits=1), new)["none+logistic"]
    np.testing.assert_allclose(found[0], expected, atol=1e-4)
    means = pd.DataFrame({"label": new.label, "score": expected}).groupby(new.subject).mean()
    truth = roc_auc_score(means.label, means.score)
    assert population.subject_auc(new, found) == pytest.approx(truth)


def test_splitting_by_row_inflates_the_auc_only_when_speakers_recur():
    many, one = splitting.run(30, SEED), splitting.run(1, SEED)
    assert many.reported["row"] > max(many.truth, many.reported["subject"]) + 0.1
    assert many.familiar == 1
    assert "overstates" in many.takeaway.finding
    tested = many.cohort.subject[many.tested["subject"]]
    assert tested.value_counts().tolist() == [30] * 8

    assert one.reported["row"] == one.reported["subject"]
    assert "nothing leaks" in one.takeaway.finding
    assert "not inflated" in replace(many, truth=0.99).takeaway.finding


def test_style_gives_away_the_speaker_and_hides_the_diagnosis():
    none, strong = speaking.run(0, SEED), speaking.run(2, SEED)
    assert none.chance == 1 / 20
    assert none.identified < 0.2
    assert strong.identified > 0.9
    assert strong.auc == pytest.approx(roc_auc_score(strong.cohort.subject_labels, strong.scores))
    assert strong.auc < none.auc - 0.15
    assert f"from {none.auc:.2f} to {strong.auc:.2f}" in strong.takeaway.finding
    assert "hardly" in replace(strong, auc=none.auc).takeaway.finding


@pytest.mark.parametrize("name", [n for n in HARMONIZERS if n not in ("none", "deep-paper")])
def test_a_harmonizer_hides_its_nuisance_and_keeps_the_diagnosis(name):
    lesson = harmonizing.run(name, 1, SEED)
    assert lesson.before.guessed > 0.85
    assert lesson.after.guessed < lesson.before.guessed - 0.2
    assert lesson.after.auc > lesson.before.auc - 0.12
    assert lesson.change < 2 * lesson.erasing
    assert lesson.takeaway.finding.endswith(("is left.", "still shows."))
    unmoved = replace(lesson, after=lesson.after._replace(guessed=lesson.before.guessed))
    assert "not clearly harder" in unmoved.takeaway.finding


def test_no_harmonizer_or_no_nuisance_earns_no_credit():
    lesson = harmonizing.run("none", 1, SEED)
    assert lesson.after[1:] == lesson.before[1:]
    assert "Nothing changes" in lesson.takeaway.finding
    assert "little trace of the site to remove" in harmonizing.run("combat", 0, SEED).takeaway[0]


def test_the_published_objective_collapses_as_training_goes_on():
    early, late = (harmonizing.run("deep-paper", epochs, SEED) for epochs in (1, 60))
    share = PCA(1).fit(late.after.x).explained_variance_ratio_[0]
    assert late.after.one_direction == pytest.approx(share, rel=1e-3)
    assert early.after.one_direction < 0.4 < 0.6 < share
    assert early.change < 2 < 20 < late.change
    assert late.history[-1] > 20 * late.history[0]
    assert "No blow-up" in early.takeaway.finding
    assert "blown up" in late.takeaway.finding


def test_each_study_has_its_own_auc_and_an_interval_of_the_known_width():
    rng = np.random.default_rng(SEED)
    unimpaired, impaired = rng.normal(size=(2, 3, 400))
    studies = sampling.intervals(unimpaired, impaired)
    labels = np.repeat([0, 1], 400)
    expected = [roc_auc_score(labels, scores) for scores in np.hstack([unimpaired, impaired])]
    np.testing.assert_allclose(studies.auc, expected)
    mann_whitney = np.sqrt(801 / (12 * 400 * 400))  # the AUC's standard error with no signal
    np.testing.assert_allclose(studies.high - studies.low, 2 * 1.96 * mann_whitney, rtol=0.03)


def test_more_test_subjects_narrow_the_intervals_around_the_same_truth():
    few, many = sampling.run(16, SEED), sampling.run(256, SEED)
    assert few.truth == many.truth == pytest.approx(many.studies.auc.mean(), abs=0.015)
    assert 2.5 < few.studies.auc.std() / many.studies.auc.std() < 6  # √(256 / 16)
    assert min(few.covers.mean(), many.covers.mean()) >= 0.85


def test_only_a_real_scan_adds_much_and_a_teacher_needs_a_shared_severity():
    shared, apart, noise = (
        augmenting.run(*controls, SEED) for controls in [(3, True), (3, False), (0, True)]
    )
    gains = shared.gains.mean()
    assert abs(gains.augmented) < 0.015 < gains.recommended < 0.1 < gains.ConFusion
    assert shared.takeaway.finding == "Really scanning the new subjects helps most."
    assert apart.takeaway.finding == "Only really scanning the new subjects helps."
    assert "does not help" in noise.takeaway.finding
    assert "Scanning each new subject costs" in noise.takeaway.evidence
    upset = replace(shared, aucs=shared.aucs.assign(recommended=1.0))
    assert "teacher helps most" in upset.takeaway.finding
