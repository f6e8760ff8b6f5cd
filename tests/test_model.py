"""Fitting a model, and what it says about new subjects."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import logit
from scipy.stats import t
from sklearn import metrics
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mcidash.api import InputError, evaluate, fit
from mcidash.crossmodal import pipeline as crossmodal
from mcidash.crossmodal.settings import plan
from mcidash.crossmodal.splits import labelled_rows
from mcidash.model import refits
from samples import cohort_of, markers_of, modalities_of, small_table, two_tables, with_sites

NAMES = {"subject": "subject", "label": "diagnosis"}
SCORES = ["probability", "low", "high"]
POPULATION = with_sites(small_table(unimpaired=70, impaired=70))
_KNOWN = POPULATION.subject < "simulated-041"
KNOWN, NEW = POPULATION[_KNOWN], POPULATION[~_KNOWN]
FEW = NEW[NEW.subject < "simulated-053"]


@pytest.fixture(scope="module")
def model():
    return fit(cohort_of(KNOWN), **NAMES)


@pytest.fixture(scope="module")
def combat():
    return fit(cohort_of(KNOWN), "combat", **NAMES)


def scikit_learn(known, new):
    """Each new row's probability."""
    steps = SimpleImputer(strategy="median"), StandardScaler(), LogisticRegression(tol=1e-9)
    fitted = make_pipeline(*steps).fit(markers_of(known), known.diagnosis == "MCI")
    return pd.Series(fitted.predict_proba(markers_of(new))[:, 1], new.index)


def test_the_probability_is_scikit_learns_mean_over_the_subjects_rows():
    known, new = (table.assign(MLS=table.MLS.mask(table.index % 7 == 0)) for table in (KNOWN, NEW))
    found = fit(cohort_of(known), "none", "logistic").predict(new).subjects
    expected = scikit_learn(known, new).groupby(new.subject)
    np.testing.assert_allclose(found.probability, expected.mean(), atol=1e-4)
    assert found.conversations.tolist() == expected.size().tolist()


def test_the_interval_of_one_conversation_is_the_documented_jackknife():
    cohort, new = cohort_of(KNOWN), FEW.drop_duplicates("subject")
    again, within = [], []
    for _, held in evaluate(cohort, ["none"], splits=20).predictions.groupby("split"):
        again.append(logit(scikit_learn(KNOWN[~KNOWN.subject.isin(held.subject)], new)))
        within += logit(held.probability).groupby(held.subject).var().dropna().tolist()
        left_out = held.subject.nunique()
    variance = np.var(again, axis=0, ddof=1) * (40 - left_out) / left_out + np.mean(within)
    found = logit(fit(cohort, "none").predict(new).subjects[SCORES])
    for half in (found.high - found.probability, found.probability - found.low):
        np.testing.assert_allclose(half, t.ppf(0.975, 19) * np.sqrt(variance), rtol=1e-3)


def test_more_conversations_narrow_the_interval_and_erratic_ones_widen_it(model):
    one = FEW.head(1)
    steady = pd.concat([one] * 40).assign(subject="steady")
    erratic = steady.assign(subject="erratic", MLS=one.MLS.item() * np.tile([0.5, 1.5], 20))
    found = model.predict(
        pd.concat([one, steady, erratic.head(4), steady.head(4).assign(subject="few")])
    )
    single, many, wild, few = logit(found.subjects.high) - logit(found.subjects.low)
    assert single > few > many
    assert wild > few


def test_the_stored_auc_is_that_of_an_evaluation(model):
    summary = evaluate(cohort_of(KNOWN), splits=20).metrics()
    auc = summary.query("level == 'subject' and metric == 'auc'")[["mean", "low", "high"]]
    np.testing.assert_allclose(model.info.auc, auc.iloc[0])


@settings(max_examples=8)
@given(seed=st.integers(0, 999), size=st.integers(1, 5))
def test_a_result_depends_on_neither_order_nor_company(model, combat, seed, size):
    rng = np.random.default_rng(seed)
    some = FEW[FEW.subject.isin(rng.choice(FEW.subject.unique(), size))]
    some = some.sample(frac=1, random_state=rng).sample(frac=1, axis=1, random_state=rng)
    some = some.drop(columns="diagnosis").assign(extra=1, sex=some.sex.str.lower())
    chosen = (model, combat)[seed % 2]
    alone, among = (chosen.predict(rows).subjects.set_index("subject") for rows in (some, FEW))
    np.testing.assert_allclose(alone[SCORES], among.loc[alone.index, SCORES], atol=1e-5)
    assert alone.reason.tolist() == among.reason[alone.index].tolist()
    assert ((alone.low < alone.probability) & (alone.probability < alone.high)).all()


