"""Do whatever a run's folder still lacks. The command line and background jobs both call this."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pandas as pd
from filelock import FileLock, Timeout

from mcidash.errors import InputError
from mcidash.evaluate.evaluation import run_splits
from mcidash.store.run import INSPECTIONS, Run

TRAINING = "Training"
Report = Callable[[str, int, int], None]  # (stage, done, total)


@contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    try:
        lock = FileLock(folder / "lock").acquire(blocking=False)
    except Timeout as error:
        raise InputError(f'Another process is already working in "{folder}".') from error
    with lock:
        yield


def train(run: Run, report: Report) -> None:
    settings, progress = run.info().settings, partial(report, TRAINING)
    run_splits(run.cohort(), settings, run.save_stack, progress, run.finished_splits())


def inspect(run: Run, report: Report) -> None:
    # These load torch and openTSNE, which training a linear model need not wait for.
    from mcidash.explain import embedding, identity, importance

    makers: dict[str, Callable[..., pd.DataFrame]] = {
        "tsne-ten": partial(embedding.tsne, subjects=10),
        "identification": identity.subject_identification,
        "importance": importance.auc_drops,
        "tsne-all": embedding.tsne,
    }
    result = run.result()
    for name, stage in INSPECTIONS.items():
        if name not in run.finished_inspections():
            run.save_inspection(name, makers[name](result, progress=partial(report, stage)))
