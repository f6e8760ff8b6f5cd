"""From transcripts to a table, with the real parser and embedding model."""

import re
import stat
from zipfile import ZipFile

import pandas as pd
import pytest
from playwright.sync_api import expect

from dashboard import MCIDASH, choose, download, fill, go, press, serving, tick, upload
from mcidash import api
from mcidash.markers.catalog import MARKERS, PAPER_MARKERS, ROW_COLUMNS
from mcidash.transcripts import extraction, roster
from samples import ROOT, run

pytestmark = pytest.mark.usefixtures("parser")
DEMO = ROOT / "data_demo/transcripts"
TALK = """Interviewer: Um, um, did you not sleep? Never?
Participant: Um, I did not sleep. The dog barked.
Interviewer: Nothing else?
Participant: No.
"""


@pytest.fixture(autouse=True)
def in_this_process(monkeypatch):
    """Each helper process would load the models again. The page's test has real ones."""
    monkeypatch.setattr("mcidash.evaluate.parallel.cores", lambda: 1)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (folder := tmp_path / "talks").mkdir()
    (folder / "S01_1.txt").write_text(TALK)
    (folder / "S02_1.txt").write_text(TALK.replace("Participant: No.", "Participant: Yes."))
    return folder


def test_only_the_participant_counts_by_hand(folder):
    counted, rated = (api.extract_markers(folder, counts=c).table.iloc[0] for c in (True, False))
    assert counted[["negate", "nonfl", "article", "S"]].tolist() == [2, 1, 1, 3]
    assert rated.negate == pytest.approx(100 * 2 / 9)
    assert (rated.response_length_mean, rated.response_length_var) == (4.5, 3.5**2)
    assert rated[["mattr", "speech_rate", "local_coherence_mean"]].isna().all()
    assert counted.made_with != rated.made_with


def test_chat_fillers_fragments_and_retracings_reach_the_markers(folder):
    said = "&-um &+i the [/] the boy (.) &=laughs is on a &+st stool [* s:r] xxx ."
    (folder / "S03_1.cha").write_text(
        f"@Begin\n@Participants:\tPAR Participant\n*PAR:\t{said}\n@End\n"
    )
    row = api.extract_markers(folder / "S03_1.cha", counts=True).table.iloc[0]
    names = ["nonfl", "fragment", "i", "repetition", "article", "response_length_mean"]
    assert row[names].tolist() == [1, 2, 0, 1, 3, 10]


def test_the_demo_gives_every_marker_a_definition_and_shows_what_was_planted():
    made = api.extract_markers(DEMO)
    markers = made.table.drop(columns=list(ROW_COLUMNS), errors="ignore")
    assert set(PAPER_MARKERS) < set(markers) == set(MARKERS)
    assert markers.notna().all(axis=None)
    cohort = api.load_cohort(made.table, subject="subject", label="group", positive="MCI")
    assert (cohort.simulated, list(cohort.markers)) == (True, list(markers))
    means = markers.groupby(made.table.group).mean()
    assert means.nonfl.MCI > means.nonfl.NL
    assert means.MLS.MCI < means.MLS.NL
    alone = api.extract_markers(DEMO / made.table.file[7]).table
    pd.testing.assert_series_equal(alone[list(markers)].iloc[0], markers.iloc[7], check_names=False)


def test_only_changed_files_are_measured_again(folder, home, monkeypatch):
    first, measured = api.extract_markers(folder).table, []
    real = extraction._measure_unit
    monkeypatch.setattr(
        extraction,
        "_measure_unit",
        lambda r, unit: measured.append(unit.source.name) or real(r, unit),
    )
    pd.testing.assert_frame_equal(api.extract_markers(folder).table, first)
    assert measured == []
    (folder / "S02_1.txt").write_text(TALK.replace("Participant: No.", "Participant: Not."))
    assert api.extract_markers(folder).table.negate.tolist() == [first.negate[0]] * 2
    assert measured == ["S02_1.txt"]
    assert api.extract_markers(folder, participant="Interviewer").table.nonfl[0] > first.nonfl[0]
    assert stat.S_IMODE((home / "measured").stat().st_mode) == 0o700
    assert not any(b"barked" in path.read_bytes() for path in home.rglob("*.json"))


def test_a_long_table_is_shared_out_and_put_back_in_order(folder, monkeypatch):
    lines = [(f"S{n}", f"talk {n}", "Participant", "No. " * n + "I went.") for n in (3, 1, 4, 2)]
    table = pd.DataFrame(lines, columns=["subject", "conversation", "speaker", "text"])
    table.to_csv("all.csv", index=False)
    monkeypatch.setattr(extraction, "_UNIT_WORDS", 6)
    found = api.extract_markers("all.csv", counts=True).table
    assert dict(zip(found.subject, found.negate, strict=True)) == {f"S{n}": n for n in range(1, 5)}
    assert found.conversation.is_unique


