import numpy as np
import pandas as pd
import pytest
import sklearn
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mcidash.api import Harmonizer, InputError
from mcidash.fitting import scaling
from mcidash.harmonize import HARMONIZERS
from samples import COVARIATES, markers_of, with_sites


def least_squares(x, design, new_x, new_design):
    """Residuals of a direct fit, put back at the training mean."""
    return new_x - LinearRegression().fit(design, x).predict(new_design) + np.mean(x, axis=0)


def gls(table, new, covariates=COVARIATES):
    fitted = Harmonizer("gls").fit(markers_of(table), covariates=table[covariates])
    return fitted.transform(markers_of(new), covariates=new[covariates])


def test_gls_equals_a_direct_least_squares_fit(table):
    design = pd.get_dummies(table[COVARIATES], drop_first=True, dtype=float)
    x = markers_of(table)
    expected = least_squares(x[:150], design[:150], x[150:], design[150:])
    np.testing.assert_allclose(gls(table[:150], table[150:]), expected, rtol=1e-6)


@given(st.integers(0, 2**32), st.integers(1, 4), st.integers(1, 5), st.integers(-20, 20))
def test_gls_equals_least_squares_in_any_units(seed, covariates, markers, power):
    rng = np.random.default_rng(seed)
    design = rng.normal(size=(40, covariates))
    x = design @ rng.normal(size=(covariates, markers)) + rng.normal(size=(40, markers))
    found = Harmonizer("gls").fit_transform(x * 10.0**power, covariates=design / 10.0**power)
    np.testing.assert_allclose(found / 10.0**power, least_squares(x, design, x, design), atol=1e-5)


def test_gls_is_unmoved_by_constant_and_collinear_covariates(table):
    def harmonized(covariates):
        return Harmonizer("gls").fit_transform(markers_of(table), covariates=covariates)

    padded = table[["age"]].assign(born=2020 - table.age, sex="F", wave=1)
    np.testing.assert_allclose(harmonized(padded), harmonized(table[["age"]]), rtol=1e-6)


@pytest.mark.parametrize("sex", ["X", None])
def test_gls_subtracts_nothing_for_a_blank_or_unseen_level(table, sex):
    new = table.head().assign(sex=sex)
    np.testing.assert_allclose(gls(table, new, ["sex"]), markers_of(new))


@given(arrays(float, (12, 3), elements=st.integers(-50, 50) | st.just(np.nan), fill=st.nothing()))
def test_imputing_and_scaling_equal_scikit_learns(x):
    x[:2] = [[-60], [60]]
    reference = make_pipeline(SimpleImputer(strategy="median"), StandardScaler()).fit(x[:8])
    found = scaling.apply(scaling.fit(x[:8]), x[8:])
    np.testing.assert_allclose(found, reference.transform(x[8:]), atol=1e-5)


def test_a_marker_that_training_saw_constant_or_blank_scores_zero():
    params = scaling.fit(np.array([[0.1, np.nan]] * 7))
    assert scaling.apply(params, np.array([[5.0, 5.0]])).tolist() == [[0, 0]]


@pytest.mark.parametrize("name", [*HARMONIZERS, "deep:sex"])
def test_harmonizers_keep_scikit_learns_habits(table, name):
    table = with_sites(table)
    x, y = markers_of(table), table.diagnosis
    extra = {"subjects": table.subject, "covariates": table[COVARIATES], "sites": table.site}
    x.loc[4, "mtld"] = np.nan
    original, harmonizer = x.copy(), Harmonizer(name, seed=3, device="cpu")
    with pytest.raises(NotFittedError):
        harmonizer.transform(x, **extra)
    assert harmonizer.fit(x, y, **extra) is harmonizer
    harmonized = harmonizer.transform(x, **extra)

    pd.testing.assert_frame_equal(x, original)
    pd.testing.assert_frame_equal(harmonized.isna(), x.isna())
    assert harmonizer.get_feature_names_out().tolist() == list(x)
    backwards = harmonizer.set_output(transform="pandas").transform(x[x.columns[::-1]], **extra)
    pd.testing.assert_frame_equal(backwards, harmonized)
    again = clone(harmonizer).fit(x.to_numpy(), y, **extra).transform(x.to_numpy(), **extra)
    np.testing.assert_allclose(again, harmonized, rtol=1e-6)


def test_covariates_in_an_array_of_objects_keep_their_kinds(table):
    covariates = table[COVARIATES].to_numpy()
    found = Harmonizer("gls").fit_transform(markers_of(table), covariates=covariates)
    pd.testing.assert_frame_equal(found, gls(table, table))


def test_a_refit_forgets_the_names_and_blanks_are_declared(table):
    x = markers_of(table)
    refitted = Harmonizer("none").fit(x).fit(x.to_numpy()[:, :2])
    assert refitted.get_feature_names_out().tolist() == ["x0", "x1"]
    assert sklearn.utils.get_tags(refitted).input_tags.allow_nan


def test_none_returns_its_input_exactly(table):
    x = markers_of(table).astype(float)
    pd.testing.assert_frame_equal(Harmonizer("none").fit_transform(x), x, check_exact=True)


def test_a_harmonizer_works_in_a_cross_validated_pipeline(table):
    x, y, covariates = markers_of(table), table.diagnosis, table[COVARIATES]
    folds = list(GroupKFold(3).split(x, groups=table.subject))
    with sklearn.config_context(enable_metadata_routing=True):
        model = make_pipeline(Harmonizer("gls"), StandardScaler(), LogisticRegression())
        found = cross_val_score(model, x, y, cv=folds, params={"covariates": covariates})
    for score, (train, test) in zip(found, folds, strict=True):
        known, new = table.iloc[train], table.iloc[test]
        model = make_pipeline(StandardScaler(), LogisticRegression())
        model.fit(gls(known, known), known.diagnosis)
        assert score == model.score(gls(known, new), new.diagnosis)


def test_wrong_input_names_the_cause(table):
    x, covariates = markers_of(table), table[COVARIATES]
    fitted = Harmonizer("gls").fit(x, covariates=covariates)
    with pytest.raises(InputError, match=r'Missing: "MLS"\. Unexpected: "mls"'):
        fitted.transform(x.rename(columns={"MLS": "mls"}), covariates=covariates)
    with pytest.raises(InputError, match='"sex" held text'):
        fitted.transform(x, covariates=covariates.assign(sex=1))
    with pytest.raises(InputError, match="one entry for each"):
        fitted.transform(x, covariates=covariates[:5])
    with pytest.raises(InputError, match="same order"):
        fitted.transform(x, covariates=covariates[::-1])
    with pytest.raises(InputError, match="must be numbers"):
        fitted.transform(x.assign(MLS="long"), covariates=covariates)
    with pytest.raises(InputError, match="no rows"):
        Harmonizer("none").fit(x[:0])
    with pytest.raises(InputError, match="needs at least one covariate"):
        Harmonizer("gls").fit(x)
    with pytest.raises(InputError, match="pass subjects="):
        Harmonizer("deep-paper").fit(x)
    with pytest.raises(InputError, match="needs y"):
        Harmonizer("mixed").fit(x, subjects=table.subject)
    with pytest.raises(InputError, match="Each subject needs one diagnosis"):
        Harmonizer("mixed").fit(x, table.index % 2, subjects=table.subject)
    with pytest.raises(InputError, match="pass subjects="):
        Harmonizer("mixed").fit(x, table.diagnosis, subjects=table.subject).transform(x)
