"""Tables that leave a choice to the user: recording names, no ids, more and changing diagnoses."""

import shlex

import numpy as np
import pandas as pd
import pytest

from mcidash.api import InputError, fit, load_model
from mcidash.cohort.roles import ChoiceError
from mcidash.report import cohort as report_cohort
from mcidash.report import provenance
from mcidash.store.analysis import Analysis
from mcidash.store.run import Run
from samples import cohort_of, markers_of, modalities_of, run, small_table, two_tables


def visits_of(table):
    return table.groupby("subject").cumcount() + 1


def as_recordings(table, form="{0}_{1}"):
    return table.assign(subject=list(map(form.format, table.subject, visits_of(table))))


def with_ids(table):
    return table.assign(subject="S" + table.subject.str[-2:])


def people_with(table, diagnosis):
    return table.subject[table.diagnosis == diagnosis].unique()


def with_three(table):
    """Five of the impaired have AD."""
    ill = table.subject.isin(people_with(table, "MCI")[:5])
    return table.assign(diagnosis=table.diagnosis.mask(ill, "AD"))


def with_changes(table):
    """One subject declines and one recovers at their third visit. Returns their rows too."""
    table = table.assign(visit=visits_of(table))
    declines, recovers = (table.subject == people_with(table, name)[-1] for name in ("NL", "MCI"))
    later = table.visit > 2
    table["diagnosis"] = table.diagnosis.mask(declines & later, "MCI").mask(recovers & later, "NL")
    return table, declines | recovers


@pytest.mark.parametrize(
    "form",
    [
        "{0}_{1}",
        "phon_R01_{0}_{1}.wav",
        "{0}-cookie-{1}",
        "{0}_2021-01-0{1}",
        "{0}v{1}",
        "visit{1}_{0}",
        "take{1}_{0}_mic{1}",
        "{0} ({1})",
    ],
)
def test_the_pattern_offered_for_recording_names_finds_the_subjects(table, form):
    table = with_ids(table)
    named = as_recordings(table, form)
    with pytest.raises(ChoiceError, match="seems to name recordings") as stopped:
        cohort_of(named)
    cohort = cohort_of(named, subject_pattern=stopped.value.example)
    assert pd.factorize(cohort.subject)[0].tolist() == pd.factorize(table.subject)[0].tolist()


@pytest.mark.parametrize(
    "change",
    [
        lambda t: t.assign(subject=t.subject + np.where(visits_of(t) > 4, "_year2", "_year1")),
        lambda t: as_recordings(t[(visits_of(t) == 1) | (t.index == 1)]),
        lambda t: t[visits_of(t) < 3].pipe(
            lambda t: t.assign(subject=t.subject + t.index.map(lambda i: "ab"[i % 2]))
        ),
    ],
    ids=["visits of several rows", "one second recording", "letters"],
)
def test_less_obvious_recording_names_are_stopped_unless_allowed(table, change):
    named = change(with_ids(table))
    for diagnoses in ({}, {"label": None, "positive": None}):
        with pytest.raises(InputError, match="seems to name recordings"):
            cohort_of(named, **diagnoses)
    cohort = cohort_of(named, allow="recordings")
    assert cohort.subject.tolist() == named.subject.tolist()
    assert "Allowed by choice" in " ".join(cohort.notes)


@pytest.mark.parametrize("form", ["C{0}-00{1}", "S{1}_0{0}"])
def test_ids_that_look_like_recordings_pass_if_they_differ_in_sex(table, form):
    who = pd.factorize(table.subject)[0]
    group = who // 3 + 10 * (table.diagnosis == "MCI")
    table = table.assign(subject=list(map(form.format, group, who % 3)))
    assert cohort_of(table, covariates=()).subject.nunique() == 28
    with pytest.raises(InputError, match="seems to name recordings"):
        cohort_of(table.assign(sex=group % 2), covariates=())


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [("ID_*", "seems to name recordings"), ("ID+*", "No subject id fits"), ("*", "say ID once")],
)
def test_a_wrong_pattern_is_refused(table, pattern, cause):
    named = with_ids(table).assign(subject=lambda t: t.subject + np.where(t.index % 2, "_a", "_b"))
    with pytest.raises(InputError, match=cause):
        cohort_of(as_recordings(named), subject_pattern=pattern)