def test_bad_files_are_named_and_a_corrected_preview_settles_doubts(folder, capsys):
    (folder / "S03_1.cha").write_bytes(b"\x89PNG\0\0")
    (folder / "S04_1.doc").write_bytes(b"old Word")
    (folder / "S05_1.txt").write_text(
        TALK.replace("Participant", "Ann").replace("Interviewer", "Bo")
    )
    (folder / "S01_1.wav").write_bytes(b"RIFF")
    assert run("markers", folder, "--out", "markers.csv") == 0
    said = capsys.readouterr().err
    assert [name in said for name in ("S03_1.cha", "S04_1.doc", "S05_1.txt", ".wav")] == [
        1,
        1,
        1,
        0,
    ]
    assert "--participant" in said
    assert len(pd.read_csv("markers.csv")) == 2

    assert run("markers", folder, "--preview", "--out", "who.csv") == 0
    who = pd.read_csv("who.csv", dtype=str)
    who.loc[who.speaker == "Ann", ["counts", "subject"]] = "TRUE", "=S5"
    who[::-1].to_csv("who.csv", index=False)
    assert run("markers", folder, "--preview", "--out", "who.csv") == 2  # it holds the corrections
    assert run("markers", folder, "--speakers", "who.csv", "--out", "markers.csv") == 0
    found = pd.read_csv("markers.csv")
    assert (found.subject.iloc[-1], found.negate.iloc[-1]) == ("'=S5", found.negate[0])


def test_a_preview_survives_a_spreadsheet_and_deleted_rows_do_not_count(folder):
    for name in ("007", "008", "009"):
        (folder / f"{name}.txt").write_text(TALK)
    files = sorted(folder.glob("00*"))
    api.list_speakers(files).to_csv("who.csv", index=False)
    edited = pd.read_csv("who.csv")[:4]
    assert edited.conversation[0] == 7
    made = api.extract_markers(files, speakers=edited)
    assert made.table.subject.tolist() == ["007", "008"]
    assert made.left_out == ('"009.txt" is not in the corrected list.',)


def test_corrections_outlast_a_change_of_rules(folder):
    old, new = (api.list_speakers(folder, subject_from=rule) for rule in ("auto", "file"))
    edited = old.assign(subject=old.subject.replace("S02", "Ann"))
    assert roster.carried_over(edited, old, new).subject.tolist() == ["", "S01_1", "", "Ann"]


def test_a_task_that_only_one_diagnosis_was_given_is_left_out(tmp_path):
    for number in range(10):
        group = "Dementia" if number % 2 else "Control"
        for task in ("cookie", "fluency")[: 1 + number % 2]:
            (folder := tmp_path / "Pitt" / group / task).mkdir(parents=True, exist_ok=True)
            (folder / f"00{number}-0.txt").write_text(TALK + "Participant: Cat. " * (number + 1))
    table = api.extract_markers(tmp_path / "Pitt").table
    table["group"] = table.file.str.split("/").str[0]
    cohort = api.load_cohort(table, subject="subject", label="group", positive="Dementia")
    assert (len(table), set(table.task[cohort.label.index])) == (15, {"cookie"})
    assert 'only one diagnosis has the task "fluency"' in cohort.notes[0]


def test_nothing_of_the_users_is_overwritten(folder):
    (folder / "S09_1.csv").write_text("speaker,text\nParticipant,Hello there.\n")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert run("markers", folder, "--out", folder / "S09_1.csv") == 2
    assert run("markers", folder, "--texts", folder, "--out", "markers.csv") == 2
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_dictionary_and_other_programs_output_are_used_and_recorded(folder, tmp_path):
    (tmp_path / "mine.dic").write_text("%\n1\tpets\n%\ndog*\t1\n")
    flags = ["--dictionary", "mine.dic", "--counts", "--out", "markers.csv"]
    assert run("markers", folder, "--texts", "texts", *flags) == 0
    assert (
        tmp_path / "texts/S01_1.txt"
    ).read_text() == "Um, I did not sleep. The dog barked.\nNo.\n"
    plain = pd.read_csv("markers.csv")
    assert (plain.pets.tolist(), "negate" in plain) == ([1, 1], False)
    (tmp_path / "l2sca.csv").write_text("Filename,MLS\nS02_1.txt,7\nS01_1.txt,5\n")
    assert run("markers", folder, "--join", "l2sca.csv", *flags) == 0
    joined = pd.read_csv("markers.csv")
    assert joined.MLS.tolist() == [5, 7]
    assert joined.made_with[0] != plain.made_with[0]
    made, other = api.extract_markers(folder), pd.DataFrame({"Filename": ["S01_1"], "WC": [9]})
    ways = [made.joined(a).joined(b) for a, b in (("l2sca.csv", other), (other, "l2sca.csv"))]
    assert ways[0].table.made_with[0] == ways[1].table.made_with[0]


