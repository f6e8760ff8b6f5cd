"""Public cohorts, read in place from ../shared/cohorts. docs/development.md lists them."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks import accuracy, public
from benchmarks.public import FOLDER, SITE
from mcidash.api import Harmonizer, InputError, evaluate, load_cohort
from mcidash.cohort.read import read_table
from mcidash.cohort.roles import propose_roles
from samples import neurocombat

pytestmark = pytest.mark.skipif(not FOLDER.is_dir(), reason="The public cohorts are absent.")


@pytest.mark.parametrize(
    ("file", "subject", "label", "positive", "subjects", "markers"),
    [
        ("parkinson_speech.csv", "subject_id", "class_info", 1, 40, 26),
        ("parkinson_vowels.csv", "ID", "Status", 1, 80, 44),
        ("alzheimer_handwriting.csv", "ID", "class", "P", 174, 18),
        ("alzheimer_csf.csv", "subject", "Class", "Impaired", 333, 127),
    ],
)
def test_proposed_roles_give_scikit_learns_result(
    file, subject, label, positive, subjects, markers
):
    roles = propose_roles(read_table(FOLDER / file))
    assert (roles.subject, roles.label) == (subject, label)
    cohort = load_cohort(
        FOLDER / file,
        **roles.model_dump(include={"subject", "label", "covariates", "site", "exclude"})
        | {"positive": positive},
    )
    assert (cohort.subject.nunique(), cohort.markers.shape[1]) == (subjects, markers)
    assert "UPDRS" not in cohort.markers

    found = evaluate(cohort, "none", "logistic", splits=1).predictions
    table = pd.read_csv(FOLDER / file)
    x, y = table[cohort.markers.columns], table[label] == positive
    model = make_pipeline(StandardScaler(), LogisticRegression(tol=1e-8, max_iter=10_000))
    trained = cohort.label.index.drop(found.row)
    model.fit(x.loc[trained], y[trained])
    expected = model.predict_proba(x.loc[found.row])[:, 1]
    assert found.probability.to_numpy() == pytest.approx(expected, abs=2e-3)


def test_recording_names_and_a_table_without_ids_load_as_they_are():
    voices = {"subject": "name", "label": "status", "positive": 1}
    with pytest.raises(InputError, match=r'32 subjects.*--subject-pattern "ID_\*"'):
        load_cohort(FOLDER / "parkinsons.data", **voices)
    cohort = load_cohort(FOLDER / "parkinsons.data", **voices, subject_pattern="ID_*")
    names = pd.read_csv(FOLDER / "parkinsons.data").name
    assert cohort.subject.tolist() == [name.rpartition("_")[0] for name in names]

    path, label = FOLDER / "alzheimer_proteomics.xlsx", "_clinical AD diagnosis"
    cohort = load_cohort(path, subject=None, label=label, positive="AD")
    assert np.bincount(cohort.subject_labels).tolist() == [88, 49]


def test_the_rows_that_the_handwriting_cohorts_subjects_share_are_left_out():
    table = pd.read_csv(FOLDER / "alzheimer_handwriting.csv")
    shared = table.drop(columns=["ID", "task", "class"]).duplicated(keep=False)
    cohort = load_cohort(table, subject="ID", label="class", positive="P", exclude="task")
    assert (shared.sum(), cohort.label.index.tolist()) == (220, table.index[~shared].tolist())


def test_combat_agrees_with_neurocombat_on_four_real_sites():
    table = public.proteomics().dropna(subset=SITE)
    x = np.log2(table.loc[:, ~table.columns.str.startswith("_")].dropna(axis=1))
    covariates = table[["_age at CSF collection", "_gender"]].set_axis(["age", "sex"], axis=1)
    assert (table[SITE].nunique(), x.shape[1] > 300) == (4, True)
    found = Harmonizer("combat").fit_transform(x, covariates=covariates, sites=table[SITE])
    gaps = (found - neurocombat(x, covariates, table[SITE])) / x.std()
    assert gaps.abs().max(axis=None) < 1e-3
    assert ((found - x) / x.std()).abs().mean(axis=None) > 0.1


def test_recommended_beats_scikit_learns_logistic_regression_on_real_cohorts():
    gains = []
    for cohort in public.repeated_measures().values():
        result = evaluate(cohort, splits=15, seed=3)
        held = [pd.Index(rows) for _, rows in result.predictions.groupby("split").row]
        plain = np.mean([accuracy.plain_auc(cohort, rows, LogisticRegression()) for rows in held])
        gains.append(
            result.metrics().query("level == 'subject' and metric == 'auc'")["mean"].item() - plain
        )
    assert min(gains) > -0.02
    assert np.mean(gains) > 0.02
