"""Working Streamlit's own controls."""

from contextlib import suppress

from playwright.sync_api import TimeoutError as NotShown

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
