"""What the crossmodal detectors rely on: the second paper's Table 3, regions and anchors."""

import math
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from mcidash.cohort.cohort import Cohort
from mcidash.cohort.modalities import Modalities
from mcidash.crossmodal.rankings import PREFIX
from mcidash.figures import style
from mcidash.markers.anatomy import describe
from mcidash.markers.catalog import recognize
from mcidash.readable import NO_VALUE, TOO_FEW, difference, mean_sd

SYNTHESIZED_READING = (
    "Features marked AUG: are synthesized, not measured. Each is an average of other people's "
    "values, weighted by this subject's own markers, so it holds nothing new about them. "
    "Agreement is its correlation with the measured value in held-out subjects. Where that is "
    "unclear, or vanishes within a diagnosis, read nothing into the feature's name."
)
_SIDES = {"Left": style.PALETTE[2], "Right": style.PALETTE[4], "Midline or both": style.GREY}


def _names(modalities: Modalities, ranking: pd.DataFrame) -> list[str]:
    """A readable name, and on a second line the column and its lobe or family."""
    language = {k: v for c in modalities.cohorts for k, v in recognize(list(c.markers)).items()}
    names = []
    for row in ranking.itertuples():
        name = row.marker
        if anatomy := describe(name):
            name = f"{anatomy.title}\n{name}, {anatomy.lobe}"
        elif name in language:
            name = f"{language[name].title}\n{name}, {language[name].family}"
        names.append(PREFIX * row.synthesized + name)
    return names


def _digits(ranking: pd.DataFrame) -> int:
    return 2 if ranking.coefficient.abs().max() >= 0.1 else 3


def ranking_table(modalities: Modalities, top: pd.DataFrame) -> pd.DataFrame:
    unimpaired, impaired = modalities.main.class_names
    rows, digits = list(top.itertuples()), _digits(top)
    columns = {
        "Feature": _names(modalities, top),
        "Coefficient": [
            mean_sd(row.coefficient, row.sd, digits)
            + (
                f"\nhigh → {impaired if row.coefficient > 0 else unimpaired}"
                * bool(row.coefficient)
            )
            for row in rows
        ],
        "Same sign": [f"{row.same_sign:.0%}" for row in rows],
        "In top ten": [f"{row.top_ten:.0%}" for row in rows],
    }
    return pd.DataFrame(columns)


def synthesized_table(modalities: Modalities, top: pd.DataFrame) -> pd.DataFrame:
    rows = list(top.itertuples())
    return ranking_table(modalities, top).assign(
        **{
            "Agreement": [_agreement(row) for row in rows],
            "Within a diagnosis": [_agreement(row, "within_diagnosis") for row in rows],
            "In words": [_reading(row) for row in rows],
        }
    )


def _agreement(row: Any, name: str = "agreement") -> str:
    value, low, high = (getattr(row, name + end) for end in ("", "_low", "_high"))
    return NO_VALUE if math.isnan(value) else difference(value, low, high)


def _reading(row: Any) -> str:
    if math.isnan(row.agreement):
        return TOO_FEW.capitalize()
    if row.agreement_low <= 0:
        return "Not shown to match"
    return "Matches in part" if row.within_diagnosis_low > 0 else "May only echo the diagnosis"


def coefficients(modalities: Modalities, top: pd.DataFrame) -> go.Figure:
    colours = list(style.class_colours(modalities.main).values())
    positions = list(range(len(top)))
    marker = {
        "color": [colours[int(value > 0)] for value in top.coefficient],
        "pattern": {"shape": ["/" if made else "" for made in top.synthesized]},
    }
    titles = [name.split("\n")[0] for name in _names(modalities, top)]
    bars = go.Bar(
        x=top.coefficient.tolist(),
        y=positions,
        orientation="h",
        marker=marker,
        customdata=[style.text(title, 200) for title in titles],
        hovertemplate="%{customdata}: %{x:.3f}<extra></extra>",
    )
    figure = go.Figure(bars).update_xaxes(title=style.towards(modalities.main))
    style.name_lines(figure, [style.wrapped(title, 30, 2) for title in titles])
    reading = (
        "The longer the bar, the more a high value of the feature points to that diagnosis. "
        "Striped features are synthesized, not measured."
    )
    title, height = "Features that the model weighs most", 140 + 44 * len(top)
    return style.finish(figure, modalities.main, title, reading, height=height)


