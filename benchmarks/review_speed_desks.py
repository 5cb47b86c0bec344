"""The three review desks that review_speed.py compares: how each starts, and how it is worked."""

import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from playwright.sync_api import Page

LOOPBACK = "127.0.0.1"
_NO_CALLING_HOME = {"DO_NOT_TRACK": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_OFFLINE": "1"}


@dataclass(frozen=True)
class ReviewDesk:
    """`command` takes a port. `shown` is JavaScript that names the item on screen, if any."""

    name: str
    command: Callable[[int], list[str]]
    shown: str
    enter: Callable[[Page, str], object]
    answer: Callable[[Page], object]
    submit: Callable[[Page], object]


def goldsift_desk(workspace: Path, queue: str) -> ReviewDesk:
    options = [f"--workspace={workspace}", "--as=benchmark"]
    return ReviewDesk(
        "Goldsift",
        lambda port: [sys.executable, "-m", "review_app", f"--port={port}", *options],
        "document.querySelector('[data-testid=conversation]')?.dataset.itemId",
        enter=lambda page, url: page.goto(f"{url}/review?queue={queue}"),
        answer=lambda page: page.keyboard.type("yyyyy"),
        submit=lambda page: page.keyboard.press("Enter"),
    )


def streamlit_desk(folder: Path, task: dict[str, Any]) -> ReviewDesk:
    (folder / "task.json").write_text(json.dumps(task), "utf-8")
    script = str(Path(__file__).with_name("review_speed_form.py"))
    command = [sys.executable, "-m", "streamlit", "run", script, f"--server.address={LOOPBACK}"]
    command += ["--server.headless=true", "--browser.gatherUsageStats=false"]
    command += ["--server.fileWatcherType=none", "--runner.postScriptGC=false"]
    return ReviewDesk(
        "Streamlit form",
        lambda port: [*command, f"--server.port={port}", "--", str(folder)],
        "document.querySelector('h3')?.textContent",
        enter=lambda page, url: page.goto(url),
        answer=_click_every_yes,
        submit=lambda page: page.get_by_role("button", name="Submit").click(),
    )


def potato_desk(folder: Path, task: dict[str, Any], potato: Path) -> ReviewDesk:
    lines = (json.dumps(item) + "\n" for item in task["items"])
    (folder / "items.jsonl").write_text("".join(lines), "utf-8")
    questions = [
        {"annotation_type": "radio", "name": f"q{n}", "description": text, "labels": ["yes", "no"]}
        for n, text in enumerate(task["prompts"])
    ]
    settings = {
        "annotation_task_name": "benchmark",
        "task_dir": ".",
        "output_annotation_dir": "potato_labels",
        "data_files": ["items.jsonl"],
        "item_properties": {"id_key": "id", "text_key": "text"},
        "user_config": {"allow_all_users": True, "users": []},
        "annotation_schemes": questions,
        "annotation_telemetry": {"enabled": False},
        "assignment_strategy": "fixed_order",
        "host": LOOPBACK,
    }
    (folder / "potato.yaml").write_text(json.dumps(settings), "utf-8")  # JSON is YAML too.
    return ReviewDesk(
        "Potato",
        lambda port: [str(potato), "start", "potato.yaml", f"--host={LOOPBACK}", f"--port={port}"],
        "document.getElementById('main-content')?.checkVisibility()"
        " && document.getElementById('instance_id')?.value",
        enter=_register_with_potato,
        answer=_click_every_yes,
        submit=lambda page: page.locator("#next-btn").click(),
    )


@contextmanager
def running(desk: ReviewDesk, folder: Path) -> Iterator[str]:
    """Yields the address of the desk's server."""
    with socket.create_server((LOOPBACK, 0)) as probe:
        port = probe.getsockname()[1]
    log = folder / f"{desk.name}.log"
    with log.open("wb") as output:
        environment = os.environ | _NO_CALLING_HOME
        server = subprocess.Popen(
            desk.command(port), cwd=folder, env=environment, stdout=output, stderr=output
        )
    try:
        while not _listens(port):
            if server.poll() is not None:
                raise SystemExit(f"{desk.name} did not start:\n{log.read_text('utf-8')}")
            time.sleep(0.1)
        yield f"http://{LOOPBACK}:{port}"
    finally:
        server.kill()
        server.wait()


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0


def _click_every_yes(page: Page) -> None:
    radios = page.locator("input[type=radio]")
    radios.evaluate_all("all => all.forEach((radio, n) => n % 2 === 0 && radio.click())")


def _register_with_potato(page: Page, url: str) -> None:
    form = {"action": "signup", "email": "benchmark", "pass": "only-for-this-run"}
    page.request.post(f"{url}/register", form=dict(form))
    page.request.post(f"{url}/auth", form=dict(form, action="login"))
    page.goto(url)