def test_without_ids_each_row_is_a_subject_unless_an_id_column_repeats(table):
    with pytest.raises(InputError, match='column "subject" seems to repeat'):
        cohort_of(table, subject=None)
    assert cohort_of(table, subject=None, allow="repeats").subject.nunique() == len(table)
    once = table.drop_duplicates("subject").drop(columns="subject").reset_index(drop=True)
    once = once.assign(site_id=once.index % 2, speaker_turns=once.index % 9)
    once.loc[0, "diagnosis"] = None
    assert cohort_of(once, subject=None).subject.tolist() == [f"row {n}" for n in range(2, 29)]


def test_of_three_diagnoses_the_user_merges_or_picks(table, cohort):
    three = with_three(table)
    with pytest.raises(InputError, match=r"holds 3 diagnoses.*--negative NL"):
        cohort_of(three)
    merged = cohort_of(three, positive=["mci", "AD"])
    assert merged.label.equals(cohort.label)
    assert merged.class_names == ("NL", "AD or MCI")
    picked = cohort_of(three, negative="NL")
    assert picked.label.equals(cohort.label[three.diagnosis != "AD"])
    assert 'another diagnosis: 5 subject(s), with "AD"' in " ".join(picked.notes)
    rest = cohort_of(three, positive="AD", negative=["NL", "MCI"])
    assert rest.label.tolist() == (three.diagnosis == "AD").tolist()
    for wrong, cause in [
        ({"negative": "MCI"}, "both impaired and unimpaired"),
        ({"positive": ["MCI", "AD", "NL"]}, "Every diagnosis"),
        ({"positive": "MCI,AD"}, "one by one"),
    ]:
        with pytest.raises(InputError, match=cause):
            cohort_of(three, **wrong)


def test_a_change_between_merged_diagnoses_is_no_change(table, cohort):
    worse = (table.diagnosis == "MCI") & (visits_of(table) > 4)
    table["diagnosis"] = table.diagnosis.mask(worse, "AD")
    assert cohort_of(table, positive=["MCI", "AD"]).label.equals(cohort.label)
    first = cohort_of(
        table.assign(v=visits_of(table)), negative="NL", if_changed="first", visit="v"
    )
    assert first.label.equals(cohort.label[~worse])


@pytest.mark.parametrize("form", ["{}", "2021-0{}-01", "001-{}.cha", "001-{}~2"])
def test_each_rule_for_a_changing_diagnosis_ignores_the_order_of_rows(table, form):
    table, changed = with_changes(table)
    early, ill = table.visit <= 2, table.diagnosis == "MCI"
    expected = {
        "first": ill[~changed | early],
        "last": ill[~changed | ~early],
        "ever": ill | changed,
        "exclude": ill[~changed],
    }
    table = table.assign(visit=table.visit.map(form.format)).sample(frac=1, random_state=0)
    for rule, label in expected.items():
        cohort = cohort_of(table, if_changed=rule, visit="visit")
        found = cohort.label.set_axis(table.index[cohort.label.index]).sort_index()
        assert found.to_dict() == label.to_dict()
        assert "visit" not in cohort.markers


@pytest.mark.parametrize(
    ("visit", "choices", "cause"),
    [
        (None, {}, "more than one diagnosis.*--if-changed"),
        (None, {"if_changed": "latest"}, 'no rule "latest"'),
        (None, {"if_changed": "last"}, "--visit visit"),
        ("0{0}/0{0}/2020", {"if_changed": "last", "visit": "visit"}, "does not put the visits"),
        ("1", {"if_changed": "last", "visit": "visit"}, "two diagnoses at their last visit"),
    ],
)
def test_a_rule_is_never_guessed_nor_an_order(table, visit, choices, cause):
    table = with_changes(table)[0]
    with pytest.raises(InputError, match=cause):
        cohort_of(table.assign(visit=table.visit.map((visit or "{}").format)), **choices)


