"""Files as people save them: other programs' formats, odd cells, copied rows, and exports."""

import csv
import io
from types import SimpleNamespace

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from xlsxwriter import Workbook

from mcidash.api import InputError, load_model
from mcidash.cohort.export import csv_bytes
from mcidash.cohort.formats.text import decode
from mcidash.cohort.imaging import parse_auxiliary
from mcidash.cohort.read import parse_table, read_table, tidy
from mcidash.cohort.repeats import copied_rows
from mcidash.cohort.values import as_numbers, as_text, is_numeric
from mcidash.report import workbook
from mcidash.transcripts.joining import join
from mcidash.transcripts.measure import liwc
from mcidash.transcripts.read import formats, sources
from samples import FLAGS, ROOT, cohort_of, markers_of, run, small_table
from test_read import WAYS_TO_SAVE

LABELS = {"diagnosis": {1: "MCI", 2: "NL", 9: "Unknown"}, "sex": {0: "F", 1: "M"}}


def coded(table):
    return table.assign(**{n: table[n].map({v: k for k, v in LABELS[n].items()}) for n in LABELS})


def test_value_labels_and_declared_missing_codes_give_the_clean_cohort(table, tmp_path):
    table.loc[3, "mtld"] = table.loc[4, "MLS"] = np.nan
    labels = LABELS | {"MLS": {77: "Refused"}, "education": {12: "High school"}}
    codes = coded(table).fillna({"MLS": 77})
    pyreadstat.write_sav(
        codes.fillna({"mtld": 55}),
        tmp_path / "t.sav",
        variable_value_labels=labels,
        missing_ranges={"mtld": [55]},
    )
    pyreadstat.write_dta(
        codes.assign(mtld=codes.mtld.astype(object).fillna("a")),
        tmp_path / "t.dta",
        variable_value_labels=labels,
        missing_user_values={"mtld": ["a"]},
    )
    categories = table.astype(dict.fromkeys(LABELS, "category"))
    categories.to_stata(tmp_path / "pandas.dta", write_index=False)  # another writer, older format
    clean = cohort_of(table)
    for name in ("t.sav", "t.dta", "pandas.dta"):
        found = cohort_of(tmp_path / name)
        pd.testing.assert_frame_equal(found.markers, clean.markers)
        pd.testing.assert_frame_equal(found.covariates, clean.covariates)
        assert found.label.equals(clean.label)


def test_sas_labels_come_from_the_catalog_beside_the_file(table, tmp_path, monkeypatch):
    path = tmp_path / "t.sas7bdat"
    pyreadstat.write_sas7bdat(coded(table), path, variable_format={"diagnosis": "DXLABEL"})
    assert set(read_table(path).diagnosis) == {1, 2}
    (tmp_path / "formats.sas7bcat").write_bytes(b"?")
    with pytest.raises(InputError, match=r'labels in "formats\.sas7bcat" are damaged'):
        read_table(path)
    catalog = SimpleNamespace(
        value_labels={"DXLABEL.": LABELS["diagnosis"]}
    )  # only SAS writes them
    monkeypatch.setattr(pyreadstat, "read_sas7bcat", lambda _: (None, catalog))
    assert read_table(path).diagnosis.tolist() == table.diagnosis.tolist()


