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

from mcidash import api
from mcidash.api import InputError, evaluate
from mcidash.classify import CLASSIFIERS
from mcidash.evaluate import evaluation, parallel
from mcidash.evaluate.evaluation import run_splits
from mcidash.evaluate.result import Result
from mcidash.evaluate.settings import plan
from mcidash.evaluate.splits import all_rows, held_out
from mcidash.harmonize import HARMONIZERS, deep
from mcidash.training.devices import available_devices
from samples import cohort_of, markers_of, small_table, with_sites

BRIEF = {name: {"epochs": 4} for name in ("deep", "deep-paper", "mlp", "logistic-paper")}
EVERY_HARMONIZER = [*HARMONIZERS, "deep:age,sex", "deep-paper:education"]


@pytest.fixture
def sited(table):
    return cohort_of(with_sites(table))


def everything(cohort, splits=2, **choices):
    choices |= {"presets": ["recommended", "covariates"], "device": "cpu", "options": BRIEF}
    return evaluate(cohort, EVERY_HARMONIZER, list(CLASSIFIERS), splits=splits, **choices)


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
    table = with_blanks(with_sites(table))
    cohort = cohort_of(table)
    held = held_out(cohort, 0, 0)
    table.loc[held, list(cohort.markers)] = cohort.markers[held].fillna(7).to_numpy()[::-1] * 50
    table.loc[held, ["age", "sex", "education", "site"]] = [200, "X", 0, "east"]
    before, after = everything(cohort, 4), everything(cohort_of(table), 4)

    # The other splits share split 0's stack, and do train on the altered subjects.
    old, new = parameters(before.fits[0]), parameters(after.fits[0])
    for key, value in old.items():
        if ":age" in key[0] or ":education" in key[0]:
            # The others gain a class and so leave the stack, which changes the rounding.
            np.testing.assert_allclose(new[key], value, atol=1e-4)
        else:
            np.testing.assert_array_equal(new[key], value)
    old, new = parameters(before.fits[1]), parameters(after.fits[1])
    changed = {step for step, name in old if not np.array_equal(old[step, name], new[step, name])}
    unchanged = set(before.fits[1].steps) - changed
    assert {step for step in unchanged if not step.endswith("elasticnet")} == {"harmonizer:none"}


def test_held_out_diagnoses_reach_no_prediction(sited):
    cohort = sited
    flipped = replace(cohort, label=cohort.label.mask(held_out(cohort, 0, 0), 1 - cohort.label))
    vars(flipped)["subject_labels"] = cohort.subject_labels  # keeps the split as it was
    before, after = (everything(c, 1).predictions for c in (cohort, flipped))
    assert (before.label != after.label).all()
    assert before.probability.tolist() == after.probability.tolist()


def test_recognizable_subjects_with_no_signal_score_chance():
    """Splitting by row would score these cohorts close to 1."""
    aucs = []
    for seed in range(16):
        table = small_table(unimpaired=20, impaired=20, markers=60, effect=0, style=3, seed=seed)
        result = evaluate(cohort_of(table), ["none", "mixed"], presets="recommended", splits=6)
        aucs.append(result.metrics().query("level == 'row' and metric == 'auc'")["mean"].tolist())
    np.testing.assert_allclose(np.mean(aucs, axis=0), 0.5, atol=0.08)


def test_a_held_out_subjects_probability_ignores_the_other_held_out_subjects(sited):
    result, rows = everything(sited, 1), all_rows(sited)
    fit, held = result.fits[0], held_out(sited, 0, 0)
    one = rows.subject == rows.subject[held][0]
    alone, among = (fit.predict(result.settings, fit.scale(rows.take(m))) for m in (one, held))
    for name, probability in alone.items():
        np.testing.assert_allclose(probability, among[name][one[held]], atol=1e-4, err_msg=name)


