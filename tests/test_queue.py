"""The order of turns, and real processes taking them."""

import os
import time
from collections import Counter
from dataclasses import replace

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcidash import paths
from mcidash.errors import InputError
from mcidash.store import background, classroom, files, queue
from mcidash.store.background import Background
from mcidash.store.process import Activity
from mcidash.store.turns import TURN_SECONDS, Claim, in_order


@given(st.lists(st.sampled_from("abcde"), min_size=3, max_size=10))
def test_owners_get_equal_time_however_many_jobs_they_have(owners):
    claims = [Claim(owner, "new", since=n / 100) for n, owner in enumerate(owners)]
    worked, first_numbers, seconds = Counter(), {}, 20 * TURN_SECONDS
    for now in range(1, seconds):
        chosen = in_order(claims, now)[:2]
        for n, claim in enumerate(claims):
            if n in chosen:
                worked[n] += 1
                since = claim.since if claim.state == "working" else now
                claims[n] = Claim(claim.owner, "working", since, under_way=worked[n] >= 4)
                if worked[n] == 4:
                    first_numbers[n] = now
            elif claim.state == "working":
                claims[n] = replace(claim, state="paused", since=now)
    shares = [sum(worked[n] for n in worked if owners[n] == owner) for owner in set(owners)]
    assert max(shares) - min(shares) <= 3 * TURN_SECONDS
    assert len(first_numbers) == len(owners)
    assert max(first_numbers[owners.index(owner)] for owner in owners) <= 4 * (len(shares) + 1)


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Start an idle job of this owner's, on a computer with room for two."""
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "2")
    started = []

    def start(owner):
        monkeypatch.setattr(paths, "_whose", lambda: tmp_path / owner)
        started.append(job := Background("tests.idle_job", tmp_path / str(len(started))))
        job.folder.mkdir()
        job.start()
        return job

    yield start
    for job in reversed(started):
        job.kill()


def until(true):
    deadline = time.time() + 30
    while not true():
        assert time.time() < deadline
        time.sleep(0.02)


def working(job):
    return bool(process := job.process()) and process.status() != psutil.STATUS_STOPPED


def dispatchers():
    children = (p for p in psutil.Process().children() if p.status() != psutil.STATUS_ZOMBIE)
    ours = (p for p in children if p.cmdline()[-1:] == ["mcidash.store.queue"])
    return [p for p in ours if p.environ()["MCIDASH_HOME"] == str(paths.home())]


def test_jobs_take_turns_and_the_dead_hold_nobody_up(start):
    first, second = start("a"), start("a")
    assert [working(first), working(second), dispatchers()] == [True, True, []]
    third, others, cancelled = start("a"), start("b"), start("c")
    assert [job.place() for job in (first, others, cancelled, third)] == [0, 1, 2, 3]
    assert (third.running, third.process()) == (True, None)
    cancelled.kill()
    assert (cancelled.running, cancelled.cancelled, third.place()) == (False, True, 2)

    # From here on, the test only looks: the turns go on with no server.
    files.save(first.folder / "activity.json", Activity(under_way=True))
    until(lambda: working(others))
    assert (first.running, working(first), working(second)) == (True, False, True)
    second.process().kill()
    until(lambda: working(third))
    assert not second.running
    files.save(third.folder / "activity.json", Activity(under_way=True))
    os.utime(queue.ticket_of(third), (time.time() - TURN_SECONDS,) * 2)
    until(lambda: working(first) and not working(third))

    for process in dispatchers():
        process.kill()
        process.wait()
    (others.folder / "end").touch()
    until(lambda: third.place() == 0)  # which a page asks every second
    assert (working(first), working(third), others.running) == (True, True, False)
    until(lambda: not dispatchers())


def test_a_classroom_bounds_each_visitor_and_all_of_them(start, home, monkeypatch):
    ours = str(classroom.folder_for("ours"))
    jobs = [start(ours), start(ours)]
    ticket = files.load(queue.ticket_of(jobs[0]), queue.Ticket)
    assert ticket.most_seconds == 60 * classroom.JOB_MINUTES
    with pytest.raises(InputError, match="2 jobs at a time"):
        start(ours)
    monkeypatch.setattr(classroom, "MOST_JOBS", 2)
    jobs[0].kill()
    with pytest.raises(InputError, match="can start 2 jobs"):
        start(ours)
    with pytest.raises(InputError, match="at most 100 splits"):
        classroom.check_splits(101)
    with (paths.own() / "large").open("wb") as file:
        file.truncate(classroom.MOST_MEGABYTES * 10**6)
    with pytest.raises(InputError, match="can keep 300 MB"):
        start(ours)

    for limit, value in (("MOST_VISITORS", 1), ("MOST_MEGABYTES_IN_ALL", 300)):
        with monkeypatch.context() as patch:
            patch.setattr(classroom, limit, value)
            with pytest.raises(InputError, match="classroom is full"):
                start(str(classroom.folder_for("late")))
    os.utime(ours, (time.time() - 3600 * classroom.KEPT_HOURS - 1,) * 2)
    assert start(str(classroom.folder_for("late"))).running
    assert list(home.glob("classroom/*")) == [classroom.folder_for("late")]


def test_a_job_that_has_used_its_time_ends_and_says_so(start, monkeypatch):
    monkeypatch.setattr(classroom, "admit_job", lambda: 1)
    job, ended = start("a"), []
    monkeypatch.setattr(os, "_exit", ended.append)
    background._limit_time(job)
    assert job.activity().error is None
    until(lambda: ended)
    assert job.activity().error == classroom.OUT_OF_TIME


def test_a_job_that_has_failed_but_not_yet_ended_can_be_resumed(start):
    job = start("a")
    failing = job.process()
    job.fail("The disk is full.")
    job.start()
    assert (job.activity().error, working(job), job.process() == failing) == (None, True, False)
