"""FreeSurfer output and connectomes as people have them, and readable names for their columns."""

import io
import re
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcidash.cohort import limits
from mcidash.cohort.imaging import files, parse_auxiliary, read_auxiliary
from mcidash.cohort.read import SeveralSheetsError, parse_table
from mcidash.errors import InputError
from mcidash.markers.anatomy import DESIKAN, describe
from mcidash.markers.catalog import PAPER_MARKERS

PUBLIC = Path(__file__).parents[2] / "shared" / "imaging"
public = pytest.mark.skipif(not PUBLIC.is_dir(), reason="The public imaging files are absent.")

THICKNESS = """lh.aparc.thickness lh_cuneus_thickness lh_insula_thickness eTIV
007 1.81 3.05 1500000.25
S2 1.92 2.95 1400000.5
"""
VOLUMES = """Measure:volume,Left-Thalamus-Proper,CSF,EstimatedTotalIntraCranialVol
/data/s2/,7100.5,900,1400000.5
/data/7/,7200.5,950,1500000.3
"""
SQUARE = "9,1,2\n3,9,4\n6,8,9\n"  # mean counts: 2, 4 and 6


def parse(contents, **options):
    named = [(n, c.encode() if isinstance(c, str) else c) for n, c in contents.items()]
    return parse_auxiliary(named, **options)


def rows(auxiliary):
    return auxiliary.table.set_index("subject").to_dict("index")


def zipped(contents):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def workbook(**sheets):
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer) as writer:
        for name, table in sheets.items():
            table.to_excel(writer, sheet_name=name, index=False)
    return buffer.getvalue()


def aparc(subject, thickness=2.5, area=700):
    return f"""# generating_program mris_anatomical_stats
# subjectname {subject}
# hemi lh
# Measure Cortex, MeanThickness, Mean, 2.4, mm
# TableCol 1 ColHeader StructName
# ColHeaders StructName GrayVol NumVert ThickAvg SurfArea
cuneus  3000 11 {thickness} {area}
insula  6000 12 3.1 2100
"""


def aseg(subject):
    return f"""# subjectname {subject}
# Measure IntraCranialVol, ICV, Head, 1450000.5, mm^3
# NRows 2
# ColHeaders Index NVoxels Volume_mm3 StructName
1 4000 4100.5 Left-Hippocampus
2 7000 7100.5 Left-Thalamus-Proper
"""


@pytest.mark.parametrize(
    ("column", "title", "hemisphere", "lobe"),
    [
        ("lh_entorhinal_thickness", "Thickness of left entorhinal cortex", "Left", "Temporal"),
        ("rh_Pole_temporal_area", "Surface area of right temporal pole", "Right", "Temporal"),
        ("Left.Thalamus.Proper", "Volume of left thalamus", "Left", "Subcortical"),
        ("X3rd.Ventricle", "Volume of third ventricle", "", "Ventricles"),
        ("rhCortexVol", "Volume of right cortical grey matter", "Right", "Whole brain"),
        ("Left-Putamen (mean)", "Mean intensity of left putamen", "Left", "Subcortical"),
        ("lh_cuneus_area (pial)", "Surface area of left cuneus (pial)", "Left", "Occipital"),
        ("fibres:ctx-lh-insula", "Fibre count of left insula", "Left", "Insula"),
        ("fibres:lh.cuneus~Brain-Stem", "Fibre count between left cuneus and brainstem", "",
         "Connections"),
    ],
)  # fmt: skip
def test_readable_names(column, title, hemisphere, lobe):
    found = describe(column)
    assert (found.title, found.hemisphere, found.lobe) == (title, hemisphere, lobe)


def test_spellings_share_a_name_and_other_markers_have_none():
    assert len({describe(f"lh_G{s}S_subcentral_volume") for s in ("&", "_and_", ".")} - {None}) == 1
    assert len({describe(f"rh_{region}_volume").region for region in DESIKAN}) == 34
    others = [*PAPER_MARKERS, "CSF", "insula", "tau", "area", "", "lh", "fibres:node1"]
    assert not any(map(describe, others))


@pytest.mark.parametrize(
    "text",
    [
        "id,tau\n01,3.5\n01,4\n02,5\n",
        "id,a,b\n0,2,3\n2,0,6\n3,8,0\n",
        "code,a,b\n1,2,3\n2,5,6\n3,8,7\n",
        "code,a,b\nx,2,3\ny,5,6\n",
        ",1,2\nx,2,3\ny,5,6\n",
        "id,a,b,c,best\nx,1,2,3,c\ny,3,2,1,a\nz,1,3,2,b\n",
        "lh.insula.area,who\n2,x\n3,y\n4,z\n",
    ],
)
def test_one_ordinary_table_is_left_as_it_is(text):
    for given_as in ({"t.csv": text}, {"t.zip": zipped({"t.csv": text, "scan.png": "x"})}):
        found = parse(given_as)
        assert found.subject is None
        pd.testing.assert_frame_equal(found.table, parse_table(text.encode(), "t.csv"))