@pytest.mark.parametrize("name", ["spss.sav", "stata.dta", "sas.xpt", "sas.sas7bdat"])
def test_a_statistics_file_that_is_cut_short_is_refused(table, tmp_path, name):
    WAYS_TO_SAVE[name](table, tmp_path / name)
    data = (tmp_path / name).read_bytes()
    with pytest.raises(InputError, match="damaged or cut short"):
        parse_table(data[: len(data) // 2 + 1], name)


@pytest.mark.parametrize("name", WAYS_TO_SAVE)
def test_every_reader_takes_every_way_of_saving(table, tmp_path, name):
    def saved(table):
        WAYS_TO_SAVE[name](table, tmp_path / name)
        return tmp_path / name

    numbered = table.assign(subject=table.subject.str[-3:])
    people = numbered[["subject", "diagnosis", "age", "sex"]].drop_duplicates()
    people = people.assign(subject=people.subject.str.lstrip("0"), height=1.75)
    found = cohort_of(numbered.drop(columns=list(people)[1:4]), subjects=saved(people))
    assert found.label.tolist() == (table.diagnosis == "MCI").tolist()
    assert found.covariates.age.tolist() == table.age.tolist()

    thickness = b"lh.aparc.thickness\tlh_cuneus_thickness\n001\t2.5\n002\t2.25\n"
    joined = parse_auxiliary([("lh.txt", thickness), (name, saved(people).read_bytes())]).table
    assert list(joined) == ["subject", "diagnosis", "sex", "lh_cuneus_thickness", "age", "height"]
    assert joined.age.tolist() == people.age.tolist()

    model = load_model(ROOT / "tests/stored/models-format-1/recommended.safetensors")
    new = pd.read_csv(ROOT / "tests/stored/models-format-1/new.csv")
    assert model.predict(saved(new)).subjects.equals(model.predict(new).subjects)

    ours = pd.DataFrame({"conversation": ["007", "b"], "file": ["007.txt", "b.txt"]})
    theirs = pd.DataFrame({"subject": ["b", "7", "b"], "posemo": [0.5, 2.25, 0.5], "WC": 9})
    found = join(ours, read_table(saved(theirs)), name)[0]
    assert found.drop(columns=list(ours)).to_dict("list") == {"posemo": [2.25, 0.5], "WC": [9, 9]}

    said = ["Why?", "The café.", "NA", "The café."]
    talk = {"subject": "P01", "speaker": ["INV", "PAR", "PAR", "PAR"], "text": said}
    talk = pd.DataFrame(talk | {"start": [0.5, 2.5, 4, 2.5], "stop": [2.25, 3.75, 5, 3.75]})
    ((transcript,),) = map(formats.read, sources.find([saved(talk)]))
    assert transcript.utterances == (("INV", said[0], 0.5, 2.25), ("PAR", said[1], 2.5, 3.75))


def test_chat_may_have_non_breaking_spaces():
    (transcript,) = formats._read_file("a.cha", "*PAR:\tto\u00a0&-um\u00a0town .".encode())
    assert transcript.utterances[0].text == "to um town."


def test_a_dictionary_may_have_a_saved_index():
    assert liwc.parse(b",DicTerm,glad\n0,happy,X\n", "d.dicx").categories == ("glad",)


def test_harmonize_applies_to_a_new_table_however_it_was_saved(table, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    written = []
    for name in ("commas.csv", "decimal-commas.csv", "spss.sav"):
        WAYS_TO_SAVE[name](small_table(seed=3), tmp_path / name)
        options = ["--covariates", "age,sex", "--harmonizer", "gls", "--apply", name]
        table.to_csv("fit.csv", index=False)
        assert run("harmonize", "fit.csv", *FLAGS, *options, "--out", "out.csv") == 0
        written.append(pd.read_csv("out.csv"))
    for other in written[1:]:
        pd.testing.assert_frame_equal(other, written[0], check_dtype=False)


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")))
def test_unicode_is_never_taken_for_windows_text(text):
    for sample in (text, f"窗凰考夹窗凰 {text}", f"\x15*PAR:\twe\u00a0watched \x15{text}"):
        for encoding in ("utf-8", "utf-8-sig", "utf-16"):
            assert decode(sample.encode(encoding)) == sample


def test_one_accent_at_the_end_of_a_long_file_is_read(monkeypatch):
    monkeypatch.setattr("mcidash.cohort.formats.text._BLOCK", 256)
    text = "id,x\n" + "abc,1\n" * 200 + "Zoë,2\n"
    for encoding in ("utf-8", "cp1252", "utf-16"):
        assert parse_table(text.encode(encoding), "t").id.tolist() == ["abc"] * 200 + ["Zoë"]
    with pytest.raises(InputError, match="mixes two encodings"):
        parse_table(text.encode() * 2 + text.encode("cp1252"), "t")


def test_rows_longer_than_the_csv_module_allows_are_read():
    table = pd.DataFrame({"id": ["a", "b"], "text": "word " * 40_000 + "end"})
    assert parse_table(table.to_csv(index=False).encode(), "t").equals(table)


def test_ids_with_a_point_keep_their_spelling():
    table = parse_table(b"id,x\n1.1,0.50\n1.10,2.50\n", "t")
    assert table.to_dict("list") == {"id": ["1.1", "1.10"], "x": [0.5, 2.5]}


def test_a_hidden_sheet_counts_only_when_named():
    file = io.BytesIO()
    with Workbook(file) as book:
        for name in ("Data", "Lists"):
            sheet = book.add_worksheet(name)
            sheet.write_row(0, 0, ["id", "x"])
            sheet.write_row(1, 0, [name, 1])
        sheet.hide()
    assert parse_table(file.getvalue(), "t").id[0] == "Data"
    assert parse_table(file.getvalue(), "t", "Lists").id[0] == "Lists"


@pytest.mark.parametrize("blank", ["NA", ".", "#DIV/0!", "#NULL!", "#WERT!", "#REF!", ".a", " "])
def test_blanks_are_blank_among_numbers_and_words(blank):
    table = parse_table(f"id;x;dx\na;0,5;MCI\nb;{blank};{blank}\n".encode(), "t")
    np.testing.assert_array_equal(as_numbers(table.x), [0.5, np.nan])
    assert as_text(table.dx).isna().tolist() == [False, True]


def test_accents_match_however_they_are_stored(table):
    people = table[["subject", "diagnosis"]].assign(subject="Zoe\u0308" + table.subject)
    main = table.drop(columns="diagnosis").assign(subject="Zoë" + table.subject)
    assert cohort_of(main, subjects=people).label.tolist() == (table.diagnosis == "MCI").tolist()


@pytest.mark.parametrize("odd", ["<0.5", "(0.5)", "0.5-"])
def test_a_column_of_near_numbers_is_not_dropped_as_text(odd):
    column = pd.Series(["1.5", odd, odd], name="x")
    assert is_numeric(column)
    with pytest.raises(InputError, match=r'"x", data row 2: .* is not a number'):
        as_numbers(column)


@pytest.mark.parametrize(
    ("name", "code"),
    [("mtld", -999), ("mtld", -99), ("MLS", -9), ("MLS", 9999), ("age", 999), ("education", 99)],
)
def test_a_code_for_a_missing_value_is_no_measurement(table, name, code):
    table.loc[8:10, name] = code
    with pytest.raises(
        InputError, match=f'"{name}", data row 9: {code} looks like a code.* 3 cell'
    ):
        cohort_of(table)


def test_a_lone_code_far_beyond_small_counts_is_refused():
    with pytest.raises(InputError, match="999 looks like a code"):
        as_numbers(pd.Series([0, 0, 0, 0, 1, 2, 0, 14, 999]))


def test_a_code_is_refused_in_a_single_new_row():
    folder = ROOT / "tests/stored/models-format-1"
    model, new = load_model(folder / "recommended.safetensors"), pd.read_csv(folder / "new.csv")
    with pytest.raises(InputError, match='"mtld", data row 1: -999 looks like a code'):
        model.predict(new.head(1).assign(mtld=-999))


@pytest.mark.parametrize(
    "values",
    [
        [65, 70, 72, 80, 88, 99],
        [420, 510, 640, 700, 850, 999],
        [-20.5, -60.1, -45.0, -80.2, -71.9, -99],
        [0, 0, 0, 0, 1, 2, 0, 14, 99],
        [0, 3, -4, 2, -1, -9],
        [-9],
    ],
)
def test_a_value_that_only_looks_like_a_code_stays(values):
    assert as_numbers(pd.Series(values)).tolist() == values


def test_copied_rows_are_found_whatever_the_saved_index(table):
    pasted = pd.concat([table, table.iloc[[5, 5, 90]]], ignore_index=True)
    read = parse_table(pasted.to_csv().encode(), "t")
    copies, (note,) = copied_rows(read, read.subject)
    assert np.flatnonzero(copies).tolist() == [224, 225, 226]
    assert note.startswith("Left out 3 row(s)")
    assert "data row 225" in note
    visits = tidy(pasted.assign(visit=range(len(pasted))))
    assert copied_rows(visits, visits.subject)[1] == []
    once = tidy(table.drop_duplicates("subject").iloc[[0, 1, 2, 1]])
    assert copied_rows(once, once.subject)[0].tolist() == [False, False, False, True]


def test_copied_rows_change_neither_the_cohort_nor_a_prediction(table):
    def pasted(table):
        return pd.concat([table.head(3), table.iloc[[2]], table.iloc[3:]])

    found = cohort_of(pasted(table))
    np.testing.assert_array_equal(found.markers, cohort_of(table).markers)
    assert found.markers.index[:4].tolist() == [0, 1, 2, 4]
    assert any(note.startswith("Left out 1 row(s) that repeat") for note in found.notes)
    folder = ROOT / "tests/stored/models-format-1"
    model, new = load_model(folder / "recommended.safetensors"), pd.read_csv(folder / "new.csv")
    assert model.predict(pasted(new)).subjects.equals(model.predict(new).subjects)


@pytest.mark.parametrize("markers", [1, 2, 4, 6])
def test_rows_alike_by_chance_are_kept(table, markers):
    counts = np.random.default_rng(markers).poisson(0.7, (len(table), markers))
    few = table.drop(columns=list(markers_of(table))).join(pd.DataFrame(counts).add_prefix("n"))
    few = tidy(few.assign(rate=few.n0 / 7))
    copies, (note,) = copied_rows(few, few.subject)
    assert not copies.any()
    assert note.startswith(f"Kept {few.duplicated().sum()} row(s)")


PIECES = ["=1+1", "+A1", "-x", "@a", "-1.5", ";", "\t", "\r", "\n", " ", '"', ",", "a", "\uff1d1"]
hostile = st.lists(st.sampled_from(PIECES), min_size=1, max_size=5).map("".join)


@given(hostile, hostile)
def test_no_exported_text_opens_as_a_formula(name, cell):
    table = pd.DataFrame({"id": ["a"], f"{name}z": pd.Categorical([f"{cell}z"])})
    data = csv_bytes(table)
    for delimiter in ",;\t":
        rows = csv.reader(io.StringIO(data.decode(), newline=""), delimiter=delimiter)
        assert not any(c.lstrip().startswith(tuple("=+-@\uff1d")) for row in rows for c in row)
    assert len(list(csv.reader(io.StringIO(data.decode(), newline="")))) == 2


def test_an_exported_table_reads_back_as_it_was():
    table = pd.DataFrame({"id": ["-A1", "=2", "'tis"], "+ve words": [-0.5, 1, 2]})
    assert parse_table(csv_bytes(table), "t").equals(table)


def test_text_stays_text_in_a_workbook():
    texts = ["=1+1", "{=A1}", "https://example.org", "<r><t>a</t></r>", "<r>&</r>", "007"]
    file = io.BytesIO()
    with Workbook(file) as book:
        gaps = pd.array([1, *[None] * 5], "Int64")
        workbook._write(book, "t", pd.DataFrame({"<r>=x</r>": texts, "n": gaps}))
    cells = openpyxl.load_workbook(file).active["A"]
    assert [(c.value, c.data_type) for c in cells] == [(t, "s") for t in ["<r>=x</r>", *texts]]
