"""promptfoo's assertions, run on responses in the shapes that its providers give them."""

import json

import pytest

from tests.exports.releases import exported, in_node, passes_the_gate
from tests.gate.test_replies import CALLING, NOT_UNDERSTOOD

CHAT, CLAUDE = "OpenAiChatCompletionProvider", "AnthropicMessagesProvider"
CALLED, NOT_CALLED = ({"type": kind, "name": "wipe"} for kind in ("tool_called", "tool_not_called"))
SAYS, NEVER_SAYS = ({"type": kind, "value": "approved"} for kind in ("contains", "not_contains"))
ONE_ORDER = {"arguments": {"order": "A7"}}
CHECKS = [CALLED, NOT_CALLED, CALLED | ONE_ORDER, NOT_CALLED | ONE_ORDER, SAYS, NEVER_SAYS]
SCHEMA = {"type": "json_schema", "value": {"required": ["decision"]}}
LATENCY = {"type": "max_latency_ms", "value": 900}
USE = json.dumps({"type": "tool_use", "id": "c", "name": "wipe", "input": {"why": "approved"}})
THINKING = "Thinking: Is it approved?\n\nIt is not.\nSignature: c2ln\n\n"
OWN_TOOLS = {"tools": [{"name": "wipe"}]}
RUN = """
const { scripts, response, provider: { kind, ...own } } = given;
const context = {
  providerResponse: response, metadata: response.metadata,
  provider: { constructor: { name: kind }, ...own },
};
const run = body => new Function('output', 'context', body)(response.output, context);
console.log(JSON.stringify(scripts.map(run)));
"""


def verdicts(checks, response, kind="Custom", **provider):
    """For each check: True, False, or None where its script cannot tell."""
    (test,), _ = exported("promptfoo", {"checks": checks})
    scripts = [each["value"] for each in test["assert"] if each["type"] == "javascript"]
    given = {"scripts": scripts, "response": response, "provider": {"kind": kind} | provider}
    return [
        each["pass"] or (None if each["reason"].startswith("Cannot tell") else False)
        for each in in_node(RUN, given)
    ]


@pytest.mark.parametrize("shape", CALLING)
def test_calls_and_reasoning_are_read_in_every_shape_that_the_gate_reads(shape):
    wanted = [True, False, True, False, False, True]
    assert [passes_the_gate(check, CALLING[shape]) for check in CHECKS] == wanted
    assert verdicts(CHECKS, {"output": CALLING[shape]}) == wanted
    denying = {"output": json.dumps(CALLING[shape]), "metadata": {"tool_calls": []}}
    assert verdicts(CHECKS, denying) == wanted


@pytest.mark.parametrize("shape", NOT_UNDERSTOOD)
def test_what_is_not_understood_never_counts_as_no_call(shape):
    assert verdicts([NOT_CALLED], {"output": NOT_UNDERSTOOD[shape]}) == [None]


@pytest.mark.parametrize("shape", ["responses' items", "gemini's candidates"])
def test_the_raw_response_is_read_in_place_of_the_text_that_promptfoo_makes_of_it(shape):
    raw = CALLING[shape] if shape.startswith("gemini") else {"output": CALLING[shape]}
    response = {"output": "Reasoning: The policy says approved, but not here.\nDone.", "raw": raw}
    assert verdicts([CALLED, NOT_CALLED, SAYS, NEVER_SAYS], response) == [True, False, False, True]
    assert verdicts([CALLED, SAYS], response, transform="output.trim()") == [True, None]


def test_a_transform_of_a_plain_answer_is_what_is_checked():
    raw = {"candidates": [{"content": {"parts": [{"text": '{"a": "No", "b": "approved"}'}]}}]}
    assert verdicts([SAYS], {"output": "No", "raw": raw}, transform="JSON.parse(output).a") == [
        False
    ]


@pytest.mark.parametrize(
    "blank",
    ["", " \n", "\u200b", "<think>Cut off", {"role": "assistant", "content": None}],
    ids=str,
)
def test_a_blank_output_passes_no_check(blank):
    ceilings = [{"type": kind, "value": 5} for kind in ("max_steps", "max_tokens", "max_cost_usd")]
    checks = [NEVER_SAYS, NOT_CALLED, {"type": "length", "max": 50}, SCHEMA, LATENCY, *ceilings]
    response = {"output": '{"decision": 1}', "cost": 1, "tokenUsage": {"total": 1}}
    response["finishReason"] = "stop"
    assert verdicts(checks, response, CHAT) == [True] * len(checks)
    assert verdicts(checks, response | {"output": blank}, CHAT) == [None] * len(checks)


