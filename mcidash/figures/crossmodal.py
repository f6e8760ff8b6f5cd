"""Who has which table, and how the crossmodal pipelines score (Tables 1 and 2 of Liu et al.)."""

from collections.abc import Mapping

import pandas as pd
import plotly.graph_objects as go

from mcidash.cohort.cohort import Cohort
from mcidash.cohort.modalities import Modalities
from mcidash.crossmodal.settings import SHUFFLED
from mcidash.figures import style
from mcidash.figures.performance import AUC_READING, metrics_table
from mcidash.readable import NO_VALUE, difference, p_value, with_interval

SHUFFLED_READING = (
    "The same pipelines, after dealing the auxiliary rows out to the training subjects at random. "
    "A gain that survives shuffling does not come from that table."
)
_READS = {"main": style.PALETTE[2], "auxiliary": style.PALETTE[3], "both": style.PALETTE[4]}
_WORDS = {"better": "better than", "worse": "worse than", "unclear": "can't tell from"}


def overlap(modalities: Modalities) -> go.Figure:
    people, (main, other) = modalities.subjects, modalities.names
    groups = {
        f"Only {main}": people.auxiliary_rows == 0,
        "Both": (people.main_rows > 0) & (people.auxiliary_rows > 0),
        f"Only {other}": people.main_rows == 0,
    }
    figure = go.Figure()
    for label, (name, colour) in enumerate(style.class_colours(modalities.main).items()):
        counts = [int((members & (people.label == label)).sum()) for members in groups.values()]
        figure.add_bar(
            x=counts,
            y=list(groups),
            orientation="h",
            name=style.text(name),
            marker_color=colour,
            text=[count or "" for count in counts],
            textangle=0,
            insidetextanchor="middle",
        )
    figure.update_xaxes(title="Subjects").update_yaxes(autorange="reversed")
    title = f"Who has what: {len(people):,} subjects"
    legend = {"traceorder": "normal"}
    reading = "Everyone helps to train, but only subjects who are in both tables are tested."
    return style.finish(
        figure, modalities.main, title, reading, barmode="stack", height=300, legend=legend
    )


def aucs(cohort: Cohort, pipelines: pd.DataFrame, summary: pd.DataFrame) -> go.Figure:
    """Pipelines are coloured by what a new subject must bring. Shuffled controls are hollow."""
    table = pipelines.merge(summary[(summary.level == "subject") & (summary.metric == "auc")])
    figure = go.Figure()
    for _, own in table.groupby("pipeline", sort=False):
        hollow = own.pipeline.item().endswith(SHUFFLED)
        title, colour = own.description.item(), _READS[own.reads.item()]
        style.add_interval(figure, title, colour, own["mean"], own.low, own.high, hollow)
    style.auc_axis(figure)
    figure.update_yaxes(autorange="reversed")
    title = f"How well each pipeline detects {style.class_label(cohort, cohort.class_names[1])}"
    reading = (
        f"{AUC_READING} Synthesized markers are borrowed from similar training subjects, as in Liu "
        "et al. (2023). A taught model learns from how severe the other table makes each training "
        "subject look. Hollow dots had that table dealt out at random, as a control."
    )
    height = 150 + 32 * len(table)
    return style.finish(figure, cohort, title, reading, showlegend=False, height=height)


def scores_table(
    pipelines: pd.DataFrame, summary: pd.DataFrame, differences: pd.DataFrame, level: str
) -> pd.DataFrame:
    scores = metrics_table(summary, level).set_index("Pipeline").loc[pipelines.pipeline]
    gaps = {
        row.pipeline: difference(row.difference, row.low, row.high)
        + f"\n{_WORDS[row.verdict]} {row.reference}"
        for row in differences[differences.question != "control"].itertuples()
    }
    columns = {
        "Pipeline": pipelines.description + "\n" + pipelines.pipeline,
        "Trained on": [f"{count:,} subjects" for count in pipelines.training_subjects],
        **{title: scores[title].to_numpy() for title in ("AUC", "Accuracy", "F1")},
        "Difference in subject AUC": pipelines.pipeline.map(gaps).fillna(NO_VALUE),
    }
    return pd.DataFrame(columns)


def shuffled_table(summary: pd.DataFrame, checks: pd.DataFrame) -> pd.DataFrame:
    auc = metrics_table(summary, "subject").set_index("Pipeline").AUC
    lines = [
        (
            row.pipeline,
            auc[row.pipeline],
            auc[row.reference],
            difference(row.difference, row.low, row.high),
            p_value(row.p_holm),
        )
        for row in checks.itertuples()
    ]
    return pd.DataFrame(
        lines, columns=["Pipeline", "Subject AUC", "Shuffled", "Difference", "Adjusted p"]
    )


def aligner_table(scores: pd.DataFrame, titles: Mapping[str, str]) -> pd.DataFrame:
    lines = [
        (f"{titles[row.pipeline]}\n{row.pipeline}", with_interval(row), f"{row.no_anchor:.0%}")
        for row in scores.itertuples()
    ]
    return pd.DataFrame(
        lines, columns=["Pipeline", "Aligner's AUC", "Rows given the plain average"]
    )