def test_a_workbook_is_no_archive_and_its_sheet_is_chosen():
    book = workbook(a=pd.DataFrame({"id": ["x"], "tau": [1]}), b=pd.read_csv(io.StringIO(VOLUMES)))
    with pytest.raises(SeveralSheetsError):
        parse({"book": book})
    assert list(parse({"book": book}, sheet="a").table) == ["id", "tau"]
    assert rows(parse({"book": book}, sheet="b"))["7"]["Left-Thalamus"] == 7200.5


@pytest.mark.parametrize(
    "thickness",
    [
        *(THICKNESS.replace(" ", mark) for mark in " \t,;"),
        THICKNESS.replace("\n", "\r\n").encode("utf-16"),
        "Our study\n\n" + re.sub(r"(?<=\d)\.", ",", THICKNESS.replace(" ", ";")),
        THICKNESS.replace("lh_", "").replace("_thickness", ""),
        "\n".join(map(" ".join, zip(*map(str.split, THICKNESS.splitlines()), strict=True))),
        "\n".join(f"{line} {line}" for line in THICKNESS.splitlines()),
        THICKNESS.replace("S2", THICKNESS.splitlines()[0] + "\nS2"),
    ],
    ids=["space", "tab", "comma", "semicolon", "windows", "excel", "parcid", "transposed",
         "beside", "under"],
)  # fmt: skip
def test_freesurfer_tables_join(thickness):
    found = parse({"a.txt": thickness, "b.csv": VOLUMES})
    assert (found.subject, found.notes) == ("subject", ())
    assert list(found.table) == [
        "subject", "lh_cuneus_thickness", "lh_insula_thickness", "eTIV", "Left-Thalamus", "CSF",
    ]  # fmt: skip
    assert found.table.to_numpy().tolist() == [
        ["007", 1.81, 3.05, 1500000.25, 7200.5, 950],
        ["S2", 1.92, 2.95, 1400000.5, 7100.5, 900],
    ]
    assert set(found.table.dtypes[1:]) == {np.dtype("float64")}


def test_versions_stack_and_gaps_are_noted():
    found = parse({
        "old": "lh.aparc.a2009s.area,lh_G_and_S_subcentral_area,lh_S_central_area\nA,5,0\n",
        "new": "lh.aparc.a2009s.area,lh_G&S_subcentral_area,lh_S_central_area\nB,6,7\n",
    })  # fmt: skip
    table = found.table.set_index("subject")
    assert table["lh_G_and_S_subcentral_area"].to_dict() == {"A": 5, "B": 6}
    assert np.isnan(table.loc["A", "lh_S_central_area"])
    assert 'missing for "A",' in found.notes[0]


def test_atlases_and_measures_keep_their_own_columns():
    found = parse({
        "a": "lh.aparc.DKTatlas.area,lh_cuneus_area\nA,1\n",
        "b": "lh.aparc.area,lh_cuneus_area\nA,2\n",
        "c": "Measure:mean,Left-Putamen\nA,3\n",
        "d": "Measure:volume,Left-Putamen\nA,4\n",
    })  # fmt: skip
    assert rows(found)["A"] == {
        "lh_cuneus_area (DKTatlas)": 1, "lh_cuneus_area": 2, "Left-Putamen (mean)": 3,
        "Left-Putamen": 4,
    }  # fmt: skip


