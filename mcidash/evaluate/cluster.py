"""Send the units of training to a Dask cluster."""

from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event
from typing import Any, TypeVar
from uuid import uuid4

from mcidash import __version__
from mcidash.errors import InputError

Unit = TypeVar("Unit")
Done = TypeVar("Done")

_client: ContextVar[Any] = ContextVar("client", default=None)


@contextmanager
def cluster(scheduler: object) -> Iterator[None]:
    """Within this block, training runs on Dask: at an address, or on a cluster object.

    Its workers are sent the cohort. With None, training stays on this computer.
    """
    if scheduler is None:
        yield
        return
    try:
        import dask
        from distributed import Client
    except ImportError as error:
        raise InputError('It needs Dask. In mcidash\'s folder: pip install ".[cluster]"') from error
    try:
        client = Client(scheduler, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f'No Dask scheduler answers at "{scheduler}": {error}') from error
    token = _client.set(client)
    try:
        with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
            yield
    finally:
        _client.reset(token)


def connected() -> bool:
    return _client.get() is not None


def on_cluster(
    work: Callable[[Unit, Event], Done], units: Sequence[Unit], prepare: Callable[[], object]
) -> Generator[Done, None, None]:
    """Yield each unit's result as it finishes. A worker calls `prepare` before each."""
    import cloudpickle
    from distributed import KilledWorker, as_completed

    client, name = _client.get(), uuid4().hex
    # A task, not scattered data: the scheduler can give it out again when its holder dies.
    job = cloudpickle.dumps((prepare, work))
    shared = client.submit(_unpack, job, __version__, key=f"job-{name}")
    keys = [f"unit-{name}-{index:06}" for index in range(len(units))]
    waiting = as_completed(client.map(_do, list(units), key=keys, job=shared), loop=client.loop)
    try:
        for future in waiting:
            yield future.result()
    except KilledWorker as error:
        raise InputError("The cluster's workers keep dying. They may need more memory.") from error
    except CancelledError as error:
        raise InputError("The Dask scheduler has gone, or has cancelled the work.") from error
    finally:
        waiting.clear()  # the scheduler forgets tasks that nobody holds


def _unpack(job: bytes, version: str) -> Any:
    import cloudpickle

    if version != __version__:
        raise InputError(f"A worker has mcidash {__version__}, and this computer {version}.")
    return cloudpickle.loads(job)


def _do(unit: object, job: Any) -> object:
    prepare, work = job
    prepare()
    return work(unit, Event())
