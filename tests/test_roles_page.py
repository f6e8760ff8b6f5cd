"""The Cohort page's questions."""

import pandas as pd
from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest

from dashboard import choose, expect_verbatim, tick, upload
from mcidash.cohort.read import tidy
from mcidash.cohort.roles import RULES
from mcidash.store.origin import InputFile
from mcidash.store.study import Study
from test_choices import awkward
from test_dashboard import saved, url  # noqa: F401


def test_each_choice_is_asked_for_and_kept(page, url, table, tmp_path):  # noqa: F811
    table = awkward(table)
    table = pd.concat([table, table.iloc[[50]].assign(subject="simulated-999_1")])
    upload(page, saved(table, tmp_path / "table.csv"))
    for label, value in (("Which diagnoses are impaired?", "MCI"), ("Which are unimpaired?", "NL")):
        choose(page, label, value)
        page.keyboard.press("Escape")
    page.get_by_role("button", name="subjects such as").click()
    choose(page, "Where a subject's diagnosis changes", RULES["last"])
    choose(page, "Column that puts the visits in order", "visit")
    expect_verbatim(page, 'another diagnosis: 6 subject(s), with "AD", "Vascular"')
    tick(page, "Keep identical rows of different subjects")
    expect(page.get_by_text("23 subjects")).to_be_visible()
    roles = Study.all()[0].info().roles
    assert (roles.subject_pattern, roles.impaired, roles.negative) == ("ID_*", ("MCI",), ("NL",))
    assert (roles.if_changed, roles.visit, roles.allow) == ("last", "visit", ("copies",))


def editor(study):
    from mcidash.ui import roles

    roles.editor(study)


def test_a_check_is_overruled_only_for_the_roles_that_it_stopped(table):
    study = Study.create(InputFile(name="no ids"), tidy(table[::4].drop(columns="subject")))
    app = AppTest.from_function(editor, args=(study,), default_timeout=60).run()
    app.button[0].click().run()
    assert "Each row is taken as a subject" in app.warning[0].value
    for overruled in (True, False):
        app.selectbox(f"role_{study.id}_positive").select("NL").run()
        assert "the wrong way round" in app.error[0].value
        if overruled:
            app.checkbox[0].check().run()
            assert not app.error
            app.selectbox(f"role_{study.id}_positive").select("MCI").run()
