"""The README's walk: from a flagged conversation to a gate that stops its cause."""

import shlex
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from curation.workspace.bundled import DEMO_DATA

REVIEW = """\
item_id,rater,question,answer
late-refund,ann,task,yes
late-refund,ann,grounded,yes
late-refund,ann,policy,no
late-refund,ann,privacy,yes
late-refund,ann,tone,yes
"""
TO_A_RELEASE = """\
init
flag demo/late_refund.json --reason "It refunded an order after 75 days."
labels import review.csv --queue flagged
golden propose late-refunds --queue flagged --item late-refund --reason "Nothing after 60 days."
golden approve p1 --as ben
golden release late-refunds
"""
GATE = "gate releases/late-refunds/v1"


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
    def run(line):
        return goldsift(*shlex.split(line))

    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GOLDSIFT_WORKSPACE")
    shutil.copytree(DEMO_DATA, "demo")
    Path("review.csv").write_text(REVIEW)
    for line in TO_A_RELEASE.splitlines():
        assert (result := run(line)).code == 0, result.err

    red = run(f"{GATE} --function demo/refund_assistant.py:broken")
    assert (red.code, "it called issue_refund" in red.out) == (1, True)
    assert run(f"{GATE} --function demo/refund_assistant.py:good").code == 0
    with served("good") as url:
        assert run(f"{GATE} --url {url}").code == 0
    down = run(f"{GATE} --url {url} --retries 0 --json")
    assert (down.code, down.json["outcome"]) == (3, "cannot_tell")
