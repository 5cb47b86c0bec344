"""Releases that are made in memory, for tests about what an export holds."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from curation.checks.running import outcome_of, run_checks
from curation.gate.outputs import cause_of, read_output
from curation.golden.case import Case, SetRules
from curation.golden.exporters.export import export_release
from curation.golden.releases.loader import Release
from curation.golden.releases.manifest import Manifest

ANY = {"id": "c", "input": "Hello", "checks": [{"type": "contains", "value": "ok"}]}
GERMAN = {"type": "language", "value": "de"}
CALL = {"id": "t1", "type": "function", "function": {"name": "find", "arguments": '{"id": 7}'}}
CHAT = {
    "messages": [
        {"role": "user", "content": "Where is 7?"},
        {"role": "assistant", "content": None, "tool_calls": [CALL]},
        {"role": "tool", "tool_call_id": "t1", "content": "Sent."},
    ],
    "documents": [{"id": "shipping", "text": "It takes two days."}],
    "tools": [{"name": "find"}],
}


def release_of(*cases, shared=()):
    manifest = Manifest.model_construct(set="refunds", version=3, rules=SetRules(checks=shared))
    made = tuple(Case.model_validate(ANY | each) for each in cases)
    return Release(Path(), manifest, made, (), ())


def exported(tool, *cases, shared=(), without=()):
    """The records of its JSON file, and the report."""
    export = export_release(release_of(*cases, shared=shared), tool, ".json", without)
    document = json.loads(export.content)
    return document["cases"] if isinstance(document, dict) else document, export.report


def in_node(program, given):
    """What the program prints as JSON. It finds its input in `given`."""
    if not shutil.which("node"):
        pytest.skip("Node.js is not installed")
    reading = "const given = JSON.parse(require('fs').readFileSync(0, 'utf8'));"
    done = subprocess.run(
        ["node", "-e", reading + program], input=json.dumps(given), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-1000:]
    return json.loads(done.stdout)


def passes_the_gate(check, output, **line):
    attempt = read_output({"output": output} | line)
    results = run_checks(Case.model_validate(ANY | {"checks": [check]}), attempt)
    return cause_of(attempt) is None and outcome_of(results) == "pass"
