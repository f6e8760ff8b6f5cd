"""Matching two tables."""

import numpy as np
import pandas as pd
import pytest

from mcidash.api import InputError, simulate_modalities
from mcidash.crossmodal.splits import held_out, held_out_counts
from samples import modalities_of, two_tables


@pytest.fixture
def tables():
    return [t.assign(subject="S" + t.subject.str[-2:]) for t in two_tables()]


def both_of(language, imaging):
    return sorted(set(language.subject) & set(imaging.subject))


def test_who_has_what_is_counted_and_named(tables):
    modalities = modalities_of(*tables)
    people = modalities.subjects.set_index("subject")
    groups = people.groupby(["main_rows", "auxiliary_rows"]).label.agg(["size", "sum"])
    assert groups.T.to_dict("list") == {(0, 1): [8, 5], (4, 0): [6, 3], (4, 1): [14, 7]}
    assert sorted(modalities.both.subject.unique()) == both_of(*tables)
    for column, table in (("auxiliary_rows", "main"), ("main_rows", "auxiliary")):
        note = next(note for note in modalities.notes if f"Only in the {table}" in note)
        assert people.index[people[column] == 0][0] in note


@pytest.mark.parametrize(
    "change",
    [
        lambda t: t.assign(subject=t.subject.str.lower()),
        lambda t: t.assign(subject="sub-" + t.subject),
        lambda t: t.rename(columns={"subject": "scan"}),
        lambda t: t.assign(diagnosis=t.diagnosis.str.lower()),
        lambda t: t.assign(age=80 + t.index % 7),
        lambda t: t.assign(Age=80 + t.index % 7, MMSE=20 + t.index % 9, visit=t.index % 2),
        lambda t: t.rename(columns={"diagnosis": "Group"}),
        lambda t: t.assign(subject="sub-" + t.subject + "_ses-01"),
    ],
    ids=[
        "case",
        "BIDS",
        "another id column",
        "diagnosis's case",
        "a covariate",
        "facts",
        "Group",
        "session",
    ],
)
def test_another_spelling_gives_the_same_pairs(tables, change):
    clean, found = modalities_of(*tables), modalities_of(tables[0], change(tables[1]))
    assert found.both.fingerprint == clean.both.fingerprint
    pd.testing.assert_frame_equal(found.auxiliary.markers, clean.auxiliary.markers)
    assert found.auxiliary.label.tolist() == clean.auxiliary.label.tolist()


def test_diagnoses_come_from_whichever_table_has_them(tables):
    language, imaging = tables
    expected = modalities_of(language, imaging).fingerprint
    people = pd.concat(tables)[["subject", "diagnosis"]].drop_duplicates()
    bare = [table.drop(columns="diagnosis") for table in tables]
    assert modalities_of(*bare, subjects=people).fingerprint == expected
    renamed = imaging.rename(columns={"diagnosis": "dx"})
    assert modalities_of(language, renamed, auxiliary_label="dx").fingerprint == expected
    blank = language.assign(
        diagnosis=language.diagnosis.mask(language.subject.isin(imaging.subject))
    )
    assert modalities_of(blank, imaging).fingerprint == expected
    without = modalities_of(language, bare[1])
    assert without.auxiliary.subject.nunique() == 14
    assert "other 8 auxiliary subject(s)" in " ".join(without.notes)


def test_every_disagreement_on_a_diagnosis_is_named(tables):
    language, imaging = tables
    torn = both_of(*tables)[:2]
    swapped = imaging.diagnosis.map({"MCI": "NL", "NL": "MCI"})
    imaging["diagnosis"] = swapped.where(imaging.subject.isin(torn), imaging.diagnosis)
    with pytest.raises(InputError, match=f'2 subject.*"{torn[0]}", "{torn[1]}"'):
        modalities_of(language, imaging)


@pytest.mark.parametrize("both", [(3, 9), (9, 3), (0, 0)])
def test_too_few_with_both_tables_is_explained(both):
    with pytest.raises(
        InputError, match=f'at least 4 .* {both[1]} with "MCI" and {both[0]} with "NL"'
    ):
        modalities_of(*two_tables(both=both, language_only=(5, 5)))


