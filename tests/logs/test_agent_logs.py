"""Gemini's and Bedrock's calls, and what the AI SDK, Mastra, ADK and Rasa store."""

import json

import pytest

from tests.logs.support import assistant, conversations, jsonl, only, results, roles, said, user

ASKED = {"role": "user", "parts": [{"text": "Where is 7?"}]}
CALLED = {"role": "model", "parts": [{"functionCall": {"name": "find", "args": {"order": 7}}}]}
FOUND = {"role": "user", "parts": [{"functionResponse": {"name": "find", "response": {"at": 3}}}]}
REPLIED = {"role": "model", "parts": [{"text": "At dock 3."}]}
LOOP = [
    ("user", "Where is 7?"),
    ("assistant", ""),
    ("tool", '{"at": 3}'),
    ("assistant", "At dock 3."),
]
EXCHANGE = [LOOP[0], LOOP[-1]]
USAGE = {"promptTokenCount": 10, "candidatesTokenCount": 3, "thoughtsTokenCount": 2}


def cause_of(*records):
    return results(jsonl(*records))[0].cause


def in_capitals(rows):
    return jsonl(*({key.upper(): value for key, value in row.items()} for row in rows))


def generated(content, **fields):
    candidate = {"content": content, "finishReason": "STOP"}
    return {"candidates": [candidate], "usageMetadata": USAGE, "modelVersion": "g1", **fields}


def test_geminis_tool_loop_is_one_conversation_with_its_facts():
    tools = [{"functionDeclarations": [{"name": "find"}]}]
    found = only(
        jsonl(
            {"request": {"contents": [ASKED, CALLED, FOUND]}, "response": generated(REPLIED)},
            {"request": {"contents": [ASKED], "tools": tools}, "response": generated(CALLED)},
        )
    )
    assert said(found) == LOOP
    assert found.tools[0]["function"]["name"] == "find"
    facts = {"input_tokens": 20, "output_tokens": 10, "tokens": 30, "finish_reason": "stop"}
    assert found.metadata == {"model": "g1", **facts}


def test_a_gemini_call_takes_no_id_or_time_that_would_import_it_again():
    response = generated(REPLIED, responseId="r1", createTime="2026-01-01T00:00:00Z")
    found = only(jsonl({"request": {"contents": [ASKED]}, "response": response}))
    assert (found.id, found.timestamp) == (None, None)


PIECES = [generated({"parts": [{"text": text}]}) for text in ("At ", "dock 3.")]


@pytest.mark.parametrize(
    "record",
    [
        {"request": {"contents": "Where is 7?"}, "response": generated(REPLIED)},
        {"request": {"contents": ["Where is 7?"]}, "response": PIECES},
        {"request": {"contents": [{"parts": ASKED["parts"]}]}, "response": {"text": "At dock 3."}},
        {"full_request": {"contents": [ASKED]}, "full_response": json.dumps(generated(REPLIED))},
        {"contents": [ASKED], **generated(REPLIED)},
        {"contents": [ASKED, REPLIED]},
    ],
)
def test_geminis_spellings_of_one_exchange(record):
    assert said(only(jsonl(record))) == EXCHANGE


def test_the_calls_that_geminis_sdk_ran_itself_are_read():
    response = generated(REPLIED, automatic_function_calling_history=[ASKED, CALLED, FOUND])
    assert said(only(jsonl({"request": {"contents": "Where is 7?"}, "response": response}))) == LOOP


def test_a_blocked_prompt_is_an_error_and_retrieved_passages_are_documents():
    grounded = generated(REPLIED)
    chunks = [{"retrievedContext": {"uri": "d1", "text": "Dock 3"}}, {"web": {"uri": "x"}}]
    grounded["candidates"][0]["groundingMetadata"] = {"groundingChunks": chunks}
    responses = ({"promptFeedback": {"blockReason": "SAFETY"}}, grounded)
    blocked, answered = conversations(
        jsonl(*({"request": {"contents": [ASKED]}, "response": each} for each in responses))
    )
    assert blocked.metadata["error"] == "The prompt was blocked: SAFETY"
    assert [(each.id, each.text) for each in answered.documents] == [("d1", "Dock 3")]


def invocation(request, response, id="r1", **fields):
    return {
        "schemaType": "ModelInvocationLog",
        "timestamp": "2026-10-01T11:50:35Z",
        "requestId": id,
        "modelId": "m1",
        "input": {"inputBodyJson": request, "inputTokenCount": 5, "cacheReadInputTokenCount": 10},
        "output": {"outputBodyJson": response, "outputTokenCount": 4},
        **fields,
    }


def conversed(*content):
    return {"output": {"message": assistant(list(content))}, "stopReason": "end_turn"}


def delta(index, **piece):
    return {"contentBlockDelta": {"contentBlockIndex": index, "delta": piece}}


