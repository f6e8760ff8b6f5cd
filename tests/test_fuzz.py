"""Whatever is done to a file, its parser gives a result or an InputError, and soon."""

import io
import json
import tempfile
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from zipfile import ZipFile

import pandas as pd
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mcidash.cohort import limits
from mcidash.cohort.imaging import parse_auxiliary
from mcidash.cohort.read import parse_table
from mcidash.cohort.values import as_categories, as_numbers
from mcidash.errors import InputError
from mcidash.store.model_file import model_from_bytes
from mcidash.transcripts.measure import liwc
from mcidash.transcripts.read import formats, names
from samples import ROOT

TABLE = pd.DataFrame({"id": ["007", "Zoë"], "dx": [1.0, 2.0], "x": [0.5, None]})
SHEET = "xl/worksheets/sheet1.xml"
STATS = """# generating_program mris_anatomical_stats
# hemi lh
# subjectname S1
# Measure Cortex, MeanThickness, Mean Thickness, 2.5, mm
# ColHeaders StructName SurfArea GrayVol ThickAvg
cuneus 1400 2900 1.9
insula 2100 6400 3.0
"""
TEXTGRID = """File type = "ooTextFile"
Object class = "TextGrid"

0
3
<exists>
1
"IntervalTier"
"PAR words"
0
3
2
0
1.5
"well"
1.5
3
"yes"
"""
PIECES = [
    *',;\t|"\n\r .:-_#%()[]<>*/\\&@{}=\0\x15\x85\xa0\ufeff²٣İß', "0", "1", "a", "A", "00", "1,234",
    "1.234", "1e999", "nan", "NA", "inf", "9" * 30, "0:01", " --> ", "PAR: ", "Notes:", "sub-",
    "lh.aparc.area", "Measure:volume", "subject", "null", "[[", "visit", "P01",
]  # fmt: skip


def written(write):
    with tempfile.TemporaryDirectory() as folder:
        write(TABLE, path := Path(folder) / "t.xlsx")
        return path.read_bytes()


def table(name, data):
    for _, column in parse_table(data, name).items():
        as_categories(column)
        with suppress(InputError):
            as_numbers(column)


def sheet(name, xml):
    """Inside a sound zip, or its checksums would stop every change."""
    with ZipFile(io.BytesIO(sample("t.xlsx"))) as old, ZipFile(file := io.BytesIO(), "w") as new:
        for member in old.namelist():
            new.writestr(member, xml if member == SHEET else old.read(member))
    table(name, file.getvalue())


def imaging(name, data):
    parse_auxiliary([(name, data)])
    parse_auxiliary([(name, data), ("people.csv", b"subject,age\nS1,70\n")])


def file_names(_, data):
    names.infer(
        f"{line[: limits.PATH_CHARACTERS]}.txt"
        for line in data.decode(errors="replace").split("\n")
    )


def model(name, header):
    """Only the header is changed, and its stated length is kept right."""
    model_from_bytes(len(header).to_bytes(8, "little") + header + model_parts()[1], name)


@cache
def model_parts():
    data = (ROOT / "tests/stored/models-format-1/combat+logistic.safetensors").read_bytes()
    end = 8 + int.from_bytes(data[:8], "little")
    return json.dumps(json.loads(data[8:end])).encode(), data[end:]


