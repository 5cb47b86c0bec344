"""The parts of the AI SDK's, Mastra's, Gemini's and Bedrock's messages."""

import json

import pytest

from tests.logs.support import jsonl, only, said, user

QUESTION = "Where are orders 7 and 8?"
LOOKED_UP = [
    ("user", QUESTION),
    ("assistant", "Let me look."),
    ("tool", '{"status": "shipped"}'),
    ("tool", "Error: no such order"),
    ("assistant", "Seven has shipped."),
]
STEP = {"type": "step-start"}
THOUGHT = {"type": "reasoning", "text": "Look both up."}


def text(words):
    return {"type": "text", "text": words}


def about(order, kind, **fields):
    return {"type": kind, "toolCallId": f"c{order}", "toolName": "lookup", **fields}


def invocation(order, **fields):
    call = about(order, None, state="result", args={"order": order}, **fields)
    return {"type": "tool-invocation", "toolInvocation": call}


CALLS = [about(order, "tool-call", input={"order": order}) for order in (7, 8)]
MODEL_MESSAGES = [
    {"role": "assistant", "content": [THOUGHT, text("Let me look."), *CALLS]},
    {
        "role": "tool",
        "content": [
            about(7, "tool-result", output={"type": "json", "value": {"status": "shipped"}}),
            about(8, "tool-result", output={"type": "error-text", "value": "no such order"}),
        ],
    },
    {"role": "assistant", "content": [text("Seven has shipped.")]},
]
UI_PARTS = [
    STEP,
    THOUGHT,
    text("Let me look."),
    {
        "type": "tool-lookup",
        "toolCallId": "c7",
        "state": "output-available",
        "input": {"order": 7},
        "output": {"status": "shipped"},
    },
    about(8, "dynamic-tool", state="output-error", input={"order": 8}, errorText="no such order"),
    STEP,
    {"type": "source-url", "sourceId": "s", "url": "https://example.com"},
    {"type": "data-progress", "data": {"done": True}},
    text("Seven has shipped."),
]
OLDER_PARTS = [
    {"type": "reasoning", "reasoning": "", "details": [text("Look both up.")]},
    text("Let me look."),
    invocation(7, result={"status": "shipped"}),
    invocation(8, result="no such order", isError=True),
    text("Seven has shipped."),
]
STORED = {"format": 2, "parts": OLDER_PARTS, "content": "Seven has shipped."}
STEPS = [
    {
        "finishReason": "tool-calls",
        "content": [
            *MODEL_MESSAGES[0]["content"],
            about(7, "tool-result", output={"status": "shipped"}),
            about(8, "tool-error", error={"message": "no such order"}),
        ],
    },
    {"finishReason": "stop", "text": "Seven has shipped."},
]


def read(*messages):
    return only(jsonl({"messages": [user(QUESTION), *messages]}))


def assert_looked_up(conversation):
    _, asking, *results, _ = conversation.messages
    assert said(conversation) == LOOKED_UP
    assert asking.reasoning == "Look both up."
    assert [(c.id, c.function.name, c.function.arguments) for c in asking.tool_calls] == [
        ("c7", "lookup", '{"order": 7}'),
        ("c8", "lookup", '{"order": 8}'),
    ]
    assert [each.tool_call_id for each in results] == ["c7", "c8"]


@pytest.mark.parametrize(
    "messages",
    [
        MODEL_MESSAGES,
        [{"role": "assistant", "parts": UI_PARTS}],
        [{"role": "assistant", "parts": [part for part in UI_PARTS if part != STEP]}],
        [{"role": "assistant", "content": "Seven has shipped.", "parts": OLDER_PARTS}],
        [{"role": "assistant", "content": STORED}],
        [{"id": "m2", "role": "assistant", "content": json.dumps(STORED)}],
    ],
)
def test_every_shape_of_one_turn_reads_the_same(messages):
    assert_looked_up(read(*messages))


@pytest.mark.parametrize(
    "result",
    [
        {"steps": STEPS},
        {"text": "x", "finishReason": "stop", "response": {"messages": MODEL_MESSAGES}},
        {"steps": STEPS, "response": {"messages": MODEL_MESSAGES[-1:]}},
    ],
)
def test_a_result_is_read_with_all_its_steps(result):
    assert_looked_up(only(jsonl({"input": QUESTION, "output": result})))


def test_a_generated_object_is_the_reply():
    result = {"object": {"late": False}, "finishReason": "stop", "usage": {}}
    assert said(only(jsonl({"input": "Late?", "output": result})))[1][1] == '{"late": false}'