CONVERSE = {"messages": [user([{"text": "Where is 7?"}])]}
CLAUDES_STREAM = [
    {"type": "message_start", "message": {"role": "assistant", "usage": {}}},
    {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": "At "}},
    {"type": "content_block_delta", "index": 0, "delta": {"text": "dock 3."}},
]


@pytest.mark.parametrize(
    ("sent", "got"),
    [
        (CONVERSE, conversed({"text": "At dock 3."})),
        (CONVERSE, [{"messageStart": {}}, delta(0, text="At "), delta(1, text="dock 3.")]),
        (CONVERSE, {"content": [{"type": "text", "text": "At dock 3."}], "stop_reason": "stop"}),
        (CONVERSE, CLAUDES_STREAM),
        (CONVERSE, {"choices": [{"message": assistant("At dock 3.")}]}),
        ({"inputText": "Where is 7?"}, {"results": [{"outputText": "At dock 3."}]}),
        ({"prompt": "Where is 7?"}, [{"generation": "At "}, {"generation": "dock 3."}]),
        ({"prompt": "Where is 7?"}, {"outputs": [{"text": "At dock 3."}]}),
        ({"prompt": "\n\nHuman: Where is 7?\n\nAssistant:"}, {"completion": "At dock 3."}),
        ({"message": "Where is 7?"}, {"text": "At dock 3."}),
    ],
)
def test_bedrock_logs_any_models_body(sent, got):
    found = only(jsonl(invocation(sent, got, requestMetadata={"user_id": "u1", "team": "a"})))
    assert (said(found), found.id, found.subject) == (EXCHANGE, "r1", "u1")
    assert found.metadata.items() >= {"model": "m1", "tokens": 19, "team": "a"}.items()


def test_bedrocks_streamed_tool_loop_is_one_conversation_even_from_cloudwatch():
    use = {"toolUseId": "t", "name": "find"}
    stream = [
        {"contentBlockStart": {"contentBlockIndex": 0, "start": {"toolUse": use}}},
        *(delta(0, toolUse={"input": piece}) for piece in ('{"order"', ": 7}")),
    ]
    later = [
        *CONVERSE["messages"],
        assistant([{"toolUse": use | {"input": {"order": 7}}}]),
        user([{"toolResult": {"toolUseId": "t", "content": [{"json": {"at": 3}}]}}]),
    ]
    calls = [
        invocation(CONVERSE, stream),
        invocation({"messages": later}, conversed({"text": "At dock 3."}), "r2"),
    ]
    events = [{"timestamp": 1, "message": json.dumps(each)} for each in calls]
    for log in (jsonl(*calls), jsonl({"events": events})):
        found = only(log)
        assert (said(found), found.id, found.metadata["tokens"]) == (LOOP, "r1", 38)


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        (invocation(None, None, input={"inputBodyS3Path": "s3://b/k"}), "stored its body apart"),
        (invocation(None, None), "logged without its text"),
        (invocation({"inputText": "a"}, None), "holds no reply"),
        (invocation({"inputText": "a"}, {"embedding": [0.1]}), "does not know"),
    ],
)
def test_a_bedrock_record_without_a_conversation_says_why(record, cause):
    assert cause in cause_of(record, invocation(CONVERSE, conversed({"text": "Hi"})))


def test_a_failed_bedrock_call_is_kept_as_an_error():
    found = only(jsonl(invocation(CONVERSE, None, errorCode="ThrottlingException")))
    assert (roles(found), found.metadata["error"]) == (["user"], "ThrottlingException")


RESULT = {
    "text": "At dock 3.",
    "finishReason": "length",
    "usage": {"inputTokens": 1, "outputTokens": 1},
    "totalUsage": {"inputTokens": 8, "outputTokens": 2},
    "request": {"body": json.dumps({"messages": [user("Where is 7?")]})},
    "response": {"id": "x", "modelId": "m1"},
}


@pytest.mark.parametrize(
    "record",
    [
        RESULT,
        {"prompt": "Where is 7?", **RESULT},
        {"messages": [user("Where is 7?")], "result": RESULT},
        {"question": "Where is 7?", "output": json.dumps(RESULT)},
    ],
)
def test_an_ai_sdk_result_gives_its_reply_and_its_facts(record):
    found = only(jsonl(record))
    assert said(found) == EXCHANGE
    facts = {"input_tokens": 8, "output_tokens": 2, "tokens": 10, "finish_reason": "length"}
    assert found.metadata == {"model": "m1", **facts}


def stored(thread, second, role, text):
    return {
        "id": f"{thread}{second}",
        "threadId": thread,
        "resourceId": "u1",
        "role": role,
        "type": "v2",
        "createdAt": f"2026-01-01T00:00:0{second}Z",
        "content": {"format": 2, "parts": [{"type": "text", "text": text}]},
    }


