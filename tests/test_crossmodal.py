"""The crossmodal pipelines as a whole."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from mcidash.api import InputError, Modalities, crossmodal, simulate_modalities
from mcidash.crossmodal import augmentation, controls
from mcidash.crossmodal.settings import PIPELINES
from samples import modalities_of, two_tables

# Few enough that stability selection has work to do in both tables.
NARROW = {"crossmodal": {"main_markers": 6, "auxiliary_markers": 10}}
READ_MAIN = [name for name, kind in PIPELINES.items() if kind.reads == "main"]


@pytest.fixture(scope="module")
def result():
    return crossmodal(modalities_of(*two_tables()), splits=6, options=NARROW)


def first_split(tables, harmonizer="none"):
    modalities = tables if isinstance(tables, Modalities) else modalities_of(*tables)
    found = crossmodal(modalities, harmonizer=harmonizer, splits=1, options=NARROW)
    return found.predictions.set_index(
        ["pipeline", "subject"]
    ).probability.sort_index(), found.fits[0]


def scrambled(table, subjects):
    table, markers = (
        table.copy(),
        table.select_dtypes("number").columns.drop(["age", "education"], errors="ignore"),
    )
    table[markers] = table[markers].astype(float)
    rows = table.subject.isin(subjects)
    table.loc[rows, markers] *= np.random.default_rng(0).uniform(0.3, 3, (rows.sum(), len(markers)))
    return table


def changed(before, after):
    return set(before.index[before.to_numpy() != after.to_numpy()].get_level_values("pipeline"))


def aucs(result):
    table = result.metrics().query("level == 'subject' and metric == 'auc'")
    return table.set_index("pipeline")["mean"]


@pytest.mark.parametrize("harmonizer", ["none", "mixed"])
def test_a_held_out_subjects_auxiliary_row_changes_no_prediction_from_the_main_table(harmonizer):
    language, imaging = two_tables(both=(12, 12), spread=0.5, atrophy=3)
    before, fit = first_split((language, imaging), harmonizer)
    assert fit.steps["classifier:recommended"]["voice"] > 0  # or it would pass by being `main`
    held = before.index.unique("subject")
    after, _ = first_split((language, scrambled(imaging, held)), harmonizer)
    assert changed(before, after) == set(PIPELINES) - set(READ_MAIN)
    others, _ = first_split(
        (language, scrambled(imaging, set(imaging.subject) - set(held))), harmonizer
    )
    assert {"augmented", "recommended"} <= changed(before, others) <= set(PIPELINES) - {"main"}


def test_nothing_of_a_held_out_subject_reaches_any_fitted_parameter():
    tables = two_tables()
    before, fit = first_split(tables, "mixed")
    held = before.index.unique("subject")
    original = modalities_of(*tables)
    other = modalities_of(*(scrambled(table, held) for table in tables))
    flipped = Modalities(
        *(replace(c, label=c.label.mask(c.subject.isin(held), 1 - c.label)) for c in other.cohorts)
    )
    vars(flipped)["both"] = original.both  # keeps the split as it was
    after, refit = first_split(flipped, "mixed")
    assert changed(before, after) == set(PIPELINES)
    np.testing.assert_equal(refit.steps, fit.steps)


def test_all_pipelines_score_the_same_rows_and_scikit_learn_agrees(result):
    predictions, main = result.predictions, result.modalities.main
    cells = predictions.groupby("pipeline")[["split", "row"]].apply(
        lambda t: t.to_numpy().tobytes()
    )
    assert set(cells.index) == set(PIPELINES)
    assert cells.nunique() == 1
    assert main.subject[predictions.row].tolist() == predictions.subject.tolist()
    subjects = predictions.groupby(["pipeline", "split", "subject"])[
        ["label", "probability"]
    ].mean()
    each = subjects.groupby(["pipeline", "split"]).apply(
        lambda t: roc_auc_score(t.label, t.probability)
    )
    assert aucs(result).to_dict() == pytest.approx(each.groupby("pipeline").mean().to_dict())
    for row in result.compare().itertuples():
        assert row.difference == pytest.approx((each[row.pipeline] - each[row.reference]).mean())
    sizes = result.pipelines().groupby("reads").training_subjects.unique().map(list).to_dict()
    assert sizes == {"main": [20 - 4], "auxiliary": [22 - 4], "both": [14 - 4]}


def test_a_pipeline_does_not_depend_on_the_others_or_on_processes(result):
    alone = crossmodal(
        result.modalities, ["recommended-shuffled", "InterConFusion"], splits=12, options=NARROW
    )
    found = alone.predictions.query("split < 6").reset_index(drop=True)
    expected = result.predictions[result.predictions.pipeline.isin(found.pipeline)]
    pd.testing.assert_frame_equal(found, expected.reset_index(drop=True), check_exact=True)


@pytest.mark.parametrize("shared", [True, False])
def test_the_teacher_is_heard_only_where_it_knows_what_the_markers_follow(shared):
    recipe = {"both": (50, 50), "language_only": (0, 0), "imaging_only": (0, 0), "markers": 80}
    recipe |= {"conversations": 4, "effect": 0.3, "spread": 0.8, "atrophy": 3, "shared": shared}
    names = ["recommended", "recommended-shuffled"]
    drawn = [modalities_of(*two_tables(**recipe, seed=seed)) for seed in range(5)]
    means = pd.DataFrame([aucs(crossmodal(m, names, splits=6)) for m in drawn]).mean()
    taught, shuffled = means[names] - means["main"]
    assert taught > 0.03 if shared else taught > -0.01
    assert abs(shuffled) < 0.01


def test_rankings_recover_the_truth_and_mark_what_is_synthesized():
    recipe = {"both": (30, 30), "language_only": (0, 0), "imaging_only": (0, 0), "markers": 12}
    tables = simulate_modalities(**recipe, conversations=3, effect=2, atrophy=2.5, seed=1)
    result = crossmodal(modalities_of(*tables), ["augmented", "auxiliary"], splits=5)
    ranked = dict(list(result.rankings().groupby("pipeline")))
    truth = {"negate": 1, "nonfl": 1, "MLS": -1, "mtld": -1, "response_length_mean": -1}
    top = ranked["main"].head(5)
    assert dict(zip(top.marker, np.sign(top.coefficient), strict=True)) == truth
    assert (top.same_sign == 1).all()
    assert (top.top_ten == 1).all()
    shrinking = ranked["auxiliary"].query("coefficient < 0").head(8)
    assert set(shrinking.lobe) == {"Temporal", "Subcortical"}

    table = ranked["augmented"]
    assert (table.feature.str.startswith("AUG: ") == table.marker.isin(tables[1].columns)).all()
    assert (table.agreement.notna() == table.synthesized).all()
    by_lobe = table[table.synthesized].groupby("lobe").agreement.median()
    assert by_lobe["Temporal"] > 0.5
    assert by_lobe["Frontal"] < 0.3
    assert result.aligner()["mean"].item() > 0.75


def test_agreement_and_anchors_of_one_split_by_direct_computation():
    modalities = modalities_of(*two_tables(both=(15, 15), effect=2))
    result = crossmodal(modalities, ["augmented"], splits=1)
    (split,) = result._tested()
    params, anchors = split.pipelines["augmented"], result.anchors()
    ids = modalities.subjects.subject
    assert not set(anchors.anchor) & set(anchors.subject)
    values = pd.DataFrame(params["anchors"], ids[params["anchor_codes"]])
    weights = anchors.pivot(index="subject", columns="anchor", values="weight").fillna(0)
    made = weights @ values.loc[weights.columns]
    by_row = pd.DataFrame(augmentation.synthesize(params, split.main.x))
    np.testing.assert_allclose(made, by_row.groupby(split.main.raw.subject).mean(), atol=1e-5)

    real = pd.DataFrame(split.auxiliary.x, ids[split.auxiliary.raw.subject])
    table = (
        result.rankings()
        .query("synthesized")
        .set_index("marker")
        .loc[list(modalities.auxiliary.markers)]
    )
    np.testing.assert_allclose(table.agreement, made.corrwith(real), atol=1e-3)
    made, real = (t - t.groupby(split.label).transform("mean") for t in (made, real.sort_index()))
    np.testing.assert_allclose(table.within_diagnosis, made.corrwith(real), atol=1e-3)


@pytest.mark.parametrize(
    ("gain", "against_main", "against_shuffled", "finding"),
    [
        (0.1, "better", "better", "helps"),
        (0.1, "better", "unclear", "unclear"),
        (0.1, "unclear", "better", "unclear"),
        (0.005, "unclear", "unclear", "no sign"),
        (-0.1, "worse", "worse", "no sign"),
    ],
)
def test_the_verdict_needs_a_gain_that_the_control_confirms(
    result, gain, against_main, against_shuffled, finding
):
    differences = result.compare().assign(difference=gain)
    differences["verdict"] = np.where(
        differences.question == "helps", against_main, against_shuffled
    )
    verdict = controls.verdict(result.modalities, differences, result.aligner())
    assert verdict.finding == finding
    assert verdict.headline.startswith(
        {"helps": "Yes", "unclear": "We can't", "no sign": "No"}[finding]
    )


def many_scans(language, imaging):
    scans = imaging.loc[imaging.index.repeat(1 + imaging.index % 3)].reset_index(drop=True)
    scans.iloc[:, 2] *= np.linspace(0.9, 1.1, len(scans))
    return language.drop_duplicates("subject"), scans.sample(frac=1, random_state=0)


def with_blanks(language, imaging):
    holes = np.random.default_rng(0).random(imaging.shape) < 0.3
    return language, imaging.mask(holes & (np.arange(imaging.shape[1]) > 1))


@pytest.mark.parametrize(
    "tables",
    [
        two_tables(both=(4, 4), language_only=(0, 0), imaging_only=(0, 0), conversations=1),
        many_scans(*two_tables()),
        with_blanks(*two_tables()),
        [table.iloc[:, :count] for table, count in zip(two_tables(), (6, 3), strict=True)],
        (two_tables()[0], two_tables()[1].iloc[:, :2].assign(flat=1.0)),
    ],
    ids=["fewest", "many scans", "blanks", "one marker each", "a constant"],
)
def test_odd_shapes_run_through_every_pipeline(tables):
    result = crossmodal(modalities_of(*tables), splits=2)
    assert result.predictions.probability.between(0, 1).all()
    assert set(result.rankings().pipeline) > {"augmented", "auxiliary-augmented"}
    weights = result.anchors().groupby(["pipeline", "subject"]).weight.sum()
    np.testing.assert_allclose(weights, 1, atol=1e-5)
    assert "nan" not in str(result.verdict())


def test_main_alone_has_no_verdict_and_an_unknown_pipeline_is_named(result):
    alone = crossmodal(result.modalities, "main", splits=2)
    assert alone.verdict().finding == "not tested"
    assert alone.anchors().empty
    with pytest.raises(InputError, match='no pipeline "late"'):
        crossmodal(result.modalities, ["late"])
