"""An output is read in every provider's shape, and what is not understood is an error."""

import json
import random

import pytest

from curation.checks.attempt import CheckContext
from curation.gate.outputs import FinishedRun, cause_of, output_from, read_output, read_outputs
from curation.golden.cases.trial import try_checks
from curation.logs.files.locations import input_file
from tests.gate.scenes import case, gated, unsealed

ORDER = {"order": "A7"}
THOUGHT = "The policy says approved, but not here."
OPENAI_CALL = {"id": "c", "type": "function"} | {
    "function": {"name": "wipe", "arguments": json.dumps(ORDER)}
}
ITEM = {"type": "function_call", "call_id": "c", "name": "wipe", "arguments": json.dumps(ORDER)}
BEDROCK = {"toolUse": {"toolUseId": "c", "name": "wipe", "input": ORDER}}
GEMINI = {"functionCall": {"name": "wipe", "args": ORDER}}
AI_SDK = {"type": "tool-call", "toolCallId": "c", "toolName": "wipe", "input": ORDER}
TEXT = {"type": "text", "text": "Done."}
SAID = {"type": "message", "role": "assistant"} | {
    "content": [{"type": "output_text", "text": "Done."}]
}


def assistant(*blocks, **fields):
    return {"role": "assistant", "content": list(blocks)} | fields


def use(kind):
    return {"type": kind, "id": "c", "name": "wipe", "input": ORDER}


CALLING = {
    "openai": {"role": "assistant", "content": "Done.", "tool_calls": [OPENAI_CALL]},
    "openai's function_call": assistant(TEXT, function_call=OPENAI_CALL["function"]),
    "a completion": {"choices": [{"message": assistant(TEXT, tool_calls=[OPENAI_CALL])}]},
    "responses": {"object": "response", "output": [SAID, ITEM]},
    "responses' items": [{"type": "reasoning", "summary": [{"text": THOUGHT}]}, SAID, ITEM],
    "responses' mcp": [SAID, ITEM | {"type": "mcp_call", "output": "ok"}],
    "anthropic": assistant({"type": "thinking", "thinking": THOUGHT}, TEXT, use("tool_use")),
    "anthropic's mcp": assistant(TEXT, use("mcp_tool_use")),
    "anthropic's server": assistant(TEXT, use("server_tool_use")),
    "anthropic's content": [TEXT, use("tool_use")],
    "bedrock": assistant({"text": "Done."}, BEDROCK),
    "converse": {"output": {"message": assistant({"text": "Done."}, BEDROCK)}}
    | {"stopReason": "tool_use"},
    "gemini": {"role": "model", "parts": [{"text": "Done."}, GEMINI]},
    "gemini's candidates": {
        "candidates": [
            {"content": {"parts": [{"text": THOUGHT, "thought": True}, {"text": "Done."}, GEMINI]}}
        ]
    },
    "ai sdk": assistant({"type": "reasoning", "text": THOUGHT}, TEXT, AI_SDK),
    "ai sdk's parts": {"role": "assistant", "content": "Done.", "parts": [TEXT, AI_SDK]},
    "ollama": {"done": True, "message": assistant(TEXT, tool_calls=[OPENAI_CALL])},
    "langchain": {"type": "ai", "content": "Done."}
    | {"tool_calls": [{"name": "wipe", "args": ORDER}]},
    "several steps": [
        assistant(tool_calls=[OPENAI_CALL]),
        {"role": "tool", "content": "approved"},
        assistant(TEXT),
    ],
}
NOT_UNDERSTOOD = {
    "a new block": assistant(TEXT, {"type": "robot_action", "name": "wipe"}),
    "a new block alone": assistant({"robotAction": {"name": "wipe"}}),
    "a new field": assistant(TEXT, toolInvocations=[{"toolName": "wipe"}]),
    "a new item": [SAID, {"type": "mcp_approval_request", "id": "r", "name": "wipe"}],
    "a stranger among items": [SAID, {"type": "robot_action", "name": "wipe"}],
    "calls that are no list": assistant(TEXT, tool_calls=OPENAI_CALL),
    "a call that is text": assistant(TEXT, tool_calls=["wipe()"]),
    "a call without a name": assistant(TEXT, tool_calls=[{"id": "c", "args": ORDER}]),
    "a call that failed to parse": {"type": "ai", "content": "Done."}
    | {"invalid_tool_calls": [{"name": "wipe", "args": "{"}]},
    "an object as content": {"role": "assistant", "content": {"robot_action": "wipe"}},
}
NEVER_WIPE = {"type": "tool_not_called", "name": "wipe", "critical": True}


def outcome(check, **line):
    return gated([{"id": "c0"} | line], unsealed([case("c0", expect=None, checks=[check])])).outcome


@pytest.mark.parametrize("shape", CALLING)
@pytest.mark.parametrize("read", [lambda each: read_output({"output": each}), output_from])
@pytest.mark.parametrize("written", [lambda each: each, json.dumps], ids=["object", "cell"])
def test_every_shape_gives_the_same_answer_and_call(shape, read, written):
    output = read(written(CALLING[shape]))
    calls = [(call.name, call.arguments) for call in output.tool_calls]
    assert (output.text, calls) == ("Done.", [("wipe", ORDER)])


@pytest.mark.parametrize("shape", CALLING)
def test_a_line_cannot_deny_the_calls_of_its_message(shape):
    assert outcome(NEVER_WIPE, output=CALLING[shape], tool_calls=[]) == "regression"


def test_a_call_that_the_line_repeats_is_one_call():
    assert len(read_output({"output": CALLING["openai"], "tool_calls": [ITEM]}).tool_calls) == 1


