"""Tasks that only one diagnosis was given, as in DementiaBank, would pass for the diagnosis."""

import pandas as pd

from mcidash.cohort.provenance import MADE_WITH
from mcidash.cohort.values import as_categories
from mcidash.errors import InputError, listing

TASK = "task"
_LOPSIDED = 4  # a task is this many times as common in one diagnosis as in the other


def one_sided(
    main: pd.DataFrame, subject: pd.Series, diagnosis: pd.Series
) -> tuple[pd.Series, str]:
    """In a table made from transcripts, the rows of such tasks, and a note if there are any."""
    if not {MADE_WITH, TASK} <= set(main) or diagnosis.nunique() != 2:
        return pd.Series(False, main.index), ""
    task = as_categories(main[TASK])
    did = subject.groupby([task, diagnosis]).nunique().unstack(fill_value=0)
    shares = did.div(subject.groupby(diagnosis).nunique()).fillna(0)
    tasks = shares.index[shares.max(axis=1) > _LOPSIDED * shares.min(axis=1)]
    rows = task.isin(tasks)
    if diagnosis[~rows].nunique() < 2:
        raise InputError(
            f'The diagnoses share no task in column "{TASK}", so a model would detect the task. '
            "If these are not different tasks, delete that column."
        )
    note = (
        f"Left out {rows.sum():,} conversation(s), because nearly only one diagnosis has the task "
        f'{listing(tasks)}. A model would detect the task. To keep them, delete column "{TASK}".'
    )
    return rows, note if rows.any() else ""
