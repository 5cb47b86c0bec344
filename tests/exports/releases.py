"""Releases that are made in memory, for tests about what an export holds."""

import json
from pathlib import Path

from curation.golden.exporters.exporting import export_release
from curation.golden.loading import Release
from curation.model.case import Case, SetRules
from curation.model.manifest import Manifest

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


def exported(tool, *cases, shared=()):
    """The records of its JSON file, and the report."""
    export = export_release(release_of(*cases, shared=shared), tool, ".json")
    document = json.loads(export.content)
    return document["cases"] if isinstance(document, dict) else document, export.report
