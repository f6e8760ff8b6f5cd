"""What each released format stored (of a simulated cohort) still opens, and means the same."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from mcidash.api import InputError, write_report
from mcidash.cohort.build import build_cohort
from mcidash.cohort.pairing import pair
from mcidash.evaluate.splits import all_rows, held_out
from mcidash.store import files, jobs
from mcidash.store.study import Study
from mcidash.ui.router import PAGES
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


def test_a_newer_format_is_refused_by_name_and_hides_nothing_else(home, tmp_path):
    shutil.copytree(ROOT / "tests/stored/format-1", home)
    crossmodal, plain = sorted(Study.all(), key=lambda study: not study.info().auxiliary)
    study, run = home / "studies" / ("a" * 16), plain.folder / "runs" / ("b" * 16)
    for path in (study / "study.json", run / "run.json", home / "transcripts/c/corpus.json"):
        path.parent.mkdir(parents=True)
        path.write_text('{"format": 99}')
    with pytest.raises(InputError, match=r'run\.json" has format 99'):
        write_report(run, tmp_path / "report.html")

    def refusals(page, **ids):
        app = AppTest.from_file(ROOT / "app.py", default_timeout=60).run()
        app.switch_page(PAGES[page]).query_params.update(ids)
        assert not app.run().exception
        said = [alert.value.replace("\\", "") for alert in (*app.error, *app.warning)]
        assert all("has format 99" in text for text in said)
        return app, sorted(Path(text.split('"')[1]).name for text in said)

    app, named = refusals("Runs")
    assert (named, len(app.text_input)) == (["run.json", "study.json"], 2)
    assert refusals("Transcripts")[1] == ["corpus.json"]
    assert refusals("Summary", study=plain.id, run=run.name)[1] == ["run.json"]
    app, named = refusals("Cohort", study=study.name)
    assert named == ["study.json"]
    app.run().button(f"delete_{study.name}").click().run()
    assert (study.exists(), set(Study.all())) == (False, {crossmodal, plain})
