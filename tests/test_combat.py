import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mcidash.api import Harmonizer
from samples import markers_of, neurocombat, small_table, with_sites


@settings(max_examples=10)
@given(st.integers(0, 10**6), st.integers(3, 30), st.sampled_from([[], ["age", "sex"]]))
def test_combat_agrees_with_neurocombat(seed, markers, names):
    table = with_sites(small_table(markers=markers, conversations=2, seed=seed))
    x, covariates = markers_of(table), table[names]
    found = Harmonizer("combat").fit_transform(x, covariates=covariates, sites=table.site)
    np.testing.assert_allclose(
        (found - neurocombat(x, covariates, table.site)) / x.std(), 0, atol=2e-3
    )


def test_new_rows_lose_their_sites_effect_and_keep_their_ages():
    rng = np.random.default_rng(0)
    site = rng.integers(2, size=4000)
    age = pd.DataFrame({"age": rng.normal(size=4000) + site})  # the second site is older
    truth = 2 * age.to_numpy() + (noise := rng.normal(size=(4000, 6)))
    x = truth + site[:, None] * (np.arange(6) + noise)
    combat = Harmonizer("combat").fit(x[:2000], covariates=age[:2000], sites=site[:2000])
    rest = (
        combat.transform(x[2000:], covariates=age[2000:], sites=site[2000:])
        - 2 * age[2000:].to_numpy()
    )
    first, second = rest[site[2000:] == 0], rest[site[2000:] == 1]
    np.testing.assert_allclose(first.mean(axis=0), second.mean(axis=0), atol=0.3)
    np.testing.assert_allclose(first.std(axis=0), second.std(axis=0), rtol=0.15)


@pytest.mark.parametrize("site", ["east", None, "lonely"])
def test_an_unseen_blank_or_one_subject_site_is_left_as_it_is(table, site):
    table = with_sites(table)
    x = markers_of(table)
    sites = table.site.mask(table.subject == table.subject[0], "lonely")
    combat = Harmonizer("combat").fit(x, subjects=table.subject, sites=sites)
    pd.testing.assert_frame_equal(combat.transform(x, sites=[site] * len(x)), x)


@pytest.mark.parametrize("sites", ["one", None])
def test_with_no_sites_to_compare_nothing_changes(table, sites):
    x = markers_of(table).astype(float)
    found = Harmonizer("combat").fit_transform(x, covariates=table[["age"]], sites=[sites] * len(x))
    np.testing.assert_allclose(found, x, rtol=1e-6)


def test_odd_markers_and_a_covariate_that_is_the_site_are_harmless(table):
    table = with_sites(table)
    x = markers_of(table)
    expected = Harmonizer("combat").fit_transform(x, sites=table.site)
    padded = x.assign(constant=3.0, per_site=pd.factorize(table.site)[0])
    found = Harmonizer("combat").fit_transform(padded, covariates=table[["site"]], sites=table.site)
    np.testing.assert_allclose(found[list(x)], expected, rtol=1e-5)
    single = Harmonizer("combat").fit_transform(x[["MLS"]], sites=table.site)
    np.testing.assert_allclose(single.groupby(table.site).mean(), x.MLS.mean(), rtol=1e-5)