def test_ids_that_nearly_match_are_pointed_out(tables):
    language, imaging = tables
    first = both_of(*tables)[0]
    one = modalities_of(language, imaging.replace({first: f"{first}_mri"}))
    assert f'"{first}" and "{first}_mri"' in one.notes[-1]
    with pytest.raises(InputError, match=f'look alike.*"{first}" and "{first}_mri"'):
        modalities_of(language, imaging.assign(subject=imaging.subject + "_mri"))


@pytest.mark.parametrize("end", ["_year2", "b"])
def test_a_second_scan_under_another_id_is_refused(tables, end):
    language, imaging = tables
    first = both_of(*tables)[0]
    again = imaging[imaging.subject == first].assign(subject=f"{first}{end}")
    with pytest.raises(InputError, match=f'"{first}" and "{first}{end}" look like one person'):
        modalities_of(language, pd.concat([imaging, again]))


def test_sessions_are_rows_of_one_subject(tables):
    language, imaging = tables
    scans = pd.concat([imaging.assign(subject=imaging.subject + f"_ses-{n}") for n in (1, 2)])
    scans[scans.columns[-1]] *= np.repeat([1, 0.99], len(imaging))  # or they would be copies
    people = modalities_of(language, scans).subjects
    assert people.auxiliary_rows.value_counts().to_dict() == {2: 22, 0: 6}


def test_bids_connectomes_take_their_diagnoses_from_a_table_beside_them(tables, tmp_path):
    language, imaging = tables
    imaging[["subject", "diagnosis"]].assign(weight=imaging.index % 5).to_csv(
        tmp_path / "dx.csv", index=False
    )
    rng = np.random.default_rng(0)
    for subject in imaging.subject:
        for session in (1, 2):
            np.savetxt(
                tmp_path / f"sub-{subject}_ses-{session}_connectome.txt", rng.poisson(9, (5, 5))
            )
    modalities = modalities_of(language, tmp_path)
    assert modalities.subjects.auxiliary_rows.value_counts().to_dict() == {2: 22, 0: 6}
    assert modalities.auxiliary.markers.notna().all(axis=None)
    assert modalities.auxiliary.subject_labels.sum() == 12
    assert modalities.names[1] == "imaging"


def test_another_coding_of_the_diagnosis_is_refused_unless_ignored(tables):
    language, imaging = tables
    imaging["diagnosis"] = (imaging.diagnosis == "MCI").astype(int)
    with pytest.raises(InputError, match="Spell the diagnoses alike"):
        modalities_of(language, imaging)
    assert modalities_of(language, imaging, exclude="diagnosis").auxiliary.subject.nunique() == 14


def test_a_blank_row_means_that_the_subject_lacks_the_modality(tables):
    language, imaging = tables
    first = both_of(*tables)[0]
    imaging.loc[imaging.subject == first, imaging.columns[2:]] = np.nan
    assert first not in set(modalities_of(language, imaging).both.subject)


def test_a_coded_diagnosis_is_no_auxiliary_marker_and_a_strong_measure_is(tables):
    language, imaging = tables
    code = (imaging.diagnosis == "MCI").astype(int)
    imaging = imaging.assign(**{"stage": code, "amyloid": 4000 - 1000 * code + imaging.index})
    markers = modalities_of(language, imaging).auxiliary.markers
    assert "stage" not in markers
    assert "amyloid" in markers


def test_the_papers_shape_holds_out_four_and_four_of_those_with_both():
    modalities = modalities_of(*simulate_modalities(markers=6))
    people = modalities.subjects
    assert people.main_rows.value_counts()[15] == 40
    assert people.label[people.auxiliary_rows == 1].value_counts().to_dict() == {1: 26, 0: 17}
    drawn = [people.iloc[held_out(modalities, 0, split)] for split in range(20)]
    assert all(held.label.value_counts().tolist() == [4, 4] for held in drawn)
    assert set(pd.concat(drawn).subject) == set(modalities.both.subject)
    everyone = modalities_of(*two_tables(both=(50, 21), language_only=(0, 0)))
    assert held_out_counts(everyone) == [10, 5]
