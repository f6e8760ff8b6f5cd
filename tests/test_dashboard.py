"""The pages in Chromium, against a real server."""

import re
from dataclasses import replace

import pandas as pd
import pytest
from playwright.sync_api import expect

from dashboard import (
    MCIDASH,
    choose,
    download,
    expect_nothing_clipped,
    expect_verbatim,
    fill,
    go,
    press,
    serving,
    settle,
    tick,
    upload,
    view,
    wait_until_finished,
)
from mcidash.api import Harmonizer, evaluate, permutation_test, shap_values
from mcidash.ui.router import PAGES
from samples import COVARIATES, markers_of

PLAIN = "Unharmonized + logistic regression"


@pytest.fixture
def url(page, tmp_path):
    with serving([MCIDASH, "--no-browser", "--port"], tmp_path) as (url, _):
        page.goto(url)
        expect(page.get_by_role("heading", name="Upload your own")).to_be_visible()
        yield url


def saved(table, path):
    table.to_csv(path, index=False)
    return path


def charts(page):
    return page.locator(".js-plotly-plot")


def click_a_point(page, chart):
    """Returns the subject that its tooltip names."""
    point = chart.locator(".scatterlayer .point").first
    point.scroll_into_view_if_needed()
    point.hover(force=True)
    expect(chart.locator(".hovertext")).to_be_visible()
    subject = re.search(r"simulated-\d+", chart.locator(".hovertext").text_content())[0]
    point.click(force=True)
    return subject


