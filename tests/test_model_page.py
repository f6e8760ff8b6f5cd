"""The Predict page in Chromium, against a real server."""

import pandas as pd
from playwright.sync_api import expect

from dashboard import MCIDASH, choose, download, expect_verbatim, press, serving, settle, upload
from mcidash.api import fit
from mcidash.cohort.read import tidy
from mcidash.crossmodal.settings import plan
from mcidash.store.origin import InputFile
from mcidash.store.run import Run
from mcidash.store.study import Study
from samples import cohort_of, modalities_of, two_tables


def test_from_a_cohort_to_a_file_to_new_subjects(page, tmp_path):
    language, imaging = two_tables(language_only=(20, 20))
    known = language.subject.isin([*imaging.subject, *language.subject.unique()[:12]])
    new = language[~known].assign(subject="<b>**" + language.subject.str[-2:])
    new.loc[new.subject == new.subject.iloc[0], "MLS"] *= 100
    new.to_csv(tmp_path / "new.csv", index=False)
    study = Study.create(InputFile(name="language.csv"), tidy(language[known]))
    study.set_roles(study.info().roles, confirmed=True)
    modalities = modalities_of(language[known], imaging)
    Run.create(study.folder / "runs/one", modalities, plan(modalities, splits=2), "Run 1")

    with serving([MCIDASH, "--no-browser", "--port"], tmp_path) as (url, _):
        page.goto(f"{url}/Predict?study={study.id}")
        page.get_by_role("button", name="Fit the model").click()
        expect(page.get_by_role("button", name="Cancel")).to_be_visible()
        page.reload()  # the fit goes on
        with page.expect_download(timeout=60_000) as started:
            page.get_by_role("button", name="Download the model").click(timeout=60_000)
        started.value.save_as(tmp_path / "model")
        expect(page.get_by_text("its anchors")).to_have_count(0)
        choose(page, "Pipeline", "Main data with synthesized imaging, as in Run 1")
        page.get_by_role("button", name="Fit the model").click()
        expect(page.get_by_text("rows of 22 training subjects, its anchors")).to_be_visible()
        study.delete()

        page.goto(f"{url}/Predict")
        expect(page.get_by_text("No model yet?")).to_be_visible()
        page.locator("input[type=file]").set_input_files(tmp_path / "new.csv")
        expect(page.get_by_text("is not a model saved by mcidash")).to_be_visible()
        settle(page)
        upload(page, tmp_path / "model")
        expect(page.get_by_role("heading", name="2. The new subjects")).to_be_visible()
        upload(page, tmp_path / "new.csv")
        expected = fit(cohort_of(language[known])).predict(new)
        expect(page.locator(".js-plotly-plot").first).to_contain_text("For research, not diagnosis")
        expect_verbatim(page, expected.subjects.subject[expected.subjects.probability.idxmax()])
        expect(page.get_by_role("row").filter(has_text="AUC")).to_contain_text(
            f"{expected.validation.metrics.value[0]:.2f}"
        )
        columns = ["subject", "probability", "low", "high", "unlike"]
        found = download(page, "Download CSV")
        pd.testing.assert_frame_equal(found[columns], expected.subjects[columns])
        page.get_by_text("Only those flagged").click()
        expect(page.get_by_role("table").first.get_by_role("row")).to_have_count(
            1 + sum(found.unlike.tolist())
        )
        expect(page.get_by_role("table").first).to_contain_text("Unusual")
        expect(page.get_by_test_id("stMain").locator("b")).to_have_count(0)
        page.get_by_text("Columns, and a separate table of diagnoses").click()
        page.wait_for_timeout(1000)  # the panel unfolds, and moving closes a list
        choose(page, "Value that means impaired", "NL")
        expect(page.get_by_role("row").filter(has_text="AUC")).to_contain_text(
            f"{1 - expected.validation.metrics.value[0]:.2f}"
        )
        expect_verbatim(page, "new.csv")
        press(page, "Remove")
        expect(page.get_by_role("table")).to_have_count(0)
