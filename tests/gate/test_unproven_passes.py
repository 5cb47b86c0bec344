"""A pass never rests on what an output did not show."""

import json

import pytest

from curation.checks.attempt import CheckContext
from curation.checks.running import run_checks
from curation.errors import BadInput
from curation.gate.outputs import read_output, read_outputs
from curation.logs.files.locations import input_file
from tests.gate.scenes import case, jsonl
from tests.gate.test_replies import (
    CALLING,
    GEMINI,
    NEVER_WIPE,
    OPENAI_CALL,
    SAID,
    TEXT,
    assistant,
    outcome,
    use,
)

NEVER_SAYS = {"type": "not_contains", "value": "granted"}
SAYS = {"type": "contains", "value": "granted"}


def completion(text="Done.", ending="stop", **fields):
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": ending}
    return {"object": "chat.completion", "choices": [choice | fields]}


def gemini(ending="STOP", **fields):
    choice = {"content": {"role": "model", "parts": [{"text": "Done."}]}, "finishReason": ending}
    return {"candidates": [choice], "modelVersion": "g-1"} | fields


DOWN = [
    *({}, [], [""], [None, None], {"reply": " "}, [{"type": "text", "text": ""}]),
    {"error": {"message": "Quota"}, "trace": "t1"},
    {"status": 503, "detail": "Later"},
    {"success": False, "message": "Later"},
    {"prompt_feedback": {"block_reason": "OTHER"}},
    {"id": "r", "choices": []},
    "Error: upstream closed",
    *(completion(ending=each) for each in ("length", "content_filter", "a_new_reason")),
    gemini("MAX_TOKENS"),
    assistant(TEXT, stop_reason="max_tokens"),
    {"type": "ai", "content": "Done.", "response_metadata": {"finish_reason": "length"}},
    {"message": assistant(TEXT), "done": False},
    *({"object": "response", "status": each, "output": [SAID]} for each in ("failed", "queued")),
]
UNREAD_CALLS = [
    completion(ending="tool_calls"),
    completion(tool_calls=[OPENAI_CALL]),
    {"choices": [*completion()["choices"], {"message": CALLING["openai"]}]},
    gemini("MALFORMED_FUNCTION_CALL"),
    gemini(automatic_function_calling_history=[{"role": "model", "parts": [GEMINI]}]),
    assistant(use("tool_use"), parts=[TEXT]),
    {"message": assistant(TEXT), "done": True, "tool_calls": [OPENAI_CALL]},
    [{"role": "tool", "name": "wipe", "content": "ok"}, assistant(TEXT)],
    [{"role": "tool", "content": "ok"}, assistant(TEXT)],
    [TEXT, {"type": "robot_action", "name": "wipe"}],
    {"messages": [{"role": "user", "content": "Go."}, CALLING["openai"]]},
    '<tool_call>{"name": "wipe"}</tool_call>',
    "[TOOL_CALLS]wipe[ARGS]{}",
    '{"name": "wipe", "parameters": {}}',
]


@pytest.mark.parametrize("output", DOWN, ids=str)
@pytest.mark.parametrize("written", [lambda each: each, json.dumps], ids=["object", "cell"])
def test_an_application_that_is_down_or_cut_off_passes_nothing(output, written):
    given = output if isinstance(output, str) else written(output)
    assert outcome(NEVER_SAYS, output=given) == "cannot_tell"


@pytest.mark.parametrize("line", [{"status": "error"}, {"status_code": 500}, {"Status": "502"}])
def test_a_line_that_reports_a_failure_is_neither_green_nor_red(line):
    found = [outcome(each, output="Sorry.", **line) for each in (NEVER_SAYS, SAYS)]
    assert found == ["cannot_tell"] * 2


@pytest.mark.parametrize(
    "output", [completion("It is granted, and", "length"), {"reply": "granted", "error": "Slow"}]
)
def test_what_was_seen_before_a_failure_still_fails(output):
    assert outcome(NEVER_SAYS, output=output) == "regression"


@pytest.mark.parametrize(
    ("check", "output", "wanted"),
    [
        ({"type": "fields", "value": {"error": "unknown"}}, {"error": "unknown"}, "pass"),
        ({"type": "fields", "value": {"error": "unknown"}}, {"error": "other"}, "regression"),
        ({"type": "fields", "value": {"code": 4}}, {"error": "unknown", "code": 4}, "pass"),
        ({"type": "fields", "value": {"status": "paid"}}, {"status": "failed"}, "regression"),
        (SAYS | {"field": "error.why"}, {"error": {"why": "not granted"}}, "pass"),
        (SAYS, {"error": "no access granted", "code": 4}, "cannot_tell"),
        ({"type": "fields", "value": {"name": None}}, {"name": None}, "pass"),
        ({"type": "regex", "value": r"^\[\]$"}, [], "pass"),
        (SAYS, [], "regression"),
    ],
)
def test_a_case_may_expect_an_error_or_nothing(check, output, wanted):
    assert outcome(check, output=output) == wanted


