"""A real Dask scheduler and two workers, on loopback."""

import pandas as pd
import psutil
from distributed import LocalCluster

from mcidash import api
from mcidash.store.fits import fits_to_bytes
from samples import FLAGS, run


def test_a_cluster_gives_the_same_results_even_when_a_worker_is_killed(table, cohort, tmp_path):
    def evaluate(**more):
        options = {"deep": {"epochs": 2}, "mlp": {"epochs": 30}}
        return api.evaluate(cohort, "deep", "mlp", splits=100, options=options, **more)

    def kill_a_worker(done, total):
        if 0 < done < total and not killed:
            busiest = max(dask.scheduler.workers.values(), key=lambda w: len(w.processing))
            killed.append(len(busiest.processing))
            psutil.Process(busiest.pid).kill()

    killed, here, quick = [], evaluate(), api.evaluate(cohort, "none", splits=2)
    table.to_csv(tmp_path / "t.csv", index=False)
    where = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path}
    with LocalCluster(n_workers=2, threads_per_worker=1, **where) as dask:
        with api.cluster(dask.scheduler_address):
            there = evaluate(progress=kill_a_worker)
            chance = api.permutation_test(quick, permutations=19)
        words = "evaluate", tmp_path / "t.csv", *FLAGS, "--scheduler", dask.scheduler_address
        assert run(*words, "--splits", 2, "--out", tmp_path / "out") == 0
        assert run(*words, "--scheduler", "nonsense://", "--out", tmp_path / "other") == 2
        units = dask.scheduler.task_prefixes["unit"].state_counts["memory"]
    assert killed[0] > 0
    assert units >= 4 + 20 + 2
    pd.testing.assert_frame_equal(there.predictions, here.predictions, check_exact=True)
    assert fits_to_bytes(there.fits) == fits_to_bytes(here.fits)
    pd.testing.assert_frame_equal(chance, api.permutation_test(quick, permutations=19))
