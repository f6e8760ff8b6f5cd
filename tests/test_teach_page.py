"""The Teach page in Chromium, against a real server, with no cohort open."""

from playwright.sync_api import expect

from dashboard import MCIDASH, choose, expect_verbatim, press, serving, settle
from mcidash.teach import augmenting, harmonizing, sampling, speaking, splitting


def expect_lesson(page, lesson):
    expect_verbatim(page, lesson.takeaway.finding)
    expect_verbatim(page, lesson.takeaway.evidence)
    settle(page)
    charts = page.get_by_test_id("stPlotlyChart")
    expect(charts.first).to_be_visible()
    expect(charts.filter(has_not_text="Simulated data")).to_have_count(0)
    expect(page.get_by_test_id("stCaptionContainer").last).to_be_in_viewport()


def step_back(page, slider):
    page.get_by_role("slider", name=slider.label).press("ArrowLeft")
    return slider.positions[slider.positions.index(slider.start) - 1]


def test_every_lesson_answers_its_slider(page, tmp_path):
    lessons = {
        "1 · Splitting": (splitting.CONVERSATIONS, splitting.run),
        "2 · Speaking style": (speaking.STYLE, speaking.run),
        "4 · Small tests": (sampling.TESTED, sampling.run),
        "5 · Augmentation": (augmenting.ATROPHY, lambda at, seed: augmenting.run(at, True, seed)),
        "3 · Harmonizers": (
            harmonizing.slider_of("mixed"),
            lambda at, seed: harmonizing.run("mixed", at, seed),
        ),
    }
    with serving([MCIDASH, "--no-browser", "--port"], tmp_path) as (url, _):
        page.goto(f"{url}/Teach")
        for name, (slider, run) in lessons.items():
            page.get_by_text(name).click()
            settle(page)
            expect_lesson(page, run(step_back(page, slider), 0))

        choose(page, "Harmonizer", "Deep, as published")
        epochs = step_back(page, harmonizing.EPOCHS)
        expect_lesson(page, harmonizing.run("deep-paper", epochs, 0))
        press(page, "Draw another cohort")
        expect_lesson(page, harmonizing.run("deep-paper", epochs, 1))
