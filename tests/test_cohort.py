import numpy as np
import pandas as pd
import pytest

from mcidash.api import InputError, load_cohort
from mcidash.cohort.read import tidy
from mcidash.cohort.roles import Roles, carry_over, propose_positive, propose_roles
from mcidash.figures.cohort import missing_values, table_one
from samples import COVARIATES, cohort_of, markers_of


def people_of(table):
    return table[["subject", "diagnosis", *COVARIATES]].drop_duplicates()


def with_cell(column, value):
    def change(table):
        table[column] = table[column].astype(object)
        table.loc[1, column] = value(table) if callable(value) else value
        return table

    return change


def few_impaired(table):
    impaired = table.subject[table.diagnosis == "MCI"].unique()
    return table[~table.subject.isin(impaired[3:])]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (
            with_cell("diagnosis", lambda t: {"NL": "MCI", "MCI": "NL"}[t.diagnosis[0]]),
            'Subject "simulated-001" has more than one diagnosis',
        ),
        (lambda t: t.assign(diagnosis="MCI"), 'only one class, "MCI"'),
        (few_impaired, 'Too few subjects: 3 with "MCI"'),
        (
            lambda t: t.assign(diagnosis=t.diagnosis.mask(t.subject == t.subject[0], "AD")),
            'holds 3 diagnoses: "AD", "MCI", "NL"',
        ),
        (lambda t: t.replace({"MCI": "AD"}), 'no value "MCI", only "AD", "NL"'),
        (lambda t: t.rename(columns={"subject": "SUBJECT"}), 'Did you mean "SUBJECT"'),
        (with_cell("subject", None), "data row 2: the subject id is blank"),
        (with_cell("subject", "SIMULATED-001"), "may be one subject or two"),
        (with_cell("mtld", "refused"), 'Column "mtld", data row 2: "refused" is not a number'),
        (with_cell("mtld", np.inf), 'Column "mtld", data row 2: "inf" is not a number'),
        (lambda t: t.assign(sex=t.diagnosis), 'covariate "sex" tells the diagnosis'),
        (lambda t: t.assign(sex=t.diagnosis + t.sex), 'covariate "sex" tells the diagnosis'),
        (lambda t: t.assign(age=t.age + 50 * (t.diagnosis == "NL")), '"age" tells the diagnosis'),
        (people_of, "No numeric column is left"),
    ],
)
def test_a_table_that_cannot_be_used_names_the_cause(table, change, cause):
    with pytest.raises(InputError, match=cause):
        cohort_of(change(table))


@pytest.mark.parametrize("pattern", ["{}_{}", "{}-visit{}", "{}_{}.wav", "{}v{}", "{}_2021-01-{}"])
def test_recording_names_are_not_taken_for_subjects(table, pattern):
    visits = table.groupby("subject").cumcount() + 1
    table["subject"] = list(map(pattern.format, table.subject, visits))
    table.loc[0, "diagnosis"] = {"NL": "MCI", "MCI": "NL"}[table.diagnosis[0]]
    with pytest.raises(InputError, match="seems to name recordings"):
        cohort_of(pd.concat([table, table.tail(1)]))


@pytest.mark.parametrize("prefix", ["diagnosis", "sex", "education"])
def test_ids_with_a_group_prefix_are_subjects(table, prefix):
    table = table.drop_duplicates("subject")
    ids = table[prefix].astype(str) + "_" + table.subject.str[-3:]
    cohort = cohort_of(table.assign(subject=ids))
    assert cohort.subject.nunique() == 28
    assert "one subject of each row" in cohort.notes[0]


def test_a_column_has_one_role(table):
    with pytest.raises(InputError, match='"diagnosis" has two roles'):
        cohort_of(table, covariates=["diagnosis"])


def test_spellings_of_a_diagnosis_are_one_class(table, cohort):
    table.loc[::3, "diagnosis"] = table.diagnosis[::3].str.lower() + " "
    assert cohort_of(table).fingerprint == cohort.fingerprint


@pytest.mark.parametrize("codes", [(0, 1), (2, 1), (0.0, 1.0), (False, True)])
def test_the_named_value_is_the_impaired_one(table, cohort, codes):
    table["diagnosis"] = table.diagnosis.map(dict(zip(["NL", "MCI"], codes, strict=True)))
    assert cohort_of(table, positive=codes[1]).label.tolist() == cohort.label.tolist()
    assert cohort_of(table, positive=codes[0]).label.tolist() == (1 - cohort.label).tolist()


def test_a_table_of_subjects_gives_the_same_cohort(table, cohort):
    people = people_of(table).sample(frac=1, random_state=0).rename(columns={"subject": "PTID"})
    main = table.drop(columns=["diagnosis", *COVARIATES])
    assert cohort_of(main, subjects=people).fingerprint == cohort.fingerprint


def test_ids_match_across_tables_whatever_their_leading_zeros(table, cohort):
    table["subject"] = table.subject.str.removeprefix("simulated-")
    people = people_of(table).astype({"subject": int})
    joined = cohort_of(table.drop(columns="diagnosis"), subjects=people)
    assert joined.label.tolist() == cohort.label.tolist()


