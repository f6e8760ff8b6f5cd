"""A methods paragraph, written from the run's own settings."""

from mcidash.evaluate.presets import WITH_MARKERS, WITHOUT_MARKERS
from mcidash.explain.groups import LEAST_CORRELATION
from mcidash.explain.importance import repeats_for
from mcidash.readable import in_words
from mcidash.report.blocks import Blocks, Text
from mcidash.steps import Method
from mcidash.store.analysis import Analysis

_CROSSMODAL = (
    "Every detector was an elastic-net logistic regression on markers kept by stability selection, "
    "with both diagnoses weighted equally. Augmentation followed Liu et al. (Pacific Symposium on "
    "Biocomputing, 2023). A held-out subject's rows in the second table trained nothing."
)
_CHANGED: dict[str | None, str] = {
    "first": "Where a diagnosis changed, we used the first, and the visits that had it.",
    "last": "Where a diagnosis changed, we used the last, and the visits that had it.",
    "ever": "Subjects who were ever impaired counted as impaired at every visit.",
    "exclude": "Subjects whose diagnosis changed were left out.",
}
_ANALYSIS = (
    "A subject's score was the mean probability of their conversations, and their class the "
    "majority vote at a threshold of 0.5. Figures are means over the splits. Their 95% intervals "
    "use a standard error widened for subjects recurring between splits, and are Wilson intervals "
    "for proportions. Pipelines were compared on identical splits with Holm's correction. "
    "Intervals for subgroups and calibration come from leaving out one subject at a time. No "
    "external cohort was used."
)


def section(analysis: Analysis) -> Blocks:
    yield Text(_design(analysis))
    yield Text(_pipelines(analysis))
    if analysis.cohort.labelled:
        explained = analysis.settings.explained and not analysis.modalities
        yield Text(_ANALYSIS + (f" {_explanations(analysis)}" if explained else ""))


def _design(analysis: Analysis) -> str:
    cohort, settings, info = analysis.cohort, analysis.settings, analysis.info
    rows, markers = cohort.markers.shape
    held = "a fifth of the subjects" + " of each diagnosis" * cohort.labelled
    if analysis.modalities:
        held = "some subjects of each diagnosis who were in both tables"
    words = [
        f"We analysed {rows:,} conversations of {len(cohort.subject_labels):,} "
        f"{'simulated ' * cohort.simulated}subjects, each with {markers:,} markers, using mcidash "
        f"{info.versions['mcidash']}.",
        f"Markers were made with {cohort.made_with}." if cohort.made_with else "",
        f"The outcome was “{cohort.positive}” against “{cohort.negative}”." * cohort.labelled,
        _CHANGED.get(info.origin.roles.if_changed, "") if info.origin else "",
        f"Covariates were {in_words(cohort.covariates)}." if len(cohort.covariates.columns) else "",
        f"Sites came from “{cohort.site}”." if cohort.site else "",
        f"In each of {settings.splits:,} random splits (seed {settings.seed}), "
        f"{held} were held out with all their conversations.",
        "Every step, from median imputation and standardization on, was fitted on the training "
        "subjects alone.",
        "With no diagnoses, the harmonizers preserved none." * (not cohort.labelled),
        ""
        if analysis.modalities or not cohort.labelled
        else "Classes were neither resampled nor reweighted.",
    ]
    return " ".join(filter(None, words))


def _pipelines(analysis: Analysis) -> str:
    settings = analysis.settings
    words = [f"We compared these pipelines: {'; '.join(analysis.titles.values())}."]
    if len(settings.pipelines) == 1:
        words = [f"We evaluated one pipeline: {analysis.titles[settings.lead.name]}."]
    words += [_method(analysis, method) for method in settings.methods if method.formally]
    if {WITH_MARKERS, WITHOUT_MARKERS} <= set(settings.titles):
        words.append("The two with covariates show what the markers add to them.")
    return " ".join([*words, *([_CROSSMODAL] if analysis.modalities else [])])


def _method(analysis: Analysis, method: Method) -> str:
    values = analysis.settings.options[method.name]
    options = [
        f"{option.title.lower()}: {_value(values[option.name])}"
        for option in method.options
        if option.name in values
    ]
    listed = f" ({'; '.join(options)})" if options else ""
    return f"“{method.title}” was {method.formally}{listed}."


def _value(value: float) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else f"{value:g}"


def _explanations(analysis: Analysis) -> str:
    repeats = repeats_for(analysis.settings.splits)
    times = "once" if repeats == 1 else f"{repeats} times"
    return (
        "Permutation importance was the fall in held-out AUC when a marker, a family or a cluster "
        f"(mean absolute rank correlation of at least {LEAST_CORRELATION}) was shuffled, "
        f"{times} in each split. SHAP values were computed "
        "on held-out subjects against the training average, exactly for additive pipelines and "
        "otherwise by permutation sampling. They were converted from log-odds to probability by "
        "adding them in random orders."
    )
