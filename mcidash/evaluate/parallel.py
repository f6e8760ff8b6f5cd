"""Spread units of work over the processor's cores.

Each worker thread does its own unit with single-threaded libraries. For matrices this small that
beats sharing every product among the cores, and the result does not depend on how many there are.
"""

import os
import sys
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing, suppress
from functools import partial
from importlib import import_module
from threading import Event, Thread
from typing import Any, TypeVar

import joblib
import psutil
from threadpoolctl import threadpool_limits

from mcidash.evaluate import cluster
from mcidash.steps import Method

Unit = TypeVar("Unit")
Done = TypeVar("Done")
# (done, total). An exception raised in it cancels the work.
Progress = Callable[[int, int], None]
# The same for work in stages: (stage, done, total), where an unknown total is 0.
Report = Callable[[str, int, int], None]

_MAX_THREADS = 8  # more only queue for Python's interpreter lock
_PROCESS_BYTES = 2**28


def no_progress(done: int, total: int) -> None:
    pass


def no_report(stage: str, done: int, total: int) -> None:
    pass


def cores() -> int:
    return min(joblib.cpu_count(), _MAX_THREADS)


def spare_bytes() -> int:
    """The memory that work may take: half of what is available."""
    return psutil.virtual_memory().available // 2


def _workers(unit_bytes: int) -> int:
    return max(1, min(cores(), spare_bytes() // unit_bytes))


def in_processes(
    work: Callable[[Unit], Done], units: Sequence[Unit], *, unit_bytes: int
) -> Generator[Done, None, None]:
    """As `in_parallel`, for work of many small steps, where threads would only take turns."""
    with joblib.parallel_config("loky", inner_max_num_threads=1):
        pool = joblib.Parallel(
            _workers(unit_bytes + _PROCESS_BYTES),
            return_as="generator_unordered",
            batch_size=1,
            max_nbytes=None,  # or large arrays would travel through temporary files
            idle_worker_timeout=10,
            initializer=_end_with,
            initargs=(os.getpid(),),
        )
    with threadpool_limits(1):  # with one worker, joblib stays in this process
        yield from pool(joblib.delayed(work)(unit) for unit in units)


def _end_with(pid: int) -> None:
    """A killed job cannot stop its helpers, and they hold patient data."""

    def watch() -> None:
        with suppress(psutil.Error):
            parent = psutil.Process(pid)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        os._exit(1)

    Thread(target=watch, daemon=True).start()


def in_parallel(
    work: Callable[[Unit, Event], Done],
    units: Sequence[Unit],
    methods: Sequence[Method],
    *,
    unit_bytes: int,
    device: str | None = None,
) -> Generator[Done, None, None]:
    """Yield each unit's result as it finishes. Closing the iterator stops the rest.

    Work that trains names its `device`, and goes to the cluster if there is one.
    """
    modules = [method.module for method in methods]
    if device and cluster.connected():
        yield from cluster.on_cluster(work, units, partial(_prepare_worker, modules))
        return
    torch = _load(modules)
    threads = torch.get_num_threads() if torch else 0
    stop = Event()
    with threadpool_limits(1):
        workers = _workers(unit_bytes) if device in (None, "cpu") else 1
        pool = ThreadPoolExecutor(workers, initializer=_prepare_thread, initargs=(torch,))
        try:
            # Only as_completed holds the futures, and it lets go of each result that it yields.
            for future in as_completed([pool.submit(work, unit, stop) for unit in units]):
                yield future.result()
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)
            if torch:
                torch.set_num_threads(threads)


def _load(modules: list[str]) -> Any:
    """A library must be loaded before its threads can be limited. Returns torch, if it is."""
    for module in modules:
        import_module(module)
    return sys.modules.get("torch")


def _prepare_thread(torch: Any) -> None:
    if torch:
        torch.set_num_threads(1)
        torch.set_flush_denormal(True)  # a saturated softmax makes them, and they are slow


def _prepare_worker(modules: list[str]) -> None:
    _prepare_thread(_load(modules))
    threadpool_limits(1)


def in_order(
    work: Callable[[Unit, Event], Done],
    units: Sequence[Unit],
    methods: Sequence[Method],
    progress: Progress,
    *,
    unit_bytes: int,
    device: str | None = None,
) -> Iterator[Done]:
    """Yield every unit's result in the units' order."""
    finishing = in_parallel(
        lambda index, stop: (index, work(units[index], stop)),
        range(len(units)),
        methods,
        unit_bytes=unit_bytes,
        device=device,
    )
    early, turn = {}, 0
    progress(0, len(units))
    with closing(finishing):
        for index, done in finishing:
            early[index] = done
            progress(turn + len(early), len(units))
            while turn in early:
                yield early.pop(turn)
                turn += 1