transcript, dictionary = formats._read_file, lambda name, data: liwc.parse(data, name)
SAMPLES = {
    "commas.csv": (table, 'Title\nid,dx,x,y\n007,MCI,0.5,"1,234"\nb,"N\nL",NA,12%\nc,NL,2,3\n'),
    "decimals.csv": (table, "id;x;y;z\na;0,5;1.759;1 234,5\nb;-2,25;950;#DIV/0!\nc;3;2.000;7\n"),
    "t.xlsx": (table, lambda: written(pd.DataFrame.to_excel)),
    "sheet.xml": (sheet, lambda: ZipFile(io.BytesIO(sample("t.xlsx"))).read(SHEET)),
    "t.parquet": (table, lambda: TABLE.set_index("id").to_parquet()),
    "t.sav": (table, lambda: written(pyreadstat.write_sav)),
    "t.dta": (table, lambda: written(pyreadstat.write_dta)),
    "t.xpt": (table, lambda: written(pyreadstat.write_xport)),
    "t.sas7bdat": (table, lambda: written(pyreadstat.write_sas7bdat)),
    "lh.aparc.stats": (imaging, STATS),
    "lh.txt": (
        imaging,
        "lh.aparc.area\tlh_cuneus_area\teTIV\tdx\nS1\t14\t15\tNL\nS2\t0\t16\tMCI\n",
    ),
    "S1.csv": (imaging, ",a,b,c\na,0,1,2\nb,1,0,3.5\nc,2,3.5,0\n"),
    "S1.txt": (imaging, "0 1 2\n1 0 3\n2 3 0\n"),
    "a.txt": (
        transcript,
        "Date: May\n[0:01] INV: Why?\nMary Smith  0:03\nI (um) went.\nNotes:\nok",
    ),
    "a.csv": (transcript, "subject,speaker,start,end,text\nP1,INV,0,1.5,Why?\n,PAR,2,0:04,No.\n"),
    "a.vtt": (transcript, "WEBVTT\n\n00:01.000 --> 00:02.000\n<v PAR>Well, <i>yes</i>.\n"),
    "a.srt": (transcript, "1\n00:00:01,000 --> 00:00:02,000\n- Why?\n- No.\n"),
    "a.TextGrid": (transcript, TEXTGRID),
    "a.cha": (
        transcript,
        "@Begin\n@Participants:\tPAR Participant\n@ID:\teng|x|PAR|70;|male|MCI||Participant|||\n"
        "*PAR:\t&-um <the boy> [//] no [x 2] (be)cause . \x150_900\x15\n@End\n",
    ),
    "names": (file_names, "MCI/P01_visit2\n001-2\nalice_2\nday1_consultation01\n017_cookie"),
    "d.dic": (
        dictionary,
        "%\n1\tself\n  2\tglad (Joy)\n%\ni\t1\n(to) like\t(1 2)2/1\nhapp*\t<of>2",
    ),
    "d.dicx": (dictionary, "DicTerm,self,glad\ni,X,\nhapp*,,1\n"),
    "model": (model, lambda: model_parts()[0]),
}


@cache
def sample(name):
    content = SAMPLES[name][1]
    return content.encode() if isinstance(content, str) else content()


def edited(data, edits):
    """Each edit replaces a few bytes at a share of the way through."""
    for share, length, new in edits:
        at = int(share * len(data))
        data = data[:at] + new + data[at + (len(new) if length is None else length) :]
    return data


def seconds_to_parse(name, data):
    started = time.process_time()
    with suppress(InputError):
        SAMPLES[name][0](name, data)
    return time.process_time() - started


new = st.sampled_from(PIECES).map(str.encode) | st.binary(max_size=3)
edits = st.lists(st.tuples(st.floats(0, 1), st.none() | st.integers(0, 9), new), max_size=4)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_damaged_file_gives_a_result_or_a_message(name):
    SAMPLES[name][0](name, sample(name))

    @settings(max_examples=20)
    @given(edits)
    def check(edits):
        assert seconds_to_parse(name, edited(sample(name), edits)) < 2

    check()


@pytest.mark.parametrize(
    ("name", "after", "piece"),
    [
        ("a.srt", "- No.\n", "9"),
        ("a.srt", "1", " "),
        ("a.TextGrid", '"PAR', "-"),
        ("a.cha", "&-um", " <t"),
        ("d.dic", "%\ni", " "),
        ("d.dic", "%\ni", "0."),
        ("commas.csv", "\n", "0"),
        ("S1.csv", "3.5,0\n", "title\n"),
    ],
)
def test_a_long_run_of_one_thing_takes_little_time(name, after, piece):
    data = sample(name).replace(after.encode(), (after + piece * 30_000).encode(), 1)
    assert len(data) > 30_000
    assert seconds_to_parse(name, data) < 2