def test_tables_that_disagree_are_refused(table):
    people = people_of(table)
    people.loc[0, "age"] += 1
    with pytest.raises(InputError, match='disagree on "age" for subject "simulated-001"'):
        cohort_of(table, subjects=people)


def test_subjects_without_a_diagnosis_are_left_out_and_rows_keep_their_numbers(table):
    unknown = table.subject == "simulated-002"
    cohort = cohort_of(table.assign(diagnosis=table.diagnosis.mask(unknown)))
    assert cohort.markers.index.tolist() == table.index[~unknown].tolist()
    assert any("simulated-002" in note for note in cohort.notes)


def test_giveaways_are_set_aside_and_strong_markers_stay(table):
    impaired = table.diagnosis == "MCI"
    noise = np.random.default_rng(0).random(len(table))
    table = table.assign(
        score=30 - 20 * impaired - table.age / 100, strong=5 * impaired + noise, n=table.index
    )
    cohort = cohort_of(table)
    assert "strong" in cohort.markers
    assert not {"score", "n"} & set(cohort.markers)
    assert 'Set aside "score": it gives the diagnosis away' in " ".join(cohort.notes)
    assert "score" in cohort_of(table, keep=["score"]).markers


def test_one_corrected_cell_changes_the_fingerprint(table, cohort):
    table.loc[100, "mtld"] += 1e-9
    assert cohort_of(table).fingerprint != cohort.fingerprint


def test_roles_are_proposed_from_column_names(table):
    names = {"subject": "ParticipantID", "diagnosis": "DX", "sex": "Gender"}
    table = table.rename(columns=names).assign(
        Clinic="A", session_no=1, age_of_acquisition=4.0, Q96ID5=1
    )
    roles = propose_roles(tidy(table))
    assert (roles.subject, roles.label, roles.positive) == ("ParticipantID", "DX", "MCI")
    assert roles.covariates == ("age", "Gender", "education")
    assert (roles.site, roles.exclude) == ("Clinic", ("session_no",))


@pytest.mark.parametrize(("name", "proposed"), [("ID", "ID"), ("code", None)])
def test_markers_and_recording_ids_are_not_proposed_as_the_subject(table, name, proposed):
    table = table.rename(columns={"subject": name, "MLS": "subject_verb_ratio"})
    assert propose_roles(tidy(table.assign(recording_id=table.index))).subject == proposed


def test_chosen_roles_survive_adding_and_removing_a_table_of_subjects(table):
    main = tidy(table.drop(columns=["diagnosis", "sex"]).rename(columns={"subject": "code"}))
    chosen = Roles(subject="code", covariates=("mtld",), exclude=("age",))
    added = carry_over(chosen, main, tidy(people_of(table)))
    changes = {"label": "diagnosis", "positive": "MCI", "covariates": ("mtld", "sex")}
    assert added == chosen.model_copy(update=changes)
    assert carry_over(added, main, None) == chosen


def test_a_covariate_with_very_many_values_is_one_line_of_table_one(table):
    cohort = cohort_of(table.assign(sex=[f"room {i % 60}" for i in table.index]))
    assert table_one(cohort).set_index("Variable").loc["sex"].iloc[0] == "60 values"


def test_the_impaired_value_is_never_guessed_from_codes():
    assert propose_positive(["0", "1"]) is None
    assert propose_positive(["Control", "Lewy"]) == "Lewy"


def test_table_one_counts_each_subject_once():
    people = pd.DataFrame(
        {
            "id": list("abcdefgh"),
            "dx": ["NL"] * 4 + ["MCI"] * 4,
            "age": [70, 72, 74, 76, 80, 80, 84, 84],
            "sex": list("FFFMFMMM"),
        }
    )
    table = people.loc[people.index.repeat([9, 1, 1, 1, 2, 2, 2, 2])].assign(x=np.sin(range(20)))
    cohort = load_cohort(table, subject="id", label="dx", positive="MCI", covariates=["age", "sex"])
    shown = table_one(cohort).set_index("Variable")
    assert list(shown) == ["All (n = 8)", "NL (n = 4)", "MCI (n = 4)"]
    assert shown.loc["age"].tolist() == ["77.5 ± 5.3", "73.0 ± 2.6", "82.0 ± 2.3"]
    assert shown.loc["sex: F"].tolist() == ["4 (50.0%)", "3 (75.0%)", "1 (25.0%)"]
    assert shown.loc["Conversations per subject"].tolist()[1:] == ["3.0 ± 4.0", "2.0 ± 0.0"]


@pytest.mark.parametrize("blank", [None, "", "NA", "n/a", ".", "#DIV/0!"])
def test_missing_values_are_counted(table, blank):
    table["mtld"] = table.mtld.astype(object).mask(table.index < 5, blank)
    cohort = cohort_of(table)
    assert list(cohort.markers) == list(markers_of(table))
    assert missing_values(cohort)[["Marker", "Blank rows"]].to_numpy().tolist() == [["mtld", 5]]
