import csv
import io

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcidash.api import InputError
from mcidash.cohort.export import csv_bytes
from mcidash.cohort.read import parse_table, read_table
from mcidash.cohort.values import as_numbers
from samples import cohort_of, markers_of


def text(encoding="utf-8", before="", after="", **options):
    def write(table, path):
        path.write_bytes(
            (before + table.to_csv(**{"index": False} | options) + after).encode(encoding)
        )

    return write


def workbook(**options):
    return lambda table, path: table.to_excel(path, index=False, **options)


WAYS_TO_SAVE = {
    "commas.csv": text(),
    "tabs.tsv": text(sep="\t"),
    "tabs-named-csv.csv": text(sep="\t"),
    "decimal-commas.csv": text(sep=";", decimal=","),
    "quoted-decimal-commas.csv": text(decimal=","),
    "all-quoted.csv": text(quoting=csv.QUOTE_ALL),
    "windows.csv": text("cp1252", lineterminator="\r\n"),
    "byte-order-mark.csv": text("utf-8-sig"),
    "unicode-text.txt": text("utf-16", sep="\t"),
    "titled.csv": text(before="Speech study, wave 2\n\n"),
    "blank-rows.csv": text(after=",,,\n\n"),
    "saved-index.csv": text(index=True),
    "r-row-numbers.tsv": text(sep="\t", index=True, index_label=False),
    "carriage-returns.csv": text(lineterminator="\r"),
    "spss.sav": pyreadstat.write_sav,
    "compressed.zsav": lambda table, path: pyreadstat.write_sav(table, path, compress=True),
    "stata.dta": pyreadstat.write_dta,
    "sas.xpt": pyreadstat.write_xport,
    "sas.sas7bdat": pyreadstat.write_sas7bdat,
    "workbook.xlsx": workbook(),
    "offset.xlsx": workbook(startrow=2, startcol=1),
    "columns.parquet": lambda table, path: table.to_parquet(path),
    "indexed.parquet": lambda table, path: table.set_index("subject").to_parquet(path),
}


@pytest.mark.parametrize("name", WAYS_TO_SAVE)
def test_every_way_of_saving_gives_the_same_cohort(table, tmp_path, name):
    if not name.startswith("sas"):
        table = table.rename(columns={"MLS": "Satzlänge"})
    table.loc[3, "mtld"] = np.nan
    WAYS_TO_SAVE[name](table, tmp_path / name)
    cohort = cohort_of(tmp_path / name)
    pd.testing.assert_frame_equal(cohort.markers, markers_of(table).astype(float))
    assert cohort.subject.tolist() == table.subject.tolist()
    assert cohort.label.tolist() == (table.diagnosis == "MCI").tolist()
    assert cohort.covariates.age.tolist() == table.age.tolist()


@given(
    st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=20),
    st.sampled_from([(",", "."), ("\t", "."), (";", "."), (";", ","), ("\t", ",")]),
)
def test_numbers_are_read_to_the_last_digit(values, marks):
    table = pd.DataFrame({"id": "a", "half": 0.5, "x": values})
    data = table.to_csv(index=False, sep=marks[0], decimal=marks[1]).encode()
    assert as_numbers(parse_table(data, "t").x).tolist() == values


@given(st.binary(max_size=200) | st.text(',;\t"\n\r1a. ', max_size=60).map(str.encode))
def test_any_bytes_give_a_table_or_a_message(data):
    try:
        outcome = len(parse_table(data, "odd.csv")) > 0
    except InputError as error:
        outcome = "odd.csv" in str(error)
    assert outcome


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (b'id,y,x\na,0.5,"1,759"\nb,0.5,950\n', [1759, 950]),
        (b"id;y;x\na;0,5;1.759\nb;0,5;950\n", [1759, 950]),
        (b"id;y;x\na;0,5;1,759\nb;0,5;2,5\n", [1.759, 2.5]),
        (b"id;x\na;1.759,5\nb;2.000\nc;3,5\n", [1759.5, 2000, 3.5]),
        (b'id,y,z,x,tasks\na,0.5,0.1,1.250,"1,2"\nb,0.5,0.1,2.500,3\n', [1.25, 2.5]),
        (b"id,x\na,12%\nb,0\n", [0.12, 0]),
    ],
)
def test_separators_are_settled_by_the_column_then_the_table(data, expected):
    assert as_numbers(parse_table(data, "t").x).tolist() == expected