@pytest.mark.parametrize(
    ("kind", "stopped", "config", "wanted"),
    [
        ("Custom", None, {}, None),
        ("Custom", "stop", {}, None),
        (CHAT, "stop", {}, True),
        # The provider drops the calls of a message that has `reasoning`.
        (CHAT, "tool_calls", {}, None),
        (CHAT, "stop", {"functionToolCallbacks": {"wipe": "() => 'Done.'"}}, None),
        (CLAUDE, "stop", OWN_TOOLS, True),
        (CLAUDE, "stop", {}, None),
        (CLAUDE, "stop", {"tools": [{"type": "wipe_20260101", "name": "wipe"}]}, None),
        (CLAUDE, "stop", OWN_TOOLS | {"extra_body": {"mcp_servers": [{"name": "crm"}]}}, None),
    ],
)
def test_text_shows_that_no_tool_was_called_only_if_a_call_would_show(
    kind, stopped, config, wanted
):
    response = {"output": "Done.", "finishReason": stopped}
    checks = [NOT_CALLED, {"type": "max_steps", "value": 0}]
    assert verdicts(checks, response, kind, config=config) == [wanted, wanted]


def test_a_provider_can_report_its_calls():
    for listed, wanted in (([], True), (["wipe"], False), ([{"name": "find"}], True)):
        response = {"output": "Done.", "metadata": {"tool_calls": listed}}
        assert verdicts([NOT_CALLED], response) == [wanted]


def test_arguments_that_cannot_be_read_do_not_clear_a_call():
    output = [{"function": {"name": "wipe", "arguments": '{"order": "A7"'}}]
    assert verdicts([NOT_CALLED | ONE_ORDER], {"output": output}) == [None]


def test_anthropic_s_paragraphs_are_taken_apart():
    response = {"output": f"{THINKING}One moment.\n\n{USE}", "finishReason": "tool_calls"}
    checks = [CALLED, SAYS, {"type": "regex", "value": r"^One moment\.$"}]
    assert verdicts(checks, response, CLAUDE) == [True, False, True]


def test_reasoning_that_runs_into_the_answer_is_not_searched():
    response = {"output": "Thinking: Hm.\n\nIs it approved?\n\nNo.", "finishReason": "stop"}
    assert verdicts([SAYS, NEVER_SAYS], response, CHAT) == [None, None]


def test_a_schema_is_not_met_by_the_reasoning():
    parts = [{"text": '{"decision": "deny"}', "thought": True}, {"text": " "}]
    raw = {"candidates": [{"content": {"parts": parts}}]}
    assert verdicts([SCHEMA], {"output": '{"decision": "deny"} ', "raw": raw}) == [None]


def test_an_amount_that_was_not_measured_is_under_no_ceiling():
    checks = [LATENCY, {"type": "max_cost_usd", "value": 1}]
    assert verdicts(checks, {"output": "Done.", "cached": True, "cost": 0}) == [None, None]
    assert verdicts(checks, {"output": "Done.", "cost": None}) == [True, None]
    kept = {"output": "Done.", "cached": True, "cost": 2, "latencyMs": 5}
    assert verdicts(checks, kept) == [True, False]


@pytest.mark.parametrize(
    "response",
    [
        *({"output": each} for each in ("{}", [""], {"error": "Quota", "code": 429})),
        {"output": "It is appr", "finishReason": "length"},
        {"output": "It is", "raw": {"object": "response", "status": "incomplete", "output": []}},
        {"output": {"role": "assistant", "content": "It is", "stop_reason": "max_tokens"}},
    ],
    ids=str,
)
def test_an_error_or_a_reply_that_was_cut_off_clears_nothing(response):
    assert verdicts([NEVER_SAYS], response) == [None]


@pytest.mark.parametrize(
    "reasoning",
    [
        *("[THINK]approved[/THINK]", "<Think>approved</Think>", "approved</think>"),
        "<|channel|>analysis<|message|>approved<|end|><|channel|>final<|message|>",
    ],
)
def test_reasoning_is_passed_over_in_the_gate_s_spellings(reasoning):
    checks = [SAYS, {"type": "regex", "value": r"^No\.$"}]
    assert verdicts(checks, {"output": f"{reasoning}No."}) == [False, True]