def test_calls_from_before_parts_come_before_the_text():
    calls = [invocation(n, result=[], step=n)["toolInvocation"] for n in (7, 8)]
    found = read({"role": "assistant", "content": "None.", "toolInvocations": calls})
    assert said(found)[1:] == [("assistant", ""), ("tool", "[]")] * 2 + [("assistant", "None.")]


@pytest.mark.parametrize(
    ("output", "shown"),
    [
        ({"type": "text", "value": "Fog"}, "Fog"),
        ({"type": "json", "value": []}, "[]"),
        ({"type": "error-json", "value": {"code": 4}}, 'Error: {"code": 4}'),
        ({"type": "execution-denied", "reason": "No."}, "Error: The call was denied. No."),
        ({"type": "content", "value": [text("Map"), {"type": "image-data"}]}, "Map\n[image]"),
    ],
)
def test_each_kind_of_tool_output_is_shown(output, shown):
    result = {"role": "tool", "content": [about(7, "tool-result", output=output)]}
    assert said(read(MODEL_MESSAGES[0], result))[-1] == ("tool", shown)


def test_a_call_that_awaits_approval_has_no_result():
    waiting = about(7, "tool-refund", state="approval-requested", approval={"id": "a"})
    reply = read({"role": "assistant", "parts": [waiting]}).messages[-1]
    assert (reply.role, len(reply.tool_calls)) == ("assistant", 1)


def test_attachments_steering_and_data_alone_are_shown():
    steering = {"type": "steering-message", "parts": [text("Only 7.")]}
    found = read(
        user("This one") | {"experimental_attachments": [{"contentType": "image/png"}]},
        {"role": "assistant", "parts": [text("Both?"), steering, text("Fine.")]},
        {"role": "assistant", "parts": [STEP, {"type": "data-card", "data": {"eta": 2}}]},
    )
    assert [words for _, words in said(found)[1:]] == [
        "This one\n[image]",
        "Both?",
        "Only 7.",
        "Fine.",
        '{"eta": 2}',
    ]


def test_data_that_only_resembles_a_part_is_kept():
    rows = [{"type": "source", "name": "Wiki"}, {"type": "custom", "name": "Lamp"}]
    assert said(read({"role": "assistant", "content": rows}))[1][1] == json.dumps(rows)


def test_geminis_results_find_their_calls_by_name():
    calls = [{"functionCall": {"name": name}, "thoughtSignature": "eA=="} for name in "ab"]
    results = [{"functionResponse": {"name": name, "response": {"is": name}}} for name in "ba"]
    found = read({"role": "model", "parts": calls}, {"parts": results})
    names = {call.id: call.function.name for call in found.messages[1].tool_calls}
    assert [names[each.tool_call_id] for each in found.messages[2:]] == ["b", "a"]


def test_geminis_code_and_media_parts_are_read():
    clip = {"fileData": {"mimeType": "video/mp4"}, "videoMetadata": {"fps": 1}}
    parts = [
        {"executableCode": {"language": "PYTHON", "code": "1/0"}},
        {"codeExecutionResult": {"outcome": "OUTCOME_FAILED", "output": "division by zero"}},
        {"text": "It has no value.", "aFieldToCome": 1},
        {"thoughtSignature": "eA=="},
    ]
    found = read({"parts": [clip]}, {"role": "model", "parts": parts})
    assert said(found)[1:] == [
        ("user", "[video]"),
        ("assistant", ""),
        ("tool", "Error: division by zero"),
        ("assistant", "It has no value."),
    ]
    assert "1/0" in found.messages[2].tool_calls[0].function.arguments


def test_bedrocks_wrapped_texts_are_read():
    asked = [{"guardContent": {"text": {"text": "Is it safe?"}}}, {"cachePoint": {"type": "x"}}]
    cited = [{"citationsContent": {"content": [{"text": "Yes."}], "citations": []}}]
    found = read(user(asked), {"role": "assistant", "content": cited})
    assert said(found)[1:] == [("user", "Is it safe?"), ("assistant", "Yes.")]


def test_a_table_of_messages_holds_their_parts_as_json():
    messages = [
        {"role": "user", "parts": [text(QUESTION)]},
        {"role": "assistant", "parts": UI_PARTS},
    ]
    for listed, key in (
        (messages, "parts"),
        ([user([text(QUESTION)]), *MODEL_MESSAGES], "content"),
    ):
        rows = [each | {"chatId": "c", key: json.dumps(each[key])} for each in listed]
        assert_looked_up(only(jsonl(*rows)))


@pytest.mark.parametrize("key", ["document", "tool_response", "reasoning"])
def test_a_tools_object_with_the_key_of_a_block_is_kept(key):
    returned = {key: {"says": "Shipped"}}
    part = {"functionResponse": {"name": "find", "response": returned}}
    assert said(read({"parts": [part]}))[-1] == ("tool", json.dumps(returned))
