"""The lab and the classroom, in Chromium, with a real sign-in provider on loopback."""

import re

import pytest
from oidc_provider_mock import run_server_in_thread
from playwright.sync_api import expect

from dashboard import MCIDASH, free_port, go, listening, press, serving, tab, upload
from mcidash.cohort.read import tidy
from mcidash.store.origin import InputFile
from mcidash.store.study import Study
from mcidash.ui.lab import Lab
from mcidash.ui.router import PAGES
from samples import run

ANA, BEN = "ana@lab.invalid", "ben@lab.invalid"


def lab_file(folder, url="https://lab.invalid", provider="https://provider.invalid", more=""):
    (folder / "lab.toml").write_text(
        f"url = '{url}'\nusers = ['{ANA}', ' Ben@Lab.invalid']\n{more}\n"
        "[provider]\nclient_id = 'mcidash'\nclient_secret = 'hush'\n"
        f"server_metadata_url = '{provider}/.well-known/openid-configuration'"
    )
    return folder / "lab.toml"


def sign_in(page, email):
    # The provider's own form links to a style sheet on the internet.
    page.context.route(re.compile(r"/@picocss/"), lambda route: route.abort())
    page.get_by_role("button", name="Sign in").click()
    page.get_by_placeholder("sub").fill(email)
    page.get_by_role("button", name="Authorize").click()


def upload_status(page, url):
    """Of what a tab would send for a file. Streamlit's own refusals say more."""
    answer = page.request.put(f"{url}/_stcore/upload_file/session/file", data=b"a,b")
    return answer.status, answer.text()


def test_a_lab_shows_each_user_their_own_even_straight_after_a_restart(
    page, browser, table, home, tmp_path
):
    owners = Study.create(InputFile(name="the owner's.csv"), tidy(table))
    table.to_csv(tmp_path / "anas.csv", index=False)
    port = free_port()
    with run_server_in_thread() as provider, tab(browser) as other:
        urls = (f"http://127.0.0.1:{each}" for each in (port, provider.server_port))
        command = [MCIDASH, "--lab", lab_file(tmp_path, *urls), "--no-browser", "--port"]
        with serving(command, tmp_path, port) as (url, _):
            page.goto(f"{url}/Runs?study={owners.id}")
            sign_in(page, ANA)
            expect(page.get_by_role("heading", name="Upload your own")).to_be_visible()
            upload(page, tmp_path / "anas.csv")
            with page.expect_download() as started:
                page.get_by_role("button", name="Download CSV").first.click()
            assert "MCI (n = 13)" in started.value.path().read_text("utf-8")
            assert page.request.get(started.value.url).status == 200
            assert other.request.get(started.value.url).status == 404
            assert upload_status(other, url) == (403, "Not allowed.")
            (anas,) = home.glob(f"lab/{ANA}-*/studies/*")
            assert f"study={anas.name}" in page.url
            page.goto("about:blank")

        with serving(command, tmp_path, port):
            other.goto(f"{url}/Train?study={anas.name}")  # the first visit, which skips app.py
            expect(other.get_by_role("button", name="Sign in")).to_be_visible()
            expect(other.get_by_test_id("stMain").get_by_role("button")).to_have_count(1)
            sign_in(other, BEN)
            expect(other.get_by_role("button", name="Sign out")).to_contain_text("ben")
            other.goto(f"{url}/?study={anas.name}")
            expect(other.get_by_role("button", name="Open the crossmodal demo")).to_be_visible()
            expect(other.get_by_text(".csv")).to_have_count(0)
            page.goto(f"{url}/?study={anas.name}")
            expect(page.get_by_role("heading", name="anas.csv")).to_be_visible()

            page.get_by_role("button", name="Sign out").click()
            page.get_by_role("button", name="End session").click()
            sign_in(page, "eve@lab.invalid")
            expect(page.get_by_text("is not a verified address on this lab's list")).to_be_visible()
            assert upload_status(page, url) == (403, "Not allowed.")
    assert [path for path in (home / "lab").rglob("*") if path.stat().st_mode & 0o077] == []


def test_a_classroom_has_only_its_visitors_simulated_cohorts(page, table, home, tmp_path):
    owners = Study.create(InputFile(name="the owner's.csv"), tidy(table))
    command = [MCIDASH, "--demo", "--address", "127.0.0.2", "--no-browser", "--port"]
    with serving(command, tmp_path) as (url, server):
        assert listening(server) == {"127.0.0.2"}
        page.goto(f"{url}/Train?study={owners.id}")
        expect(page.get_by_text("Open a cohort first.")).to_be_visible()
        go(page, "Cohort")
        press(page, "Open the small demo")
        assert upload_status(page, url) == (403, "Not allowed.")
        go(page, "Crossmodal")
        expect(page.get_by_text("The classroom takes no uploads.")).to_be_visible()
        expect(page.locator("input[type=file]")).to_have_count(0)
        (study,) = home.glob("classroom/*/studies/*")
        page.context.clear_cookies()  # another visitor
        page.goto(f"{url}/?study={study.name}")
        expect(page.get_by_role("button", name="Open the crossmodal demo")).to_be_visible()
        expect(page.get_by_text("Saved cohorts")).to_have_count(0)


def test_every_page_begins_with_the_guard():
    from mcidash.paths import APP_ROOT

    scripts = {f"pages/{path.name}": path for path in (APP_ROOT / "pages").glob("*.py")}
    assert set(scripts) == set(PAGES.values())
    for path in scripts.values():
        code = [line for line in path.read_text("utf-8").splitlines() if line]
        first = next(line for line in code if not line.startswith(("from ", "import ")))
        assert first.startswith("router.begin("), path


def test_only_a_verified_address_on_the_list_has_a_folder(tmp_path):
    lab = Lab.read(lab_file(tmp_path))
    ana = {"is_logged_in": True, "email": ANA, "iss": "provider", "sub": "1"}
    assert lab.folder_for(ana) == lab.folder_for(ana | {"email": ANA.upper()}) is not None
    assert lab.folder_for(ana | {"sub": "2"}) not in (None, lab.folder_for(ana))
    changes = {"email": f"x{ANA}", "email_verified": False, "is_logged_in": "True"}
    assert [lab.folder_for(ana | {key: value}) for key, value in changes.items()] == [None] * 3


@pytest.mark.parametrize(
    ("words", "settings", "message"),
    [
        (["--address", "127.0.0.2"], None, "Add --lab FILE"),
        (["--address", "127.0.0.2"], {}, "unencrypted"),
        (["--demo"], {}, "not both"),
        ([], {"url": "http://lab.invalid"}, "must start with https"),
        ([], {"url": "https://lab.invalid/mcidash"}, "no path"),
        ([], {"more": "user = 'typo'"}, "user: Extra inputs"),
        ([], {"more": "key = 'none.pem'"}, "must each name a file"),
        ([], {"more": "users"}, "is not TOML"),
    ],
)
def test_there_is_no_third_way_to_share(words, settings, message, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("streamlit.App", lambda *_, **__: pytest.fail("It would have listened."))
    lab = [] if settings is None else ["--lab", lab_file(tmp_path, **settings)]
    assert run(*words, *lab, "--no-browser") == 2
    said = capsys.readouterr().err
    assert message in said
    assert "hush" not in said
