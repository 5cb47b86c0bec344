import csv

from playwright.sync_api import expect

from tests.browser.widgets import choose
from tests.builders import acting, label, make_queue

ODD = "**Zoë** :red[x]"


def test_an_admin_pages_through_the_trail_filters_it_and_downloads_that(app, open_page, clock):
    make_queue(acting(app.context, ODD), "[q](x)", 30)
    for number in range(30):
        clock.advance(minutes=1)
        label(app.context, "ann", f"c{number}", "[q](x)")
    page = open_page(app, "/audit", person="root", role="admin")
    rows = page.get_by_role("row")

    expect(rows.nth(1)).to_contain_text("rootSigned inSigned in by password.")
    expect(page.get_by_role("button", name="Newer")).to_be_disabled()
    page.get_by_role("button", name="Older").click()
    expect(rows.last).to_contain_text(f"{ODD}Only typedRecorded version 1")
    expect(page.get_by_role("button", name="Older")).to_be_disabled()

    choose(page, "What", "Queues")
    expect(rows).to_have_count(3)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()

    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        assert [(row["person"], row["sentence"]) for row in csv.DictReader(file)] == [
            (ODD, "Took a sample for the queue '[q](x)'."),
            (ODD, "Made the queue '[q](x)'."),
        ]