def test_upload_train_reload_and_inspect(page, url, table, cohort, tmp_path):
    upload(page, saved(table, tmp_path / "table.csv"))
    expect(page.get_by_text("28 subjects · 224 conversations · 8 markers")).to_be_visible()
    expect(page.get_by_test_id("stTable")).to_contain_text("MCI (n = 13)")
    press(page, "Confirm and go to Train")
    for label in (re.compile(r"Deep\s+deep$"), "Mixed", "deep-paper", "gls"):
        tick(page, label)
    fill(page, "Splits", 40)
    press(page, "Train")

    running = page.get_by_role("button", name="Cancel")
    expect(page.get_by_text(re.compile(r"Training: \d+ of 40 splits"))).to_be_visible()
    page.reload()
    expect(running).to_be_visible()
    expect(charts(page)).to_contain_text("Deep, as published + logistic regression")
    address, context = page.url, page.context
    page.close()
    page = context.new_page()
    page.goto(address)
    wait_until_finished(page)
    methods = ["none", "gls", "deep-paper"], ["logistic"]
    result = evaluate(cohort, *methods, presets=["recommended", "covariates"], splits=40)

    auc = result.metrics().query("level == 'subject' and metric == 'auc'").iloc[0]
    expect_verbatim(page, f"tells MCI from NL with an AUC of {auc['mean']:.2f}")
    expect_verbatim(page, f"the 95% interval is {auc.low:.2f} to {auc.high:.2f}")
    with page.expect_download() as report:
        press(page, "Download the report")
    assert f"with an AUC of {auc['mean']:.2f}" in report.value.path().read_text("utf-8")
    assert "simulated-001" not in report.value.path().read_text("utf-8")
    view(page, "The harmonized table")
    press(page, "Prepare the harmonized table")
    found, x = download(page, "Download the harmonized table"), markers_of(table)
    expected = Harmonizer("gls").fit_transform(x, covariates=table[COVARIATES])
    pd.testing.assert_frame_equal(found, table.assign(**expected), check_dtype=False)

    go(page, "Harmonization")
    expect(charts(page)).to_have_count(2)
    choose(page, "Harmonizer", "Deep, as published")
    choose(page, "Colour by", "Diagnosis")
    page.get_by_text("All subjects").click()
    expect(charts(page).nth(1)).to_contain_text("After “Deep, as published”")
    expect(charts(page).last).to_contain_text("Training losses of Deep, as published")
    expect(page.get_by_role("row").filter(has_text="as published").first).to_contain_text(
        "Distorts"
    )
    expect(charts(page).nth(1).locator(".scatterlayer .point")).to_have_count(len(table))
    expect(page.get_by_text("no sign of success")).to_be_visible()
    assert set(download(page, "Download CSV").harmonizer) == set(methods[0])

    clicked = click_a_point(page, charts(page).first)
    expect(page.get_by_role("heading", name="Subjects", level=1)).to_be_visible()
    own = result.predictions.query("pipeline == 'recommended'").groupby("subject").probability
    expect_verbatim(page, f"{clicked}: {own.mean()[clicked]:.0%} held-out risk of MCI")
    expect_verbatim(page, f"How {clicked} comes to a risk of {own.mean()[clicked]:.0%}")
    settle(page)
    clicked = click_a_point(page, charts(page).first)
    expect_verbatim(page, f"How {clicked} comes to a risk of {own.mean()[clicked]:.0%}")
    view(page, "What if this marker were different?")
    expect(charts(page).last).to_contain_text("This subject's median, had it been")

    go(page, "Performance")
    expect(charts(page)).to_have_count(2)
    metrics = result.metrics()
    pd.testing.assert_frame_equal(
        download(page, "Download CSV"), metrics.assign(source="simulated")
    )
    aucs = metrics.query("pipeline == 'gls+logistic' and metric == 'auc'").set_index("level")
    for level, title in (("row", "Conversation"), ("subject", "Subject")):
        page.get_by_text(title, exact=True).click()
        line = page.get_by_role("row").filter(has_text="gls+logistic")
        expect(line).to_contain_text(f"{aucs['mean'][level]:.2f} ± {aucs.sd[level]:.2f}")

    go(page, "Comparisons")
    markers_only = result.predictions[~result.predictions.pipeline.str.startswith("covariates")]
    expected = replace(result, predictions=markers_only).compare("none+logistic")
    pd.testing.assert_frame_equal(download(page, "Download CSV")[list(expected)], expected)
    expect(page.get_by_text("from the covariates alone")).to_be_visible()
    choose(page, "Pipeline", PLAIN)
    fill(page, "Shuffles", 19)
    press(page, "Test against chance")
    p = permutation_test(result, "none+logistic", permutations=19).p.item()
    expect(page.get_by_text(f"{round(20 * p) - 1} of 19 shuffles did as well")).to_be_visible()
    press(page, "Draw the learning curve")
    expect(charts(page).last).to_contain_text("Training subjects")

    go(page, "Decisions")
    expect(charts(page)).to_have_count(2)
    for _ in range(5):
        page.get_by_role("slider").first.press("ArrowRight")
    confusion = result.decisions("none+logistic").confusion(0.55)
    cells = page.get_by_role("row").nth(1).get_by_role("cell")
    expect(cells).to_have_text(["MCI", *(f"{count:.1f}" for count in confusion.iloc[0, 1:])])
    page.get_by_text("Conversation", exact=True).click()
    choose(page, "Pipeline", "Recommended")
    expect(page.get_by_text("draws on all of that subject's conversations")).to_be_visible()
    page.get_by_text("Subject", exact=True).click()

    go(page, "Subgroups")
    fill(page, "New bands start at", "eighty")
    expect(page.get_by_test_id("stAlert")).to_contain_text("give numbers")
    fill(page, "New bands start at", "80")
    page.reload()
    expect(page.get_by_test_id("stTable")).to_contain_text("80 and over")
    found = download(page, "Download CSV")
    expected = result.subgroups("age", [80]).query("not pipeline.str.contains('covariates|deep')")
    assert found["mean"].tolist() == pytest.approx(expected["mean"].tolist(), nan_ok=True)
    choose(page, "Group by", "sex")
    expect(charts(page)).to_contain_text("AUC by sex")

    go(page, "Markers")
    ranked = download(page, "Download CSV").query("level == 'subject'")
    assert set(ranked.marker) == set(cohort.markers)
    expect(page.get_by_role("row").nth(1)).to_contain_text(ranked.marker.iloc[0])
    view(page, "Direction (SHAP)")
    found, expected = download(page, "Download the SHAP"), shap_values(result, "recommended")
    pd.testing.assert_frame_equal(found[list(expected)], expected)


def test_a_run_can_be_cancelled_resumed_named_reopened_and_deleted(page, url, home):
    go(page, "Performance")
    expect(page.get_by_text("Open a cohort first.")).to_be_visible()
    go(page, "Cohort")
    press(page, "Open the small demo")
    press(page, "Go to Train")
    fill(page, "Splits", 5000)
    press(page, "Train")
    expect(page.get_by_text("How well does it detect?")).to_be_visible()
    for _ in range(2):
        press(page, "Cancel")
        expect(page.get_by_text("This run was cancelled")).to_be_visible()
        press(page, "Resume")
    press(page, "Cancel")
    go(page, "Markers")
    expect(page.get_by_text("once you resume the run")).to_be_visible()

    page.goto(url)  # with no ids in the address
    go(page, "Runs")
    fill(page, "Name", "Lab meeting")
    press(page, "Open")
    expect(page.get_by_text("Small demo · Lab meeting")).to_be_visible()
    expect(page.get_by_text("Simulated data. No real person")).to_be_visible()
    go(page, "Runs")
    other = page.context.new_page()
    other.goto(page.url)
    expect(other.get_by_label("Name", exact=True)).to_have_value("Lab meeting")
    press(page, "Delete")
    press(page, "Delete for good")
    fill(other, "Name", "Too late")
    for tab in (page, other):
        expect(tab.get_by_text("Nothing has been trained yet.")).to_be_visible()
    assert list(home.glob("studies/*/runs/*")) == []


