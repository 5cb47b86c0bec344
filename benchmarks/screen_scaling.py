"""How long each screen takes to open in Chromium, at 100,000 conversations and at 1,000.

    python benchmarks/screen_scaling.py [--database sqlite|postgresql] [--screen NAME]...

It needs 2 GB of disk and prints a table of docs/measurements.md. Exits with 1 if any screen is
over 3 times slower.
"""

import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from statistics import median
from typing import NamedTuple
from urllib.parse import urlencode

from grown_workspace import FIRST_ROUND, LARGE, LONG_QUEUE, SMALL, TEAM
from playwright.sync_api import Browser, BrowserContext, sync_playwright
from served_workspace import DATABASES, LEAD, Served, arguments_for, served
from team_load_reviewers import ONE_NOTE_IN, Reviewer

from review_app.navigation import SCREENS

TARGET = 3
OF_ONE_QUEUE = ("review", "resolve", "failures", "pass_rate", "agreement")
CHROMIUM_OPTIONS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--no-pings",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
# Runs in the page from its start. Tables and charts leave a skeleton until they are drawn.
WATCH = """
const timer = setInterval(() => {
  const find = (selector) => document.querySelector(selector);
  const state = find("[data-testid=stApp]")?.dataset.testScriptState;
  const content = find("[data-testid=stMain] h1, [data-testid=conversation]");
  if (state !== "notRunning" || !content || find("[data-testid*=Skeleton]")) return;
  clearInterval(timer);
  requestAnimationFrame(() => setTimeout(() => (window.openedAt = performance.now())));
}, 10);
"""


class Opening(NamedTuple):
    """Milliseconds from asking for the address."""

    first: float
    repeated: float


def addresses(wanted: Sequence[str] | None) -> Iterator[tuple[str, str]]:
    for screen in SCREENS.values():
        if wanted and screen.name not in wanted:
            continue
        if screen.name not in OF_ONE_QUEUE:
            yield screen.title, screen.path
            continue
        if screen.name != "review":  # A finished round has no card to show.
            yield f"{screen.title}, a round", f"{screen.path}?{urlencode({'queue': FIRST_ROUND})}"
        yield f"{screen.title}, the long queue", f"{screen.path}?queue={LONG_QUEUE}"


def profile_for(browser: Browser, place: Served) -> BrowserContext:
    """Signed in as an admin, once the server has loaded its name model and served a page."""
    Reviewer(place, TEAM[0], ONE_NOTE_IN - 1).work([None])
    profile = browser.new_context(base_url=place.url, viewport={"width": 1366, "height": 768})
    cookies = place.cookies[LEAD].items()
    profile.add_cookies([{"name": n, "value": value, "url": place.url} for n, value in cookies])
    profile.add_init_script(WATCH)
    time_to_open(profile, "/rubrics")
    return profile


def time_to_open(profile: BrowserContext, address: str) -> float:
    """In a new tab, which is a new session."""
    with profile.new_page() as page:
        page.goto(address, wait_until="commit")
        opened = page.wait_for_function("window.openedAt", polling=50, timeout=120_000)
        if page.get_by_test_id("stAlertContentError").count():
            sys.exit(f"{address} shows an error.")
        return float(opened.json_value())


def openings(profiles: Sequence[BrowserContext], address: str, repeats: int) -> list[Opening]:
    """In turns, so that a busy moment slows both workspaces."""
    turns = [[time_to_open(each, address) for each in profiles] for _ in range(1 + repeats)]
    return [Opening(first, median(later)) for first, *later in zip(*turns, strict=True)]


def cell(small: float, large: float) -> str:
    over = ", over" * (large > TARGET * small)
    return f"{large / small:.1f}{over} ({large / 1000:.1f} s / {small / 1000:.1f} s)"


def main() -> int:
    parser = arguments_for(__doc__)
    parser.add_argument("--screen", action="append", choices=list(SCREENS), help="Default: all.")
    parser.add_argument("--repeats", type=int, default=3, help="Openings after the first.")
    options = parser.parse_args()
    databases = [options.database] if options.database else list(DATABASES)
    screens = dict(addresses(options.screen))
    rows: dict[str, list[tuple[float, float]]] = {title: [] for title in screens}
    with sync_playwright() as playwright:
        chromium = os.environ.get("GOLDSIFT_CHROMIUM") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_OPTIONS)
        for database in databases:
            with served(database, SMALL) as small, served(database, LARGE) as large:
                profiles = [profile_for(browser, each) for each in (small, large)]
                for title, address in screens.items():
                    rows[title] += zip(*openings(profiles, address, options.repeats), strict=True)
    columns = [f"{DATABASES[each]}, {which}" for each in databases for which in Opening._fields]
    print(f"| Screen | {' | '.join(columns)} |\n{'|---' * (1 + len(columns))}|")
    for title, pairs in rows.items():
        print(f"| {title} | {' | '.join(cell(*pair) for pair in pairs)} |")
    return int(any(large > TARGET * small for row in rows.values() for small, large in row))


if __name__ == "__main__":
    sys.exit(main())
