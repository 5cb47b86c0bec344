"""The README's walk: from a flagged conversation to a gate that stops its cause."""

import shlex
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from curation.workspace.bundled import DEMO_DATA
from tests.pages import example_under

REVIEW = """\
item_id,rater,question,answer
late-refund,ann,task,yes
late-refund,ann,grounded,yes
late-refund,ann,policy,no
late-refund,ann,privacy,yes
late-refund,ann,tone,yes
"""


@contextmanager
def served(version):
    command = [sys.executable, "demo/refund_assistant.py", version, "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[-1]
        finally:
            server.kill()


def test_a_flagged_failure_becomes_a_case_that_stops_the_broken_assistant(
    goldsift, tmp_path, monkeypatch
):
    def run(line, *more):
        return goldsift(*shlex.split(line, comments=True)[1:], *more)

    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GOLDSIFT_WORKSPACE")
    shutil.copytree(DEMO_DATA, "demo")
    Path("review.csv").write_text(REVIEW)
    walk = example_under("From a bad reply to a red build", "README.md").splitlines()
    *to_a_release, broken, good, over_http = walk
    for line in to_a_release:
        is_review = line.startswith("goldsift serve")
        result = run("goldsift labels import review.csv --queue flagged" if is_review else line)
        assert result.code == 0, result.err

    red = run(broken)
    assert (red.code, "it called issue_refund" in red.out) == (1, True)
    assert run(good).code == 0
    with served("good") as url:
        over_http = over_http.replace("http://127.0.0.1:8600", url)
        assert run(over_http).code == 0
    down = run(over_http, "--retries", "0", "--json")
    assert (down.code, down.json["outcome"]) == (3, "cannot_tell")
