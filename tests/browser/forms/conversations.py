from playwright.sync_api import expect

from curation.workspace.queues import describe_queue
from tests.browser.forms import story
from tests.browser.widgets import button, enter
from tests.builders import conversation, make_queue, store


@story("search")
def a_search(visit):
    replies = ("An okapi", "A tapir")
    found = [conversation(f"{visit.word}-{n}", reply) for n, reply in enumerate(replies)]
    make_queue(visit.context, f"searched-{visit.word}", found)
    store(visit.context, [conversation(f"{visit.word}-unqueued", "An okapi")])
    page = visit(f"/conversations?queue=searched-{visit.word}")
    enter(page.get_by_label("Search"), "okapi")
    expect(page.get_by_text("1 conversation, last")).to_be_visible()
    yield page
    page.locator(".gs-hits a").click()
    expect(page.get_by_role("heading", name=found[0].id)).to_be_visible()
    page.get_by_role("link", name="All conversations").click()
    expect(page.get_by_label("Search")).to_have_value("okapi")
    expect(page.get_by_text("1 conversation, last")).to_be_visible()


@story("Flag this conversation")
def a_flag_on_a_stored_conversation(visit):
    name = f"to-flag-{visit.word}"
    store(visit.context, [conversation(name)])
    page = visit(f"/conversations?id={name}")
    button(page, "Flag").click()
    page.get_by_label("What is wrong with it?").fill("no such day")
    yield page
    button(page, "Flag it for review").click()
    expect(page.get_by_text("It is flagged")).to_be_visible()
    assert name in [item.id for item in describe_queue(visit.context, "flagged").items]
