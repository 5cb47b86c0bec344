import json

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.card import Card
from tests.builders import conversation, make_queue


def awkward_texts(url):
    return [
        "It costs $40/$25, :red[or] :smile: <policy>none</policy> &amp; 2*3*4 in __init__",
        f"![chart]({url}/fetched.png) <img src='{url}/fetched.png'> [here]({url}/fetched)",
        "שלום, ההזמנה נשלחה",
        "a -> b -- c >= d, www.example.org, @x.y.z, :material/home: C:\\new\\*.txt",
    ]


def rich_conversation(conversation_id, reply):
    shop = {"city": "Zürich 退货", "inner": json.dumps({"shop": "café 🙂"})}
    result = json.dumps(shop | {"order": 12345678901234567890123, "owner": "<EMAIL_2>"})
    messages = [
        {"role": "system", "content": "Follow the policy. " * 40},
        {"role": "user", "content": "I am <EMAIL_1>"},
        {"role": "assistant", "tool_calls": [{"id": "t", "function": {"name": "find"}}]},
        {"role": "tool", "tool_call_id": "t", "content": result},
        {"role": "assistant", "content": reply},
    ]
    documents = [{"id": "refunds", "text": "Refunds take five days."}]
    return conversation(conversation_id, messages=messages, documents=documents)


def test_log_text_is_shown_as_written_and_fetches_nothing(desk_app, open_page):
    texts = awkward_texts(desk_app.url)
    reply = "\n\n".join(
        [*texts, "**Hello** <EMAIL_1> and <EMAIL_2>", "| a | b |\n|-|-|\n| 1 | 2 |"]
    )
    make_queue(desk_app.context, "text", [rich_conversation("text", reply)], scope="last_reply")
    page = open_page(desk_app, "/review?queue=text")
    card = Card(page)

    for text in texts:
        assert text in card.conversation.inner_text()
    expect(card.conversation.locator("img, a")).to_have_count(0)
    expect(card.conversation.locator(".gs-under-review td")).to_have_text(["1", "2"])
    expect(card.conversation.locator(".gs-not-given")).to_have_text(["<EMAIL_2>"])
    expect(card.conversation.locator(".gs-fold[open]")).to_have_count(0)
    folded = card.conversation.locator(".gs-result .gs-preview")
    expect(folded).to_contain_text("Zürich 退货, inner: {shop: café 🙂}")
    card.press("e")
    for text in ("12345678901234567890123", '"shop": "café 🙂"'):
        expect(card.conversation.locator(".gs-result .gs-json")).to_contain_text(text)

    card.press("m")
    page.reload()
    expect(card.conversation).to_contain_text("**Hello**")
    fetched = page.evaluate("performance.getEntriesByType('resource').map(each => each.name)")
    assert not [address for address in fetched if "fetched" in address]


def test_streamlits_markdown_shows_literal_text_as_written(desk_app, open_page):
    names = [text[:80] for text in awkward_texts(desk_app.url)] + ["1. # `a` ~~b~~ http://a.b/c_d_"]
    for name in names:
        make_queue(desk_app.context, name, 1)
    main = open_page(desk_app, "/review").get_by_test_id("stMain")

    for name in names:
        expect(main).to_contain_text(name)
    expect(main.locator("img, a a")).to_have_count(0)


def test_marked_text_is_hidden_at_once_and_not_kept_in_the_browser(desk_app, open_page):
    make_queue(desk_app.context, "marks", [rich_conversation("m", "Ask **Quillon**, dear Quillon")])
    card = Card(open_page(desk_app, "/review?queue=marks"))
    waiting = []
    card.page.route("**/api/marks", lambda route: waiting.append(route))

    card.conversation.locator("strong").dblclick()
    with card.page.expect_request("**/api/marks") as sent:
        card.page.get_by_role("button", name="Hide as personal").click()
    card.press("n")

    assert "Quillon" not in card.conversation.text_content()
    assert "Quillon" not in card.browser_storage()
    expected = {"queue": "marks", "conversation_id": "m", "text": "Quillon"}
    assert json.loads(sent.value.post_data) == expected
    waiting[0].fulfill(status=400, json={"error": "Select less."})
    card.says("That text is not hidden. Select less.")

    card.page.unroute("**/api/marks")
    card.conversation.locator("strong").dblclick()
    card.press("h")
    card.says("Hidden. A curator")
    card.page.reload()
    expect(card.conversation).to_contain_text("dear")
    assert "Quillon" not in card.conversation.text_content()


def test_the_card_fits_and_passes_axe_in_light_and_dark_and_on_a_phone(desk_app, open_page):
    reply = "**Hello** <EMAIL_2>\n\n1. one\n2. two\n\n```\n" + "wide" * 100 + "\n```"
    make_queue(desk_app.context, "axe", [rich_conversation("axe", reply)], scope="last_reply")
    page = open_page(desk_app, "/review?queue=axe")
    card = Card(page)
    card.press("y n x f e")

    def overflow(selector, side):
        return page.locator(selector).evaluate(f"e => e.scroll{side} - e.client{side}")

    def violations():
        found = Axe().run(page, context=".gs-card")
        return found.generate_report() if found.violations_count else None

    assert overflow(".gs-form-body", "Height") == overflow("[data-testid=stMain]", "Height") == 0
    assert violations() is None
    page.emulate_media(color_scheme="dark")
    expect(page.get_by_test_id("stApp")).to_have_css("color-scheme", "dark")
    card.press("g")
    assert violations() is None
    card.press("?")
    expect(page.get_by_role("dialog", name="Keys")).to_contain_text("Cannot tell")
    assert violations() is None
    page.set_viewport_size({"width": 390, "height": 844})
    page.reload()
    card.shows("axe")
    assert overflow("[data-testid=stMain]", "Width") == overflow(".gs-turns", "Width") == 0
    assert violations() is None
