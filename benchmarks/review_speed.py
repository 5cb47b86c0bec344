"""Submit to next conversation, in Chromium: Goldsift, a plain Streamlit form and Potato.

    python benchmarks/review_speed.py LOG_FILE [--map FIELD=PATH] --potato VENV/bin/potato

All three show the same redacted conversations and five questions. They take turns item by item,
so other work on the machine slows them alike. The clock runs in the page, from the key press or
click to the end of the first frame that shows the next item.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
from playwright.sync_api import Browser, Page, sync_playwright
from review_speed_desks import ReviewDesk, goldsift_desk, potato_desk, running, streamlit_desk

from curation.model.conversation import Message
from curation.model.people import Actor
from curation.store.conversations.records import get_conversation
from curation.store.queues.records import get_queue, items_of
from curation.workspace import open_workspace

QUEUE = "benchmark"
WARM_UP_ITEMS = 2
# Time for a desk to finish what it does in the background. People read for far longer.
PAUSE_SECONDS = 0.2
TARGETS = {"Potato": 1 / 10, "Streamlit form": 1 / 3}

# It keeps its state in sessionStorage, because Potato loads a new page for each item.
STOPWATCH = """
const now = () => performance.timeOrigin + performance.now();
window.shown = () => SHOWN;
function watch() {
  if (!sessionStorage.started) return;
  if (!shown() || shown() === sessionStorage.before) return requestAnimationFrame(watch);
  const started = sessionStorage.started, afterPaint = new MessageChannel();
  delete sessionStorage.started;
  afterPaint.port1.onmessage = () => (sessionStorage.took = now() - started);
  afterPaint.port2.postMessage(null);
}
for (const name of ["keydown", "click"]) addEventListener(name, (event) => {
  if (!event.isTrusted || (name === "keydown" && event.key !== "Enter")) return;
  delete sessionStorage.took;
  sessionStorage.before = shown();
  sessionStorage.started = performance.timeOrigin + event.timeStamp;
  requestAnimationFrame(watch);
}, true);
requestAnimationFrame(watch);
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", type=Path)
    parser.add_argument("--map", action="append", default=[])
    parser.add_argument("--items", type=int, default=100, help="the size of the queue")
    parser.add_argument("--potato", type=Path, required=True, help="the `potato` command")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        task = draw_queue(folder / "workspace", options.logs, options.map, options.items)
        desks = [
            goldsift_desk(folder / "workspace", QUEUE),
            streamlit_desk(folder, task),
            potato_desk(folder, task, options.potato.absolute()),
        ]
        # To the queue's end, where Goldsift is slowest. Its last item has none after it.
        times = measure(desks, folder, len(task["items"]) - 1)
    sys.exit(0 if report(times) else 1)


def draw_queue(workspace: Path, logs: Path, mappings: list[str], size: int) -> dict[str, Any]:
    """Returns the queue's questions and conversations, as text for the other desks."""
    goldsift = [str(Path(sys.executable).with_name("goldsift")), f"--workspace={workspace}"]
    create = ["queue", "create", QUEUE, str(logs), f"--size={size}", "--seed=1"]
    for arguments in (["init"], create + [f"--map={each}" for each in mappings]):
        subprocess.run(goldsift + arguments, check=True, stdout=subprocess.DEVNULL)
    database = open_workspace(workspace, Actor(name="benchmark")).database
    with database.reading() as tx:
        queue = get_queue(tx, QUEUE)
        drawn = [get_conversation(tx, item.conversation_id) for item in items_of(tx, queue)]
    database.close()
    return {
        "prompts": [question.prompt for question in queue.questions],
        "items": [{"id": c.id, "text": "\n\n".join(map(as_text, c.messages))} for c in drawn],
    }


def as_text(message: Message) -> str:
    calls = [f"{call.function.name}({call.function.arguments})" for call in message.tool_calls]
    return " ".join([f"{message.role}:", message.content, *calls])


def measure(desks: list[ReviewDesk], folder: Path, rounds: int) -> dict[str, list[float]]:
    times: dict[str, list[float]] = {desk.name: [] for desk in desks}
    with ExitStack() as stack:
        urls = [stack.enter_context(running(desk, folder)) for desk in desks]
        browser = stack.enter_context(sync_playwright()).chromium.launch(
            executable_path=os.environ.get("GOLDSIFT_CHROMIUM") or shutil.which("chromium"),
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        )
        pages = [open_desk(browser, desk, url) for desk, url in zip(desks, urls, strict=True)]
        for _ in range(rounds):
            for desk, page in zip(desks, pages, strict=True):
                times[desk.name].append(time_one_item(desk, page))
    return {name: taken[WARM_UP_ITEMS:] for name, taken in times.items()}


def open_desk(browser: Browser, desk: ReviewDesk, url: str) -> Page:
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.set_default_timeout(90_000)
    page.add_init_script(STOPWATCH.replace("SHOWN", desk.shown))
    desk.enter(page, url)
    page.wait_for_function("() => shown()")
    page.locator("input[type=radio]").first.wait_for(state="attached")
    return page


def time_one_item(desk: ReviewDesk, page: Page) -> float:
    desk.answer(page)
    time.sleep(PAUSE_SECONDS)
    desk.submit(page)
    took = page.wait_for_function("() => sessionStorage.took", polling=100).json_value()
    time.sleep(PAUSE_SECONDS)
    return float(took)


def report(times: dict[str, list[float]]) -> bool:
    """Prints the figures, and says whether both targets are met."""
    p95 = {name: float(np.percentile(taken, 95)) for name, taken in times.items()}
    for name, taken in times.items():
        figures = f"p50 {np.median(taken):5.0f}  p95 {p95[name]:5.0f}  slowest {max(taken):5.0f}"
        print(f"{name:15} n={len(taken)}  {figures} ms")
    ratios = {name: p95["Goldsift"] / p95[name] for name in TARGETS}
    for name, ratio in ratios.items():
        print(f"p95 against {name}: {ratio:.3f} (target: at most {TARGETS[name]:.3f})")
    print(f"{os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f}")
    return all(ratio <= TARGETS[name] for name, ratio in ratios.items())


if __name__ == "__main__":
    main()