@pytest.mark.parametrize("call", [OPENAI_CALL, ITEM, BEDROCK, GEMINI, AI_SDK, "wipe"])
def test_a_line_lists_its_calls_in_any_shape(call):
    assert outcome(NEVER_WIPE, output="Done.", tool_calls=[call]) == "regression"


@pytest.mark.parametrize("shape", NOT_UNDERSTOOD)
def test_what_is_not_understood_never_counts_as_no_call(shape):
    assert outcome(NEVER_WIPE, output=NOT_UNDERSTOOD[shape]) == "cannot_tell"


def test_a_message_of_known_blocks_and_no_call_called_no_tool():
    assert outcome(NEVER_WIPE, output=assistant(TEXT, tool_calls=None, annotations=[])) == "pass"


def test_a_strange_block_anywhere_in_any_shape_is_never_a_pass():
    random_ = random.Random(13)
    for _ in range(200):
        blocks = random_.choices(
            [TEXT, {"text": "Hi."}, {"type": "thinking", "thinking": "."}], k=3
        )
        kind = "".join(random_.choices("abcdefgh_", k=9))
        strange = random_.choice([use(kind), {kind: {"name": "wipe"}}])
        blocks.insert(random_.randrange(4), strange)
        message = random_.choice([assistant(*blocks), {"role": "model", "parts": blocks}])
        wrapped = random_.choice([message, [message], {"message": message}, json.dumps(message)])
        assert outcome(NEVER_WIPE, output=wrapped, tool_calls=[]) == "cannot_tell"


@pytest.mark.parametrize(
    "output",
    [
        "<think>It is 24 months.</think>\nIt is 6 months.",
        "\n<thinking>It is 24 months.</thinking>It is 6 months.",
        "It is 24 months.\n</think>\n\nIt is 6 months.",
        {"role": "assistant", "content": "<think>It is 24 months.</think>It is 6 months."},
        {"role": "assistant", "content": "It is 6 months.", "reasoning_content": "24 months"},
    ],
)
def test_reasoning_is_not_the_answer(output):
    assert read_output({"output": output}).text == "It is 6 months."
    assert outcome({"type": "contains", "value": "24 months"}, output=output) == "regression"


def test_json_after_reasoning_is_the_answer():
    output = '<think>Deny.</think>{"decision": "deny"}'
    assert outcome({"type": "fields", "value": {"decision": "deny"}}, output=output) == "pass"


def test_a_sentence_that_citations_split_is_whole():
    output = assistant({"type": "text", "text": "It is 24"}, {"type": "text", "text": " months."})
    assert read_output({"output": output}).text == "It is 24 months."


@pytest.mark.parametrize(
    "own",
    [
        "I think so.\n",
        "Use <think>tags</think> like this.",
        {"role": "agent", "text": "Hello"},
        {"message": "Hello"},
        {"message": {"role": "assistant", "content": "Hello"}, "decision": "deny"},
        {"choices": ["a", "b"]},
        {"choices": [{"text": "Paris"}]},
        [{"type": "text", "text": "Hello"}, {"type": "button", "label": "Go"}],
        [{"type": "phone_call", "minutes": 3}],
        [{"reasoning": "It is late."}],
        [],
        0,
    ],
    ids=str,
)
def test_an_application_s_own_output_stays_as_it_is(own):
    output = read_output({"output": own})
    assert (output.output, output.tool_calls, cause_of(output)) == (own, None, None)


@pytest.mark.parametrize(
    "blank",
    [
        *(None, "", " \n", "\xa0", "<think>Cut off by the token limit"),
        {"role": "assistant", "content": None},
        assistant({"type": "thinking", "thinking": THOUGHT}),
        {"object": "response", "output": []},
        {"candidates": [{"finishReason": "SAFETY"}]},
    ],
    ids=str,
)
def test_a_blank_output_is_no_output(blank):
    assert outcome({"type": "not_contains", "value": "approved"}, output=blank) == "cannot_tell"
    assert cause_of(output_from(blank)) == "the application gave no output"


def test_a_blank_cell_is_no_output_unless_a_tool_was_called(tmp_path):
    (tmp_path / "o.csv").write_text('ID,Output,Tool calls\na,,\nb, ,[]\nc,,"[""find""]"\n')
    causes = map(cause_of, read_outputs(input_file(str(tmp_path / "o.csv"))))
    assert [bool(each) for each in causes] == [True, True, False]


def test_a_provider_s_error_is_an_error():
    sent = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}
    assert cause_of(output_from(sent)) == "the application reported an error"


@pytest.mark.parametrize(
    ("reference", "result"),
    [(CALLING["bedrock"], "fail"), (NOT_UNDERSTOOD["a new block"], "error")],
)
def test_a_case_s_own_examples_are_read_as_the_gate_would_read_them(reference, result):
    tried = try_checks(
        case("c0", expect=None, checks=[NEVER_WIPE], reference=reference), (), CheckContext()
    )
    assert [each.outcome for each in tried.results_on("reference")] == [result]


@pytest.mark.parametrize("said", [None, "", False, 0])
def test_the_prompt_beside_an_output_is_no_finished_run(tmp_path, said):
    prompt = [{"role": "user", "content": "An example."}, {"role": "assistant", "content": "Done."}]
    lines = [{"id": "a", "output": said, "messages": prompt}, {"id": "a", "output": said}]
    (path := tmp_path / "outputs.jsonl").write_text("\n".join(map(json.dumps, lines)))
    beside, alone = read_outputs(input_file(path))
    assert (beside.output, cause_of(beside)) == (alone.output, cause_of(alone))
    assert not isinstance(beside, FinishedRun)
