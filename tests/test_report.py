"""The summary, the report, the workbook and the figures."""

import hashlib
import html
import re
import shlex
import shutil
import sys
from zipfile import ZipFile

import openpyxl
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

from dashboard import expect_nothing_clipped, find_browser
from mcidash.api import InputError, write_report
from mcidash.cohort.time import orderings
from mcidash.evaluate.settings import plan
from mcidash.figures.summary import findings
from mcidash.report import content, images
from mcidash.store import work
from mcidash.store.analysis import Analysis
from mcidash.store.run import Run
from samples import FLAGS, cohort_of, run, small_table, two_tables

MARKER, SICK = "</script><img src=x onerror=alert(1)>", "{=1+1}"


def private(table):
    return table.assign(subject=table.subject.str.replace("simulated-", 'Smith "J" '))


def commands(report):
    found = re.findall(
        r"<pre>(.*?)</pre>", re.sub("</?span>", "", report.read_text("utf-8")), re.DOTALL
    )
    return [shlex.split(html.unescape(command))[1:] for command in found]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A run on a table with awkward names, and with two subjects who lack a diagnosis."""
    folder = tmp_path_factory.mktemp("report")
    table = private(small_table()).rename(columns={"mtld": MARKER, "age": "age, in years"})
    table = table.replace({"MCI": SICK}).assign(visit=1, twin=table.negate + table.index % 3)
    table.loc[table.subject.str.endswith(("001", "002")), "diagnosis"] = None
    table.to_csv(folder / "my table.csv", index=False)
    flags = [*FLAGS[:-1], SICK, "--covariates", '"age, in years",sex', "--exclude", "visit"]
    flags += ["--preset", "recommended", "--harmonizer", "none", "--harmonizer", "gls"]
    flags += ["--option", "logistic.strength=3", "--splits", 20, "--seed", 7]
    assert run("evaluate", folder / "my table.csv", *flags, "--out", folder / "out") == 0
    outputs = ("--out", folder / "report.html", "--out", folder / "tables.xlsx")
    assert run("report", folder / "out", *outputs) == 0
    return folder


def test_the_report_opens_offline_prints_and_keeps_text_as_text(folder, page):
    fetched, errors = [], []
    page.on("request", lambda request: fetched.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.goto((folder / "report.html").as_uri())
    expect(page.locator(".js-plotly-plot")).to_have_count(page.locator(".chart").count())
    assert page.locator(".chart").count() > 9
    expect(page.get_by_role("heading", level=1)).to_have_text(f"Detecting {SICK}")
    expect(page.get_by_role("cell", name=MARKER, exact=True)).to_have_count(1)
    expect(page.locator("img")).to_have_count(0)
    expect(page.locator(".flow")).to_contain_text(
        re.compile("28 subjects in the table.*2 had no diagnosis.*26 subjects", re.DOTALL)
    )
    metrics = pd.read_csv(folder / "out/metrics.csv").set_index(["pipeline", "level", "metric"])
    auc = metrics["mean"]["recommended", "subject", "auc"]
    for text in (
        f"with an AUC of {auc:.2f}",
        "20 random splits (seed 7)",
        "penalty strength: 3",
        hashlib.sha256((folder / "my table.csv").read_bytes()).hexdigest(),
        "does not claim to comply",
    ):
        expect(page.locator("body")).to_contain_text(text)
    expect_nothing_clipped(page)
    with page.expect_download() as started:
        page.get_by_role("button", name="Save SVG").first.click()
    assert "Least squares + logistic regression" in started.value.path().read_text("utf-8")
    assert 6 < page.pdf(format="A4").count(b"/Type /Page\n") < 16
    assert errors == []
    assert [url for url in fetched if not url.startswith(("blob:", "data:"))] == [page.url]


def test_subject_ids_are_left_out_unless_asked_for(folder, tmp_path):
    def contents(folder):
        with ZipFile(folder / "tables.xlsx") as book:
            yield b"".join(map(book.read, book.namelist()))
        yield (folder / "report.html").read_bytes().split(b"<script>")[0]

    assert [b"Smith" in content for content in contents(folder)] == [False, False]
    write_report(
        folder / "out", tmp_path / "report.html", tmp_path / "tables.xlsx", subject_ids=True
    )
    assert [b"Smith" in content for content in contents(tmp_path)] == [True, True]


def test_the_reports_command_repeats_the_run(folder, tmp_path, monkeypatch):
    shutil.copy(folder / "my table.csv", tmp_path)
    monkeypatch.chdir(tmp_path)
    assert run(*commands(folder / "report.html")[0]) == 0
    first, again = folder / "out/predictions.csv", tmp_path / "results/predictions.csv"
    assert first.read_bytes() == again.read_bytes()


def test_the_workbook_has_the_unrounded_tables_and_no_formula(folder):
    sheets = pd.read_excel(folder / "tables.xlsx", sheet_name=None, engine="openpyxl")
    for name in ("metrics", "comparisons"):
        pd.testing.assert_frame_equal(
            sheets[name], pd.read_csv(folder / f"out/{name}.csv"), check_dtype=False
        )
    assert {"subgroups", "calibration", "importance_by_cluster", "shap_values"} <= set(sheets)
    assert set(sheets["shap_values"].subject) == set(sheets["predictions"].subject)
    assert sheets["cohort"].columns[-1].startswith(SICK)
    book = openpyxl.load_workbook(folder / "tables.xlsx", read_only=True)
    assert {cell.data_type for sheet in book for row in sheet for cell in row} == {"s", "n", "b"}


def test_a_browser_that_does_not_start_is_explained(monkeypatch):
    monkeypatch.setenv("BROWSER_PATH", sys.executable)  # which ends at once on Chrome's options
    with pytest.raises(InputError, match="needs a working Chrome"):
        images.render({})


def test_figures_are_drawn_as_svg_and_png(folder, tmp_path, monkeypatch, browser):
    monkeypatch.setenv("BROWSER_PATH", find_browser())
    summary = {"Summary": content.sections(Analysis(Run(folder / "out/run")))["Summary"]}
    (tmp_path / "figures.zip").write_bytes(images.render(summary))
    with ZipFile(tmp_path / "figures.zip") as archive:
        svg, png = archive.namelist()
        assert f"How well each pipeline detects {SICK}" in archive.read(svg).decode()
        assert Image.open(archive.open(png)).width == 2040


def test_a_crossmodal_report_has_the_verdict_and_no_ids(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, table in zip(("language", "mri"), two_tables(), strict=True):
        private(table).to_csv(f"{name}.csv", index=False)
    flags = [*FLAGS, "--covariates", "age", "--exclude", "education", "--pipeline", "augmented"]
    assert run("crossmodal", "language.csv", "mri.csv", *flags, "--splits", 4, "--out", "a") == 0
    assert run("report", "a", "--out", "report.html", "--out", "tables.xlsx") == 0
    text = html.unescape((tmp_path / "report.html").read_text("utf-8").split("<script>")[0])
    assert (tmp_path / "a/verdict.txt").read_text("utf-8").splitlines()[0] in text
    assert "Smith" in (tmp_path / "a/notes.txt").read_text("utf-8")
    assert "Smith" not in text + str(
        pd.read_excel("tables.xlsx", "anchors", engine="openpyxl").to_csv()
    )
    assert run(*commands(tmp_path / "report.html")[0]) == 0
    assert (tmp_path / "a/metrics.csv").read_text() == (
        tmp_path / "results/metrics.csv"
    ).read_text()


def test_mistakes_are_refused_and_lose_nothing(folder, cohort, tmp_path):
    (mine := tmp_path / "mine.xlsx").write_text("mine")
    unfinished = Run.create(tmp_path / "run", cohort, plan(cohort), "Run")
    for source, out, message in (
        (folder / "out", mine, "exists"),
        (folder / "out", tmp_path / "report.pdf", "ends in .html"),
        (tmp_path / "nowhere", tmp_path / "report.html", "holds no run"),
        (unfinished.folder, tmp_path / "report.html", "Only 0 of this run's 100 splits"),
    ):
        with pytest.raises(InputError, match=message):
            write_report(source, out)
    assert mine.read_text() == "mine"
    assert not list(tmp_path.glob("report.*"))


def answers(table, tmp_path, *methods):
    cohort = cohort_of(table)
    stored = Run.create(tmp_path / "run", cohort, plan(cohort, *methods, splits=30), "Run")
    work.train(stored, lambda *_: None)
    work.inspect(stored, lambda *_: None, ["importance"])
    return {finding.page: finding.answer for finding in findings(Analysis(stored))}


def test_the_summary_finds_what_was_planted(tmp_path):
    """Only `mtld` carries the diagnosis, in women only, and age buries it until it is removed."""
    table = small_table(unimpaired=90, impaired=90, conversations=3, effect=0, style=0.1)
    signal = (table.diagnosis == "MCI") & (table.sex == "F")
    table["mtld"] += table.mtld.std() * (4 * signal + 3 * table.age)
    found = answers(table, tmp_path, ["gls", "none"])
    assert "“Least squares + logistic regression” pipeline" in found["Performance"]
    assert "which is above chance" in found["Comparisons"]
    assert found["Harmonization"].startswith("Yes.")
    assert "“sex: M”" in found["Subgroups"]
    assert "falls short of the overall figure" in found["Subgroups"]
    assert found["Markers"].startswith("It leans most on mtld")


def test_the_summary_claims_nothing_where_nothing_was_planted(tmp_path):
    found = answers(small_table(effect=0), tmp_path, ["none", "gls"])
    assert "may be no better than chance" in found["Comparisons"]
    assert found["Harmonization"].startswith("Not clearly.")
    assert "clearly lowers" not in found["Markers"]


def test_only_numbers_and_unmistakable_dates_order_the_conversations():
    columns = {"visit_date": ["2021-03-04", "2020-12-01"], "Session": ["2", "10"]}
    columns |= {"date": ["03/04/2020", "01/05/2020"], "time": ["1", "2"], "visit": ["a", "b"]}
    found = orderings(pd.DataFrame(columns))
    assert {name: values.idxmin() for name, values in found.items()} == {
        "visit_date": 1,
        "Session": 0,
    }


def test_the_command_names_both_sheets_and_a_covariate_keeps_no_id(table, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = private(table)
    people = table[["subject", "diagnosis"]].drop_duplicates()
    with pd.ExcelWriter("book.xlsx") as book:
        table.drop(columns="diagnosis").to_excel(book, sheet_name="markers", index=False)
        people.assign(spouse=people.subject.shift(1)).to_excel(
            book, sheet_name="people", index=False
        )
    flags = [*FLAGS, "--sheet", "markers", "--subjects", "book.xlsx", "--subjects-sheet", "people"]
    flags += ["--covariates", "spouse", "--preset", "covariates", "--splits", 2]
    assert run("evaluate", "book.xlsx", *flags, "--out", "a") == 0
    write_report("a", "report.html")
    text = (tmp_path / "report.html").read_text("utf-8").split("<script>")[0]
    assert ("spouse: anon-" in text, "Smith" in text, "SHAP" in text) == (True, False, False)
    assert run(*commands(tmp_path / "report.html")[0]) == 0
