"""Do whatever a run's folder still lacks. The command line and background jobs both call this."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pandas as pd
from filelock import FileLock, Timeout

from mcidash.crossmodal import evaluation as crossmodal
from mcidash.errors import InputError
from mcidash.evaluate import refits
from mcidash.evaluate.evaluation import run_splits
from mcidash.evaluate.parallel import Progress, Report
from mcidash.store.run import EXTRAS, Run

TRAINING = "Training"
Maker = Callable[[Progress], pd.DataFrame]


@contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    try:
        lock = FileLock(folder / "lock").acquire(blocking=False)
    except Timeout as error:
        raise InputError(f'Another process is already working in "{folder}".') from error
    with lock:
        yield


def train(run: Run, report: Report) -> None:
    how = run.info().settings, run.save_stack, partial(report, TRAINING), run.finished_splits()
    if run.is_crossmodal:
        crossmodal.run_splits(run.modalities(), *how)
    else:
        run_splits(run.cohort(), *how)


def inspect(run: Run, report: Report, only: Collection[str] | None = None) -> None:
    wanted = [name for name in run.inspections if only is None or name in only]
    if not (lacking := [name for name in wanted if name not in run.finished_inspections()]):
        return
    makers = _crossmodal_makers(run) if run.is_crossmodal else _makers(run)
    for name in lacking:
        run.save_inspection(name, makers[name](partial(report, run.inspections[name])))


def _crossmodal_makers(run: Run) -> dict[str, Maker]:
    result = run.crossmodal_result()

    def make(name: str, progress: Progress) -> pd.DataFrame:
        progress(0, 1)
        table = getattr(result, name)()
        progress(1, 1)
        return table

    return {name: partial(make, name) for name in run.inspections}


def _makers(run: Run) -> dict[str, Maker]:
    # These load torch and openTSNE, which training a linear model need not wait for.
    from mcidash.explain import embedding, identity, importance, scorecard, shapley, tradeoff

    result = run.result()

    def shap(additive: bool, progress: Progress) -> pd.DataFrame:
        chosen = [p for p in result.settings.explained if p.additive == additive]
        return shapley.explain(result, chosen, importance.repeats_for(len(result.fits)), progress)

    return {
        "shap-exact": partial(shap, True),
        "shap-sampled": partial(shap, False),
        "families": lambda p: importance.auc_drops(result, "family", progress=p),
        "clusters": lambda p: importance.auc_drops(result, "cluster", progress=p),
        "tsne-ten": lambda p: embedding.tsne(result, subjects=10, progress=p),
        "identification": lambda p: identity.subject_identification(result, progress=p),
        "scorecard": lambda p: scorecard.scorecard(
            result, identification=run.inspection("identification"), progress=p
        ),
        "losses": lambda _: tradeoff.training_losses(result),
        "importance": lambda p: importance.auc_drops(result, "marker", progress=p),
        "strengths": lambda p: (
            tradeoff.strength_curve(result, progress=p)
            if "deep" in result.settings.harmonizers
            else pd.DataFrame()
        ),
        "tsne-all": lambda p: embedding.tsne(result, progress=p),
    }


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