def test_mistakes_are_named_and_a_second_table_adds_the_diagnoses(page, url, table, tmp_path):
    (tmp_path / "scan.csv").write_bytes(b"\x89PNG\0\0")
    page.locator("input[type=file]").set_input_files(tmp_path / "scan.csv")
    expect(page.get_by_test_id("stAlert")).to_contain_text('Cannot read "scan.csv"')

    table.drop(columns=["diagnosis", *COVARIATES]).to_parquet(tmp_path / "markers.parquet")
    upload(page, tmp_path / "markers.parquet")
    expect(page.get_by_test_id("stAlert")).to_contain_text("Choose the diagnosis column")
    people = table[["subject", "diagnosis", *COVARIATES]].drop_duplicates()
    people["diagnosis"] = (people.diagnosis == "NL").astype(int)
    people.to_excel(tmp_path / "people.xlsx", index=False)
    upload(page, tmp_path / "people.xlsx")
    expect(page.get_by_test_id("stAlert")).to_contain_text("which diagnosis means impaired")
    choose(page, "Which diagnosis is impaired?", "0")
    page.reload()
    expect(page.get_by_test_id("stTable")).to_contain_text("Impaired (n = 13)")

    choose(page, "Diagnosis", "mtld")
    expect(page.get_by_role("button", name="Confirm")).to_have_count(0)
    go(page, "Train")
    expect(page.get_by_text("Confirm the column roles first.")).to_be_visible()


def test_users_text_stays_text(page, url, table, tmp_path):
    image = f"{url}/planted.png"
    marker, sex, sick = f"![x]({image}) **a** :red[b] $c$", "<b>F</b> :smile:", "=1+1 <i>MCI</i>"
    table = table.rename(columns={"mtld": marker, "age": "age <u>now</u>"})
    table = table.replace({"F": sex, "MCI": sick})
    table["subject"] = "<a href='x'>" + table.subject.str[-2:] + "</a>"
    table.loc[0, marker] = None
    table = table.rename(columns={"negate": "mean_number_of_negations_per_hundred_words_" * 3})
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))

    upload(page, saved(table, tmp_path / "_my_ [file](x).csv"))
    for text in (marker, sex, "_my_ [file](x)"):
        expect_verbatim(page, text)
    expect(page.get_by_role("button", name="Download CSV")).to_have_count(2)
    expect(charts(page)).to_have_count(1)
    assert download(page, "Download CSV").columns[-1] == f"'{sick} (n = 13)"
    press(page, "Confirm and go to Train")
    fill(page, "Splits", 2)
    tick(page, "Mixed")
    page.get_by_text("Expert settings").click()
    choose(page, "Also train the deep methods to hide", "age <u>now</u>")
    page.keyboard.press("Escape")
    press(page, "Train")
    wait_until_finished(page)
    variant = "Deep (hiding age <u>now</u>)"
    texts = {"Summary": sick, "Harmonization": "<a href='x'>", "Performance": variant}
    texts |= {"Comparisons": variant, "Decisions": sick, "Subgroups": sick, "Subjects": "<a href"}
    views = {"Importance": marker, "Before and after": "![x]", "Direction (SHAP)": "![x]"}
    for title, text in (texts | {"Markers": marker} | views | {"One marker": "by subject"}).items():
        (go if title in PAGES else view)(page, title)
        expect(charts(page).first).to_be_visible()
        if text == variant:
            expect(charts(page).first).to_contain_text(variant)
        if title == "Harmonization":
            expect(charts(page).last).to_contain_text("What each strength hides and costs")
        expect_verbatim(page, text)
        main = page.get_by_test_id("stMain")
        expect(main.locator("img, u, .katex, a[href]:not([data-testid])")).to_have_count(0)
        expect(main.get_by_text("How to read this.").nth(charts(page).count() - 1)).to_be_visible()
        expect_nothing_clipped(page)
    assert image not in fetched
