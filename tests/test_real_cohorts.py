"""Public cohorts, read in place from ../shared/cohorts. docs/development.md lists them."""

import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mcidash.api import evaluate, load_cohort
from mcidash.cohort.read import read_table
from mcidash.cohort.roles import propose_roles
from samples import ROOT

FOLDER = ROOT.parent / "shared" / "cohorts"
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
    cohort = load_cohort(FOLDER / file, **roles.model_dump() | {"positive": positive})
    assert (cohort.subject.nunique(), cohort.markers.shape[1]) == (subjects, markers)
    assert "UPDRS" not in cohort.markers

    found = evaluate(cohort, "none", "logistic", splits=1).predictions
    table = pd.read_csv(FOLDER / file)
    x, y = table[cohort.markers.columns], table[label] == positive
    model = make_pipeline(StandardScaler(), LogisticRegression(tol=1e-8, max_iter=10_000))
    model.fit(x.drop(found.row), y.drop(found.row))
    expected = model.predict_proba(x.loc[found.row])[:, 1]
    assert found.probability.to_numpy() == pytest.approx(expected, abs=2e-3)
