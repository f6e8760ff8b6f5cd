"""The report's sections."""

from mcidash.crossmodal import tables
from mcidash.crossmodal.settings import SHUFFLED
from mcidash.evaluate import comparisons as comparing
from mcidash.evaluate import refits, roc
from mcidash.figures import (
    comparisons,
    crossmodal,
    decisions,
    harmonization,
    markers,
    performance,
    rankings,
    scorecard,
    shapley,
    subgroups,
    subjects,
    summary,
)
from mcidash.markers.catalog import recognize
from mcidash.readable import NOT_DIAGNOSIS
from mcidash.report import cohort, methods, provenance, tripod
from mcidash.report.blocks import Blocks, Sections, Table, Text
from mcidash.store.analysis import Analysis, shap_inspection
from mcidash.store.run import CROSSMODAL_INSPECTIONS

# The inspections that a report waits for. It also shows others that happen to be ready.
NEEDED = (
    *("tsne-ten", "importance", "shap-exact", "identification", "scorecard", "families"),
    *("clusters", *CROSSMODAL_INSPECTIONS),
)
_TOP = 10


def sections(analysis: Analysis) -> Sections:
    if not analysis.cohort.labelled:
        return {
            "Summary": list(opening(analysis)),
            "Cohort": list(cohort.section(analysis)),
            "Methods": list(methods.section(analysis)),
            "How to reproduce this": list(provenance.section(analysis)),
        }
    two = analysis.modalities is not None
    parts = {
        "Summary": opening(analysis),
        "Cohort": cohort.section(analysis),
        "Performance": _crossmodal(analysis) if two else _performance(analysis),
        "Harmonization": () if two else _harmonization(analysis),
        "Subgroups": _subgroups(analysis),
        "Calibration and decisions": _calibration(analysis),
        "Markers": _rankings(analysis) if two else _markers(analysis),
        "Subjects": _subjects(analysis),
        "Methods": methods.section(analysis),
        "How to reproduce this": provenance.section(analysis),
        "TRIPOD+AI": tripod.section(),
    }
    return {heading: blocks for heading, part in parts.items() if (blocks := list(part))}


def opening(analysis: Analysis) -> Blocks:
    """The summary, for each kind of run."""
    if analysis.cohort.labelled:
        yield from _verdict(analysis) if analysis.modalities else _summary(analysis)
    else:
        yield Text("The cohort has no diagnoses.")
        yield from _harmonization(analysis)


def _about_lead(analysis: Analysis) -> Text:
    return Text(f"For the “{analysis.titles[analysis.settings.lead.name]}” pipeline.")


def _summary(analysis: Analysis) -> Blocks:
    yield from (Text(finding.answer, finding.question) for finding in summary.findings(analysis))
    pipelines = analysis.settings.pipelines
    yield performance.auc_intervals(analysis.cohort, pipelines, analysis.metrics, "subject")


def _performance(analysis: Analysis) -> Blocks:
    cohort, settings = analysis.cohort, analysis.settings
    table = performance.titled_metrics(settings.pipelines, analysis.metrics, "subject")
    yield Table("Held-out subjects", table, performance.metrics_reading(cohort))
    curves = roc.mean_curves(analysis.predictions)
    yield performance.roc_curves(cohort, settings.pipelines, curves, "subject")
    if cohort.subject.duplicated().any():
        table = performance.titled_metrics(settings.pipelines, analysis.metrics, "row")
        note = performance.pooling_note(settings.pipelines, titles=True)
        yield Table("Their single conversations", table, note or "")
    if len(settings.explained) > 1:
        aucs = analysis.aucs[[pipeline.name for pipeline in settings.explained]]
        compared = comparing.compare(cohort, aucs, settings.baselines[0].name)
        yield Text(comparisons.finding(compared, settings.titles))
        table = comparisons.comparisons_table(compared, settings.titles)
        title = f"Subject AUC against “{settings.baselines[0].title}”"
        yield Table(title, table, comparisons.HOLM_READING)
    requests = sorted(analysis.run.requests(finished=True), key=lambda r: r.permutations)
    for request in {(r.pipeline, r.kind): r for r in requests}.values():
        pipeline, answer = settings.pipelines[request.pipeline], analysis.inspection(request.name)
        if request.kind == "chance":
            finding = comparisons.against_chance(refits.summarize_nulls(answer).iloc[0])
            yield Text(finding, f"Permutation test of “{pipeline.title}”.")
        else:
            yield Text("", f"Learning curve of “{pipeline.title}”.")
            yield comparisons.learning(cohort, pipeline, answer)


def _harmonization(analysis: Analysis) -> Blocks:
    cohort, names = analysis.cohort, analysis.settings.before_and_after
    if len(names) < 2:
        return
    card, points = analysis.inspection("scorecard"), analysis.inspection("tsne-ten")
    yield from (Text(scorecard.verdict(card, name)) for name in names[1:])
    yield Table("Scorecard", scorecard.scorecard_table(card), scorecard.SCORECARD_READING)
    yield Text(f"The maps show {cohort.subject[points.row].nunique()} subjects drawn at random.")
    colouring = cohort.subject if cohort.subject.duplicated().any() else cohort.diagnosis
    for name in names:
        own = points[points.harmonizer == name]
        yield harmonization.tsne_map(cohort, own, colouring, vector=True)


