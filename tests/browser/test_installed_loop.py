"""From a raw log to a verified release, with the wheel's own files and outside the checkout."""

import json
import os
import re
import subprocess
import sys
import zipfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.card import Card

CHECKOUT = Path(__file__).parents[2]
EMAIL = re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+")


@dataclass(frozen=True)
class Served:
    url: str
    log: Path


@dataclass(frozen=True)
class Installed:
    site: Path
    folder: Path

    def start(self, *arguments, **options):
        # The wheel's folder comes first on the path, so the checkout is not what runs.
        return subprocess.Popen(
            [sys.executable, "-c", "from curation.cli.main import main; main()", *arguments],
            cwd=self.folder,
            env=os.environ | {"PYTHONPATH": str(self.site)},
            stdout=subprocess.PIPE,
            encoding="utf-8",
            **options,
        )

    def run(self, *arguments, code=0):
        process = self.start(*arguments, stderr=subprocess.PIPE)
        out, err = process.communicate()
        assert process.returncode == code, err
        return out

    def json(self, *arguments, code=0):
        return json.loads(self.run(*arguments, "--json", code=code))

    @contextmanager
    def serving(self, *arguments):
        log = self.folder / "server.log"
        with log.open("a") as errors:
            process = self.start(*arguments, "--port=0", "--no-browser", "--json", stderr=errors)
        try:
            yield Served(json.loads(process.stdout.readline())["url"], log)
        finally:
            process.terminate()
            process.communicate()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    built = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", built]
    subprocess.run(build, cwd=CHECKOUT, check=True, capture_output=True)
    with zipfile.ZipFile(next(built.glob("*.whl"))) as wheel:
        wheel.extractall(built / "site")
    return built / "site"


@pytest.fixture
def installed(site, tmp_path):
    return Installed(site, tmp_path)


def test_the_demo_opens_from_the_wheel(installed, open_page):
    with installed.serving("demo") as demo:
        page = open_page(demo)
        expect(page.get_by_text("start-here").first).to_be_visible()
        page.goto(f"{demo.url}/review?queue=start-here")
        card = Card(page)
        card.press("a Enter")
        card.says("1 done")
        card.is_saved()
        page.close()
    assert (installed.folder / "goldsift-demo" / "demo" / "policy.md").is_file()


def test_the_airline_logs_go_the_whole_way(installed, open_page, corpus, tmp_path_factory):
    runs = (corpus / "conversations" / "tau_airline.jsonl").read_bytes().splitlines(keepends=True)
    log = tmp_path_factory.mktemp("logs") / "airline.jsonl"
    log.write_bytes(b"".join(runs[::4]))
    reading = (str(log), "--map", "messages=traj")
    installed.run("init")
    drawing = ("--size=6", "--seed=3", "--by=reward", "--reviews=2")
    queue = installed.json("queue", "create", "air", *reading, *drawing)
    assert (queue["population"], len(queue["items"])) == (25, 6)
    ids = [item["id"] for item in queue["items"]]

    for reviewer, failed in [("ana", ids[:2]), ("ben", ids[:3])]:
        with installed.serving("serve", "--as", reviewer) as app:
            card = Card(open_page(app, "/review?queue=air"))
            for item in ids:
                card.shows(item)
                card.press("n f a Enter" if item in failed else "a Enter")
            card.is_finished()
            card.page.close()
    [pair] = installed.json("agreement", "--queue=air")["questions"]["task"]["pairs"]
    assert (pair["n"], pair["kappa"]["value"]) == (6, pytest.approx(2 / 3))

    promoting = ("--queue=air", f"--item={ids[0]}", "--reason=It went wrong here", "--as=ana")
    proposal = installed.json("golden", "propose", "airline", *promoting)["proposal"]
    installed.run("golden", "approve", proposal, "--as=ana", code=2)
    installed.run("golden", "approve", proposal, "--as=ben")
    release = Path(installed.json("golden", "release", "airline")["path"])
    installed.run("golden", "verify", str(release))
    case = json.loads((release / "cases.jsonl").read_bytes())
    assert case["source"]["conversation"] == ids[0]
    assert case["input"]["messages"][-1]["role"] != "assistant"

    counts = installed.json("import", *reading)
    assert counts.pop("left_out")["fields"][0]["field"] == "info.task.instruction"
    assert counts == {"read": 25, "added": 19, "duplicate": 6, "rejected": 0}
    emails = set(EMAIL.findall(log.read_text(encoding="utf-8")))
    files = [file.read_bytes() for file in installed.folder.rglob("*") if file.is_file()]
    everything = b"".join([*files, installed.run("logs", "export").encode()]).lower()
    assert len(emails) > 5
    assert [email for email in emails if email.lower().encode() in everything] == []