def test_a_subjects_dir_is_read_from_a_folder_or_a_zip(tmp_path, monkeypatch):
    contents = {
        "fs/P1/stats/lh.aparc.stats": aparc("scan9"),
        "fs/P1/stats/lh.aparc.pial.stats": aparc("scan9", area=800),
        "fs/P1/stats/aseg.stats": aseg("scan9"),
        "fs/P1/stats/wmparc.stats": "never read",
        "fs/P1/mri/aparc+aseg.txt": "never read",
        "fs/P2/stats/lh.aparc.stats": aparc("P2", 2.75),
        "fs/fsaverage/stats/aseg.stats": "never read",
        "__MACOSX/fs/P1/stats/._aseg.stats": "never read",
        "mri/diagnoses.csv": "age,who,dx\n70,p2,MCI\n71,P1,NL\n",
        "notes.pdf": "never read",
    }
    for name, text in contents.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    original = files.File.read

    def read(file, size=None):
        data = original(file, size)
        assert data not in (b"never read", b"neve")
        return data

    monkeypatch.setattr(files.File, "read", read)
    for found in (read_auxiliary([tmp_path]), parse({"all.zip": zipped(contents)})):
        assert list(rows(found)) == ["P1", "P2"]
        assert rows(found)["P1"] == {
            "dx": "NL", "age": 71, "Left-Hippocampus": 4100.5, "Left-Thalamus": 7100.5,
            "eTIV": 1450000.5, "lh_cuneus_thickness": 2.5, "lh_insula_thickness": 3.1,
            "lh_cuneus_volume": 3000, "lh_insula_volume": 6000, "lh_cuneus_area": 700,
            "lh_insula_area": 2100, "lh_cuneus_area (pial)": 800, "lh_MeanThickness_thickness": 2.4,
        }  # fmt: skip
        assert rows(found)["P2"]["lh_cuneus_thickness"] == 2.75
        renamed, _, missing, skipped = found.notes
        assert ('"scan9"' in renamed, '"P2"' in missing, "notes.pdf" in skipped) == (True,) * 3


@pytest.mark.parametrize(
    "contents",
    [
        {"aseg.stats": aseg("A"), "aseg (1).stats": aseg("B")},
        {"study/stats/A_aseg.stats": aseg("A"), "study/stats/B_aseg.stats": aseg("B")},
        {f"{s}/freesurfer/stats/aseg.stats": aseg("freesurfer") for s in "AB"},
        {f"{s}{s}.zip": zipped({"stats/aseg.stats": aseg(s)}) for s in "AB"},
        {"all.zip": zipped({f"{s}.zip": zipped({"aseg.stats": aseg(s)}) for s in "AB"})},
        {"A_dk_connectome.csv": SQUARE, "B_dk_connectome.csv": SQUARE},
        {"connectome_A.csv": SQUARE, "connectome_B.csv": SQUARE},
        {f"site{i}/{s}/out/fdt_network_matrix": SQUARE for i, s in enumerate("AB")},
        {"sc_A.txt": SQUARE, "sc_B.txt": SQUARE, "dx.csv": "id,dx\nA,1\nB,0\n"},
    ],
    ids=lambda contents: next(iter(contents)),
)
def test_subjects_are_named(contents):
    assert sorted(parse(contents).table.subject) == ["A", "B"]


@given(
    seed=st.integers(0, 999),
    size=st.integers(3, 7),
    delimiter=st.sampled_from([",", "\t", " ", ";"]),
    labels=st.sampled_from([(False, False), (True, False), (False, True), (True, True)]),
    shape=st.sampled_from(["directed", "upper", "lower"]),
)
def test_any_layout_of_a_matrix_gives_its_counts(seed, size, delimiter, labels, shape):
    random = np.random.default_rng(seed)
    nodes = [f"r{i}" if any(labels) else f"node{i + 1}" for i in range(size)]
    counts = {subject: random.integers(1, 999, (size, size)) for subject in ("S1", "S2")}
    contents = {}
    for subject, directed in counts.items():
        order = random.permutation(size) if any(labels) else np.arange(size)
        mean = (directed + directed.T) / 2
        table = pd.DataFrame(directed if shape == "directed" else mean, nodes, nodes)
        table = table.iloc[order, order]
        table[:] = {"upper": np.triu, "lower": np.tril, "directed": np.array}[shape](table)
        contents[f"{subject}.txt"] = table.to_csv(sep=delimiter, header=labels[0], index=labels[1])
    for subject, found in rows(parse(contents)).items():
        both = counts[subject] + counts[subject].T
        assert len(found) == size * (size + 1) / 2
        for name, value in found.items():
            i, *other = map(nodes.index, name.removeprefix("fibres:").split("~"))
            assert 2 * value == (both[i, other[0]] if other else both[i].sum() - both[i, i])


def test_a_large_matrix_keeps_totals_only():
    found = parse({"S1_connectome.csv": "# comment\n" + ("1 " * 121 + "\n") * 121})
    assert rows(found) == {"S1": {f"fibres:node{i}": 120 for i in range(1, 122)}}
    assert "121 regions" in found.notes[0]


