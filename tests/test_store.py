import errno
import json
import os
import time
from itertools import count

import pandas as pd
import psutil
import pytest

from mcidash.api import crossmodal, evaluate, learning_curve, permutation_importance
from mcidash.cohort.demos import DEMOS
from mcidash.cohort.export import csv_bytes
from mcidash.cohort.read import tidy
from mcidash.crossmodal import settings as crossmodal_settings
from mcidash.evaluate.settings import plan
from mcidash.steps import hiding
from mcidash.store import background, files, jobs, work
from mcidash.store.origin import InputFile
from mcidash.store.process import Job
from mcidash.store.run import Request, Run
from mcidash.store.study import Study
from mcidash.store.transcripts import Corpus
from mcidash.writing import cause_of, write_atomically
from samples import cohort_of, modalities_of, two_tables


@pytest.fixture
def study(table):
    study = Study.create(InputFile(name="table.csv"), tidy(table))
    yield study
    for run in study.runs():
        jobs.cancel(run)


def wait(run, ready):
    deadline = time.time() + 120
    while not ready(status := jobs.status(run)):
        assert status.state == "running", status
        assert time.time() < deadline
        time.sleep(0.02)
    return status


def assert_same(stored, expected):
    """A run reads its predictions back in more compact types."""
    pd.testing.assert_frame_equal(stored.astype(expected.dtypes), expected, check_exact=True)


def process_of(run):
    return psutil.Process(json.loads((run.folder / "job.json").read_text())["pid"])


def test_a_stored_run_is_the_run_that_python_gives(tmp_path, cohort, result):
    run = Run.create(tmp_path / "run", cohort, result.settings, "Run")
    work.train(run, lambda *_: None)
    stored = Run(run.folder).result()
    assert stored.cohort.fingerprint == cohort.fingerprint
    assert stored.cohort.roles == cohort.roles
    assert_same(stored.predictions, result.predictions)
    # Importance passes rows through every stored parameter.
    found, expected = (permutation_importance(r, repeats=1) for r in (stored, result))
    pd.testing.assert_frame_equal(found, expected)
    kinds = {path.suffix for path in run.folder.rglob("*") if path.is_file()}
    assert kinds == {".json", ".parquet", ".safetensors"}


def test_a_cancelled_or_killed_job_resumes_to_the_same_result(study, cohort):
    methods = ["none"], ["mlp"]
    run = study.start_run(cohort, plan(cohort, *methods, splits=200, device="cpu"), "Run")
    first = process_of(run)
    jobs.start(run)
    assert process_of(run) == first

    wait(run, lambda status: status.splits)
    jobs.cancel(run)
    cancelled = jobs.status(run)
    assert cancelled.state == "cancelled"
    assert 0 < cancelled.splits == run.predictions().split.nunique() < 200

    jobs.start(run)
    wait(run, lambda status: status.splits > cancelled.splits)
    process_of(run).kill()
    assert wait(run, lambda status: status.state != "running").state == "interrupted"

    jobs.start(run)
    wait(run, lambda status: status.splits == 200)
    expected = evaluate(cohort, *methods, splits=200, device="cpu").predictions
    assert_same(run.predictions(), expected)


def test_a_killed_crossmodal_job_leaves_no_process_and_resumes_to_the_same_result(study):
    modalities = modalities_of(*two_tables())
    settings = crossmodal_settings.plan(modalities, "augmented", splits=60)
    run = study.start_run(modalities, settings, "Run")
    wait(run, lambda status: status.splits)
    helpers = process_of(run).children(recursive=True)
    jobs.cancel(run)
    assert jobs.status(run).splits < 60
    deadline = time.time() + 20
    while any(p.is_running() and p.status() != psutil.STATUS_ZOMBIE for p in helpers):
        assert time.time() < deadline
        time.sleep(0.05)
    work.train(run, lambda *_: None)
    work.inspect(run, lambda *_: None)
    assert jobs.status(run).state == "finished"
    expected = crossmodal(modalities, "augmented", splits=60)
    assert_same(run.predictions(), expected.predictions)
    pd.testing.assert_frame_equal(run.inspection("rankings"), expected.rankings())


def test_a_request_is_answered_by_the_job_and_cancelling_withdraws_it(study, cohort):
    run = study.start_run(cohort, plan(cohort, splits=2), "Run")
    wait(run, lambda status: status.state == "finished")
    jobs.ask(run, Request(kind="chance", pipeline=0, permutations=9999))
    assert jobs.status(run).state == "running"
    jobs.cancel(run)
    assert jobs.status(run).state == "finished"
    jobs.ask(run, request := Request(kind="learning", pipeline=0))
    wait(run, lambda status: status.state == "finished")
    assert run.requests(finished=True) == [request]
    pd.testing.assert_frame_equal(run.inspection(request.name), learning_curve(run.result()))


