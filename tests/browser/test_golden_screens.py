from playwright.sync_api import expect

from curation.golden.releases.loader import load_release
from curation.workspace.golden import (
    ProposalRequest,
    approved_cases,
    list_proposals,
    revise,
    show_proposal,
)
from curation.workspace.queues import flag_conversation
from tests.browser.widgets import choose
from tests.builders import acting, label
from tests.golden.steps import approved, case, proposed

ODD = "$40/$25 ![x](http://localhost:9/x.png) :red[hot] <b>bold</b>"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def enter(page, field, text):
    page.get_by_label(field, exact=True).fill(text)
    page.keyboard.press("Tab")


def test_two_people_take_a_flag_to_a_release(shared_app, open_page):
    messages = [
        {"role": "user", "content": "It came 70 days ago. Write to zed.quist@example.org."},
        {"role": "assistant", "content": "Your refund is approved."},
    ]
    flag_conversation(shared_app.context, {"id": "t1", "messages": messages}, "Too late to refund.")
    better = "I am sorry, refunds end after 60 days."
    label(shared_app.context, "rita", "t1", "flagged", {"policy": "no"}, suggested_reply=better)

    ann = open_page(shared_app, "/propose?queue=flagged&item=t1&set=support", person="ann")
    expect(ann.get_by_label("A good reply (optional)")).to_have_value(better)
    expect(ann.get_by_text("Catches the logged reply")).to_have_count(1)
    expect(button(ann, "Propose")).to_be_in_viewport()
    enter(ann, "Regular expression", "approved")
    expect(ann.get_by_text("The good reply fails this check")).to_be_in_viewport()
    enter(ann, "Regular expression", "end after")
    expect(ann.get_by_text("The good reply fails this check")).to_have_count(0)
    button(ann, "Propose").click()
    expect(ann.get_by_text("It waits for someone else")).to_be_visible()
    expect(button(ann, "Approve")).to_have_count(0)

    ben = open_page(shared_app, "/inbox", person="ben")
    row = ben.get_by_test_id("stHorizontalBlock").filter(has_text="for support: add 1 case")
    button(row, "Open").click()
    expect(ben.get_by_text("“end after”").first).to_be_visible()
    expect(ben.get_by_role("row").filter(has_text="Nonsense")).to_contain_text("Fails")
    button(ben, "Approve").click()
    ben.get_by_role("link", name="Open support to release it").click()
    button(ben, "Release").click()
    expect(ben.get_by_text("Released support v1, with 1 case.")).to_be_visible()
    ben.get_by_role("tab", name="Releases").click()
    expect(ben.get_by_text("Verifies")).to_be_visible()
    ben.get_by_text("Why it changed, and who agreed").click()
    expect(ben.get_by_text("approved by ben")).to_be_visible()

    release = load_release(shared_app.context.folder / "releases" / "support" / "v1")
    (promoted,) = release
    assert (promoted.reference, promoted.checks[0].value) == (better, "end after")
    assert promoted.input["messages"][0]["content"].endswith("<EMAIL_1>.")
    assert (release.manifest.authors, release.manifest.approvers) == (("ann",), ("ben",))


def test_a_click_approves_only_the_revision_on_screen_and_text_stays_text(shared_app, open_page):
    context = shared_app.context
    odd = case("*id*", input=ODD, checks=[{"type": "contains", "value": ODD}])
    proposal = proposed(context, odd, into="shown", reason=ODD)
    page = open_page(shared_app, f"/inbox?proposal={proposal.id}", person="ben")
    expect(page.get_by_text(f"Why: {ODD}")).to_be_visible()
    expect(page.get_by_text(f"Contains “{ODD}”")).to_be_visible()
    expect(page.get_by_label("Comment", exact=True)).to_be_visible()

    revise(
        acting(context, "alice"), proposal.id, ProposalRequest("", [odd.changed(input="Swapped")])
    )
    button(page, "Approve").click()
    expect(page.get_by_text("Nothing was approved")).to_be_visible()
    expect(page.get_by_text("*id* · Swapped")).to_be_visible()
    assert show_proposal(context, proposal.id).proposal.status == "open"


def test_a_written_case_with_personal_data_waits_for_a_declaration(shared_app, open_page):
    page = open_page(shared_app, "/propose?set=written", person="ann")
    page.get_by_role("tab", name="Write one").click()
    enter(page, "What the user says, or JSON", "Mail me at jo@example.org")
    enter(page, "Text", "sorry")
    expect(page.get_by_text("input: EMAIL")).to_be_visible()
    expect(button(page, "Propose")).to_be_disabled()
    enter(page, "Why", "Asked for by support.")
    page.get_by_text("It is made up, or a test account").click()
    button(page, "Propose").click()
    expect(page.get_by_text("Declared fictional: jo@example.org")).to_be_visible()


def test_an_edit_in_the_form_changes_no_other_field(shared_app, open_page):
    checks = [
        {"type": "not_contains", "value": "approved", "critical": True},
        {"type": "length", "min": 0, "max": 200, "note": "Keep it short."},
        {"type": "retrieval", "value": ["kb-1", "kb-2"], "k": 5},
        {"type": "tool_called", "name": "find", "arguments": {"order": "A1"}, "critical": False},
    ]
    context = shared_app.context
    approved(context, case(checks=checks, risk="high", metadata={"team": "care"}), into="edited")
    page = open_page(shared_app, "/golden?set=edited&case=late-refund", person="ann")
    page.get_by_role("button", name="Edit").click()
    enter(page, "Text", "granted")
    expect(button(page, "Back to the first checks")).to_be_visible()
    enter(page, "Why", "The wording changed.")
    button(page, "Propose").click()
    expect(page.get_by_text("It waits for someone else")).to_be_visible()
    (change,) = show_proposal(context, list_proposals(context, "edited")[0].id).changes
    assert [(each.field, each.after) for each in change.fields] == [("checks.1.value", "granted")]
    assert approved_cases(context, "edited")[0].checks[0].value == "approved"


def test_the_offered_spreadsheet_can_be_uploaded_as_excel_saves_it(shared_app, open_page, tmp_path):
    page = open_page(shared_app, "/propose?set=uploaded", person="ann")
    page.get_by_role("tab", name="From a file").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="A spreadsheet to start from").click()
    download.value.save_as(tmp_path / "cases.csv")
    from_excel = (tmp_path / "cases.csv").read_text("utf-8").replace("I am sorry", "I’m sorry")
    (tmp_path / "cases.csv").write_text(from_excel, "cp1252")
    page.locator("input[type=file]").set_input_files(tmp_path / "cases.csv")
    expect(page.get_by_text("CSV UTF-8")).to_be_visible()
    choose(page, "Encoding", "Windows")
    enter(page, "Why", "From the product team.")
    button(page, "Propose").click()
    expect(page.get_by_role("heading", name="for uploaded: add 1 case")).to_be_visible()