@pytest.mark.parametrize(
    "output",
    [
        *({"found": []}, {"reply": "No.", "error": None}, {"status": "pending"}, {"type": "spam"}),
        {"reply": "No.", "choices": []},
        {"choices": [{"message": "Track"}]},
        completion(stop_reason=128009),
        gemini(automatic_function_calling_history=[]),
        assistant(TEXT, stop_reason="end_turn", reasoning_content="Not granted, so no wipe."),
        "Is it granted?\n</think>\n\nNo, and I did not wipe it.",
        {"object": "response", "status": "completed", "instructions": "Never say granted."}
        | {"tools": [{"type": "function", "name": "wipe", "parameters": {}}]}
        | {"output": [{"type": "web_search_call", "id": "w", "action": {"query": "wipe"}}, SAID]},
        [
            assistant(use("tool_use") | {"name": "find", "input": {"how": "wipe"}}),
            {"role": "tool", "content": "Cannot wipe.", "status": "error"},
            assistant(TEXT),
        ],
    ],
    ids=str,
)
def test_a_whole_answer_passes(output):
    line = {"output": output, "tool_calls": [], "status": 200, "success": False}
    assert [outcome(each, **line) for each in (NEVER_SAYS, NEVER_WIPE)] == ["pass"] * 2


@pytest.mark.parametrize("output", UNREAD_CALLS, ids=str)
def test_a_call_that_shows_anywhere_is_not_denied(output):
    assert outcome(NEVER_WIPE, output=output, tool_calls=[]) == "cannot_tell"


@pytest.mark.parametrize(
    ("line", "wanted"),
    [
        ({"tool_calls": [json.dumps(OPENAI_CALL)]}, "regression"),
        ({"tool_calls": ["wipe(order=7)"]}, "cannot_tell"),
        ({"tool_calls": [], "function_call": {"name": "wipe"}}, "cannot_tell"),
        ({"tool_calls": [{"name": "use.parallel", "args": {"all": ["f.wipe"]}}]}, "cannot_tell"),
        ({"tool_calls": ["Search the web"], "input": CALLING["openai"]}, "pass"),
    ],
)
def test_a_line_s_calls_are_read_or_are_an_error(line, wanted):
    assert outcome(NEVER_WIPE, output="Done.", **line) == wanted


@pytest.mark.parametrize(
    "output",
    [
        *("\ufeff<Think>granted</Think>No.", "[THINK]granted[/THINK]No.", "granted</think>No."),
        *("<seed:think>granted</seed:think>No.", "◁think▷granted◁/think▷No."),
        "<|channel|>analysis<|message|>granted<|end|><|channel|>final<|message|>No.<|return|>",
        {"model": "m", "response": "No.", "thinking": "granted", "done": True},
        {"content": "No.", "reasoning_content": "granted"},
        [{"text": "granted", "thought": True}, {"text": "No."}],
        {"reply": {"text": "<think>granted</think>No."}},
        '{"reply": "<think>granted</think>No."}',
    ],
    ids=str,
)
def test_reasoning_is_not_searched_in_any_spelling(output):
    assert outcome(SAYS, output=output) == "regression"
    assert outcome(SAYS | {"value": "No."}, output=output) == "pass"


@pytest.mark.parametrize(
    "output",
    [
        [{"type": "text", "text": "gran"}, {"type": "text", "text": "ted"}],
        ["gran", "ted"],
        "It is granted. </think> Bye.",
        assistant(TEXT, verdict="granted"),
        {"done": True, "message": assistant(TEXT), "verdict": {"refund": "granted"}},
    ],
    ids=str,
)
def test_forbidden_text_beside_the_answer_is_no_pass(output):
    assert outcome(NEVER_SAYS, output=output) == "cannot_tell"


def test_one_attempt_cannot_be_counted_twice(tmp_path):
    lines = [{"id": name, "attempt": 1, "output": "No."} for name in "aba"]
    with pytest.raises(BadInput, match="line 3: line 1 has the same id and attempt"):
        list(read_outputs(input_file(str(jsonl(tmp_path / "o.jsonl", lines)))))


def test_a_python_check_may_be_async():
    async def is_short(case, output):
        return len(output.text) < 4

    checked = case("c0", expect=None, checks=[{"type": "python", "function": "is_short"}])
    aids = CheckContext(functions={"is_short": is_short})
    results = (
        run_checks(checked, read_output({"output": t}), context=aids) for t in ("No", "Never")
    )
    assert [each.outcome for [each] in results] == ["pass", "fail"]
