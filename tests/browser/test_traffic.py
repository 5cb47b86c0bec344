from playwright.sync_api import expect

from curation.workspace.conversations import record_traffic
from tests.sampling.chat_logs import chat, logs


def test_a_rise_stays_on_screen_until_its_level_is_accepted(shared_app, open_page):
    records = [
        chat(f"{day}-{n}", timestamp=f"2026-03-0{day}T10:00Z", error=n < (40 if day > 4 else 2))
        for day in range(1, 8)
        for n in range(100)
    ]
    record_traffic(shared_app.context, logs(records))
    page = open_page(shared_app, "/traffic")
    expect(page.get_by_text("Error rose from 2.0% to 40.0%")).to_be_visible()
    expect(page.get_by_role("img", name=": 40% (")).to_have_count(3)
    page.get_by_role("button", name="Since the start").click()
    page.get_by_test_id("stDateInput").get_by_role("spinbutton").first.click()
    page.keyboard.type("20260305")
    page.get_by_role("heading", name="Traffic").click()
    expect(page.get_by_text("Nothing moved beyond chance")).to_be_visible()
