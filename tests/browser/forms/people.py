from playwright.sync_api import expect

from curation.workspace.access import bearer_of, create_token, list_accounts
from tests.browser.forms import story
from tests.browser.widgets import button, enter
from tests.signed_in import PASSWORD, make_account


def role_of(context, name):
    return next(each.role for each in list_accounts(context) if each.name == name)


@story("Add a person")
def a_new_person(visit):
    name, page = f"new {visit.word}", visit("/people")
    button(page, "Add a person").click()
    page.get_by_label("Name", exact=True).fill(name)
    page.get_by_role("radiogroup").get_by_text("Curator", exact=True).click()
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password again").fill(PASSWORD)
    yield page
    button(page, "Add").click()
    expect(page.get_by_text(f"{name} can now sign in")).to_be_visible()
    assert role_of(visit.context, name) == "curator"


@story("find a person", "Change an account")
def another_role_for_one_of_many(visit):
    for number in range(41):  # The screen offers its search from this many accounts on.
        make_account(visit.context, f"z{number}")
    name = make_account(visit.context, f"zz {visit.word}").name
    page = visit("/people")
    enter(page.get_by_label("Find a name"), name)
    expect(button(page, "Change")).to_have_count(1)
    button(page, "Change").click()
    page.get_by_role("radiogroup").get_by_text("Curator", exact=True).click()
    yield page
    button(page, "Save role").click()
    expect(page.get_by_text(f"{name} now has the role curator")).to_be_visible()
    assert role_of(visit.context, name) == "curator"


@story("Make a token")
def a_new_token(visit):
    page = visit("/people?tab=tokens")
    button(page, "Make a token").click()
    page.get_by_label("Who or what will hold it").fill(f"bot {visit.word}")
    yield page
    button(page, "Make it").click()
    token = page.get_by_role("dialog").locator("code").inner_text()
    assert bearer_of(visit.context, token).actor.role == "reporter"


@story("Revoke this token?")
def a_revoked_token(visit):
    token = create_token(visit.context, f"old-{visit.word}", "reporter")
    page = visit("/people?tab=tokens")
    page.locator(f".st-key-revoke-old-{visit.word} button").click()
    yield page
    button(page, "Revoke it").click()
    expect(page.get_by_text("no longer works")).to_be_visible()
    assert bearer_of(visit.context, token) is None
