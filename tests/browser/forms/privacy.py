from playwright.sync_api import expect

from curation.workspace.privacy import mark_personal
from tests.browser.forms import story
from tests.browser.widgets import button
from tests.builders import conversation, store
from tests.privacy.quoting import files_holding


@story("erasure", "Erase this for good?")
def an_erasure(visit):
    word = f"persimmon{visit.word}"
    store(visit.context, [conversation(f"erased-{visit.word}", f"A {word}.")])
    page = visit("/privacy?tab=erase")
    page.get_by_role("radiogroup").get_by_text("One conversation").click()
    page.get_by_label("The conversation's id").fill(f"erased-{visit.word}")
    button(page, "Show what would go").click()
    page.get_by_text("I understand").click()
    yield page
    button(page.get_by_role("dialog"), "Erase").click()
    expect(page.get_by_text("Erased: 1 conversation.")).to_be_visible()
    assert files_holding(visit.context.folder, word) == set()


@story("Remove this text for good?")
def marked_text_that_is_removed_everywhere(visit):
    word = f"quince{visit.word}"
    store(visit.context, [conversation(f"{n}-{visit.word}", f"{n} {word}.") for n in "ab"])
    mark_personal(visit.context, f"a-{visit.word}", word)
    page = visit("/privacy")
    button(page, "Remove for good").click()
    page.get_by_text("from every other conversation too").click()
    expect(page.get_by_text("Found in 1 other conversation.")).to_be_visible()
    yield page
    button(page, "Remove it").click()
    expect(page.get_by_text("Removed for good from 2 conversations")).to_be_visible()
    assert files_holding(visit.context.folder, word) == set()