@pytest.mark.parametrize("pipeline", ["main", "augmented", "recommended"])
def test_a_crossmodal_model_scores_from_the_main_table_as_a_run_would(pipeline):
    language, imaging = two_tables(effect=1.5)
    modalities = modalities_of(language, imaging)
    planned = plan(modalities, [pipeline], harmonizer="gls")
    model = fit(modalities, "gls", pipeline=pipeline)
    tables, stop = labelled_rows(modalities), crossmodal.Event()
    (whole,) = crossmodal.fit_stack(tables, [np.array([])], planned, [refits.WHOLE], stop)
    expected = crossmodal.predict(
        crossmodal.unseen(whole, planned, tables, modalities.paired_codes)
    )
    paired = language[language.subject.isin(imaging.subject)]
    by_subject = pd.Series(expected[pipeline], paired.index).groupby(paired.subject).mean()
    np.testing.assert_allclose(model.predict(paired).subjects.probability, by_subject, atol=1e-5)
    assert model.info.anchors == (len(imaging) if pipeline == "augmented" else 0)
    assert "not calibrated" in model.info.meaning


def test_crossmodal_refits_leave_out_every_subject_in_turn():
    modalities = modalities_of(*two_tables())
    held = np.array([refits.held_rows(modalities, 0, split) for split in range(40)])
    assert held.any(axis=0).all()
    assert 0.15 < held.mean() < 0.35


def test_subjects_like_the_cohort_are_seldom_flagged(model):
    for table in (NEW, NEW.drop_duplicates("subject")):
        found = model.predict(table)
        assert found.subjects.unlike.mean() < 0.1
        assert "units" not in " ".join(found.notes)


@pytest.mark.parametrize("factor", [100, 0.01, 1e300])
def test_other_units_are_flagged_by_name(model, factor):
    for table in (FEW, FEW.head(1)):
        found = model.predict(table.assign(mtld=table.mtld * factor))
        assert found.subjects.reason.str.contains("mtld").all()
        assert np.isfinite(found.subjects[SCORES]).all(axis=None)
    assert 'measured: "mtld". ' in " ".join(model.predict(NEW.assign(mtld=NEW.mtld * factor)).notes)


def test_blanks_and_unknown_attributes_are_flagged_where_they_are_used(model, combat):
    one = FEW.head(1)
    changes = {
        'site "east" is new': {"site": "east"},
        'sex "X" is new': {"sex": "X"},
        "age is blank": {"age": np.nan},
        "age is far": {"age": 30},
    }
    for reason, change in changes.items():
        assert reason in combat.predict(one.assign(**change)).subjects.reason.item()
        assert reason not in model.predict(one.assign(**change)).subjects.reason.item()
    found = model.predict(one.assign(**dict.fromkeys(markers_of(one), np.nan)))
    assert found.subjects.reason.item() == "100% of the marker values are blank."
    assert "blank throughout" in " ".join(found.notes)


def test_a_covariate_in_another_code_is_flagged():
    model = fit(cohort_of(KNOWN.assign(sex=(KNOWN.sex == "F") * 1)), "gls")
    found = model.predict(FEW.assign(sex=(FEW.sex == "F") + 1)).subjects
    women = FEW.groupby("subject").sex.first() == "F"
    assert found.reason.str.contains("sex is far").tolist() == women.tolist()


def test_a_wrong_table_is_refused_with_the_cause(model, combat):
    with pytest.raises(InputError, match=r'lacks 2 marker.*"MLS", "mtld".*Is "mls" meant as "MLS"'):
        model.predict(FEW.rename(columns={"MLS": "mls"}).drop(columns="mtld"))
    with pytest.raises(InputError, match=r'lacks 1 other column.*"site"'):
        combat.predict(FEW.drop(columns="site"))
    with pytest.raises(InputError, match='"old" is not a number'):
        combat.predict(FEW.assign(age="old"))


