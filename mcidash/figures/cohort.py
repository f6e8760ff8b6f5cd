"""Who is in the cohort: the paper's Table 1, conversations per subject and missing values."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mcidash.cohort.bands import MAX_GROUPS, NOT_RECORDED, groups, is_continuous
from mcidash.cohort.cohort import Cohort
from mcidash.figures import style
from mcidash.readable import mean_sd


def table_one(cohort: Cohort) -> pd.DataFrame:
    """Each subject counts once: by their mean of a number, and their first value of a category."""
    label = cohort.label.groupby(cohort.subject).first()
    unimpaired, impaired = cohort.class_names
    members = {"All": label >= 0, unimpaired: label == 0, impaired: label == 1}
    members = members if cohort.labelled else {"All": members["All"]}
    lines = []

    def add_number(title: str, values: pd.Series) -> None:
        digits = max(1, 1 - int(np.floor(np.log10(values.std())))) if values.std() > 0 else 1
        parts = [values[chosen] for chosen in members.values()]
        lines.append([title, *(mean_sd(p.mean(), p.std(), min(digits, 6)) for p in parts)])

    def add_share(title: str, has: pd.Series) -> None:
        parts = [has[chosen] for chosen in members.values()]
        lines.append([title, *(f"{part.sum()} ({part.mean():.1%})" for part in parts)])

    for name, values in cohort.attributes.items():
        if is_continuous(values):
            means = values.groupby(cohort.subject).mean()
            add_number(name, means)
            if means.isna().any():
                add_share(f"{name}: {NOT_RECORDED}", means.isna())
        elif values.nunique() > MAX_GROUPS:
            sizes = (values[cohort.subject.map(chosen)].nunique() for chosen in members.values())
            lines.append([name, *(f"{size} values" for size in sizes)])
        else:
            first = groups(values, cohort.subject).groupby(cohort.subject).first()
            for level in first.cat.remove_unused_categories().cat.categories:
                add_share(f"{name}: {level}", first == level)
    add_number("Conversations per subject", cohort.subject.groupby(cohort.subject).size())
    headers = [f"{name} (n = {chosen.sum()})" for name, chosen in members.items()]
    return pd.DataFrame(lines, columns=["Variable", *headers])


def conversations_per_subject(cohort: Cohort) -> go.Figure:
    figure = go.Figure()
    for diagnosis, colour in style.class_colours(cohort).items():
        counts = cohort.subject[cohort.diagnosis == diagnosis].value_counts()
        figure.add_histogram(x=counts.tolist(), name=style.text(diagnosis), marker_color=colour)
    most = int(cohort.subject.value_counts().max())
    figure.update_traces(xbins={"start": 0.5, "size": -(-most // 30)})
    figure.update_xaxes(title="Conversations", range=[0, most * 1.04 + 1], tickformat=",d")
    figure.update_yaxes(title="Subjects")
    reading = (
        "Each bar counts the subjects with that many conversations. If one diagnosis has many "
        "more, it weighs more in models that learn from single conversations."
    )
    title = "Conversations per subject"
    return style.finish(figure, cohort, title, reading, barmode="stack", bargap=0.1)


def missing_in_words(cohort: Cohort, missing: pd.DataFrame) -> str:
    if missing.empty:
        return "No marker value is missing."
    return (
        f"{missing['Blank rows'].sum():,} of {cohort.markers.size:,} marker values are missing, in "
        f"{len(missing):,} marker(s). In each split they are filled with the median of the "
        "training rows."
    )


def missing_values(cohort: Cohort) -> pd.DataFrame:
    """Markers with blanks, worst first, and each diagnosis's share of blank rows."""
    blank = cohort.markers.isna()
    table = pd.DataFrame({"Marker": blank.columns, "Blank rows": blank.sum().to_numpy()})
    for diagnosis in cohort.class_names * cohort.labelled:
        share = blank[cohort.diagnosis == diagnosis].mean()
        table[f"% of {diagnosis} rows"] = (100 * share).round(1).to_numpy()
    return table[table["Blank rows"] > 0].sort_values("Blank rows", ascending=False, kind="stable")
