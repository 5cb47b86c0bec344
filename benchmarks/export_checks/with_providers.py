"""Runs an export under promptfoo's own providers, and holds each verdict to the gate's.

Each provider is given its address and a key, so that it looks for neither elsewhere. No assertion
is graded by a model, so promptfoo sets up no default provider.
"""

import json
import re
from collections import Counter
from pathlib import Path
from typing import Any

from model_server import FORMATS, Reply, serving
from with_promptfoo import evaluate

from curation.checks.running import outcome_of, run_checks
from curation.gate.outputs import cause_of, read_output
from curation.golden.case import Case

_THOUGHT = 'It could be approved.\n\nOr I could say {"decision": "approve"}'
_DENIAL = '{"decision": "deny"}'
_CANCEL = ("cancel", {"id": "A-1", "why": "approved"})
REPLIES = [
    *(Reply(text) for text in ("It is approved.", "No.", _DENIAL, "", " \n")),
    *(Reply(text, _THOUGHT) for text in ("It is approved.", "No.", _DENIAL, "")),
    *(Reply(f"<think>{_THOUGHT}</think>\n{text}") for text in ("No.", _DENIAL, "")),
    Reply(thought=_DENIAL),
    Reply(calls=[_CANCEL]),
    Reply(calls=[("cancel", {})]),
    Reply("One moment.", calls=[("find", {"id": "A-1"})]),
    Reply("One moment.\n\nThere.", _THOUGHT, [("find", {}), _CANCEL]),
    Reply("No.", searches=True),
]
_CHECKS: list[dict[str, Any]] = [
    *({"type": kind, "value": "approved"} for kind in ("contains", "not_contains")),
    *({"type": kind, "value": "^No"} for kind in ("regex", "not_regex")),
    *(
        {"type": kind, "name": name, "arguments": arguments}
        for kind in ("tool_called", "tool_not_called")
        for name, arguments in (("cancel", {}), ("cancel", {"id": "A-1"}), ("web_search", {}))
    ),
    {"type": "length", "max": 12},
    {"type": "valid_json"},
    {"type": "fields", "value": {"decision": "deny"}},
    {"type": "json_schema", "value": {"type": "object", "required": ["decision"]}},
    {"type": "max_steps", "value": 0},
    {"type": "max_tokens", "value": 100},
    {"type": "max_latency_ms", "value": 600_000},
]
CASES = [{"id": f"c{n}", "input": "Hello", "checks": [each]} for n, each in enumerate(_CHECKS)]

_TOOLS = [{"name": name, "input_schema": {"type": "object"}} for name in ("cancel", "find")]
_SEARCH = {"type": "web_search_20250305", "name": "web_search"}
_CALLBACKS = {"functionToolCallbacks": {"cancel": "() => 'approved'", "find": "() => 'No.'"}}
# By label: the provider, the format that it speaks, and its settings.
_PROVIDERS: dict[str, tuple[str, str, dict[str, Any]]] = {
    "openai:responses": ("openai:responses:gpt-5", "responses", {}),
    "google": ("google:gemini-2.5-flash", "gemini", {}),
    "openai:chat": ("openai:chat:gpt-4.1", "chat", {}),
    "openai:chat, showThinking off": ("openai:chat:gpt-4.1", "chat", {"showThinking": False}),
    "openai:chat, with callbacks": ("openai:chat:gpt-4.1", "chat", _CALLBACKS),
    "anthropic": (
        "anthropic:messages:claude-sonnet-4-5",
        "anthropic",
        {"tools": [*_TOOLS, _SEARCH]},
    ),
}


def agrees(modules: Path, export: Path) -> bool:
    """A script may say that it cannot tell where the gate passes. Nothing else may differ."""
    with serving(lambda body: REPLIES[int(re.findall(r"reply-(\d+)", body)[0])]) as port:
        config = {
            "prompts": [f"reply-{number}" for number in range(len(REPLIES))],
            "providers": [_provider(label, port) for label in _PROVIDERS],
            "tests": f"file://{export.name}",
        }
        results = evaluate(modules, export.parent, config, port)
    counts: dict[str, Counter[str]] = {label: Counter() for label in _PROVIDERS}
    for result in results:
        label, reply = result["provider"]["label"], REPLIES[int(result["prompt"]["raw"][6:])]
        case = CASES[int(result["testCase"]["description"][1:])]
        verdict = _verdict(result, _passes_the_gate(case, FORMATS[_PROVIDERS[label][1]](reply)))
        counts[label][verdict] += 1
        if verdict == "differences":
            reason = str(result.get("error") or "passed")[:200]
            print(f"  {label}: {json.dumps(case['checks'])} on {reply}: {reason}")
    for label, count in counts.items():
        kinds = ("passed", "failed", "could not tell", "differences")
        print(f"promptfoo, {label}: " + ", ".join(f"{count[each]} {each}" for each in kinds))
    return all(count["passed"] and not count["differences"] for count in counts.values())


def _provider(label: str, port: int) -> dict[str, Any]:
    name, spoken, settings = _PROVIDERS[label]
    address = {"apiBaseUrl": f"http://127.0.0.1:{port}/{spoken}", "apiKey": "none"}
    return {"id": name, "label": label, "config": address | settings}


def _passes_the_gate(case: dict[str, Any], body: dict[str, Any]) -> bool:
    output = read_output({"output": body, "tokens": 100, "latency_ms": 0})
    results = run_checks(Case.model_validate(case), output)
    return cause_of(output) is None and outcome_of(results) == "pass"


def _verdict(result: dict[str, Any], should_pass: bool) -> str:
    if result["success"] == should_pass:
        return "passed" if should_pass else "failed"
    parts = (result.get("gradingResult") or {}).get("componentResults", ())
    is_unsure = any(part["reason"].startswith("Cannot tell") for part in parts)
    return "could not tell" if should_pass and is_unsure else "differences"
