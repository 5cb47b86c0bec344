from playwright.sync_api import expect


def test_a_typed_name_is_kept_by_that_browser_alone(desk_app, open_page):
    page = open_page(desk_app, "/review")
    expect(page.get_by_label("Your name")).to_have_value("lead")
    page.get_by_label("Your name").fill("  Zoë  *Müller*; ")
    with page.expect_navigation():
        page.keyboard.press("Enter")

    expect(page.get_by_label("Your name")).to_have_value("Zoë *Müller*;")
    expect(open_page(desk_app, "/review").get_by_label("Your name")).to_have_value("lead")
