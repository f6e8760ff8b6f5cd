"""Cohorts of awkward shapes get the right answer, and what should not matter does not.

t-SNE of four distinct rows is in test_explain.py.
"""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mcidash.api import InputError, evaluate
from mcidash.classify import logistic
from mcidash.cohort.demos import DEMOS
from mcidash.evaluate.splits import held_out
from samples import FLAGS, cohort_of, markers_of, run, small_table

TABLE = small_table()
MARKERS = list(markers_of(TABLE))
HELD = held_out(cohort_of(TABLE), 0, 0)
FIRST_HELD = TABLE.subject == TABLE.subject[HELD].iloc[0]
FIRST_TRAINED = TABLE.subject == TABLE.subject[~HELD].iloc[0]


def probabilities(
    table, harmonizers=("gls", "mixed"), presets=("recommended", "covariates"), **roles
):
    """Of the first split, by row and pipeline."""
    cohort = cohort_of(table, **roles)
    found = evaluate(cohort, harmonizers, "logistic", presets=presets, splits=1).predictions
    return found.pivot(index="row", columns="pipeline", values="probability")


def by_scikit_learn(table, held, covariates=()):
    """Least squares and logistic regression. A blank or unseen category counts as average."""
    x, trained = markers_of(table).drop(columns="months", errors="ignore"), table.index.drop(held)
    x = x.loc[:, x.loc[trained].nunique() > 1]
    if covariates:
        design = pd.get_dummies(table[list(covariates)], dtype=float)
        sexes = design.filter(like="sex_").columns
        known = table.sex.isin(table.sex[trained].dropna())
        design.loc[~known, sexes] = design.loc[trained][known[trained]][sexes].mean().to_numpy()
        x = (x - x.loc[trained].mean()) / x.loc[trained].std(ddof=0)
        x = x - LinearRegression().fit(design.loc[trained], x.loc[trained]).predict(design)
    scaler = StandardScaler(with_mean=not covariates, with_std=not covariates)
    model = make_pipeline(scaler, LogisticRegression(tol=1e-10, max_iter=10_000))
    model.fit(x.loc[trained], table.diagnosis[trained] == "MCI")
    return model.predict_proba(x.loc[held])[:, 1]


SHAPES = {
    "a level only in test subjects": TABLE.assign(sex=TABLE.sex.mask(FIRST_HELD, "X")),
    "all female": TABLE.assign(sex="F"),
    "collinear covariates": TABLE.assign(months=12 * TABLE.age + TABLE.education),
    "a blank sex": TABLE.assign(sex=TABLE.sex.mask(FIRST_HELD | FIRST_TRAINED)),
    "a single marker": TABLE.drop(columns=MARKERS[1:]),
    "a marker constant in training": TABLE.assign(mtld=TABLE.mtld.where(HELD, 0.1)),
    "subjects with one row": TABLE[
        ~((FIRST_HELD | FIRST_TRAINED) & TABLE.subject.duplicated())
    ].reset_index(drop=True),
    "1e-20 beside 1e6": TABLE.assign(mtld=TABLE.mtld * 1e-22, MLS=TABLE.MLS + 1e6),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_an_awkward_shape_gives_scikit_learns_answer(shape):
    table = SHAPES[shape]
    covariates = list(table.filter(["age", "sex", "education", "months"]))
    found = probabilities(table, ["none", "gls", "mixed"], covariates=covariates)
    assert found.stack().between(0, 1).all()
    for name, used in (("none+logistic", ()), ("gls+logistic", covariates)):
        np.testing.assert_allclose(
            found[name], by_scikit_learn(table, found.index, used), atol=2e-3
        )


@pytest.mark.parametrize(
    ("shape", "table", "covariates"),
    [
        ("all female", TABLE.drop(columns="sex"), ["age", "education"]),
        ("a marker constant in training", TABLE.drop(columns="mtld"), ["age", "sex", "education"]),
        ("1e-20 beside 1e6", TABLE, ["age", "sex", "education"]),
    ],
    ids=["all female", "constant", "units"],
)
def test_what_holds_no_information_changes_no_pipeline(shape, table, covariates):
    expected = probabilities(table, covariates=covariates)
    pd.testing.assert_frame_equal(probabilities(SHAPES[shape]), expected, atol=2e-3)


@pytest.fixture(scope="module")
def usual():
    return probabilities(TABLE)


@settings(max_examples=5)
@given(st.integers(0, 2**16), st.integers(-20, 20), st.sampled_from(MARKERS))
def test_order_names_and_units_change_no_probability(usual, seed, power, marker):
    """Splits are drawn over the sorted ids, so the new ids keep their order."""
    rng = np.random.default_rng(seed)
    names = dict(
        zip(TABLE.subject.unique(), np.sort(rng.choice(9000, 28, False)) + 1000, strict=True)
    )
    table = TABLE.assign(subject=TABLE.subject.map(names), **{marker: TABLE[marker] * 10.0**power})
    table = table.sample(frac=1, random_state=rng).sample(frac=1, axis=1, random_state=rng)
    found = probabilities(table)
    found = found.set_axis(table.index[found.index].rename("row")).sort_index()
    pd.testing.assert_frame_equal(found, usual, atol=1e-3)


@settings(max_examples=10)
@given(st.integers(0, 2**16))
def test_order_and_names_do_not_change_what_is_set_aside(seed):
    rng = np.random.default_rng(seed)
    table = TABLE.assign(n=TABLE.index, copy=(TABLE.diagnosis == "MCI") * 1)
    table.loc[200, MARKERS] = table.loc[0, MARKERS]
    names = dict(zip(TABLE.subject.unique(), rng.choice(10**6, 28, False), strict=True))
    table = table.assign(subject=table.subject.map(names))
    table = table.sample(frac=1, random_state=rng).sample(frac=1, axis=1, random_state=rng)
    cohort = cohort_of(table)
    assert set(cohort.markers) == set(MARKERS)
    assert set(TABLE.index) - set(table.index[cohort.label.index]) == {0, 200}


def test_one_corrected_cell_of_a_large_table_is_never_answered_with_the_old_run(tmp_path, capsys):
    table, path = pd.read_csv(DEMOS[1].path), tmp_path / "table.parquet"
    command = [
        "evaluate",
        path,
        *FLAGS,
        "--classifier",
        "logistic",
        "--splits",
        1,
        "--out",
        tmp_path / "out",
    ]
    table.to_parquet(path)
    assert run(*command) == 0
    before = pd.read_csv(tmp_path / "out/predictions.csv").set_index("row").probability
    table.loc[before.index[77], "mtld"] += 20
    table.to_parquet(path)
    assert run(*command) == 2
    assert "already holds other results" in capsys.readouterr().err
    assert run(*command, "--overwrite") == 0
    after = pd.read_csv(tmp_path / "out/predictions.csv").set_index("row").probability
    assert before.index[(after - before).abs() > 1e-6].tolist() == [before.index[77]]


def test_diverged_training_is_reported_and_not_scored(cohort, monkeypatch):
    fit = logistic.fit

    def diverged(*arguments, **options):
        return [{k: v * np.nan for k, v in params.items()} for params in fit(*arguments, **options)]

    monkeypatch.setattr(logistic, "fit", diverged)
    with pytest.raises(InputError, match="training diverged"):
        evaluate(cohort, "none", "logistic", splits=1)