def test_a_model_refuses_markers_made_differently(table, tmp_path):
    table = table.assign(
        made_with="parser 1; word list A", conversation=range(500, 0, -1)[: len(table)]
    )
    cohort = api.load_cohort(table, subject="subject", label="diagnosis", positive="MCI")
    assert not {"conversation", "age"} & set(cohort.markers)
    api.save_model(api.fit(cohort), tmp_path / "model")
    model = api.load_model(tmp_path / "model")
    assert len(model.predict(table).subjects) == 28
    with pytest.raises(api.InputError, match='"word list B" against "word list A"'):
        model.predict(table.assign(made_with="parser 1; word list B"))
    with pytest.raises(api.InputError, match="nothing said against"):
        model.predict(table.drop(columns="made_with"))
    table.loc[table.diagnosis == "MCI", "made_with"] = "parser 2; word list A"
    with pytest.raises(api.InputError, match="made in 2 different ways"):
        api.load_cohort(table, subject="subject", label="diagnosis", positive="MCI")


def test_from_a_zip_without_diagnoses_to_a_scorecard(page, home, tmp_path):
    with ZipFile(tmp_path / "talks.zip", "w") as archive:
        for path in sorted(DEMO.glob("*.cha"))[:24]:
            text = path.read_text("utf-8").replace("|MCI|", "||").replace("|NL|", "||")
            archive.writestr(
                f"talks/{path.name}", text.replace(" letters ", " letters and no cards ")
            )
        archive.writestr("talks/<b>broken.cha", b"\0\0")
    with serving([MCIDASH, "--no-browser", "--port"], tmp_path) as (url, _):
        page.goto(url)
        go(page, "Transcripts")
        upload(page, tmp_path / "talks.zip")
        expect(page.get_by_text("24 conversations of 8 subjects")).to_be_visible()
        expect(page.get_by_test_id("stAlert")).to_contain_text("broken.cha")
        grid = page.get_by_test_id("stDataFrame").bounding_box()
        page.mouse.click(grid["x"] + 30, grid["y"] + 88)  # the first participant's row
        for key in (*["ArrowRight"] * 4, "Enter"):
            page.wait_for_timeout(100)
            page.keyboard.press(key)
        page.locator("textarea.gdg-input").fill("simulated-99")
        page.keyboard.press("Enter")
        expect(page.get_by_text("24 conversations of 9 subjects")).to_be_visible()
        go(page, "Runs")
        go(page, "Transcripts")
        expect(page.get_by_text("24 conversations of 9 subjects")).to_be_visible()
        press(page, "Measure the markers")
        page.reload()
        expect(page.get_by_role("button", name="Use as a cohort")).to_be_visible()
        table = download(page, "Download the table")
        assert table.subject[:2].tolist() == ["simulated-99", "simulated-01"]
        choose(page, "Category", "Pronouns")
        rate, marked = table.pronoun[0], page.locator("mark")
        expect(marked.first).to_be_visible()
        said = page.get_by_test_id("stHtml").filter(has=marked).inner_text().split()
        assert marked.count() == round(rate * len(said) / 100)
        assert "I" in marked.all_inner_texts()

        press(page, "Use as a cohort")
        press(page, "Go on without diagnoses")
        press(page, "Confirm and go to Train")
        tick(page, re.compile(r"Deep\s+deep$"))
        fill(page, "Splits", 2)
        press(page, "Train")
        expect(page.get_by_role("row").filter(has_text="Mixed model").first).to_contain_text(
            "No diagnosis to test"
        )
        expect(page.locator(".js-plotly-plot").first).to_contain_text("simulated-01")
        for title in ("Summary", "Markers", "Performance"):
            go(page, title)
        expect(page.get_by_text("This page needs diagnoses")).to_be_visible()

        go(page, "Transcripts")
        press(page, "Open other transcripts")
        press(page, "Delete")
        press(page, "Delete for good")
    assert [*home.glob("transcripts/*"), *home.glob("measured/*")] == []
