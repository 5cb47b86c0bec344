"""Remakes the images in docs/images/. Run it as `python -m tests.manual.screenshots`.

It runs the tutorial's commands, and presses the tutorial's keys in Chromium between them. So it
fails if those keys no longer lead to a red build.
"""

import io
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect, sync_playwright

from tests.browser.card import Card
from tests.browser.conftest import CHROMIUM_OPTIONS, PATIENCE_SECONDS, find_chromium
from tests.manual.scenes import LATE_REFUND, SCENES, TUTORIAL, TUTORIAL_ITEMS, Stage
from tests.manual.terminal import USUAL_ADDRESS, Terminal
from tests.manual.test_examples import follow, steps_of
from tests.pages import ROOT

IMAGES = ROOT / "docs" / "images"
VIEWPORT = {"width": 1366, "height": 768}


def capture(page, name):
    """Save the settled screen with a palette of 256 colours, which keeps the file small."""
    page.mouse.move(VIEWPORT["width"] - 1, 0)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    page.wait_for_load_state("networkidle")
    assert tempfile.gettempdir() not in page.inner_text("body"), "The screen shows a local path."
    image = Image.open(io.BytesIO(page.screenshot(animations="disabled"))).convert("RGB")
    image.quantize().save(IMAGES / name, optimize=True)
    print(f"Wrote docs/images/{name}")


def review(page, *, sees_the_mistake):
    card, reviewed = Card(page), ""
    for _ in TUTORIAL_ITEMS:
        expect(card.conversation).not_to_have_attribute("data-item-id", reviewed)
        reviewed = card.item
        if sees_the_mistake and reviewed == LATE_REFUND:
            card.press("e e y y n f f", delay=100)
            card.is_saved()
            capture(page, "card.png")
        card.press("a Enter")
    card.is_finished()


def open_screen(page, place, screen):
    page.get_by_test_id("stSidebar").get_by_role("link", name=place).click()
    page.locator(".st-key-gs-screens").get_by_role("link", name=screen).click()


def review_twice(page, address):
    page.goto(address)
    page.get_by_test_id("stMain").get_by_role("link", name="in week-1").click()
    review(page, sees_the_mistake=True)
    page.get_by_label("Your name").fill("ben")
    page.keyboard.press("Enter")
    review(page, sees_the_mistake=False)


def resolve(page):
    open_screen(page, "Review", "Resolve")
    page.get_by_role("button", name="Start resolving").click()
    card = Card(page)
    card.press("n")
    capture(page, "resolve.png")
    card.press("Enter")
    expect(page.get_by_text("You decided 1 item")).to_be_visible()


def read_proposal(page):
    open_screen(page, "Golden sets", "Inbox")
    page.get_by_role("button", name="Open", exact=True).click()
    expect(page.get_by_role("button", name="Approve", exact=True)).to_be_visible()
    expect(page.get_by_text("Calls issue_refund with")).to_be_visible()
    capture(page, "proposal.png")


@contextmanager
def new_page(chromium):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_OPTIONS)
        page = browser.new_page(viewport=VIEWPORT)
        page.set_default_timeout(PATIENCE_SECONDS * 1000)
        yield page
        browser.close()


def follow_tutorial(terminal, page, close_browser):
    def arrange(stage):
        SCENES[TUTORIAL].arrange(stage)
        stage.before = {
            "goldsift agreement": lambda: review_twice(page, terminal.stand_ins[USUAL_ADDRESS]),
            "goldsift golden propose": lambda: resolve(page),
            "goldsift golden approve": lambda: read_proposal(page),
            # The gate runs in this process, and cannot start its event loop beside Playwright's.
            "goldsift gate": close_browser,
        }

    scenes = {TUTORIAL: SCENES[TUTORIAL]._replace(arrange=arrange)}
    follow(steps_of(TUTORIAL), lambda _: Stage(terminal, demo=None, fixture=None), scenes)


def main():
    if not (chromium := find_chromium()):
        sys.exit("Install Chromium, or set GOLDSIFT_CHROMIUM to its path.")
    with (
        tempfile.TemporaryDirectory() as folder,
        Terminal(Path(folder)) as terminal,
        ExitStack() as browser,
    ):
        follow_tutorial(terminal, browser.enter_context(new_page(chromium)), browser.close)


if __name__ == "__main__":
    main()
