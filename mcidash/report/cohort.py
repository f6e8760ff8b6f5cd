"""The report's account of who was analysed."""

import re
from collections import Counter

import numpy as np

from mcidash.cohort.build import OTHER_DIAGNOSIS, SUBJECTS_LOST, UNDIAGNOSED
from mcidash.cohort.cohort import SIMULATED_NOTE, Cohort
from mcidash.crossmodal.splits import held_out_counts
from mcidash.evaluate.splits import fifth
from mcidash.figures import cohort as figures
from mcidash.report.blocks import Blocks, Flow, Table, Text
from mcidash.store.analysis import Analysis

_MISSING_SHOWN = 10
_LOST = {
    UNDIAGNOSED: "no diagnosis",
    OTHER_DIAGNOSIS: "another diagnosis",
    SUBJECTS_LOST: "no usable row",
}


def section(analysis: Analysis) -> Blocks:
    cohort = analysis.cohort
    yield flow(analysis)
    reading = "Mean ± SD, or number and share of subjects."
    yield Table("Table 1. Who is in the cohort", figures.table_one(cohort), reading)
    missing = figures.missing_values(cohort)
    yield Text(figures.missing_in_words(cohort, missing))
    if not missing.empty:
        yield Table("Markers with the most blanks", missing.head(_MISSING_SHOWN))
    for note in analysis.notes:
        if note != SIMULATED_NOTE:
            yield Text(note, "Note.")


def flow(analysis: Analysis) -> Flow:
    cohort, modalities, steps = analysis.cohort, analysis.modalities, []
    rows, markers = cohort.markers.shape
    lost = Counter[str]()
    for note in () if modalities else cohort.notes:
        if (found := re.match(r"(.*?): (\d+) subject", note)) and found[1] in _LOST:
            lost[_LOST[found[1]]] += int(found[2])
    if lost:
        total = len(cohort.subject_labels) + lost.total()
        why = ", ".join(f"{count} had {what}" for what, count in lost.items())
        steps.append((f"{total:,} subjects in the table", why))
    steps.append((f"{_who(cohort)} analysed: {rows:,} conversations, {markers:,} markers", ""))
    held = sum(fifth(int(count)) for count in np.bincount(cohort.subject_labels))
    others = f"the other {len(cohort.subject_labels) - held:,}"
    if modalities:
        second, held, others = modalities.auxiliary, sum(held_out_counts(modalities)), "all others"
        steps.append(
            (f"{_who(second)} in the second table: {second.markers.shape[1]:,} markers", "")
        )
        steps.append((f"{_who(modalities.both)} in both tables", ""))
    splits = analysis.settings.splits
    return Flow(
        [*steps, (f"{splits:,} splits, each testing on {held:,} and training on {others}", "")]
    )


def _who(cohort: Cohort) -> str:
    counts = np.bincount(cohort.subject_labels)
    if not cohort.labelled:
        return f"{counts.sum():,} subjects"
    classes = ", ".join(f"{counts[i]:,} {cohort.class_names[i]}" for i in (1, 0))
    return f"{counts.sum():,} subjects ({classes})"