def _subgroups(analysis: Analysis) -> Blocks:
    table, lead = analysis.lead_subgroups, [analysis.settings.lead]
    if table.empty:
        yield Text("No covariate was given, so no subgroup could be examined.")
        return
    table = table[table.level == "subject"]
    table = table.assign(group=table.covariate + ": " + table.group.astype("str"))
    yield _about_lead(analysis)
    figure = subgroups.forest(analysis.cohort, lead, table, "AUC in each subgroup")
    yield figure.update_layout(showlegend=False)
    reading = "Mean ± SD over the splits, and below it the 95% interval."
    yield Table("Subgroups", subgroups.subgroup_table(analysis.cohort, lead, table), reading)


def _calibration(analysis: Analysis) -> Blocks:
    cohort, lead = analysis.cohort, analysis.settings.lead
    scored = analysis.decisions(lead.name)
    yield _about_lead(analysis)
    if analysis.modalities:
        yield Text("It weighs both diagnoses equally, so its scores are not calibrated risks.")
    yield Text(decisions.brier_in_words(scored.brier().iloc[0]))
    yield decisions.calibration_curve(cohort, lead, scored.calibration())
    reading = (
        f"With 95% intervals. Predictive values assume that {scored.prevalence:.0%} are "
        f"{cohort.class_names[1]}, as in this cohort. Each subject counts once here, however often "
        "held out, so figures can differ a little from the means over splits."
    )
    table = decisions.predictive_table(cohort, scored.predictive_values())
    yield Table("Calling a probability above 50% impaired", table, reading)
    yield decisions.decision_curve(cohort, lead, scored.net_benefit())


def _markers(analysis: Analysis) -> Blocks:
    cohort, lead = analysis.cohort, analysis.settings.lead
    if lead.is_reference:
        return
    yield _about_lead(analysis)
    top = analysis.ranking(lead).head(_TOP)
    yield markers.importance_bars(cohort, lead, top, markers.importance_title("marker"))
    yield Table("Permutation importance", markers.importance_table(cohort, top))
    known = recognize(list(cohort.markers))
    if meant := {name: known[name] for name in top.marker if name in known}:
        yield Table("What these markers mean", markers.glossary(meant), markers.GLOSSARY_NOTE)
    for by in ("family", "cluster"):
        if len(groups := analysis.ranking(lead, by).head(_TOP)):
            yield markers.importance_bars(cohort, lead, groups, markers.importance_title(by))
            if by == "cluster":
                yield Table("The clusters", markers.importance_table(cohort, groups))
    if shap_inspection(lead) in analysis.run.finished_inspections():
        yield shapley.beeswarm(cohort, analysis.shap(lead), _TOP)
    for before, after in analysis.settings.harmonized_pairs:
        yield markers.rank_changes(
            cohort, analysis.ranking(before), analysis.ranking(after), after, _TOP
        )


def _subjects(analysis: Analysis) -> Blocks:
    risks = analysis.subjects[analysis.subjects.pipeline == analysis.settings.lead.name]
    yield _about_lead(analysis)
    yield subjects.risk_strip(analysis.cohort, risks)
    yield Text(subjects.misclassified_in_words(risks))
    if analysis.ids and risks.misclassified.any():
        table = subjects.misclassified_table(analysis.cohort, risks)
        yield Table("Consistently misclassified", table, NOT_DIAGNOSIS)


def _verdict(analysis: Analysis) -> Blocks:
    assert analysis.modalities
    verdict = analysis.verdict()
    yield Text("", verdict.headline)
    yield from map(Text, verdict.details)
    pipelines = tables.pipelines(analysis.modalities, analysis.settings)
    yield crossmodal.aucs(analysis.cohort, pipelines, analysis.metrics)


def _crossmodal(analysis: Analysis) -> Blocks:
    assert analysis.modalities
    metrics, differences = analysis.metrics, analysis.comparisons
    pipelines = tables.pipelines(analysis.modalities, analysis.settings)
    real = pipelines[~pipelines.pipeline.str.endswith(SHUFFLED)]
    table = crossmodal.scores_table(real, metrics, differences, "subject")
    yield Table("Held-out subjects", table, "Mean ± SD, and below it the 95% interval.")
    if len(checks := differences[differences.question == "control"]):
        table = crossmodal.shuffled_table(metrics, checks)
        yield Table("With the second table shuffled", table, crossmodal.SHUFFLED_READING)


def _rankings(analysis: Analysis) -> Blocks:
    assert analysis.modalities
    table = analysis.inspection("rankings")
    for name, ranking in table.groupby("pipeline", sort=False):
        if name not in ("main", "augmented", "auxiliary"):
            continue
        yield Text("", f"{analysis.titles[name]}.")
        yield rankings.coefficients(analysis.modalities, ranking.head(_TOP))
        if ranking.synthesized.any():
            made = ranking[ranking.synthesized].head(_TOP)
            readable = rankings.synthesized_table(analysis.modalities, made)
            yield Table("Synthesized features", readable, rankings.SYNTHESIZED_READING)
