"""Splits, leakage, seeds, and whole pipelines against scikit-learn's."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mcidash.api import InputError, evaluate
from mcidash.classify import CLASSIFIERS
from mcidash.evaluate import parallel
from mcidash.evaluate.splits import held_out
from mcidash.harmonize import HARMONIZERS
from mcidash.training.devices import available_devices
from samples import cohort_of, markers_of, small_table

BRIEF = {name: {"epochs": 4} for name in ("deep-paper", "mlp", "logistic-paper")}


def everything(cohort, splits=2, **choices):
    methods = list(HARMONIZERS), list(CLASSIFIERS)
    return evaluate(cohort, *methods, splits=splits, device="cpu", options=BRIEF, **choices)


def with_blanks(table):
    x = markers_of(table)
    return table.assign(**x.mask(np.random.default_rng(0).random(x.shape) < 0.1))


def parameters(fit):
    return {(step, name): v for step, params in fit.steps.items() for name, v in params.items()}


@given(st.integers(4, 30), st.integers(4, 30), st.integers(0, 2**32), st.integers(0, 99))
def test_a_split_holds_out_a_fifth_of_each_diagnosis_whole(unimpaired, impaired, seed, split):
    table = small_table(unimpaired=unimpaired, impaired=impaired, conversations=3)
    held = held_out(cohort_of(table, covariates=[], exclude=["age", "education"]), seed, split)
    assert not set(table.subject[held]) & set(table.subject[~held])
    sizes = table[held].groupby("diagnosis").subject.nunique()
    assert sizes.to_dict() == {"MCI": np.ceil(impaired / 5), "NL": np.ceil(unimpaired / 5)}


def test_splits_do_not_depend_on_the_order_of_rows(table, cohort):
    shuffled = cohort_of(table.sample(frac=1, random_state=0))
    chosen = [set(c.subject[held_out(c, 0, 3)]) for c in (cohort, shuffled)]
    assert chosen[0] == chosen[1]


def test_every_pipeline_is_scored_on_the_same_rows(result, table):
    predictions = result.predictions
    assert list(predictions) == ["pipeline", "split", "row", "subject", "label", "probability"]
    scored = predictions.groupby(["pipeline", "split"]).row.agg(tuple)
    assert len(scored) == 6 * 12
    assert (scored.groupby("split").nunique() == 1).all()
    assert scored.nunique() == 12
    source = table.iloc[predictions.row]
    assert predictions.subject.tolist() == source.subject.tolist()
    assert predictions.label.tolist() == (source.diagnosis == "MCI").tolist()


def test_altering_held_out_subjects_changes_no_fitted_parameter(table):
    table = with_blanks(table)
    cohort = cohort_of(table)
    held = held_out(cohort, 0, 0)
    table.loc[held, list(cohort.markers)] = cohort.markers[held].fillna(7).to_numpy()[::-1] * 50
    table.loc[held, ["age", "sex", "education"]] = [200, "X", 0]
    before, after = everything(cohort, 4), everything(cohort_of(table), 4)

    # The other splits share split 0's stack, and do train on the altered subjects.
    np.testing.assert_equal(parameters(after.fits[0]), parameters(before.fits[0]))
    old, new = parameters(before.fits[1]), parameters(after.fits[1])
    changed = {step for step, name in old if not np.array_equal(old[step, name], new[step, name])}
    assert changed == set(before.fits[1].steps) - {"harmonizer:none"}


def test_held_out_diagnoses_reach_no_prediction(cohort):
    flipped = replace(cohort, label=cohort.label.mask(held_out(cohort, 0, 0), 1 - cohort.label))
    vars(flipped)["subject_labels"] = cohort.subject_labels  # keeps the split as it was
    before, after = (everything(c, 1).predictions for c in (cohort, flipped))
    assert (before.label != after.label).all()
    assert before.probability.tolist() == after.probability.tolist()


def test_recognizable_subjects_with_no_signal_score_chance():
    """Splitting by row would score these cohorts close to 1."""
    aucs = []
    for seed in range(8):
        table = small_table(unimpaired=20, impaired=20, markers=60, effect=0, style=3, seed=seed)
        metrics = evaluate(cohort_of(table), "none", "logistic", splits=10).metrics()
        aucs.append(metrics.query("level == 'row' and metric == 'auc'")["mean"].item())
    assert np.mean(aucs) == pytest.approx(0.5, abs=0.1)


def test_a_seed_reproduces_a_run_on_any_number_of_cores(cohort, monkeypatch):
    first = everything(cohort, 4, seed=5).predictions
    monkeypatch.setattr(parallel, "cores", lambda: 1)
    pd.testing.assert_frame_equal(
        everything(cohort, 4, seed=5).predictions, first, check_exact=True
    )
    assert everything(cohort, 4, seed=6).predictions.row.tolist() != first.row.tolist()


def test_a_pipeline_does_not_depend_on_what_else_is_in_the_run(cohort, result):
    alone = evaluate(cohort, ["gls"], ["mlp"], splits=3, device="cpu").predictions
    among = result.predictions.query("pipeline == 'gls+mlp' and split < 3")
    np.testing.assert_allclose(alone.probability, among.probability, atol=1e-3)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("logistic", {}),
        ("logistic", {"strength": 30}),
        ("elasticnet", {}),
        ("elasticnet", {"strength": 2, "l1_ratio": 1}),
    ],
)
def test_linear_pipelines_equal_scikit_learns(table, name, options):
    table = with_blanks(table)
    result = evaluate(cohort_of(table), "none", name, splits=3, options={name: options})
    for _, part in result.predictions.groupby("split"):
        train, test = table.drop(part.row), table.loc[part.row]
        c, ratio = 1 / options.get("strength", 1), 0
        if name == "elasticnet":
            c, ratio = c * train.subject.nunique() / len(train), options.get("l1_ratio", 0.5)
        classifier = LogisticRegression(
            C=c, l1_ratio=ratio, solver="saga", tol=1e-10, max_iter=10**5, random_state=0
        )
        model = make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), classifier)
        model.fit(markers_of(train), train.diagnosis == "MCI")
        expected = model.predict_proba(markers_of(test))[:, 1]
        np.testing.assert_allclose(part.probability, expected, atol=1e-4)


@pytest.mark.parametrize(
    "recipe",
    [
        {"markers": 1},
        {"markers": 600, "conversations": 2},
        {"conversations": 1},
        {"unimpaired": 4, "impaired": 4, "conversations": 1},
    ],
    ids=str,
)
def test_odd_shapes_run_through_every_pipeline(recipe):
    predictions = everything(cohort_of(small_table(**recipe))).predictions
    assert predictions.pipeline.nunique() == len(HARMONIZERS) * len(CLASSIFIERS)
    assert predictions.probability.between(0, 1).all()


def test_choosing_nothing_runs_the_recommended_pipeline(cohort):
    assert set(evaluate(cohort, splits=2).predictions.pipeline) == {"recommended"}


@pytest.mark.parametrize("splits", [1, 2, 3, 13])
def test_a_large_cohort_shows_one_split_first_and_gets_each_once(splits):
    calls = []
    cohort = cohort_of(small_table(conversations=200))
    result = evaluate(cohort, splits=splits, progress=lambda done, _: calls.append(done))
    assert list(result.fits) == list(range(splits))
    assert not result.predictions.duplicated(["split", "row"]).any()
    assert min(np.diff(calls)) == 1


def test_progress_is_reported_and_can_cancel(cohort):
    calls = []
    evaluate(cohort, splits=60, progress=lambda *call: calls.append(call))
    assert (calls[0], calls[-1]) == ((0, 60), (60, 60))
    assert calls == sorted(set(calls))

    def cancel(done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        evaluate(cohort, splits=10_000, progress=cancel)


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"harmonizers": ["glm"]}, 'no harmonizer "glm". Choose from "none", "gls"'),
        ({"classifiers": ["svm"]}, 'no classifier "svm"'),
        ({"splits": 0}, "a whole number from 1"),
        ({"device": "tpu"}, 'no device "tpu"'),
        ({"options": {"mlp": {"epochs": 1}}}, "this run does not use"),
        ({"classifiers": ["mlp"], "options": {"mlp": {"epoch": 1}}}, 'no option "epoch"'),
        ({"classifiers": ["mlp"], "options": {"mlp": {"epochs": 1.5}}}, "a whole number"),
    ],
)
def test_a_wrong_request_names_the_cause(cohort, choices, cause):
    with pytest.raises(InputError, match=cause):
        evaluate(cohort, **choices)


@pytest.mark.parametrize("device", ["cuda", "mps"])
def test_a_gpu_agrees_with_the_cpu_and_with_itself(cohort, device):
    if device not in available_devices():
        pytest.skip(f"There is no {device} device.")
    methods = ["none", "deep-paper"], ["mlp"]
    on_cpu, on_gpu, again = (
        evaluate(cohort, *methods, splits=8, device=name) for name in ("cpu", device, device)
    )
    assert on_gpu.settings.device == device
    pd.testing.assert_frame_equal(on_gpu.predictions, again.predictions, check_exact=True)
    gaps = (on_gpu.predictions.probability - on_cpu.predictions.probability).abs()
    typical = gaps.groupby(on_cpu.predictions.pipeline).median()
    assert typical["none+mlp"] < 1e-4
    assert typical["deep-paper+mlp"] < 0.02