def test_ordinary_tables_join_and_strangers_are_noted():
    found = parse({
        "a.csv": "subject,tau\nA,1.5\nB,2.5\nC,3\n",
        "b.csv": "code,dx\nb,MCI\na,NL\nc,NL\n",
        "c.csv": "id,x\nZ,1\n",
    })  # fmt: skip
    assert rows(found)["B"] == {"tau": 2.5, "dx": "MCI"}
    assert found.notes[0].startswith('Left out "c.csv"')


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ({"a": THICKNESS, "b": THICKNESS.replace("1.92", "1.94")}, '"S2".*cuneus.*"a".*"b"'),
        ({"a": THICKNESS[:-14]}, '"a".*"S2".*cut short'),
        ({"a": THICKNESS.replace("1.92", "oops")}, '"a".*cuneus.*"oops"'),
        ({"a": THICKNESS, "dx.csv": "id,dx\nS2,1\nS2,0\n"}, '"dx.csv" has several rows'),
        ({"a": THICKNESS, "dx.csv": "id,dx\nS2,1\n7,0,3\n"}, 'Cannot read "dx.csv"'),
        ({"lh.aparc.stats": aparc("A")[:-9]}, '"lh.aparc.stats" is damaged'),
        ({"lh.aparc.stats": aparc("A").partition("insula")[0]}, "is damaged"),
        ({"aseg.stats": aseg("A").partition("2 7000")[0]}, "is damaged"),
        ({"A/stats/aseg.stats": aseg("A"), "B/stats/aseg.stats": ""}, '"B/stats/aseg.stats" is'),
        ({"aseg.stats": aseg("")}, "whose results"),
        ({"A.csv": SQUARE, "B.csv": "0,1\n1,0\n"}, '"A.csv" has 3 regions and "B.csv" has 2'),
        ({"A.csv": SQUARE, "B.txt": SQUARE[:-6]}, '"B.txt" looks like'),
        ({"A.csv": SQUARE.replace("4", "x")}, '"A.csv".*"x" is not a number'),
        ({"A.csv": SQUARE, "B.csv": "a,b,c\n0,1,2\n1,0,3\n2,3,0"}, '"B.csv" lacks the regions'),
        ({f"S{i}_{k}.csv": SQUARE for i in "12" for k in ("count", "length")}, "one subject"),
        ({"A.csv": ",a,b,c,d\na,0,1,2,3\nb,1,0,4,5\nc,2,4,0,6\n"}, '"A.csv" looks like'),
        ({"A.csv": SQUARE.replace("2", "x")}, '"A.csv".*"x" is not a number'),
        ({"a": THICKNESS + "Mean 1.9 3 1450000\n"}, '"Mean" is no subject'),
        ({"fdt_network_matrix": SQUARE}, "whose matrix"),
        ({"a.zip": zipped({"a.txt": THICKNESS})[:-30]}, '"a.zip" is damaged'),
        ({"a.zip": zipped({"scan.nii": "x"})}, "No table.*scan.nii"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(contents, message):
    with pytest.raises(InputError, match=message):
        parse(contents)


def test_limits_and_absent_files(monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "FILES", 3)
    monkeypatch.setattr(limits, "MEGABYTES", 1)
    with pytest.raises(InputError, match="limit of 3 files"):
        parse({"a.zip": zipped(dict.fromkeys("abcd", ""))})
    with pytest.raises(InputError, match="limit of 1 MB"):
        parse({"a.zip": zipped({"a.csv": "0" * 2**21})})
    assert len(parse({"a.zip": zipped({"a.txt": THICKNESS, "a.mgz": "0" * 2**21})}).table) == 2
    with pytest.raises(InputError, match="Cannot open"):
        read_auxiliary([tmp_path / "absent", tmp_path / "absent too"])


@public
def test_stats_files_give_what_freesurfers_tables_give():
    stats = read_auxiliary([PUBLIC / "ggseg" / "bert"]).table
    for path in (PUBLIC / "ggseg").glob("*.table"):
        table = read_auxiliary([path]).table
        pd.testing.assert_frame_equal(stats[table.columns], table, rtol=1e-10)
    assert list(read_auxiliary([PUBLIC / "ggseg"]).table.sort_index(axis=1)) == sorted(stats)


@public
def test_public_tables_match_pandas_and_have_readable_names():
    table = read_auxiliary([PUBLIC / "abide_nc"]).table.set_index("subject")
    for path in (PUBLIC / "abide_nc").glob("*aparc*"):
        expected = pd.read_csv(path, sep="\t", index_col=0).filter(regex="^(?!.*MeanThickness)")
        found = table.loc[expected.index, expected.columns]
        np.testing.assert_allclose(found, expected.replace(0, np.nan))
    everything = read_auxiliary([PUBLIC]).table
    assert [name for name in everything if not describe(name)] == ["subject", "CSF"]
