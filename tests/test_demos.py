from collections import Counter

import pandas as pd
import pytest
from scipy.stats import ttest_ind
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import scale

from mcidash.api import evaluate, simulate_cohort, simulate_modalities
from mcidash.cohort.demos import DEMOS, TRUE_MARKERS
from mcidash.markers.catalog import PAPER_MARKERS
from samples import COVARIATES, cohort_of, markers_of

PAPER = DEMOS[1]


@pytest.mark.parametrize("demo", DEMOS[:2], ids=lambda demo: demo.file)
def test_the_files_are_what_the_generator_writes_and_say_so(demo):
    pd.testing.assert_frame_equal(pd.read_csv(demo.path), simulate_cohort(**demo.recipe))
    assert cohort_of(demo.path).notes[0].startswith("Simulated data")


def test_the_crossmodal_files_are_what_the_generator_writes():
    demo = DEMOS[2]
    for name, table in zip((demo.file, demo.auxiliary), simulate_modalities(), strict=True):
        pd.testing.assert_frame_equal(pd.read_csv(demo.path.with_name(name)), table)
        assert cohort_of(table, covariates=()).simulated


def test_the_paper_size_demo_has_the_papers_table_one_and_markers():
    table = pd.read_csv(PAPER.path)
    assert len(table) == 6771
    families = Counter(PAPER_MARKERS[name].family for name in markers_of(table))
    assert list(families.values()) == [64, 23, 10, 2]
    people = table.groupby(["subject", "diagnosis", *COVARIATES], as_index=False).size()
    published = {"NL": (36, 28, 79.7, 15.4, 92.4), "MCI": (38, 25, 81.7, 15.1, 90.66)}
    for diagnosis, group in people.groupby("diagnosis"):
        means = group[["age", "education", "size"]].mean()
        found = (len(group), (group.sex == "F").sum(), *means)
        assert found == pytest.approx(published[diagnosis], abs=0.05)


def test_the_paper_size_demo_is_as_hard_as_the_papers_cohort():
    cohort = cohort_of(PAPER.path)
    x, x_test, who, who_test = train_test_split(
        scale(cohort.markers), cohort.subject_codes, test_size=0.2, random_state=0
    )
    assert LogisticRegression().fit(x, who).score(x_test, who_test) == pytest.approx(0.92, abs=0.03)
    metrics = evaluate(cohort, ["none"], ["logistic"], splits=40).metrics()
    auc = metrics.query("level == 'subject' and metric == 'auc'")["mean"].item()
    assert auc == pytest.approx(0.6, abs=0.06)


def test_only_the_true_markers_differ_by_diagnosis():
    table = simulate_cohort(unimpaired=1500, impaired=1500, conversations=4, effect=0.5, seed=3)
    means = markers_of(table).groupby([table.diagnosis, table.subject]).mean()
    t = pd.Series(ttest_ind(means.loc["MCI"], means.loc["NL"]).statistic, means.columns)
    found = t[t.abs() > 10]  # the groups' different ages move the others a little
    assert (found / found.abs()).to_dict() == TRUE_MARKERS
