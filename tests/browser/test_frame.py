from playwright.sync_api import expect

from tests.builders import make_queue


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
