"""A Python judge's code is part of its version."""

import sys

import pytest

from curation.errors import Conflict
from curation.judging.definition import parse_judge
from curation.judging.source_code import code_digest
from curation.workspace.golden.case_judges import pinned_judge
from curation.workspace.judges.files import record_definition
from curation.workspace.metrics import calibrate
from tests.agreement.scenes import judged_queue, people_say
from tests.builders import conversation, make_queue
from tests.gate.scenes import case, jsonl
from tests.golden.steps import released

ALLOWED = ("--allow-module", "shop.manners")
DEFINITION = 'question = "task"\nprovider = "python"\nmodel = "m"\nfunction = "shop.manners:kind"\n'
FILES = {
    "shop/__init__.py": "",
    "shop/manners.py": '''\
"""Manners.

They matter."""
import json
from .text.reading import last

def rude(text):
    import shop_words
    return shop_words.RUDE in text

def kind(request):
    return not rude(last(request))
''',
    "shop/text/reading.py": 'def last(r):\n    return r["conversation"]["messages"][-1]["content"]',
    "shop/unrelated.py": "RATE = 1\n",
    "shop_words.py": 'RUDE = "Go away"\n',
}


@pytest.fixture
def code(tmp_path, monkeypatch):
    folder = tmp_path / "checkout"
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    monkeypatch.chdir(folder)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield folder
    for name in [each for each in sys.modules if each.startswith("shop")]:
        del sys.modules[name]


def edit(file, old, new):
    file.write_text(file.read_text().replace(old, new))


@pytest.mark.parametrize(
    ("name", "old", "new", "changes"),
    [
        ("shop/manners.py", "not rude(last(request))", "False", True),
        ("shop/manners.py", "RUDE in", "RUDE not in", True),
        ("shop/text/reading.py", "-1", "0", True),
        ("shop_words.py", "Go away", "Go home", True),
        ("shop/__init__.py", "", "import os", True),
        ("shop/manners.py", "def kind(request):", "def kind(:", True),
        ("shop/manners.py", "import json", "import  json  # For later.\n", False),
        ("shop/unrelated.py", "1", "2", False),
    ],
)
def test_the_digest_follows_what_the_judge_can_call(code, name, old, new, changes):
    before = code_digest("shop.manners:kind")
    edit(code / name, old, new)
    assert (code_digest("shop.manners:kind") != before) == changes
    assert "shop" not in sys.modules


def test_a_checkout_elsewhere_with_other_line_endings_is_the_same_code(code, monkeypatch):
    before = code_digest("shop.manners:kind")
    for name, text in FILES.items():
        (code / name).write_text(text, encoding="utf-8-sig", newline="\r\n")
    monkeypatch.chdir(code.rename(code.with_name("windows")))
    assert code_digest("shop.manners:kind") == before is not None


@pytest.fixture
def file(context):
    (context.folder / "judges").mkdir(exist_ok=True)
    (context.folder / "judges" / "kind.toml").write_text(DEFINITION)
    return context.folder / "judges" / "kind.toml"


@pytest.fixture
def run(context, goldsift, code, file):
    truth = {f"log{n}": "no" if n % 2 else "yes" for n in range(30)}
    logs = [conversation(each, "Go away." if truth[each] == "no" else "Soon.") for each in truth]
    make_queue(context, conversations=logs)
    people_say(context, "q", truth)
    return lambda: goldsift("judge", "run", "kind", "--queue", "q", "--json", *ALLOWED)


def test_a_rewritten_judge_loses_its_verdicts_and_its_trust(context, code, run):
    assert (run().json["judged"], calibrate(context, "kind").standing) == (30, "trusted")
    edit(code / "shop_words.py", "Go away", "Go home")
    report = calibrate(context, "kind")
    assert (report.version, report.n, report.standing) == (2, 0, "not_enough_evidence")
    assert (run().json["judged"], calibrate(context, "kind").standing) == (30, "not_trusted")
    edit(code / "shop_words.py", "Go home", "Go away")
    assert (run().json["already"], calibrate(context, "kind").standing) == (30, "trusted")


def test_code_that_cannot_be_found_is_not_vouched_for(context, run, monkeypatch, tmp_path):
    path = list(sys.path)
    run()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", path)
    del sys.modules["shop"]
    report = calibrate(context, "kind")
    assert (report.version, report.n, report.standing) == (1, 30, "not_enough_evidence")
    assert "cannot be found" in report.why
    assert calibrate(context, "kind", version=1).standing == "trusted"
    assert "was not found" in run().err


@pytest.mark.parametrize(
    ("loading", "words"),
    [
        ("import sys\nsys.path.insert(0, 'lib')\nimport shop_rules", "shop_rules was not found"),
        ("from sys import path\npath += ['lib']\nimport shop_rules", "shop_rules was not found"),
        ("import runpy\nrunpy.run_path('lib/shop_rules.py')", "by a path"),
        ("import sys\nsys.path.insert(0, 'lib')\nimport shop_words", "which files"),
    ],
)
def test_a_judge_with_code_outside_its_digest_is_not_run(code, run, loading, words):
    (code / "lib").mkdir()
    for name in ("shop_rules.py", "shop_words.py"):
        (code / "lib" / name).write_text('RUDE = "Go"')
    edit(code / "shop/manners.py", "import json", loading)
    result = run()
    assert (result.code, words in result.err) == (2, True)


def test_a_judge_may_change_the_path_if_all_its_imports_are_found(code, run):
    edit(code / "shop/manners.py", "import json", "import sys\nsys.path.append('lib')")
    assert run().json["judged"] == 30


def test_the_gate_runs_only_the_code_that_earned_the_trust(context, goldsift, code, run, tmp_path):
    run()
    checks = [{"type": "judge", "judge": "kind"}]
    release = released(context, case("c0", expect=None, checks=checks))
    outputs = jsonl(tmp_path / "outputs.jsonl", [{"id": "c0", "output": "Go away."}])
    gate = ("gate", release, "--outputs", outputs, "--json", *ALLOWED)
    assert goldsift(*gate).json["outcome"] == "regression"
    edit(code / "shop" / "manners.py", "not rude(last(request))", "True")
    found = goldsift(*gate).json
    assert found["outcome"] == "cannot_tell"
    assert "not the code of this version" in found["cases"][0]["why"]


def test_a_version_that_records_no_code_keeps_its_figures_and_no_trust(context, file):
    with context.database.writing() as tx:
        old = record_definition(context, tx, "kind", parse_judge(file.read_bytes(), where=""))
    # This is the digest that the first release gave this file.
    assert old.digest == "b990f7c5474e8752"
    judged_queue(context, test=(20, 0, 0, 12), judge="kind", digest=old.digest)
    report = calibrate(context, "kind", version=1)
    assert (report.n, report.tnr.value, report.standing) == (32, 1, "not_enough_evidence")
    assert [each.standing for each in report.history] == ["not_enough_evidence"]
    with pytest.raises(Conflict, match="does not record"):
        pinned_judge(context, "kind", old.digest)


def test_a_file_cannot_claim_a_digest(goldsift, file):
    file.write_text(DEFINITION + 'code = "0123456789abcdef"')
    assert "Take it out" in goldsift("calibration", "kind").err
