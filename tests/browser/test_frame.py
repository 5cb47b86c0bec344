from playwright.sync_api import expect

from curation.workspace.queues import rename_queue
from tests.browser.card import Card, counted
from tests.browser.widgets import settle
from tests.builders import make_queue

# The texts that pass the window's edge, or the edge of a box that hides what does not fit.
CUT_OFF = """() => [...document.querySelectorAll("[data-testid=stMain] :is(p, h1, h2)")]
  .filter((text) => text.checkVisibility() && (text.getBoundingClientRect().right > innerWidth ||
    [text, text.parentElement, text.parentElement.parentElement].some((box) =>
      getComputedStyle(box).overflowX !== "visible" && box.scrollWidth > box.clientWidth + 1)))
  .map((text) => text.textContent)"""


def test_a_typed_name_is_kept_by_that_browser_alone(desk_app, open_page):
    page = open_page(desk_app, "/review")
    expect(page.get_by_label("Your name")).to_have_value("lead")
    page.get_by_label("Your name").fill("  Zoë  *Müller*; ")
    with page.expect_navigation():
        page.keyboard.press("Enter")

    expect(page.get_by_label("Your name")).to_have_value("Zoë *Müller*;")
    expect(open_page(desk_app, "/review").get_by_label("Your name")).to_have_value("lead")


def test_the_chosen_queue_goes_along_from_screen_to_screen(desk_app, open_page):
    for name in ("carried along", "a later queue"):
        make_queue(desk_app.context, name, 2)
    page = open_page(desk_app, "/?manage=carried+along")
    expect(page.get_by_role("heading", level=1)).to_have_text("carried along")

    page.goto(f"{desk_app.url}/failures?queue=carried+along")
    agreement = page.locator(".st-key-gs-screens").get_by_role("link", name="Agreement")
    expect(agreement).to_have_attribute("href", "agreement?queue=carried+along")
    page.get_by_test_id("stSidebar").get_by_role("link", name="Review").click()
    page.locator(".st-key-gs-screens").get_by_role("link", name="Resolve").click()

    expect(page).to_have_url(f"{desk_app.url}/resolve?queue=carried+along")
    expect(page).to_have_title("Resolve")


def test_a_renaming_loses_neither_an_unsent_label_nor_a_draft(desk_app, open_page):
    make_queue(desk_app.context, "before", 3)
    card = Card(page := open_page(desk_app, "/review?queue=before"))
    answered = card.item
    page.route("**/api/desk/label", lambda route: route.abort())
    card.press("a Enter")
    expect(card.conversation).not_to_have_attribute("data-item-id", answered)
    drafted = card.item
    card.press("n")

    rename_queue(desk_app.context, "before", "after")
    page.unroute("**/api/desk/label")
    page.reload()

    card.shows(drafted)
    card.is_saved()
    expect(page.locator(".gs-title")).to_have_text("after")
    assert (list(counted(desk_app.context, "after")), card.checked()) == ([answered], ["no"])


def test_large_text_on_a_phone_cuts_nothing_off(desk_app, open_page):
    name = "Refunds_and_replacements_in_the_week_before_the_holidays"
    make_queue(desk_app.context, name, 2)
    page = open_page(desk_app, "/api/health", viewport={"width": 390, "height": 844})
    page.context.new_cdp_session(page).send("Page.setFontSizes", {"fontSizes": {"standard": 32}})

    for path in ("/", "/queues", f"/queues?manage={name}"):
        page.goto(desk_app.url + path)
        page.get_by_text(name).first.wait_for()
        settle(page)
        expect(page.locator("html")).to_have_css("font-size", "30px")
        assert page.evaluate(CUT_OFF) == []
