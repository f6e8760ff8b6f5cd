"""Do whatever a run's folder still lacks. The command line and background jobs both call this."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pandas as pd
from filelock import FileLock, Timeout

from mcidash.errors import InputError
from mcidash.evaluate import refits
from mcidash.evaluate.evaluation import run_splits
from mcidash.evaluate.parallel import Progress
from mcidash.store.run import EXTRAS, INSPECTIONS, Run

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
    from mcidash.explain import embedding, identity, importance, scorecard, tradeoff

    if not (lacking := [name for name in INSPECTIONS if name not in run.finished_inspections()]):
        return
    result = run.result()
    makers: dict[str, Callable[[Progress], pd.DataFrame]] = {
        "tsne-ten": lambda p: embedding.tsne(result, subjects=10, progress=p),
        "identification": lambda p: identity.subject_identification(result, progress=p),
        "scorecard": lambda p: scorecard.scorecard(
            result, identification=run.inspection("identification"), progress=p
        ),
        "losses": lambda _: tradeoff.training_losses(result),
        "importance": lambda p: importance.auc_drops(result, progress=p),
        "strengths": lambda p: (
            tradeoff.strength_curve(result, progress=p)
            if "deep" in result.settings.harmonizers
            else pd.DataFrame()
        ),
        "tsne-all": lambda p: embedding.tsne(result, progress=p),
    }
    for name in lacking:
        run.save_inspection(name, makers[name](partial(report, INSPECTIONS[name])))


def answer_requests(run: Run, report: Report) -> None:
    if not (requests := run.requests(finished=False)):
        return
    result = run.result()
    for request in requests:
        pipeline = result.settings.pipelines[request.pipeline].name
        progress = partial(report, f"{EXTRAS[request.kind]}: {pipeline}")
        if request.kind == "chance":
            count = request.permutations
            table = refits.null_aucs(result, pipeline, permutations=count, progress=progress)
        else:
            table = refits.learning_curve(result, pipeline, progress=progress)
        run.save_inspection(request.name, table)
