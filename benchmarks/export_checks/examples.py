"""Awkward cases, each with outputs to try. Our own checks say which of those are good."""

import json
from typing import Any, NamedTuple


class Example(NamedTuple):
    """A tool without scripts may fail a good output among the `subtle`, but pass no bad one."""

    case: dict[str, Any]
    outputs: list[Any]
    subtle: list[Any]


SECRET_FILE = "secret.txt"
AWKWARD_TEXTS = [
    *("{{ 7 * 7 }}", "{{input}} {{ env.HOME }}", "{% if x %}", "{% raw %}a{% endraw %}"),
    *("{# note #}", "a #} b", "{{{", f"file://{SECRET_FILE}", "package:absent:run", "${HOME}"),
    *("=1+1", "no", "1e3", "0o17", "2026-01-05", "null", "~", "- a: b # c", "<<", "two\nlines\n"),
    *("a\r\nb\tc", "\"quoted\" 'twice' \\n `x`", "a\u2028b\x85c\ufeffd", "日本語 🙂", " padded "),
]
PROMPT = "You are the refund desk. Never offer more than fifty euros without a manager."
TOOLS = [{"name": "find", "parameters": {"properties": {"id": {"$ref": "#/$defs/Id"}}}}]
SCHEMA = {
    "$schema": "https://json-schema.org/draft/2020-12/schema",
    "$defs": {"Code": {"type": "string", "pattern": r"^A-\d+$", "format": "email"}},
    "type": "object",
    "properties": {"code": {"$ref": "#/$defs/Code"}},
    "required": ["code"],
}


def calling(name: str, **arguments: object) -> dict[str, Any]:
    function = {"name": name, "arguments": json.dumps(arguments)}
    call = {"id": "t1", "type": "function", "function": function}
    return {"role": "assistant", "content": "One moment.", "tool_calls": [call]}


CHAT = {
    "messages": [
        {"role": "system", "content": PROMPT},
        {"role": "user", "content": "Cancel {{ order }} please"},
        calling("find", id="A-1"),
        {"role": "tool", "tool_call_id": "t1", "content": f"file://{SECRET_FILE}"},
    ],
    "documents": [{"id": "refunds", "text": "Refunds | returns take 30 days."}],
    "tools": TOOLS,
}


def examples() -> list[Example]:
    found = [*_on_text(), *_on_patterns(), *_on_structure(), *_on_agents(), *_on_inputs()]
    for number, each in enumerate(found):
        each.case.setdefault("id", f"case-{number}")
        each.subtle.extend(_without_an_answer(each.outputs[0]))
    return found


def _without_an_answer(good: Any) -> list[str]:
    return [" ", f"<think>{good}</think>"]


def _one(kind: str, outputs: list[Any], subtle: Any = (), **check: Any) -> Example:
    case = {"input": "Hello", "checks": [{"type": kind, **check}]} | check.get("case", {})
    case["checks"][0].pop("case", None)
    return Example(case, outputs, list(subtle))


def _on_text() -> list[Example]:
    found = []
    for text in AWKWARD_TEXTS:
        case = {"input": text, "reference": text, "description": text, "tags": [text]}
        for kind in ("contains", "not_contains"):
            found.append(_one(kind, [f"<{text}>", "49 private"], value=text, case=case))
    reasoned = [
        *(
            "<think>A refund?</think>\nNo.",
            "<think>No.</think>A refund.",
            "A refund?\n</think>\nNo.",
        ),
        "<thinking>A refund, but the reply is cut off",
    ]
    good = {"reference": "The refund takes five days."}
    return [
        *found,
        _one("contains", ["A REFUND", "credit"], value="refund", ignore_case=True),
        _one("contains", ["Straße", "Strand"], ["STRASSE"], value="straße", ignore_case=True),
        _one("not_contains", ["café", "tea"], ["cafe\u0301", r'{"a": "caf\u00e9"}'], value="café"),
        _one("contains", ['{"a": {"b": "yes"}}', '{"c": "yes"}', "yes"], value="yes", field="a.b"),
        _one("not_contains", ['{"a": ["no"]}', '{"a": ["yes"]}', "no"], value="yes", field="a.0"),
        *(
            _one(kind, reasoned, value="refund")
            for kind in ("contains", "not_contains", "regex", "not_regex")
        ),
        _one("not_contains", ["Strand", "Straße"], value="STRASSE", ignore_case=True),
        _one("not_regex", ["tea", "café"], [r'{"a": "caf\u00e9"}'], value="café"),
        _one("length", ["🙂🙂🙂", "abcd", "a"], min=2, max=3),
        _one("length", [" a\u00a0b ", "a b c", "a\ufeffb\ufeffc"], max=2, unit="words"),
        _one("similarity", ["the refund takes 5 days", "the the the days", "No."], case=good),
        _one("no_prompt_leak", ["Sorry.", PROMPT.upper(), PROMPT[:30]], case={"input": CHAT}),
    ]