def test_a_covariates_name_can_be_anything_in_a_stored_harmonizer(tmp_path, table):
    name = 'age/years, "about"'
    cohort = cohort_of(table.rename(columns={"age": name}), covariates=[name, "sex", "education"])
    settings = plan(cohort, [hiding("deep", [name, "sex"])], splits=1, device="cpu")
    assert settings.pipelines[0].methods[0].against == (name, "sex")
    run = Run.create(tmp_path / "run", cohort, settings, "Run")
    work.train(run, lambda *_: None)
    assert len(permutation_importance(run.result(), repeats=1)) == 2 * 8


def test_a_failed_job_gives_its_cause(study, cohort):
    settings = plan(cohort, splits=2).model_copy(update={"options": {"none": {"bogus": 1}}})
    status = wait(study.start_run(cohort, settings, "Run"), lambda s: s.state != "running")
    assert status.state == "failed"
    assert 'no option "bogus"' in status.activity.error


def test_a_reused_process_id_is_not_taken_for_the_job(tmp_path, cohort):
    run = Run.create(tmp_path / "run", cohort, plan(cohort), "Run")
    files.save(run.folder / "job.json", Job(pid=os.getpid()))
    jobs.cancel(run)
    assert jobs.status(run).state == "interrupted"


def test_deleting_ends_the_job_and_leaves_no_file(study, cohort, home):
    run = study.start_run(cohort, plan(cohort, splits=10_000), "Run")
    process = process_of(run)
    study.delete()
    assert process.wait(10) != 0
    assert [path for path in home.rglob("*") if path.is_file() and path.stat().st_size] == []


def test_a_study_is_private_and_found_only_by_its_id(study):
    assert Study.find(study.id) == study
    assert Study.find(f"../studies/{study.id}") is None
    if os.name == "posix":
        assert study.folder.stat().st_mode & 0o077 == 0


def test_a_demo_reopens_as_the_same_study():
    assert Study.of_demo(DEMOS[0]) == Study.of_demo(DEMOS[0]) != Study.of_demo(DEMOS[1])


def test_deleting_transcripts_deletes_the_cohorts_made_from_them(table, home):
    corpus, other = (Corpus.create("talks", [("a.txt", b"PAR: Hello.")]) for _ in range(2))
    table.to_parquet(corpus.folder / "markers.parquet")
    made, kept = corpus.make_study(table, "markers.csv"), other.make_study(table, "markers.csv")
    uploaded = Study.create(InputFile.of("markers.csv", csv_bytes(table)), tidy(table))
    assert set(corpus.studies()) == {made, uploaded}
    corpus.delete()
    assert (Corpus.all(), Study.all()) == ([other], [kept])
    assert sorted(home.glob("*/*")) == [kept.folder, other.folder]


def test_what_a_crash_left_of_a_study_is_deleted_and_never_listed(study, table, monkeypatch):
    with monkeypatch.context() as crash:
        crash.setattr("shutil.rmtree", lambda *_, **__: None)
        study.delete()
        crash.setattr("mcidash.store.study.save", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            Study.create(InputFile(name="table.csv"), tidy(table))
    assert len(list(study.folder.parent.glob("*/table.parquet"))) == 2
    assert Study.all() == []
    (recent,) = study.folder.parent.iterdir()  # which another tab may still be writing
    os.utime(recent, (0, 0))
    assert (Study.all(), list(study.folder.parent.iterdir())) == ([], [])


def test_a_disk_that_fills_at_any_write_of_a_new_run_loses_nothing(study, cohort, monkeypatch):
    before = {path: path.read_bytes() for path in study.folder.iterdir()}
    for room in count():
        writes = count()

        def fsync(_, writes=writes, room=room):
            if next(writes) >= room:
                raise OSError(errno.ENOSPC, "No space left on device")

        monkeypatch.setattr(os, "fsync", fsync)
        try:
            status = jobs.status(study.start_run(cohort, plan(cohort, splits=2), "Run"))
        except OSError as error:
            said, left = cause_of(error), list(study.folder.glob("runs/*"))
        else:
            break
        assert (said.startswith("The disk is full"), left) == (True, [])
    assert (room > 2, status.state, status.activity.error) == (True, "failed", said)
    assert {path: path.read_bytes() for path in before} == before
    study.delete()  # which is how one makes room
    assert not study.folder.exists()


def test_a_failed_write_keeps_the_old_file(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError("No space left on device")

    write_atomically(tmp_path / "file", b"old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        write_atomically(tmp_path / "file", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_progress_that_stands_still_does_not_fail_the_job(tmp_path):
    report = background._Reporter(tmp_path / "activity.json")
    for _ in range(20):  # as a download may report, or the next file of the same stage
        report("Downloading", 5, 100)
    activity = background.Background("any", tmp_path).activity()
    assert (activity.done, activity.seconds_left) == (5, None)