def test_mastras_messages_are_joined_by_thread():
    messages = [
        stored("a", 2, "assistant", "At dock 3."),
        stored("b", 1, "signal", "Hello") | {"type": "user"},
        stored("a", 1, "user", "Where is 7?"),
    ]
    rows = [each | {"content": json.dumps(each["content"])} for each in messages]
    for log in (jsonl(*rows), in_capitals(rows), jsonl({"messages": messages})):
        first, second = conversations(log)
        assert (said(first), said(second)) == (EXCHANGE, [("user", "Hello")])
        assert (first.id, first.subject, first.metadata) == ("a", "u1", {})


def event(second, author, content, turn="e1", **fields):
    about = {"invocationId": turn, "timestamp": 1767225600 + second}
    return {"author": author, "content": content, **about, **fields}


EVENTS = [
    event(0, "user", ASKED),
    event(1, "shop", CALLED, usageMetadata=USAGE),
    event(2, "shop", FOUND),
    event(3, "shop", {"parts": [{"text": "At"}]}, partial=True, usageMetadata=USAGE),
    event(4, "shop", REPLIED, usageMetadata=USAGE, modelVersion="g1"),
    event(5, "shop", None, actions={"stateDelta": {"seen": 1}}),
]


def session(events):
    return {"id": "s1", "appName": "app", "userId": "u1", "events": events}


def test_an_adk_session_reads_the_same_as_the_rows_of_its_events():
    about = {"session_id": "s1", "user_id": "u1", "app_name": "app"}
    rows = [about | {"event_data": json.dumps(each)} for each in reversed(EVENTS)]
    for log in (jsonl(session(EVENTS)), jsonl(*rows), in_capitals(rows)):
        found = only(log)
        assert (said(found), found.id, found.subject) == (LOOP, "s1", "u1")
        assert (found.metadata["model"], found.metadata["tokens"]) == ("g1", 30)


def test_adk_names_several_agents_and_leaves_out_what_was_rewound():
    events = [
        *EVENTS,
        event(6, "user", ASKED, "e2"),
        event(7, "user", None, "e3", actions={"rewindBeforeInvocationId": "e2"}),
        event(8, "billing", REPLIED, "e4"),
        event(9, "billing", None, "e4", errorCode="SAFETY"),
    ]
    found = only(jsonl(session(events)))
    assert [(each.role, each.name) for each in found.messages[3:]] == [
        ("assistant", "shop"),
        ("assistant", "billing"),
    ]
    assert found.metadata["error"] == "SAFETY"


def test_an_adk_eval_set_has_a_conversation_for_each_case():
    between = {
        "tool_uses": [CALLED["parts"][0]["functionCall"]],
        "tool_responses": [FOUND["parts"][0]["functionResponse"]],
    }
    turn = {"user_content": ASKED, "final_response": REPLIED, "intermediate_data": between}
    cases = [{"eval_id": name, "conversation": [turn]} for name in "ab"]
    found = conversations(jsonl({"eval_set_id": "s", "eval_cases": cases}))
    assert [(each.id, said(each)) for each in found] == [("a", LOOP), ("b", LOOP)]


RASA = [
    {"event": "action", "name": "action_session_start"},
    {"event": "session_started"},
    {"event": "user", "text": "Renew it", "parse_data": {"intent": {"name": "renew"}}},
    {"event": "slot", "name": "book", "value": "b1"},
    {"event": "bot", "text": "Sure?", "data": {"buttons": [{"title": "Yes"}], "image": None}},
    {"event": "session_started"},
    {"event": "user", "text": "Map"},
    {"event": "bot", "text": None, "data": {"image": "https://example.com/map.png"}},
]


def test_a_rasa_tracker_and_its_single_events_give_a_conversation_for_each_session():
    events = [each | {"timestamp": 1767225600 + second} for second, each in enumerate(RASA)]
    sender = {"sender_id": "+4915112345678"}
    rows = [sender | {"type_name": each["event"], "data": json.dumps(each)} for each in events]
    published = [sender | each for each in reversed(events)]
    for log in (jsonl(sender | {"events": events}), in_capitals(rows), jsonl(*published)):
        first, second = sorted(conversations(log), key=lambda each: each.timestamp)
        assert said(first) == [("user", "Renew it"), ("assistant", "Sure?\n[Yes]")]
        assert said(second) == [("user", "Map"), ("assistant", "[image]")]
        assert (first.id, first.subject) == (None, sender["sender_id"])
        assert first.metadata == {"intent": "renew"}


def test_a_tracker_without_the_bots_words_is_rejected():
    unsaid = [RASA[2], {"event": "action", "name": "utter_done"}]
    trackers = [{"sender_id": "a", "events": each} for each in (unsaid, RASA)]
    assert "but not their text" in cause_of(*trackers)


def test_a_chat_with_events_beside_its_messages_is_no_rasa_tracker():
    events = [{"event": "action", "name": "opened_widget"}]
    record = {"conversation_id": "a", "messages": [user("Hi"), assistant("Yes?")], "events": events}
    assert said(only(jsonl(record))) == [("user", "Hi"), ("assistant", "Yes?")]