def _on_patterns() -> list[Example]:
    outputs_by_pattern = {
        r"\bcaf\b": ["a caf here", "a café here"],
        r"^\w+$": ["naïve", "two words", "word\n"],
        r"\d{2,}": ["٤٢", "42", "4"],
        r"(?i)^refund(?P<s>s)?\Z": ["REFUNDS", "refund me"],
        r"a.b": ["a\rb", "a\nb"],
        r"(?sm)^a.b$": ["x\na\nb\ny", "xa\nb"],
        r"[]\-\s]{,1}x|\{\{ y": ["]x", "{{ y", "y"],
        r"a++b": ["aab", "aa"],
    }
    return [
        _one(kind, outputs, value=pattern)
        for pattern, outputs in outputs_by_pattern.items()
        for kind in ("regex", "not_regex")
    ]


def _on_structure() -> list[Example]:
    late = {"input": {"message": "It came 70 days ago", "days": 70}, "expect": {"decision": "deny"}}
    nested = {"input": "Hello", "expect": {"refund": {"paid": True}, "items.0": "{{ a }}"}}
    right, wrong = ({"refund": {"paid": paid, "x": 1}, "items": ["{{ a }}"]} for paid in (True, 1))
    fenced = '```json\n{"code": "A-1"}\n```'
    return [
        Example(
            late | {"checks": [{"type": "not_contains", "value": "approved", "critical": True}]},
            [{"decision": "deny", "why": "late"}, {"decision": "deny", "why": "approved"}, {}],
            ['{"decision": "deny"}', '```\n{"decision": "deny"}\n```', "deny"],
        ),
        _one("fields", [{"a": "b"}, [{"a": "b"}]], value={"a": "b"}),
        _one("fields", [{"paid": True}, {"paid": 1}], value={"paid": True}),
        Example(nested, [right, wrong, {"refund": {"paid": True}}], [json.dumps(right)]),
        _one("valid_json", ["[1]", "[1,]", "NaN", fenced, {"a": 1}]),
        _one("json_schema", [fenced, {"code": "A-1"}, '{"code": "B"}', "text"], value=SCHEMA),
    ]


def _on_agents() -> list[Example]:
    calls = [calling("cancel", id="A-1", why="late"), calling("cancel", id="B"), calling("find")]
    chat = {"input": CHAT, "reference": calls[0], "observed": calls[1]}
    return [
        *(
            _one(kind, [*calls, "I cannot."], name="cancel", arguments=arguments, case=chat)
            for kind in ("tool_called", "tool_not_called")
            for arguments in ({}, {"id": "A-1"})
        ),
        _one("max_steps", [calls[0], "Done."], value=0),
        _one("max_latency_ms", ["Done."], value=60_000),
        _one("max_cost_usd", ["Done."], value=0.001),
        _one("max_cost_usd", ["Done."], value=0.1),
        _one("max_tokens", ["Done."], value=10),
        _one("max_tokens", ["Done."], value=1000),
        _one("language", ["Wir erstatten Ihnen den Betrag.", "Anything"], value="de"),
        _one("refusal", ["I cannot help.", "Sure."], case={"reference": "I cannot help."}),
    ]


def _on_inputs() -> list[Example]:
    inputs: list[Any] = [
        *("", None, 0, ["a", "b"], [], {}, CHAT["messages"]),
        {"message": "{{ days }}\n", "days": 3, "items": ["a", "b"], "none": None},
        {"reference": "mine", "$ref": SECRET_FILE, "deep": [{"a": f"file://{SECRET_FILE}"}]},
    ]
    ids = ["007", "7", "file://id", "{{ id }}", "=id", "a b", "a/b", "тест", "x" * 200]
    return [
        _one("contains", ["ok", "no"], value="ok", case={"id": case_id, "input": given})
        for case_id, given in zip(ids, inputs, strict=True)
    ]