def test_validation_agrees_with_scikit_learn(model):
    found = model.predict(NEW)
    truth = NEW.groupby("subject").diagnosis.first() == "MCI"
    probability, table = found.subjects.probability, found.validation.metrics.set_index("metric")
    expected = {
        "auc": metrics.roc_auc_score(truth, probability),
        "f1": metrics.f1_score(truth, probability > 0.5),
        "accuracy": metrics.accuracy_score(truth, probability > 0.5),
        "sensitivity": metrics.recall_score(truth, probability > 0.5),
        "specificity": metrics.recall_score(~truth, probability <= 0.5),
        "brier": metrics.brier_score_loss(truth, probability),
    }
    assert table.value.to_dict() == pytest.approx(expected)
    bins = found.validation.calibration
    assert bins.observed @ bins.subjects == pytest.approx(truth.sum())

    draws = np.random.default_rng(0).integers(len(truth), size=(300, len(truth)))
    aucs = [metrics.roc_auc_score(truth.iloc[i], probability[i]) for i in draws]
    bounds = table.loc["auc", ["low", "high"]].to_numpy(float)
    np.testing.assert_allclose(bounds, np.quantile(aucs, [0.025, 0.975]), atol=0.04)


def test_labels_in_every_state(model):
    def subjects(table, **options):
        found = model.predict(table, **options)
        return found.validation and found.validation.subjects

    truth = FEW.groupby("subject").diagnosis.first()
    counts = ((truth == "NL").sum(), (truth == "MCI").sum())
    first = FEW.subject == truth.eq("MCI").idxmax()
    assert subjects(FEW.assign(diagnosis=FEW.diagnosis.str.lower())) == counts
    assert subjects(FEW.drop(columns="diagnosis"), subjects=truth.reset_index()) == counts
    assert subjects(FEW.drop(columns="diagnosis")) is None
    assert subjects(FEW.assign(diagnosis=None)) is None
    for other in (None, "AD"):
        assert subjects(FEW.assign(diagnosis=FEW.diagnosis.mask(first, other))) == (
            counts[0],
            counts[1] - 1,
        )

    coded = FEW.assign(diagnosis=(FEW.diagnosis == "MCI") + 1)
    assert subjects(coded) is None
    assert "There is no validation" in " ".join(model.predict(coded).notes)
    assert subjects(coded.rename(columns={"diagnosis": "dx"}), label="dx", positive=2) == counts
    with pytest.raises(InputError, match='no value "3"'):
        model.predict(coded, positive=3)
    # Trained on 1 = impaired and 0; here 1 is unimpaired and 2 impaired.
    numbered = replace(model, info=model.info.model_copy(update={"positive": "1", "negative": "0"}))
    assert numbered.predict(coded).validation is None

    alone = model.predict(NEW[NEW.diagnosis == "MCI"]).validation
    values = alone.metrics.set_index("metric")
    assert values.loc[["auc", "specificity"], ["value", "low"]].isna().all(axis=None)
    assert values.low["sensitivity"] < values.value["sensitivity"]
    assert alone.calibration.empty


def test_training_subjects_are_recognized_under_any_id_and_left_out(model, tmp_path):
    back = KNOWN.drop_duplicates("subject").head(6)
    pd.concat([back.assign(subject="again " + back.subject), FEW]).to_csv(tmp_path / "t.csv")
    found = model.predict(tmp_path / "t.csv")
    assert found.subjects.in_training.tolist() == [True] * 6 + [False] * 12
    pd.testing.assert_frame_equal(found.validation.metrics, model.predict(FEW).validation.metrics)
    assert "left out of the validation" in " ".join(found.notes)
    assert sum(model.predict(tmp_path / "t.csv", validate_all=True).validation.subjects) == 18
    assert model.predict(KNOWN).validation is None


def test_coarse_rows_get_no_digest_and_one_row_each_is_enough():
    table = POPULATION.drop_duplicates("subject")
    coarse = table.assign(**(markers_of(table) > markers_of(table).median()).astype(int))
    model = fit(cohort_of(coarse[:60]), "none")
    found = model.predict(coarse)
    assert not found.subjects.in_training.any()
    assert "too few values to recognize" in " ".join(found.notes)
    assert (found.subjects.low < found.subjects.high).all()


def test_known_training_ids_are_left_out_of_the_validation_though_their_rows_changed(table, cohort):
    model, changed = fit(cohort), table.assign(negate=table.negate + 1)
    assert model.predict(changed).validation.subjects == (15, 13)
    assert model.predict(changed, trained_on=cohort.subject.str.upper()).validation is None
