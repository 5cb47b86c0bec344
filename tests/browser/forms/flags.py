from curation.model.search import Search
from curation.workspace.conversations import search_conversations
from tests.browser.forms import story
from tests.browser.widgets import button, is_emptied


@story("flag")
def a_second_flag(visit):
    page = visit("/flag")
    asked, reply = page.get_by_label("What the user wrote"), page.get_by_label("What the assistant")
    reason = page.get_by_label("What is wrong")
    reason.fill("it is wrong")
    asked.fill(f"is the shop open after the {visit.word}")
    reply.fill("it is not")
    button(page, "Flag it").click()
    is_emptied(asked)
    asked.fill(f"where is the parcel after the {visit.word}")
    reply.fill("it is lost")
    reason.fill("it was delivered")
    assert "parcel" not in page.evaluate("JSON.stringify([sessionStorage, localStorage])")
    yield page
    button(page, "Flag it").click()
    is_emptied(asked)
    found = search_conversations(visit.context, Search(text=f"parcel {visit.word}"), 1, 10)
    assert found.matches == 1
