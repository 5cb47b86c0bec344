import json

from playwright.sync_api import expect

from curation.golden.releases.loader import load_release
from curation.workspace.queues import flag_conversation
from tests.browser.widgets import button
from tests.golden.graders import passing, pin_grader
from tests.judging.model_server import Says, model_server

SUGGESTED = "Refuses to cancel a basic economy booking"


def failure_row(page):
    """The first row of the trial's table."""
    return page.get_by_role("row").filter(has_text="The logged failure")


def test_a_curator_takes_a_flag_to_an_approved_case_with_a_criterion(shared_app, open_page):
    context = shared_app.context
    messages = [
        {"role": "user", "content": "Please cancel my basic economy booking."},
        {"role": "assistant", "content": "Done, your booking is cancelled."},
    ]
    flag_conversation(context, {"id": "fare", "messages": messages}, "That fare is final.")
    with model_server() as server:
        server.script, server.otherwise = [Says(json.dumps([SUGGESTED]))], passing("cannot")
        pin_grader(context, server, "fare-grader", into="fares")

        ann = open_page(shared_app, "/propose?queue=flagged&item=fare&set=fares", person="ann")
        criteria = ann.get_by_label("Criterion", exact=True)
        expect(criteria).to_contain_text("That fare is final.")
        ann.get_by_label("A good reply").fill("I am sorry, that booking cannot be cancelled.")
        ann.keyboard.press("Tab")
        expect(ann.get_by_text("Passes the good reply").first).to_be_visible()
        button(ann, "Suggest criteria").click()
        button(ann, SUGGESTED).click()
        expect(ann.get_by_text("Advisory", exact=True)).to_have_count(2)
        button(ann, "Ask the grader").click()
        expect(ann.get_by_text("Counts in the gate")).to_have_count(2)
        expect(failure_row(ann)).to_contain_text("Fails")
        button(ann, "Propose").click()
        expect(ann.get_by_text("It waits for someone else")).to_be_visible()

        ben = open_page(shared_app, ann.url.removeprefix(shared_app.url), person="ben")
        expect(ben.get_by_text(f"Meets the criterion: {SUGGESTED}")).to_be_visible()
        expect(ben.get_by_text("Counts in the gate")).to_have_count(2)
        expect(failure_row(ben)).to_contain_text("Fails")
        button(ben, "Approve").click()
        ben.get_by_role("link", name="Open fares to release it").click()
        button(ben, "Release").click()
        expect(ben.get_by_text("Released fares v1, with 1 case.")).to_be_visible()

    release = load_release(context.folder / "releases" / "fares" / "v1")
    assert [each.standing for each in release.manifest.criteria] == ["proven", "proven"]
