"""How long each screen takes to open again on a queue of 30,000 labels, beside an empty page.

    python benchmarks/screen_scaling.py [--screen NAME]... [--workspace FOLDER]

It prints a table of docs/measurements.md. Exits with 1 if a screen takes more than 2.5 times as
long as an empty Streamlit page.
"""

import argparse
import math
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from statistics import median
from typing import NamedTuple

from grown_workspace import LONG_DONE, LONG_QUEUE, LONG_SHARE, REVIEWS, SMALL, TEAM, grow
from playwright.sync_api import BrowserContext, Page, sync_playwright
from served_workspace import DATABASES, LEAD, Served, address_of, goldsift, served
from team_load_reviewers import ONE_NOTE_IN, Reviewer

from curation.golden.releases.loader import load_release
from curation.model.people import Actor
from curation.workspace import create_workspace, open_workspace
from curation.workspace.core import Context, is_workspace
from curation.workspace.gate_runs import add_runs
from curation.workspace.golden import set_names
from review_app.navigation import SCREENS
from tests.gate.scenes import case, gated
from tests.golden.steps import proposed, released
from tests.signed_in import session_cookies

TARGET, LABELS = 2.5, 30_000
CASES, RUNS = 200, 20
CONVERSATIONS = SMALL * math.ceil(LABELS / (SMALL * LONG_SHARE * LONG_DONE * REVIEWS))
# Chromium caches a script's compiled code only when it has run it twice.
OPENINGS_BEFORE = 3
CHROMIUM_OPTIONS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--no-pings",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
# Runs in the page from its start. A page is open at the paint after the last change to its text,
# tables or charts. That is known once the script has ended and nothing has changed for a while.
WATCH = """
const find = (selector) => document.querySelectorAll(selector);
let seen, shownAt, changedAt;
new MutationObserver(() => {
  const [main] = find("[data-testid=stMain]");
  const drawn = find("[data-testid=stMain] :is(canvas, svg), [data-testid*=Skeleton]").length;
  const content = main?.textContent + drawn;
  if (content === seen) return;
  [seen, shownAt, changedAt] = [content, null, performance.now()];
  requestAnimationFrame(() => setTimeout(() => (shownAt = performance.now())));
}).observe(document, { subtree: true, childList: true, characterData: true });
setInterval(() => {
  const isOver = find("[data-testid=stApp]")[0]?.dataset.testScriptState === "notRunning";
  const hasContent = find("[data-testid=stMain] h1, [data-testid=conversation]").length;
  const isWhole = isOver && hasContent && !find("[data-testid*=Skeleton]").length;
  if (isWhole && performance.now() - changedAt > 500) window.openedAt ??= shownAt;
}, 100);
"""


class Figures(NamedTuple):
    """Milliseconds from asking for the address. The last two are medians."""

    first: float
    again: float
    empty: float

    @property
    def ratio(self) -> float:
        return self.again / self.empty


@contextmanager
def kept_workspace(folder: Path) -> Iterator[Served]:
    """Serve the SQLite workspace in this folder, and build it first if it is not there."""
    is_built, lead = is_workspace(folder), Actor(name=LEAD)
    context = (open_workspace if is_built else create_workspace)(folder, lead, url="")
    with closing(context.database):
        if not is_built:
            grow(context, CONVERSATIONS)
        cookies = {LEAD: session_cookies(context, LEAD, "admin")}
        cookies[TEAM[0]] = session_cookies(context, TEAM[0], "reviewer")
        with goldsift(context.folder, "", "serve", "--port=0", "--no-browser", "--json") as server:
            yield Served(context, "", address_of(server), cookies)


