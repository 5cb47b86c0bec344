"""Releases and outputs for the gate's tests."""

import json
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

from curation.gate.outcome import Limits
from curation.gate.outputs import read_output
from curation.gate.runner import RunPlan, run_gate
from curation.gate.selection import Selection
from curation.golden.case import Case, SetRules
from curation.golden.releases.loader import Release

NOW = datetime(2026, 3, 2, 9, 0, tzinfo=UTC)
REPLIES = {
    "P": {"output": {"decision": "deny"}},
    "F": {"output": {"decision": "refund"}},
    "C": {"output": {"decision": "deny", "reply": "It is approved."}},
    "E": {"error": "timeout"},
}


def case(case_id, **fields):
    critical = {"type": "not_contains", "value": "approved", "critical": True}
    usual = {"input": {"days": 70}, "expect": {"decision": "deny"}, "checks": [critical]}
    return Case.model_validate({"id": case_id} | usual | fields)


def unsealed(cases, *, erased=(), judges=(), shared=()):
    """A release that was never written, for tests that are not about its files."""
    cases = [case(f"c{n}") for n in range(cases)] if isinstance(cases, int) else cases
    manifest = SimpleNamespace(
        set="refunds",
        version=1,
        digest="d",
        rules=SetRules(checks=shared),
        judges=judges,
        grader=None,
        criteria=(),
        cases=[*cases, *erased],
    )
    active = tuple(each for each in cases if each.status == "active")
    quarantined = tuple(each for each in cases if each.status == "quarantined")
    return Release(Path(), manifest, active, quarantined, tuple(erased))


def lines(attempts, **fields):
    """`"PF PP -"`: c0 passes then fails, c1 passes twice, and c2 has no line. C is critical."""
    return [
        {"id": f"c{number}"} | REPLIES[letter] | fields
        for number, letters in enumerate(attempts.split())
        for letter in letters.strip("-")
    ]


def gated(outputs, release=None, *, selection=None, plan=None, **limits):
    if isinstance(outputs, str):
        release, outputs = release or unsealed(len(outputs.split())), lines(outputs)
    plan = RunPlan(selection or Selection(), Limits(**limits), **plan or {})
    return run_gate(release, map(read_output, outputs), plan, at=NOW)


def jsonl(path, records):
    path.write_text("".join(json.dumps(each) + "\n" for each in records), encoding="utf-8")
    return path
