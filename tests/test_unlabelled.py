"""A cohort with no diagnoses."""

import re

import pandas as pd
import pytest

from mcidash import api
from samples import run, small_table


@pytest.fixture(scope="module")
def table():
    return small_table(style=1.5).drop(columns=["diagnosis", "age", "education"])


def test_mixed_removes_the_whole_offset_and_both_harmonizers_hide_new_subjects(table):
    cohort = api.load_cohort(table, subject="subject", label=None, covariates="sex")
    result = api.evaluate(cohort, splits=3)
    card = api.scorecard(result).set_index("harmonizer")
    identified = card.identified_unseen
    assert identified["none"] > 0.85
    assert identified["deep"] < identified["none"] - 0.1
    assert identified["mixed"] < 2 * card.chance_unseen["mixed"]
    assert card.verdict["mixed"] == "untested"
    for needs_diagnoses in (
        result.metrics,
        lambda: api.permutation_importance(result),
        lambda: api.shap_values(result),
        lambda: api.permutation_test(result),
        lambda: api.evaluate(cohort, classifiers="logistic"),
        lambda: api.fit(cohort),
    ):
        with pytest.raises(api.InputError, match="needs diagnoses"):
            needs_diagnoses()


def test_the_command_needs_to_be_told_and_then_writes_a_scorecard_and_a_report(table, tmp_path):
    table.to_csv(tmp_path / "table.csv", index=False)
    words = ["evaluate", tmp_path / "table.csv", "--subject", "subject", "--out", tmp_path / "out"]
    assert run(*words) == 2
    assert run(*words, "--no-diagnosis", "--harmonizer", "mixed", "--splits", 2) == 0
    assert pd.read_csv(tmp_path / "out/scorecard.csv").harmonizer.tolist() == ["none", "mixed"]
    assert not (tmp_path / "out/metrics.csv").exists()
    files = [tmp_path / "report.html", tmp_path / "tables.xlsx"]
    api.write_report(tmp_path / "out", *files)
    report = re.sub("</?span>", "", files[0].read_text("utf-8"))
    assert "--no-diagnosis --subject subject --harmonizer mixed --splits 2" in report
    assert "had no diagnosis to preserve" in report
