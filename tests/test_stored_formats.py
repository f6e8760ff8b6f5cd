"""What each released format stored (of a simulated cohort) still opens, and means the same."""

import shutil

import numpy as np
import pandas as pd
import pytest

from mcidash.api import write_report
from mcidash.cohort.build import build_cohort
from mcidash.cohort.pairing import pair
from mcidash.evaluate.splits import all_rows, held_out
from mcidash.store import files, jobs
from mcidash.store.study import Study
from samples import ROOT


@pytest.mark.parametrize("version", range(1, files.FORMAT + 1))
def test_a_stored_study_opens_whole(version, home):
    shutil.copytree(ROOT / f"tests/stored/format-{version}", home)
    (study,) = (study for study in Study.all() if not study.info().auxiliary)
    (run,) = study.runs()
    assert (run.info().name, run.info().cuts) == ("Every method", {"age": [80]})
    assert jobs.status(run).state == "finished"
    assert all(len(run.inspection(name)) for name in run.finished_inspections())

    assert [len(run.inspection(r.name)) > 1 for r in run.requests(finished=True)] == [True] * 2

    result = run.result()
    cohort, _ = build_cohort(*study.tables(), study.info().roles)
    assert cohort.fingerprint == result.cohort.fingerprint
    assert len(result.metrics()) == 31 * 2 * 5
    for (pipeline, split), stored in result.predictions.groupby(["pipeline", "split"]):
        held, fit = held_out(cohort, result.settings.seed, split), result.fits[split]
        assert np.flatnonzero(held).tolist() == stored.row.tolist()
        again = fit.predict(result.settings, fit.scale(all_rows(cohort).take(held)))[pipeline]
        np.testing.assert_allclose(again, stored.probability, atol=1e-3)


def test_a_run_without_the_newer_inspections_gains_them_and_a_report(home, tmp_path):
    shutil.copytree(ROOT / "tests/stored/format-1", home)
    (run,) = (run for study in Study.all() for run in study.runs() if not run.is_crossmodal)
    assert "shap-exact" not in run.finished_inspections()
    before = run.predictions()
    write_report(run.folder, tmp_path / "report.html")
    assert "SUBJECT_COLUMN" in (tmp_path / "report.html").read_text()
    assert "shap-exact" in run.finished_inspections()
    assert jobs.status(run).state == "finished"
    pd.testing.assert_frame_equal(run.predictions(), before)


@pytest.mark.parametrize("version", range(1, files.FORMAT + 1))
def test_a_stored_crossmodal_study_opens_whole(version, home):
    shutil.copytree(ROOT / f"tests/stored/format-{version}", home)
    (study,) = (study for study in Study.all() if study.info().auxiliary)
    (run,), info = study.runs(), study.info()
    assert jobs.status(run).state == "finished"
    modalities, _ = pair(*study.tables(), info.roles, study.auxiliary(), info.auxiliary.roles)
    result = run.crossmodal_result()
    assert modalities.fingerprint == result.modalities.fingerprint
    assert len(result.metrics()) == 11 * 2 * 5
    for name in run.inspections:
        pd.testing.assert_frame_equal(getattr(result, name)(), run.inspection(name), atol=1e-3)