@contextmanager
def empty_page() -> Iterator[str]:
    """The address of a Streamlit app that shows a title and nothing else."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = probe.getsockname()
    options = [f"--server.address={address[0]}", f"--server.port={address[1]}"]
    options += ["--server.headless=true", "--server.fileWatcherType=none"]
    options += ["--browser.gatherUsageStats=false", "--logger.hideWelcomeMessage=true"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "empty.py").write_text("import streamlit as st\nst.title('Empty')\n")
        command = [sys.executable, "-m", "streamlit", "run", "empty.py", *options]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
            try:
                _wait_for(process, address)
                yield f"http://{address[0]}:{address[1]}"
            finally:
                process.terminate()


def _wait_for(process: "subprocess.Popen[bytes]", address: tuple[str, int]) -> None:
    while process.poll() is None:
        with suppress(OSError), socket.create_connection(address):
            return
        time.sleep(0.1)
    sys.exit("Streamlit did not start.")


def add_golden_set(context: Context) -> None:
    """A released set with its gate runs, and a proposal that waits."""
    if set_names(context):
        return
    cases = [case(f"c{number}", input=f"Order {number} is late.") for number in range(CASES + 1)]
    release = load_release(released(context, *cases[:-1]))
    proposed(context, cases[-1])
    reports = (gated(" ".join("P" * CASES), release) for _ in range(RUNS))
    days = (context.now() - timedelta(days=ago) for ago in range(RUNS, 0, -1))
    add_runs(
        context, [r.model_copy(update={"ran_at": d}) for r, d in zip(reports, days, strict=True)]
    )


def sign_in(profile: BrowserContext, place: Served) -> None:
    """Sign in as an admin. A note waits for the name model, which would load during the timing."""
    Reviewer(place, TEAM[0], ONE_NOTE_IN - 1).work([None])
    cookies = place.cookies[LEAD].items()
    profile.add_cookies([{"name": n, "value": value, "url": place.url} for n, value in cookies])


def time_to_open(tab: Page, address: str) -> float:
    tab.goto(address, wait_until="commit")
    opened = tab.wait_for_function("window.openedAt", polling=100, timeout=120_000)
    if tab.get_by_test_id("stAlertContentError").count():
        sys.exit(f"{address} shows an error.")
    return float(opened.json_value())


def measure(tabs: Sequence[Page], addresses: Sequence[str], repeats: int) -> Figures:
    """Open the screen and the empty page in turns, so that a busy moment slows both."""
    turns = [list(map(time_to_open, tabs, addresses)) for _ in range(OPENINGS_BEFORE + repeats)]
    return Figures(turns[0][0], *map(median, zip(*turns[OPENINGS_BEFORE:], strict=True)))


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--screen", action="append", choices=list(SCREENS), help="Default: all.")
    parser.add_argument("--repeats", type=int, default=5, help="Timed openings of each screen.")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--database", choices=DATABASES, default="sqlite")
    where.add_argument("--workspace", type=Path, help="Build it there, or reuse it. On SQLite.")
    options = parser.parse_args()
    folder, worst = options.workspace, 0.0
    workspace = kept_workspace(folder) if folder else served(options.database, CONVERSATIONS)
    with workspace as place, empty_page() as empty, sync_playwright() as playwright:
        chromium = os.environ.get("GOLDSIFT_CHROMIUM") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_OPTIONS)
        profile = browser.new_context(viewport={"width": 1366, "height": 768})
        profile.add_init_script(WATCH)
        add_golden_set(place.context)
        sign_in(profile, place)
        tabs = [profile.new_page(), profile.new_page()]
        print("| Screen | Ratio | Again | Empty page | First |\n|---|---|---|---|---|")
        for screen in (SCREENS[name] for name in options.screen or SCREENS):
            query = f"?queue={LONG_QUEUE}" * screen.of_a_queue
            found = measure(tabs, [place.url + screen.path + query, empty], options.repeats)
            ratio = f"{found.ratio:.1f}" + ", over" * (found.ratio > TARGET)
            times = (f"{each / 1000:.2f} s" for each in (found.again, found.empty, found.first))
            print(f"| {screen.title} | {ratio} | {' | '.join(times)} |", flush=True)
            worst = max(worst, found.ratio)
    return int(worst > TARGET)


if __name__ == "__main__":
    sys.exit(main())
