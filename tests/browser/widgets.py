"""Working Streamlit's own controls."""

import re
from contextlib import suppress

from playwright.sync_api import TimeoutError as NotShown
from playwright.sync_api import expect

_REOPENINGS = 5
_WAIT_MS = 3000


def choose(page, name, option, within=None):
    """A list can close while the page still redraws after an earlier step, so open it again."""
    box = (within or page).get_by_role("combobox", name=name)
    wanted = page.get_by_role("option", name=option)
    box.click()
    for _ in range(_REOPENINGS):
        with suppress(NotShown):
            wanted.click(timeout=_WAIT_MS)
            return
        if box.get_attribute("aria-expanded") != "true":
            box.blur()
            box.click()
    wanted.click()


def button(within, name):
    """By the end of its name, which may begin with an icon's."""
    return within.get_by_role("button", name=re.compile(f"(^| ){re.escape(name)}$"))


def enter(field, text):
    field.fill(text)
    field.press("Enter")


def upload(page, name, data):
    page.locator("input[type=file]").wait_for(state="attached")
    settle(page)
    with page.expect_response("**/upload_file/**"):
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": data}
        page.locator("input[type=file]").set_input_files(file)


def settle(page):
    """Waits until the page is connected, and the script has ended."""
    state = '[data-test-connection-state="CONNECTED"][data-test-script-state="notRunning"]'
    page.locator(state).wait_for()


def is_emptied(field):
    """While the page redraws, the old field stands beside the new one."""
    expect(field.first).to_have_value("")
    expect(field).to_have_count(1)