def test_the_choices_hold_for_both_tables_of_a_pair():
    language, imaging = map(with_ids, two_tables())
    clean = modalities_of(language, imaging)
    impaired = sorted(set(people_with(language, "MCI")) & set(imaging.subject))
    relapse = (language.subject == impaired[0]) & (visits_of(language) == 1)
    language["diagnosis"] = language.diagnosis.mask(relapse, "NL")
    imaging["diagnosis"] = imaging.diagnosis.mask(imaging.subject.isin(impaired[:3]), "AD")
    choices = {"positive": ["MCI", "AD"], "subject_pattern": "ID_*"}
    for second in (imaging, as_recordings(imaging)):
        found = modalities_of(as_recordings(language), second, **choices, if_changed="ever")
        pd.testing.assert_frame_equal(found.subjects, clean.subjects)
    found = modalities_of(as_recordings(language), imaging, **choices, if_changed="exclude")
    assert set(clean.subjects.subject) - set(found.subjects.subject) == {impaired[0]}


def awkward(table):
    """Recording names, a fourth diagnosis for one subject, and two that change."""
    table = with_three(with_changes(table)[0])
    other = table.subject == people_with(table, "NL")[0]
    return as_recordings(table.assign(diagnosis=table.diagnosis.mask(other, "Vascular")))


CHOICES = shlex.split(
    "--subject subject --subject-pattern ID_* --label diagnosis --positive MCI --positive AD "
    "--negative NL --if-changed first --visit visit --covariates age,sex,education --allow copies"
)


def test_the_reports_command_repeats_every_choice(table, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    awkward(table).to_csv("a.csv", index=False)
    table.drop_duplicates("subject").drop(columns="subject").to_csv("b.csv", index=False)
    plain = ["--one-row-each", "--label", "diagnosis", "--positive", "MCI"]
    for name, flags in (("b", plain), ("a", CHOICES)):
        assert run("evaluate", f"{name}.csv", *flags, "--splits", 1, "--out", name) == 0
        analysis = Analysis(Run(tmp_path / name / "run"), ids=False)
        assert run(*shlex.split(provenance.command(analysis))[1:], "--overwrite") == 0
        again = Run(tmp_path / "results/run").info()
        assert (again.origin, again.fingerprint) == (
            analysis.info.origin,
            analysis.info.fingerprint,
        )
    first_step = report_cohort.flow(analysis).steps[0]
    assert first_step == ("28 subjects in the table", "1 had another diagnosis")
    assert "simulated-0" not in " ".join(analysis.notes)


def test_a_model_reads_a_new_table_as_it_read_its_own(table, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    awkward(table).to_csv("table.csv", index=False)
    new = small_table(seed=3)
    awkward(new).to_csv("new.csv", index=False)
    assert run("fit", "table.csv", *CHOICES, "--classifier", "logistic", "--out", "model") == 0
    assert run("predict", "model", "new.csv", "--out", "scores.csv") == 0
    found = pd.read_csv("scores.csv").set_index("subject")
    truth = new.groupby("subject").diagnosis.first().eq("MCI").astype(float)
    truth[people_with(new, "NL")[0]] = np.nan
    assert found.label.to_dict() == pytest.approx(truth.to_dict(), nan_ok=True)

    model = load_model("model")
    by_hand = model.predict(new.rename(columns={"subject": "id"}), subject="id")
    np.testing.assert_allclose(found.probability, by_hand.subjects.probability)
    assert model.predict(new, subject_pattern="ID").subjects.equals(by_hand.subjects)
    assert "reverse the validation" in " ".join(model.predict(new, positive="NL").notes)


def test_a_model_fitted_without_ids_scores_each_row(table):
    known, new = (t.drop(columns="subject") for t in (table[::4], small_table(seed=3)[::8]))
    model = fit(cohort_of(known, subject=None), "none")
    found = model.predict(new, trained_on=["row 1"]).subjects
    assert found.subject.tolist() == [f"row {n + 1}" for n in range(len(markers_of(new)))]
    assert not found.in_training.any()
