"""Searching in the app, and the layout of the three screens that show conversations."""

from playwright.sync_api import expect

from tests.browser.widgets import choose, enter, settle
from tests.builders import conversation, label, make_queue

# Elements that reach past the window's sides, or hide some of their own width.
CUT_OFF = """() => [...document.querySelectorAll(".stMain .gs *")].filter((each) => {
    const { left, right, width } = each.getBoundingClientRect();
    if (width === 0 || each.closest(".gs-preview") || !each.checkVisibility()) return false;
    const hides = getComputedStyle(each).overflowX === "hidden";
    return left < 0 || right > innerWidth || (hides && each.scrollWidth > each.clientWidth + 1);
}).map((each) => each.className)"""


def test_filters_and_page_are_in_the_address_and_typed_text_is_not(desk_app, open_page):
    facts = {
        "reply": "Ask Quillon",
        "metadata": {"desk": "north"},
        "timestamp": "2026-03-02T09:00Z",
    }
    make_queue(desk_app.context, "paged", [conversation(f"paged{n}", **facts) for n in range(22)])
    page = open_page(desk_app, "/conversations?queue=paged&page=2")
    start, hits = f"{desk_app.url}/conversations?queue=paged", page.locator(".gs-hits a")
    expect(hits).to_have_count(2)
    expect(page.get_by_text("System prompts, retrieved documents")).to_be_visible()

    enter(page.get_by_label("Search"), "quillon")
    expect(page).to_have_url(start)
    choose(page, "Split", "dev")
    expect(page.get_by_text("No conversation matches")).to_be_visible()
    expect(page).to_have_url(f"{start}&split=dev")
    page.go_back()
    expect(hits).to_have_count(20)
    page.get_by_role("button", name="Page 2").click()
    expect(hits).to_have_count(2)
    hits.first.click()
    expect(page.get_by_role("heading", name="paged1")).to_be_visible()
    page.go_back()
    expect(hits.locator("mark")).to_have_text(["Quillon"] * 2)
    expect(page).to_have_url(f"{start}&page=2")

    choose(page, "Metadata", "desk")
    value = page.get_by_role("combobox", name="Value")
    value.fill("Quillon Vance")
    page.get_by_role("option", name="Quillon Vance").click()
    expect(page.get_by_text("No conversation matches")).to_be_visible()
    settle(page)
    assert page.url == f"{start}&key=desk"
    kept = page.evaluate("JSON.stringify([sessionStorage, localStorage])")
    assert "quillon" not in (kept + desk_app.log.read_text()).lower()
    choose(page, "Value", "north")
    expect(page).to_have_url(f"{start}&key=desk&value=north")

    page.goto(f"{start}&until=2001-02-03")
    expect(page.get_by_text("No conversation matches")).to_be_visible()
    page.get_by_role("button", name="Until 2001-02-03").click()
    page.get_by_test_id("stDateInput").last.get_by_role("spinbutton").first.click()
    page.keyboard.type("2999")
    page.get_by_role("heading", name="Conversations").click()
    expect(page).to_have_url(f"{start}&until=2999-02-03")
    expect(hits).to_have_count(20)


def test_nothing_is_cut_off_on_a_phone_or_in_large_text(desk_app, open_page):
    name = "a-queue-with-quite-a-long-name"
    wide = [conversation(f"a-long-id-of-a-conversation-{number}") for number in range(2)]
    make_queue(desk_app.context, name, wide, reviews=2)
    label(desk_app.context, "ann", wide[0].id, name, {"tone": "no"})
    label(desk_app.context, "bob", wide[0].id, name)
    page = open_page(desk_app, "/api/health", viewport={"width": 390, "height": 800})

    for path, shown in {
        f"/review?queue={name}": ".gs-turn",
        f"/resolve?queue={name}&item={wide[0].id}": ".gs-dispute",
        f"/conversations?queue={name}": ".gs-hits a",
    }.items():
        page.goto(desk_app.url + path)
        page.locator(shown).first.wait_for()
        for size in ("100%", "200%"):
            page.add_style_tag(content=f"html {{ font-size: {size} !important; }}")
            assert page.evaluate(CUT_OFF) == [], (path, size)