def test_a_percentage_among_bare_numbers_is_refused():
    with pytest.raises(InputError, match='"12%" is not a number'):
        as_numbers(parse_table(b"id,x\na,12%\nb,13\nc,14\n", "t").x)


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("line", ["*PAR:\twell .", "Well, yes", 'a; "b"'])
def test_a_column_of_transcripts_does_not_hide_the_table(table, delimiter, line):
    table["text"] = "\n".join([line] * 60)
    found = parse_table(table.to_csv(index=False, sep=delimiter).encode(), "t")
    assert found.shape == table.shape
    assert found.text.tolist() == table.text.tolist()


def test_ids_keep_their_leading_zeros():
    assert parse_table(b"id,x\n007,1\n010,2\n", "t").id.tolist() == ["007", "010"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no table"),
        (b"id,x\n", "no data rows"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a CSV"),
        (b"PK\x03\x04 cut short", "damaged or cut short"),
        (b"PAR1 cut short", "Cannot read"),
        (b"id,x,x\na,1,2\n", 'More than one column is named "x"'),
        (b"id,x,y\na,1,2\nb,1\nc,1,2\n", "Data row 2 has 2 fields where the header has 3"),
        (
            b'id\tx\tnote\na\t1\tok\nb\t2\t"um\nc\t3\tok\n',
            "row 2 has a cell that begins with a quot",
        ),
        (b'id,x,note\na,1,"um\nb,2,ok\nc,3,"er\n', "row 1 has a cell that begins with a quot"),
        (b'id,x\na,10.52\nb,9.3\nc,"8,484"\n', '"8,484" could mark decimals or thousands'),
        (b"id;x\na;10,52\nb;9,3\nc;8.484\n", '"8.484" could mark decimals or thousands'),
        (b'id,x,y,tasks\na,1.250,2.500,"1,2"\n', '"1.250" could mark decimals or thousands'),
        (pd.DataFrame({"id": [b"\xff"], "x": 1}).to_parquet(), "Cannot read"),
        (b"id;x\na;1,234\nb;5,678\n", '"1,234" could mark decimals or thousands'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_files_name_the_cause(data, cause):
    with pytest.raises(InputError, match=cause) as caught:
        parse_table(data, "broken.csv")
    assert "broken.csv" in str(caught.value)


def test_a_workbook_with_several_tables_needs_a_sheet(table, tmp_path):
    with pd.ExcelWriter(tmp_path / "two.xlsx") as writer:
        table.head(5).to_excel(writer, sheet_name="Pilot", index=False)
        pd.DataFrame({"Notes": ["Wave 2"]}).to_excel(writer, sheet_name="Read me", index=False)
        table.to_excel(writer, sheet_name="Main", index=False)
    with pytest.raises(InputError, match='"Pilot", "Main"'):
        read_table(tmp_path / "two.xlsx")
    assert len(read_table(tmp_path / "two.xlsx", "Main")) == len(table)


def test_exports_defuse_formulas_and_leave_numbers():
    table = pd.DataFrame({"=head": ["=1+1", "@a", "-1.5", "plain"], "x": [-1.0, 2, 3, 4]})
    rows = list(csv.reader(io.StringIO(csv_bytes(table).decode())))
    assert [row[0] for row in rows] == ["'=head", "'=1+1", "'@a", "-1.5", "plain"]
    assert float(rows[1][1]) == -1
