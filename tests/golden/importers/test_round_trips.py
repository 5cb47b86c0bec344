import json

import pytest

from curation.checks.running import outcome_of, run_checks
from curation.gate.outputs import read_output
from curation.golden.exporters.export import TOOLS, export_release
from curation.golden.releases.loader import Release
from curation.golden.releases.manifest import CriterionProof
from tests.exports.releases import CALL, CHAT, GERMAN, release_of
from tests.golden.importers.reading import imported, passes

FORMATS = [(name, suffix) for name, tool in TOOLS.items() for suffix in tool.formats]
SHARED = [{"type": "not_contains", "value": "${secret}", "critical": True}]
NEAR = [{"type": "similarity", "min": 0.5}]
CASES = [
    {"id": "007", "input": "=1.10", "reference": "ok then", "checks": NEAR, "risk": "high"},
    {"id": "ä b", "input": {"days": 70, "rate": 1e-05}, "expect": {"paid": 1.5}, "checks": []},
    {"id": "german", "input": {"input": "Hallo"}, "checks": [GERMAN], "tags": ["policy:a, b"]},
    {"id": "list", "input": ["a", "b"], "metadata": {"team": "No"}, "description": "file://x"},
    {
        "id": "{{live}}",
        "input": {"text": "{{ x }}\n", "none": None},
        "reference": "ok {% raw %}",
        "checks": [{"type": "regex", "value": "^ok|{{"}, *NEAR],
    },
    {
        "id": "agent",
        "input": CHAT,
        "reference": {"role": "assistant", "content": None, "tool_calls": [CALL]},
        "checks": [{"type": "tool_called", "name": "find", "arguments": {"id": 7}}],
        "recording": {"user": ["Thanks."]},
    },
    {"id": "advised", "checks": [{"type": "criterion", "value": "Is kind"}, GERMAN]},
]
REPLIES = ["", "ok then", "ok ${secret}", '{"paid": 1.5}', "Das Paket ist gestern angekommen, ok."]


def verdicts(case, shared=()):
    lines = [
        *({"output": each, "tool_calls": []} for each in REPLIES),
        {"tool_calls": [CALL], "output": ""},
    ]
    checks = case.all_checks(shared)
    return [outcome_of(run_checks(case, read_output(line), checks)) for line in lines]


def again(release, tool, suffix):
    return imported(export_release(release, tool, suffix).content, f"export{suffix}")


@pytest.mark.parametrize(("tool", "suffix"), FORMATS)
def test_an_export_comes_back_with_the_same_tests(tool, suffix):
    release = release_of(*CASES, shared=SHARED)
    cases = again(release, tool, suffix).cases
    for before, after in zip(release.cases, cases, strict=True):
        checks = [*before.as_json()["checks"], *SHARED]
        assert after.as_line() == before.changed(checks=checks).as_line()
        assert after.test_digest() == before.test_digest(release.shared_checks)
        assert verdicts(after) == verdicts(before, release.shared_checks)
        assert set(verdicts(after)) >= {"pass", "fail"} or after.criteria()


@pytest.mark.parametrize("tool", TOOLS)
def test_a_criterion_that_counted_is_not_silently_made_advisory(tool, monkeypatch):
    proof = CriterionProof(case="advised", criterion=1, standing="proven")
    monkeypatch.setattr(Release, "proof", lambda *_: proof)
    (case,) = again(release_of(CASES[-1]), tool, next(iter(TOOLS[tool].formats))).cases
    assert "lost the proof" in case.quarantine_reason


def test_an_assertion_that_was_added_to_an_export_comes_along():
    tests = json.loads(export_release(release_of({}), "promptfoo", ".json").content)
    tests[0]["assert"].append({"type": "not-contains", "value": "never"})
    (case,) = imported(tests).cases
    assert [passes(case, each) for each in ("ok", "ok, never")] == [True, False]
