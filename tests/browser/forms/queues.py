from playwright.sync_api import expect

from curation.workspace.queues import describe_queue, list_queues
from tests.browser.forms import story
from tests.browser.widgets import button, settle, upload
from tests.builders import conversation, label, make_queue


def managed(visit, name):
    name = f"{name}-{visit.word}"
    make_queue(visit.context, name, [conversation(f"{name}-{n}") for n in range(2)])
    return name, visit(f"/queues?manage={name}")


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()
    settle(page)


@story("queue reviewers", "queue labels", "practice queue", "queue name")
def every_tab_of_a_queue(visit):
    name, page = managed(visit, "managed")
    label(visit.context, "ann", f"{name}-0", name)
    table = f"item_id,rater,question,answer\n{name}-1,Bob,task,no\n".encode()
    open_tab(page, "Labels")
    upload(page, "labels.csv", table)
    open_tab(page, "Reviewers")
    page.get_by_label("Who may review").fill("Ann\nBob")
    open_tab(page, "Practice")
    page.get_by_label("Name", exact=True).fill(f"drill-{visit.word}")
    open_tab(page, "Rename or remove")
    page.get_by_label("New name").fill(f"renamed-{visit.word}")
    yield page
    open_tab(page, "Reviewers")
    button(page, "Save reviewers").click()
    expect(page.get_by_text("may be reviewed by ann, Bob")).to_be_visible()
    open_tab(page, "Practice")
    button(page, "Make a practice queue").click()
    expect(page.get_by_text(f"Made 'drill-{visit.word}'")).to_be_visible()
    open_tab(page, "Labels")
    expect(page.get_by_text("Choose the file again")).to_be_visible()
    upload(page, "labels.csv", table)
    button(page, "Add these labels").click()
    expect(page.get_by_text("Added 1 label.")).to_be_visible()
    open_tab(page, "Rename or remove")
    button(page, "Rename").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(f"renamed-{visit.word}")
    assert describe_queue(visit.context, name).name == f"renamed-{visit.word}"


@story("Delete this queue?")
def a_deleted_queue(visit):
    name, page = managed(visit, "deleted")
    open_tab(page, "Rename or remove")
    button(page, "Delete the queue").click()
    yield page
    button(page, "Delete it").click()
    expect(page.get_by_text(f"Deleted '{name}'.")).to_be_visible()
    assert name not in [each.name for each in list_queues(visit.context)]
