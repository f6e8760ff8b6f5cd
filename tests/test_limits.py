"""Input past a limit is refused before the work is done."""

import io
import zipfile

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from xlsxwriter import Workbook

from mcidash.api import InputError, load_model
from mcidash.cohort import limits
from mcidash.cohort.imaging import parse_auxiliary
from mcidash.cohort.read import parse_table, read_table, tidy
from mcidash.store.transcripts import Corpus
from mcidash.transcripts.measure import liwc
from mcidash.transcripts.read import formats
from samples import ROOT
from test_read import WAYS_TO_SAVE
from test_transcript_files import zipped


def test_the_manual_states_the_limits_and_they_are_above_real_use():
    manual = (ROOT / "docs/files.md").read_text("utf-8")
    assert all(f"{most:,}" in manual for name, most in vars(limits).items() if name.isupper())
    limits.check_shape(500_000, 300)
    limits.check_shape(5000, 30_000)


@pytest.mark.parametrize(
    "name", ["commas.csv", "workbook.xlsx", "columns.parquet", "spss.sav", "sas.xpt"]
)
def test_a_table_is_taken_up_to_each_limit(table, tmp_path, monkeypatch, name):
    WAYS_TO_SAVE[name](table := table.head(20), tmp_path / name)
    for things, most in {"rows": 20, "columns": table.shape[1], "cells": table.size}.items():
        monkeypatch.setattr(limits, things.upper(), most)
        assert read_table(tmp_path / name).shape == table.shape
        monkeypatch.setattr(limits, things.upper(), most - 1)
        for read in (lambda: read_table(tmp_path / name), lambda: tidy(table)):
            with pytest.raises(InputError, match=f"limit of {most - 1} {things}"):
                read()
        monkeypatch.undo()


@pytest.mark.parametrize("read", [read_table, load_model, liwc.read])
def test_a_file_past_the_limit_is_not_read(tmp_path, monkeypatch, read):
    monkeypatch.setattr(limits, "MEGABYTES", 1)
    monkeypatch.setattr(limits, "TRANSCRIPT_MEGABYTES", 1)
    (tmp_path / "large").write_text("id,x\n" + "a,1\n" * 2**18)
    with pytest.raises(InputError, match='large" is larger than the limit of 1 MB'):
        read(tmp_path / "large")


def test_small_files_that_unpack_to_too_much_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MEGABYTES", 1)
    pq.write_table(pa.table({"id": ["a" * 2**12] * 2**9, "x": [1] * 2**9}), parquet := io.BytesIO())
    for data in (parquet.getvalue(), zipped({"xl/sharedStrings.xml": " " * 2**21})):
        assert len(data) < 50_000
        with pytest.raises(InputError, match=r"npacked.* larger than the limit of 1 MB"):
            parse_table(data, "t")


def test_a_parquet_column_of_lists_is_left_out():
    table = pd.DataFrame({"id": ["a"], "all": [[1, 2]], "x.y": [0.5]}).set_index("id")
    assert parse_table(table.to_parquet(), "t").to_dict("list") == {"id": ["a"], "x.y": [0.5]}


@pytest.mark.parametrize("far", ["stray", None])
def test_a_far_cell_counts_only_if_it_holds_something(far):
    with Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["id", "x"])
        sheet.write_row(1, 0, ["a", 1])
        sheet.write("CA1000000", far, book.add_format({"bold": True}))
    if far:
        with pytest.raises(InputError, match="reach row 1,000,000 and column 79"):
            parse_table(file.getvalue(), "t")
    else:
        assert parse_table(file.getvalue(), "t").shape == (1, 2)


def test_a_zip_of_too_many_files_is_refused_before_its_index_is_read(monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP_FILECOUNT_LIMIT", 2)  # so that it is written as a large zip
    data = zipped(dict.fromkeys("abcd", ""))
    monkeypatch.setattr(limits, "FILES", 3)
    with pytest.raises(InputError, match=r'"a\.zip" has more than the limit of 3 files'):
        parse_auxiliary([("a.zip", data)])
    with pytest.raises(InputError, match="limit of 1,000 characters"):
        parse_auxiliary([("a.zip", zipped({"a" * 1001: ""}))])


def test_no_name_in_a_zip_or_an_upload_becomes_a_path(tmp_path, monkeypatch):
    (work := tmp_path / "a/b").mkdir(parents=True)
    monkeypatch.chdir(work)
    names = ["../../up.txt", f"{tmp_path}/absolute.txt", "..\\..\\back.txt"]
    files = [("z.zip", zipped(dict.fromkeys(names, "PAR: Hi."))), ("../../own.txt", b"PAR: Hi.")]
    corpus = Corpus.create("t", files)
    assert len([formats.read(source) for source in corpus.sources()]) == 4
    assert parse_auxiliary([("z.zip", zipped({"../t.csv": "id,x\na,1"}))]).table.shape == (1, 2)
    written = {path.relative_to(corpus.folder) for path in tmp_path.rglob("*") if path.is_file()}
    assert {path.suffix for path in written} == {".zip", ".json"}