def by_region(ranking: pd.DataFrame) -> pd.DataFrame:
    """Columns: region, lobe, its weight on each side and in total, and its strongest feature."""
    sides = ranking.hemisphere.replace("", list(_SIDES)[-1])
    weights = ranking.coefficient.abs().groupby([ranking.region, ranking.lobe, sides]).sum()
    table = weights.unstack().reindex(columns=list(_SIDES)).fillna(0).rename_axis(columns=None)
    table["total"] = table.sum(axis=1)
    table["strongest"] = ranking.groupby(["region", "lobe"]).feature.first()
    return table.sort_values("total", ascending=False, kind="stable").reset_index()


def region_bars(cohort: Cohort, regions: pd.DataFrame, synthesized: bool) -> go.Figure:
    figure, positions = go.Figure(), list(range(len(regions)))
    for side, colour in _SIDES.items():
        if regions[side].any():
            marker = {"color": colour, "pattern": {"shape": "/" if synthesized else ""}}
            figure.add_bar(x=regions[side], y=positions, orientation="h", name=side, marker=marker)
    names = [style.text(f"{row.region} · {row.lobe}", 70) for row in regions.itertuples()]
    style.name_lines(figure, names)
    figure.update_xaxes(title="Weight", hoverformat=".3f")
    title = f"Regions by the weight of their {'synthesized' if synthesized else 'measured'} markers"
    layout: dict[str, Any] = {
        "barmode": "stack",
        "showlegend": True,
        "legend": {"traceorder": "normal"},
    }
    reading = (
        "A region's weight is the sum of its markers' absolute coefficients. It shows what the "
        "model leans on, not where disease lies."
    )
    return style.finish(figure, cohort, title, reading, height=140 + 26 * len(regions), **layout)


def region_table(
    modalities: Modalities, ranking: pd.DataFrame, regions: pd.DataFrame
) -> pd.DataFrame:
    strongest = ranking.set_index("feature").loc[regions.strongest]
    columns = {
        "Region": regions.region,
        "Lobe": regions.lobe,
        "Weight": [f"{total:.3f}" for total in regions.total],
        "Strongest marker": [name.split("\n")[0] for name in _names(modalities, strongest)],
    }
    if strongest.synthesized.any():
        columns["Its agreement"] = [_agreement(row) for row in strongest.itertuples()]
    return pd.DataFrame(columns)


def anchor_bars(modalities: Modalities, anchors: pd.DataFrame) -> go.Figure:
    figure, anchors, cohort = go.Figure(), anchors.reset_index(), modalities.main
    for label, (name, colour) in enumerate(style.class_colours(cohort).items()):
        own = anchors[anchors.anchor_label == label]
        figure.add_bar(
            x=own.weight, y=own.index, orientation="h", name=style.text(name), marker_color=colour
        )
    names = [style.text(name, 24) for name in anchors.anchor]
    style.name_lines(figure, names)
    figure.update_xaxes(title="Weight", tickformat=".0%", hoverformat=".1%")
    subject = anchors.subject[0]
    diagnosis = cohort.diagnosis[cohort.subject == subject].iloc[0]
    title = f"Anchors of {style.text(subject, 24)} ({style.text(diagnosis, 16)})"
    height = 110 + 30 * len(anchors)
    reading = (
        "The anchors are the training subjects whose markers were averaged to make this subject's "
        "synthesized ones. The longer the bar, the more was borrowed."
    )
    return style.finish(
        figure, cohort, title, reading, barmode="stack", showlegend=True, height=height
    )


def anchor_table(modalities: Modalities, anchors: pd.DataFrame) -> pd.DataFrame:
    paired = anchors.anchor.isin(modalities.both.subject)
    columns = {
        "Anchor": anchors.anchor,
        "Diagnosis": [modalities.main.class_names[label] for label in anchors.anchor_label],
        "In both tables": paired.map({True: "Yes", False: "No"}),
        "Weight": [f"{weight:.1%}" for weight in anchors.weight],
        "Splits used": [f"{share:.0%}" for share in anchors.used],
    }
    return pd.DataFrame(columns)
