import re
from pathlib import Path

import httpx2
import pytest
from playwright.sync_api import expect

from curation.model.accounts import Link
from curation.model.people import Actor
from curation.workspace import create_workspace
from curation.workspace.access import (
    add_account,
    bearer_of,
    change_role,
    disable_account,
    list_accounts,
    revoke_sessions,
)
from curation.workspace.core import SECRET_VARIABLE
from tests.browser.card import Card, history
from tests.browser.conftest import App
from tests.builders import make_queue
from tests.provider import SECRET, running_provider
from tests.signed_in import PASSWORD, make_account


@pytest.fixture(scope="module")
def team_app(chromium, tmp_path_factory):
    """Nobody has to sign in at first."""
    folder = tmp_path_factory.mktemp("team")
    context = create_workspace(folder / "workspace", Actor(name="lead"), url="")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(SECRET_VARIABLE, SECRET)
        started = App(context, folder / "server.log").start()
    yield started
    started.stop()
    context.database.close()


def sign_in(page, name, password=PASSWORD):
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Sign in").click()


def go_through_provider(page, subject):
    page.get_by_role("link", name="Continue with").click()
    page.get_by_label("Subject").fill(subject)
    press(page, "Authorize")


def wait_until_idle(page):
    """Streamlit may drop what is typed or pressed in a dialog that it is still sending."""
    expect(page.locator("[data-test-script-state=running]")).to_have_count(0)


def press(page, name):
    wait_until_idle(page)
    page.get_by_role("button", name=name).click()


def fill_in(page, fields):
    for label, text in fields.items():
        expect(page.get_by_label(label, exact=True)).to_be_visible()
        wait_until_idle(page)
        page.get_by_label(label, exact=True).fill(text)


def test_one_person_turns_on_sign_in_and_then_manages_a_team(team_app, open_page):
    context, page = team_app.context, open_page(team_app, "/people")
    press(page, "Add a person")
    fill_in(page, {"Password": PASSWORD, "Password again": PASSWORD})
    press(page, "turn on sign-in")
    page.wait_for_url("**/sign-in?next=%2Fpeople")
    sign_in(page, "LEAD", "not the password")
    expect(page.get_by_role("alert")).to_contain_text("do not match")
    sign_in(page, "LEAD")
    expect(page.get_by_test_id("who")).to_be_in_viewport()
    expect(page.get_by_label("Your name")).to_have_count(0)

    press(page, "Change")
    page.get_by_role("dialog").get_by_text("Curator").click()
    press(page, "Save role")
    expect(page.get_by_text("lead is the only admin")).to_be_visible()
    press(page, "Close")
    press(page, "Add a person")
    fill_in(page, {"Name": "*Zoë* :red[x]", "Password": PASSWORD, "Password again": PASSWORD})
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.get_by_text("*Zoë* :red[x] can now sign in, as reviewer.")).to_be_visible()
    assert [each.role for each in list_accounts(context)] == ["reviewer", "admin"]

    page.get_by_role("tab", name="Tokens").click()
    press(page, "Make a token")
    fill_in(page, {"Who or what will hold it": "bot"})
    press(page, "Make it")
    token = page.get_by_text(re.compile("^gst_")).inner_text().strip()
    assert bearer_of(context, token).actor.role == "reporter"
    press(page, "Close")
    press(page, "Revoke")
    press(page, "Revoke it")
    expect(page.get_by_text("no longer works")).to_be_visible()
    assert bearer_of(context, token) is None

    page.get_by_role("tab", name="Sessions").click()
    press(page, "End session")
    page.wait_for_url("**/sign-in?*")


def test_labels_outlast_a_session_and_are_never_sent_as_someone_else(team_app, open_page):
    context = team_app.context
    make_queue(context, "outlast", 12)
    make_account(context, "ben")
    card = Card(open_page(team_app, "/review?queue=outlast", person="ann", role="reviewer"))
    page, item = card.page, card.item
    revoke_sessions(context, "ann")
    card.says("You are signed out")
    card.press("n a Enter")
    expect(page.get_by_test_id("save-state")).to_have_text("1 unsaved")

    press(page, "Sign in again")
    sign_in(page, "ben")
    Card(page).is_saved()
    assert history(context, "outlast") == []
    press(page, "Sign out")
    sign_in(page, "ann")
    expect(page.get_by_test_id("who")).to_contain_text("ann")
    page.goto(f"{team_app.url}/review?queue=outlast")
    Card(page).is_saved()
    (label,) = history(context, "outlast")
    assert (label.reviewer, label.signed_in, label.conversation_id) == ("ann", True, item)


def test_a_curators_files_are_theirs_alone_and_go_with_their_role(team_app, open_page):
    context, page = team_app.context, open_page(team_app, "/rubrics", person="cy", role="curator")
    with page.expect_download() as started:
        press(page, "Download")
    address = started.value.url
    assert "grounded" in Path(started.value.path()).read_text()
    assert httpx2.get(address).status_code == 401
    assert httpx2.get(address, cookies=team_app.cookies_of("di", "curator")).status_code == 404

    page.get_by_role("link", name="Gate runs").click()
    file = {"name": "report.json", "mimeType": "application/json", "buffer": b"{}"}
    expect(page.get_by_role("heading", name="Runs")).to_be_visible()
    with page.expect_response("**/upload_file/**") as upload:
        page.locator("input[type=file]").set_input_files(file)
    assert upload.value.status == 204

    change_role(context, "cy", "reporter")
    expect(page.get_by_text("needs the role curator, and yours is reporter")).to_be_visible()
    assert page.request.get(address).status == 404
    assert page.request.put(upload.value.url).status == 403
    disable_account(context, "cy")
    page.wait_for_url("**/sign-in?*")


def test_back_after_signing_out_shows_sign_in(team_app, open_page):
    page = open_page(team_app, "/flag", person="flo", role="reporter")
    expect(page.get_by_role("heading", name="Flag a bad reply")).to_be_visible()
    press(page, "Sign out")
    page.wait_for_url("**/sign-in")

    page.go_back()

    page.wait_for_url("**/sign-in?next=*")
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()


def test_single_sign_on_lets_in_only_whom_an_admin_has_added(team_app, open_page):
    with running_provider() as provider:
        provider.is_set_up_in(team_app.context)
        provider.has_person("e-1", email="eve@example.org", email_verified=True)
        page = open_page(team_app, "/account", color_scheme="dark")
        go_through_provider(page, "e-1")
        expect(page.get_by_role("alert")).to_contain_text("no account here yet")
        add_account(team_app.context, "Eve", "curator", Link(email="Eve@example.org"))
        go_through_provider(page, "e-1")
        expect(page.locator("dd")).to_have_text(["Eve", "Curator", "Single sign-on"])
