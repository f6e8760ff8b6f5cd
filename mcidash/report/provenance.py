"""Versions, seed, hashes, and the command that repeats a run."""

import shlex
from collections.abc import Iterator

import pandas as pd

from mcidash.cohort.roles import Roles
from mcidash.crossmodal.settings import PIPELINES
from mcidash.evaluate.presets import PRESETS, preset
from mcidash.report.blocks import Blocks, Command, Table, Text
from mcidash.steps import as_names
from mcidash.store.analysis import Analysis
from mcidash.store.origin import InputFile, Origin

Flag = tuple[str, object]  # left out if it has no value


def section(analysis: Analysis) -> Blocks:
    info, origin = analysis.info, _origin(analysis)
    second = () if _withheld(analysis, origin) else origin.auxiliary
    named = [origin.table, *filter(None, [origin.subjects]), *second]
    facts = [
        ("Trained", f"{info.created:%Y-%m-%d %H:%M} UTC, on {info.settings.device.upper()}"),
        ("Seed", info.settings.seed),
        ("Versions", ", ".join(f"{name} {number}" for name, number in info.versions.items())),
        *((f"SHA-256 of {file.name}", file.sha256) for file in named if file.sha256),
        ("Hash of the cells and roles as analysed", info.fingerprint),
    ]
    yield Table("Provenance", pd.DataFrame(facts, columns=["What", "Value"]))
    unnamed = info.origin is None or _withheld(analysis, origin)
    yield Text(
        "Run this in the folder that holds the input"
        + ", with your own names for the placeholders in capitals" * unnamed
        + ". The same versions on the same kind of computer give the same figures."
    )
    yield Command(command(analysis))
    yield Command("mcidash report results --out report.html")
    for name, cuts in info.cuts.items():
        starts = ", ".join(f"{cut:g}" for cut in cuts)
        yield Text(
            f"The bands of {name} were set by hand, to start at {starts}. The commands use thirds "
            "of the subjects instead."
        )


def _origin(analysis: Analysis) -> Origin:
    """A run of an earlier release did not record it."""
    cohort = analysis.cohort
    roles = Roles(
        subject="SUBJECT_COLUMN",
        label="DIAGNOSIS_COLUMN",
        covariates=tuple(cohort.covariates),
        site=cohort.site,
    )
    second = (InputFile(name="AUXILIARY"),) if analysis.modalities else ()
    return analysis.info.origin or Origin(
        table=InputFile(name="TABLE"), roles=roles, auxiliary=second
    )


def _withheld(analysis: Analysis, origin: Origin) -> bool:
    """Imaging often comes as one file for each subject, named after them."""
    return len(origin.auxiliary) > 1 and not analysis.ids


def command(analysis: Analysis) -> str:
    """For a POSIX shell, or PowerShell where no name has an apostrophe."""
    origin, settings = _origin(analysis), analysis.settings
    second = (
        ["AUXILIARY_FILES"] if _withheld(analysis, origin) else [f.name for f in origin.auxiliary]
    )
    paths = [f"./{name}" if name.startswith("-") else name for name in (origin.table.name, *second)]
    requests = analysis.run.requests(finished=True)
    flags = [
        *_roles(analysis, origin),
        *(_crossmodal(analysis, origin) if analysis.modalities else _pipelines(analysis)),
        *_options(analysis),
        *(("splits", settings.splits), ("seed", settings.seed), ("device", settings.device)),
        ("permutations", max((request.permutations for request in requests), default=0) or None),
        ("out", "results"),
    ]
    words = (w for name, value in flags if value not in (None, "") for w in (f"--{name}", value))
    name = "crossmodal" if analysis.modalities else "evaluate"
    paths += ["--learning-curve"] * any(request.kind == "learning" for request in requests)
    paths += ["--one-row-each"] * origin.roles.one_row_each
    paths += ["--no-diagnosis"] * (not analysis.cohort.labelled)
    return shlex.join(["mcidash", name, *paths, *map(str, words)])


def _roles(analysis: Analysis, origin: Origin) -> Iterator[Flag]:
    roles = origin.roles
    yield from (("subject", roles.subject), ("subject-pattern", roles.subject_pattern))
    yield "label", roles.label
    if analysis.cohort.labelled:
        yield from (("positive", value) for value in roles.impaired or [analysis.cohort.positive])
        yield from (("negative", value) for value in roles.negative)
    yield from (("if-changed", roles.if_changed), ("visit", roles.visit), ("site", roles.site))
    for role in ("covariates", "exclude", "keep", "allow"):
        yield role, as_names([*getattr(roles, role), *getattr(origin.auxiliary_roles, role, ())])
    yield from (
        ("subjects", origin.subjects and origin.subjects.name),
        ("sheet", origin.table.sheet),
    )
    yield "subjects-sheet", origin.subjects and origin.subjects.sheet


def _pipelines(analysis: Analysis) -> Iterator[Flag]:
    left = list(analysis.settings.pipelines)
    for name in PRESETS:
        if set(own := preset(name, list(analysis.cohort.covariates))) <= set(left):
            left = [pipeline for pipeline in left if pipeline not in own]
            yield "preset", name
    yield from dict.fromkeys(("harmonizer", pipeline.harmonizer) for pipeline in left)
    if analysis.cohort.labelled:
        yield from dict.fromkeys(("classifier", pipeline.classifier) for pipeline in left)


def _crossmodal(analysis: Analysis, origin: Origin) -> Iterator[Flag]:
    if second := origin.auxiliary_roles:
        yield from (("auxiliary-subject", second.subject), ("auxiliary-label", second.label))
    yield "auxiliary-sheet", origin.auxiliary[0].sheet
    yield "harmonizer", analysis.settings.harmonizers[0]
    if len(pipelines := analysis.settings.pipelines) < len(PIPELINES):
        yield from (("pipeline", pipeline.name) for pipeline in pipelines)


def _options(analysis: Analysis) -> Iterator[Flag]:
    for method in analysis.settings.methods:
        usual = method.resolve({})
        for name, value in analysis.settings.options[method.name].items():
            if value != usual[name]:
                yield "option", f"{method.name}.{name}={str(value).lower()}"
