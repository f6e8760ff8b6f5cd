"""What each released format stored (of a simulated cohort) still opens, and means the same."""

import shutil

import numpy as np
import pytest

from mcidash.cohort.build import build_cohort
from mcidash.evaluate.splits import all_rows, held_out
from mcidash.store import files, jobs
from mcidash.store.study import Study
from samples import ROOT


@pytest.mark.parametrize("version", range(1, files.FORMAT + 1))
def test_a_stored_study_opens_whole(version, home):
    shutil.copytree(ROOT / f"tests/stored/format-{version}", home)
    (study,) = Study.all()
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
