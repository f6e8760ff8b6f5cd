"""The Crossmodal page in Chromium, against a real server."""

import pandas as pd
from playwright.sync_api import expect

from dashboard import (
    MCIDASH,
    choose,
    download,
    expect_verbatim,
    fill,
    go,
    press,
    serving,
    settle,
    upload,
    wait_until_finished,
)
from mcidash.api import crossmodal
from mcidash.cohort.read import tidy
from mcidash.crossmodal.settings import plan
from mcidash.store import work
from mcidash.store.origin import InputFile
from mcidash.store.run import Run
from mcidash.store.study import Study
from samples import modalities_of, two_tables


def view(page, name):
    page.get_by_text(name, exact=True).click()
    settle(page)


def test_from_two_uploads_to_the_ranking_of_augmented_features(page, tmp_path):
    odd, sick = "**a** :red[b] <u>c</u>", "<i>MCI</i>"
    language, imaging = (
        table.assign(subject="<b>" + table.subject.str[-2:]).replace({"MCI": sick})
        for table in two_tables(effect=1.5)
    )
    imaging = imaging.rename(columns={"Left-Hippocampus": odd})
    language.to_csv(tmp_path / "language.csv", index=False)
    left = imaging.filter(regex="subject|^lh_.*thickness")
    left.rename(columns={"subject": "lh.aparc.thickness"}).to_csv(
        tmp_path / "lh.tsv", sep="\t", index=False
    )
    imaging.drop(columns=left.columns[1:]).to_csv(tmp_path / "rest.csv", index=False)
    imaging.head(6).to_csv(tmp_path / "few.csv", index=False)

    with serving([MCIDASH, "--no-browser", "--port"], tmp_path) as (url, _):
        page.goto(url)
        expect(page.get_by_role("heading", name="Upload your own")).to_be_visible()
        upload(page, tmp_path / "language.csv")
        press(page, "Add MRI or other markers")
        expect(page.get_by_text("Add a table with the same subject ids")).to_be_visible()
        upload(page, tmp_path / "few.csv")
        expect(page.get_by_test_id("stAlert")).to_contain_text("at least 4 subjects")
        press(page, "Remove it")
        upload(page, [tmp_path / "lh.tsv", tmp_path / "rest.csv"])
        expect(page.locator(".js-plotly-plot")).to_contain_text("Who has what: 28 subjects")
        fill(page, "Splits", 4)
        press(page, "Train")
        wait_until_finished(page)

        files = [tmp_path / "lh.tsv", tmp_path / "rest.csv"]
        result = crossmodal(modalities_of(language, files, positive=sick), splits=4)
        expect_verbatim(page, result.verdict().headline)
        auc = result.metrics().query("level == 'subject' and metric == 'auc'").set_index("pipeline")
        line = page.get_by_role("row").filter(has_text="InterConFusion")
        expect(line).to_contain_text(f"10 subjects{auc['mean']['InterConFusion']:.2f} ±")
        view(page, "Controls")
        expect(page.get_by_text("Rows given the plain average")).to_be_visible()

        view(page, "Rankings")
        fill(page, "Features to show", 50)
        expect(page.get_by_text("AUG: are synthesized, not measured")).to_be_visible()
        for text in ("AUG: Thickness of left entorhinal cortex", f"AUG: {odd}", sick):
            expect_verbatim(page, text)
        expected = result.rankings().query("pipeline == 'augmented'").reset_index(drop=True)
        columns = ["feature", "coefficient", "agreement"]
        pd.testing.assert_frame_equal(download(page, "Download CSV")[columns], expected[columns])

        view(page, "Brain regions")
        choose(page, "Model", "Main data with synthesized imaging")
        expect(page.locator(".js-plotly-plot").first).to_contain_text("synthesized markers")
        view(page, "One subject")
        first = result.anchors().iloc[0]
        expect(page.locator(".js-plotly-plot").first).to_contain_text(f"Anchors of {first.subject}")
        expect(page.get_by_role("row").nth(1)).to_contain_text(f"{first.weight:.1%}")
        expect(page.get_by_test_id("stMain").locator("img, a[href], u, i, b")).to_have_count(0)

        go(page, "Performance")  # which has no use for a crossmodal run
        expect(page.get_by_text("Nothing has been trained on this cohort yet.")).to_be_visible()
        go(page, "Runs")
        press(page, "Open")
        expect_verbatim(page, result.verdict().headline)


def test_unlabelled_connectomes_have_no_regions_to_show(page, tmp_path):
    language, imaging = two_tables()
    imaging = imaging.iloc[:, :5].set_axis(
        ["subject", "diagnosis", *(f"fibres:node{i}" for i in (1, 2, 3))], axis=1
    )
    study, modalities = (
        Study.create(InputFile(name="language.csv"), tidy(language)),
        modalities_of(language, imaging),
    )
    run = Run.create(study.folder / "runs/one", modalities, plan(modalities, splits=2), "Run")
    for step in (work.train, work.inspect):
        step(run, lambda *_: None)
    with serving([MCIDASH, "--no-browser", "--port"], tmp_path) as (url, _):
        page.goto(f"{url}/Crossmodal?study={study.id}")
        view(page, "Brain regions")
        expect(page.get_by_text("No marker names a known region")).to_be_visible()