def test_the_paper_preset_has_every_row_of_its_table_three(cohort):
    targets = ["", ":age,sex,education", ":age", ":sex", ":education"]
    rows = {
        f"{h}+{c}" for h in ("none", "gls", "deep-paper", "deep") for c in ("logistic-paper", "mlp")
    }
    rows |= {f"{method}{target}+mlp" for method in ("deep", "deep-paper") for target in targets}
    result = evaluate(cohort, presets="paper", splits=1, options=BRIEF, device="cpu")
    assert set(result.predictions.pipeline) == rows
    assert result.predictions.groupby("pipeline").probability.sum().nunique() == len(rows)


def test_a_seed_reproduces_a_run_on_any_number_of_cores(sited, monkeypatch):
    cohort = sited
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
    predictions = everything(cohort_of(with_sites(small_table(**recipe)))).predictions
    assert predictions.pipeline.nunique() == len(EVERY_HARMONIZER) * len(CLASSIFIERS) + 3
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
        ({"harmonizers": ["glm"]}, 'no harmonizer "glm". Choose from "none", "deep"'),
        ({"harmonizers": ["gls:age"]}, 'no harmonizer "gls:age"'),
        ({"harmonizers": ["deep:height"]}, '"height" is not among them'),
        ({"harmonizers": ["combat"]}, "needs a column of sites"),
        ({"presets": ["all"]}, 'no preset "all"'),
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


def test_stacks_follow_the_device_and_the_memory_and_change_no_result(cohort, monkeypatch):
    options = {name: BRIEF[name] for name in ("deep", "mlp")}
    settings = plan(cohort, ["deep", "mixed"], ["mlp", "logistic"], splits=6, options=options)

    def run(device, finished=()):
        stacks, there = [], settings.model_copy(update={"device": device})
        run_splits(cohort, there, stacks.append, parallel.no_progress, finished)
        predictions = Result.from_stacks(cohort, settings, stacks).predictions
        return sorted(list(stack.fits) for stack in stacks), predictions

    stacks, expected = run("cpu")
    assert stacks == [[0, 1, 2], [3, 4, 5]]
    stacks, found = run("cpu:0")  # to torch the CPU, and to mcidash any other device
    assert stacks == [[0, 1, 2, 3, 4, 5]]
    pd.testing.assert_frame_equal(found, expected, atol=1e-5)
    assert run("cpu:0", finished={2, 3})[0] == [[0, 1], [4, 5]]
    monkeypatch.setattr(evaluation, "spare_bytes", lambda: 2 * evaluation._member_bytes(cohort))
    stacks, found = run("cpu")
    assert stacks == [[0, 1], [2, 3], [4, 5]]
    pd.testing.assert_frame_equal(found, expected, atol=1e-5)


def test_a_harmonizer_is_fitted_once_for_every_classifier_and_explanation(cohort, monkeypatch):
    def fit(stack, context, **options):
        fitted.extend([options["strength"]] * len(stack))
        return real(stack, context, **options)

    fitted, real = [], deep.fit
    monkeypatch.setattr(deep, "fit", fit)
    options = {"deep": {"epochs": 1}, "mlp": {"epochs": 1}}
    result = evaluate(cohort, "deep", ["mlp", "elasticnet"], splits=2, options=options)
    for explain in (api.permutation_importance, api.shap_values, api.strength_curve):
        explain(result)
    assert fitted.count(0.5) == 2


@pytest.mark.parametrize("device", ["cuda", "mps"])
def test_a_gpu_agrees_with_the_cpu_and_with_itself(cohort, device):
    if device not in available_devices():
        pytest.skip(f"There is no {device} device.")
    methods = ["none", "deep", "deep-paper"], ["mlp"]
    on_cpu, on_gpu, again = (
        evaluate(cohort, *methods, splits=8, device=name) for name in ("cpu", device, device)
    )
    assert on_gpu.settings.device == device
    pd.testing.assert_frame_equal(on_gpu.predictions, again.predictions, check_exact=True)
    gaps = (on_gpu.predictions.probability - on_cpu.predictions.probability).abs()
    typical = gaps.groupby(on_cpu.predictions.pipeline).median()
    assert typical["none+mlp"] < 1e-4
    assert typical["deep+mlp"] < 0.02
    assert typical["deep-paper+mlp"] < 0.02
