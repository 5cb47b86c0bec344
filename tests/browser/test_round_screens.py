"""What a lead does around a round: queues, failures, conversations, rubrics and categories."""

import re

from playwright.sync_api import expect

from curation.workspace.queues import describe_queue
from curation.workspace.review import get_rubric, list_categories, rubric_versions_of
from tests.browser.widgets import choose, enter
from tests.builders import conversation, label, make_queue

ODD = "$4/$2 *a* :red[b]"


def button(page, name):
    return page.get_by_role("button", name=re.compile(f"{name}$"))


def test_a_queue_is_given_labels_reviewers_and_an_end_on_its_screen(shared_app, open_page):
    make_queue(shared_app.context, ODD, 2)
    page = open_page(shared_app, "/queues")
    expect(page.get_by_role("heading", name=ODD)).to_be_visible()
    expect(page.get_by_text("You have 2 items left")).to_be_visible()
    page.get_by_role("region", name=ODD).get_by_role("link", name="Manage").click()

    page.get_by_label("Who may review").fill("Ann\nBob")
    button(page, "Save reviewers").click()
    expect(page.get_by_text("may be reviewed by Ann, Bob")).to_be_visible()
    page.get_by_role("tab", name="Labels").click()
    table = b"item_id;rater;question;answer\r\nc0;Ann;task;No\r\n"
    with page.expect_response("**/upload_file/**"):
        page.locator("input[type=file]").set_input_files(
            {"name": "a.csv", "mimeType": "text/csv", "buffer": table}
        )
    button(page, "Add these labels").click()
    expect(page.get_by_text("Added 1 label.")).to_be_visible()
    with page.expect_download() as download:
        button(page, "Download labels").click()
    button(page, "Close the queue").click()

    expect(button(page, "Reopen")).to_be_visible()
    assert "c0,Ann,task,no" in download.value.path().read_text()
    assert describe_queue(shared_app.context, ODD).closed


def test_a_failure_is_split_and_its_example_links_to_a_proposal(shared_app, open_page):
    items = [conversation(f"f{n}", metadata={"model": f"m{n % 2}"}) for n in range(4)]
    make_queue(shared_app.context, "failing", items)
    for item in items:
        label(
            shared_app.context, "ann", item.id, "failing", {"tone": "no"} if item.id == "f1" else {}
        )
    page = open_page(shared_app, "/failures?queue=failing")
    expect(page.get_by_role("row", name="tone")).to_contain_text("1 of 4")

    choose(page, "Split by", "model")
    expect(page.get_by_role("row", name="m1")).to_contain_text("1 of 2")
    page.get_by_text("Show examples").click()

    proposal = page.get_by_role("link", name="Propose as a golden case")
    expect(proposal).to_have_attribute("href", re.compile(r"propose\?queue=failing&item=f1$"))


def test_a_conversation_is_found_read_and_flagged(shared_app, open_page):
    make_queue(shared_app.context, "found", [conversation("s1", f"A zebra for {ODD}")])
    label(shared_app.context, "דנה", "s1", "found", note="$40/$25 is wrong")
    page = open_page(shared_app, "/conversations")

    enter(page.get_by_label("Search"), "ZEBRA")
    expect(page.get_by_text("1 conversation, last")).to_be_visible()
    page.get_by_role("link", name=ODD).click()
    expect(page.get_by_text("Show labels, verdicts")).to_be_visible()
    assert page.url.endswith("/conversations?id=s1")
    expect(page.get_by_text("Labels in found")).to_have_count(0)
    page.get_by_text("Show labels, verdicts").click()
    expect(page.get_by_text("Labels in found")).to_be_visible()
    assert "$40/$25 is wrong" in page.get_by_text("$40/$25").inner_text().splitlines()
    page.get_by_role("button", name="Flag").click()
    enter(page.get_by_label("What is wrong with it?"), "no such animal")

    expect(page.get_by_text("It is flagged, and waits for a reviewer.")).to_be_visible()
    assert [item.id for item in describe_queue(shared_app.context, "flagged").items] == ["s1"]


def test_a_rubric_is_corrected_and_given_a_scale_in_the_form(shared_app, open_page):
    before = get_rubric(shared_app.context, "support")
    page = open_page(shared_app, "/rubrics?rubric=support")
    button(page, "Edit").click()
    first, added = (page.get_by_test_id("stExpander").nth(n) for n in (0, 5))

    first.locator("summary").click()
    enter(first.get_by_label("Question", exact=True), f"How far was {ODD} dealt with?")
    page.get_by_text("keep its answers comparable").click()
    button(page, "Add a question").click()
    expect(page.get_by_text("question 6: key")).to_be_visible()
    enter(added.get_by_label("Question", exact=True), "How brief?")
    enter(added.get_by_label("Key"), "brief")
    choose(page, "Kind of answer", "Scale", within=added)
    for number, option in enumerate(("long", "fair", "short"), start=1):
        enter(added.get_by_label(f"Option {number}"), option)
    expect(added.get_by_label("Option 4")).to_be_visible()
    expect(page.get_by_text("'brief' is new")).to_be_visible()
    button(page, "Save").click()

    expect(page.get_by_text("Saved 'support' as version 2")).to_be_visible()
    expect(page.get_by_text(f"How far was {ODD} dealt with?")).to_be_visible()
    after = get_rubric(shared_app.context, "support")
    assert after.questions[1:5] == before.questions[1:]
    assert after.questions[5].options == ("long", "fair", "short")
    changes = rubric_versions_of(shared_app.context, "support")[-1].changes
    assert [(c.key, c.change) for c in changes] == [("resolved", "corrected"), ("brief", "added")]


def test_a_suggested_category_is_accepted_and_then_merged(shared_app, open_page):
    notes = ["wrong currency", "the currency is wrong", "price in the wrong currency"]
    make_queue(shared_app.context, "noted", [conversation(f"n{n}") for n in range(3)])
    for number, note in enumerate(notes):
        label(shared_app.context, "ann", f"n{number}", "noted", {"task": "no"}, note=note)
    page = open_page(shared_app, "/categories?queue=noted")

    button(page, "Suggest categories").click()
    page.get_by_label("Name", exact=True).fill("Wrong currency")
    button(page, "Accept").click()
    expect(page.get_by_text("Accepted as")).to_be_visible()
    page.get_by_role("tab", name="Categories").click()
    expect(button(page, "Change")).to_have_count(10)
    button(page, "Change").last.click()
    page.get_by_role("tab", name="Merge").click()
    choose(page, "Count the labels", "Made-up fact")
    button(page, "Merge them").click()

    expect(page.get_by_text("into 'Made-up fact'")).to_be_visible()
    assert {c.name: c.labels for c in list_categories(shared_app.context) if c.labels} == {
        "Made-up fact": 3
    }
