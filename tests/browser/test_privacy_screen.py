from playwright.sync_api import expect

from curation.workspace.privacy import mark_personal
from tests.builders import conversation, make_queue, store
from tests.golden.steps import case, released
from tests.privacy.quoting import WORD, files_holding


def test_text_marked_on_the_card_is_removed_for_good_by_a_curator(shared_app, open_page):
    context = shared_app.context
    reply = f"**{WORD}** is on its way, with [a link](x) and *stars*."
    make_queue(context, conversations=[conversation("c0", reply)])
    store(context, [conversation("other", f"Another {WORD}.")])
    page = open_page(shared_app, "/review?queue=q", person="ann")
    page.get_by_test_id("conversation").get_by_text(WORD, exact=True).select_text()
    page.keyboard.press("h")
    expect(page.get_by_text("A curator will be asked")).to_be_visible()
    page.reload()
    expect(page.get_by_test_id("conversation")).to_contain_text("REMOVED")
    mark_personal(context, "other", "Where")

    page.goto(shared_app.url + "/privacy")
    expect(page.get_by_text("[a link](x) and *stars*.")).to_be_visible()
    page.get_by_role("button", name="It is not personal").last.click()
    expect(page.get_by_role("button", name="It is not personal")).to_have_count(1)
    page.get_by_role("button", name="Remove for good").click()
    page.get_by_text("from every other conversation too").click()
    expect(page.get_by_text("Found in 1 other conversation.")).to_be_visible()
    page.get_by_role("button", name="Remove it").click()
    expect(page.get_by_text("Removed for good from 2 conversations")).to_be_visible()
    assert (files_holding(context.folder), WORD in shared_app.log.read_text()) == (set(), False)


def test_settings_are_tried_saved_and_applied_to_stored_text(shared_app, open_page):
    context = shared_app.context
    store(context, [conversation("member", "Your number is QQ-77-x.")])
    page = open_page(shared_app, "/privacy")
    page.get_by_role("tab", name="Redaction").click()
    page.get_by_role("textbox", name="Patterns, one a line").fill(r"MEMBER=QQ-\d+-\w")
    page.get_by_role("textbox", name="Try them on some text").fill("I hold QQ-12-z.")
    page.get_by_role("button", name="Try it").click()
    expect(page.get_by_text("I hold <MEMBER_1>.")).to_be_visible()
    assert context.settings.redaction.patterns == {}
    page.get_by_role("button", name="Save the settings").click()
    expect(page.get_by_text("under earlier settings")).to_be_visible()
    page.get_by_role("button", name="Redact them again").click()
    page.get_by_role("button", name="Redact again").click()
    expect(page.get_by_text("under the present settings (patterns: MEMBER)")).to_be_visible()
    assert files_holding(context.folder, "QQ-77") == set()


def test_an_erasure_is_previewed_confirmed_and_logged(shared_app, open_page):
    store(shared_app.context, [conversation("*old*", "A persimmon.")])
    page = open_page(shared_app, "/privacy")
    page.get_by_role("tab", name="Erase", exact=True).click()
    page.get_by_role("textbox", name="The end user").fill("nobody")
    page.get_by_role("button", name="Show what would go").click()
    expect(page.get_by_text("No conversation has that end user")).to_be_visible()
    page.get_by_role("radiogroup").get_by_text("One conversation").click()
    page.get_by_role("textbox", name="The conversation's id").fill("*old*")
    page.get_by_role("button", name="Show what would go").click()
    expect(page.get_by_text("1 conversation: *old*")).to_be_visible()
    erase = page.get_by_role("button", name="Erase", exact=True)
    expect(erase).to_be_disabled()
    page.get_by_text("I understand").click()
    erase.click()
    expect(page.get_by_text("Erased: 1 conversation.")).to_be_visible()
    assert files_holding(shared_app.context.folder, "persimmon") == set()
    page.get_by_role("tab", name="Erasure log").click()
    expect(page.get_by_role("cell", name="One conversation")).to_be_visible()


def test_a_curators_mark_on_an_approved_case_waits_for_an_admin(app, open_page):
    store(app.context, [conversation("c0", f"Your {WORD} is late.")])
    quoting = case("quotes", input=f"My {WORD}?", source={"conversation": "c0"})
    released(app.context, quoting, case("other"))
    mark_personal(app.context, "c0", WORD)
    page = open_page(app, "/privacy", person="cy", role="curator")
    page.get_by_role("button", name="Remove for good").click()
    page.get_by_role("button", name="Confirm it for an admin").click()
    expect(page.get_by_text("cy has confirmed this")).to_be_visible()
    expect(page.get_by_role("button", name="It is not personal")).to_have_count(0)
    page.goto(app.url + "/golden")
    expect(page.get_by_text("1 case held out of releases")).to_be_visible()

    page = open_page(app, "/privacy", person="al", role="admin")
    page.get_by_role("button", name="Remove for good").click()
    page.get_by_role("button", name="Remove it").click()
    expect(page.get_by_text("Approved cases erased: refunds/quotes")).to_be_visible()
    page.goto(app.url + "/golden")
    expect(page.get_by_text("A new release is due")).to_be_visible()
    page.get_by_role("tab", name="Releases").click()
    expect(page.get_by_text("1 case and 1 erased, released by")).to_be_visible()
    assert files_holding(app.context.folder) == set()
