import json
import random

import pytest

from curation.errors import BadInput
from tests.logs.support import (
    assistant,
    call,
    conversations,
    jsonl,
    only,
    results,
    roles,
    said,
    user,
)

T = 1767605400


def completion(reply, id="r", time=T):
    message = reply if isinstance(reply, dict) else assistant(reply)
    usage = {"prompt_tokens": 10, "completion_tokens": 2}
    return {
        "id": id,
        "created": time,
        "model": "m1",
        "usage": usage,
        "choices": [{"message": message, "finish_reason": "stop"}],
    }


def exchange(messages, reply, id="r", time=T, **request):
    return {"request": {"messages": messages, **request}, "response": completion(reply, id, time)}


GREETING = [user("Hello"), assistant("Hi")]


def test_calls_that_extend_one_another_are_one_conversation_in_any_order():
    records = [
        exchange([user("Hello")], assistant("Hi", reasoning="Greet"), "a1", T, user="u1"),
        exchange([user("Hello")], "Hi", "b1", T + 1, user="u2"),
        exchange([*GREETING, user("More")], "Sure", "a2", T + 2, user="u1"),
        exchange(
            [*GREETING, user("More"), assistant("Sure"), user("Bye")], "Bye", "a3", T + 3, user="u1"
        ),
    ]
    for seed in range(5):
        random.Random(seed).shuffle(records)
        files = jsonl(*records[:2], name="one.jsonl"), jsonl(*records[2:], name="two.jsonl")
        long, short = sorted(conversations(*files), key=lambda each: each.id)
        assert (long.id, long.subject, len(long.messages), long.metadata["tokens"]) == (
            "a1",
            "u1",
            6,
            36,
        )
        assert (long.messages[1].reasoning, long.timestamp.timestamp()) == ("Greet", T)
        assert (short.id, said(short)) == ("b1", [("user", "Hello"), ("assistant", "Hi")])


def test_identical_calls_keep_their_true_count():
    greetings = [exchange([user("Hello")], "Hi", f"g{n}", T + n) for n in (0, 1, 5)]
    found = conversations(
        jsonl(*greetings, exchange([*GREETING, user("More")], "Sure", "x", T + 2))
    )
    assert [(each.id, len(each.messages)) for each in found] == [("g0", 2), ("g1", 4), ("g5", 2)]


def test_a_failed_call_is_kept_with_its_error():
    failed = {
        "request": {"messages": [user("Hello")]},
        "latency_ms": 90,
        "response": {"status_code": 429, "body": {"error": {"message": "Slow down"}}},
    }
    found = only(jsonl(failed))
    assert said(found) == [("user", "Hello")]
    assert (found.metadata["error"], found.metadata["latency_ms"]) == ("Slow down", 90)


def test_a_path_reaches_into_a_call():
    record = exchange([user("Hello")], "Hi") | {"customer": "u1", "context": {"ticket": 7}}
    found = only(jsonl(record), mapping={"subject": "customer", "thread": "context.ticket"})
    assert (found.subject, found.thread, "customer" in found.metadata) == ("u1", "7", False)


def test_a_streamed_completion_is_put_together():
    deltas = [
        {"role": "assistant", "content": "One "},
        {
            "content": "moment",
            "tool_calls": [
                {"index": 0, "id": "t1", "function": {"name": "find", "arguments": '{"n"'}}
            ],
        },
        {"tool_calls": [{"index": 0, "function": {"arguments": ": 1}"}}]},
    ]
    chunks = [{"id": "r", "choices": [{"index": 0, "delta": delta}]} for delta in deltas]
    stream = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks) + "data: [DONE]\n"
    for response in (chunks, stream):
        reply = only(jsonl({"request": {"messages": [user("Go")]}, "response": response})).messages[
            -1
        ]
        assert reply.as_json() == assistant("One moment", tool_calls=[call("find", '{"n": 1}')])


def test_responses_are_chained_by_the_previous_id():
    def response(id, output, **request):
        return {
            "request": {"model": "m1", "instructions": "Be brief", **request},
            "response": {"id": id, "object": "response", "output": output},
        }

    thought = {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Look"}]}
    made = {
        "type": "function_call",
        "id": "fc_1",
        "call_id": "t1",
        "name": "find",
        "arguments": "{}",
    }
    result = {"type": "function_call_output", "call_id": "t1", "output": "ok"}
    reply = {
        "type": "message",
        "role": "assistant",
        "content": [{"type": "output_text", "text": "Done"}],
    }
    found = only(
        jsonl(
            response("r2", [reply], input=[result], previous_response_id="r1"),
            response("r1", [thought, made], input="Go"),
        )
    )
    assert said(found) == [
        ("system", "Be brief"),
        ("user", "Go"),
        ("assistant", ""),
        ("tool", "ok"),
        ("assistant", "Done"),
    ]
    assert (found.id, found.messages[2].reasoning, found.messages[2].tool_calls[0].id) == (
        "r1",
        "Look",
        "t1",
    )


def test_anthropics_blocks_system_prompt_and_cached_tokens_are_read():
    request = {
        "system": [{"type": "text", "text": "Be brief"}],
        "metadata": {"user_id": "u1"},
        "tools": [{"name": "find", "input_schema": {"type": "object"}}],
        "messages": [
            user([{"type": "image", "source": {"type": "base64", "data": "AAAA"}}]),
            assistant([{"type": "tool_use", "id": "t1", "name": "find", "input": {}}]),
            user(
                [
                    {
                        "type": "tool_result",
                        "tool_use_id": "t1",
                        "content": "gone",
                        "is_error": True,
                    },
                    {"type": "text", "text": "Well?"},
                ]
            ),
        ],
    }
    usage = {"input_tokens": 5, "cache_read_input_tokens": 100, "output_tokens": 2}
    blocks = [
        {"type": "thinking", "thinking": "Hmm", "signature": "x"},
        {"type": "text", "text": "Sorry"},
    ]
    whole = {
        "type": "message",
        "role": "assistant",
        "content": blocks,
        "stop_reason": "max_tokens",
        "usage": usage,
    }
    events = [
        {"type": "message_start", "message": whole | {"content": [], "stop_reason": None}},
        {"type": "content_block_start", "index": 0, "content_block": blocks[0]},
        {"type": "content_block_start", "index": 1, "content_block": {"type": "text", "text": ""}},
        {
            "type": "content_block_delta",
            "index": 1,
            "delta": {"type": "text_delta", "text": "Sorry"},
        },
        {
            "type": "message_delta",
            "delta": {"stop_reason": "max_tokens"},
            "usage": {"output_tokens": 2},
        },
    ]
    for response in (whole, events):
        found = only(jsonl({"request": request, "response": response}))
        assert [text for _, text in said(found)] == [
            "Be brief",
            "[image]",
            "",
            "Error: gone",
            "Well?",
            "Sorry",
        ]
        assert (found.subject, found.messages[-1].reasoning) == ("u1", "Hmm")
        assert (found.metadata["tokens"], found.metadata["finish_reason"]) == (107, "length")
        assert found.tools[0]["function"] == {"name": "find", "parameters": {"type": "object"}}


def test_litellm_keeps_the_end_user_cost_and_failure_but_not_the_proxys_keys():
    payload = {
        "id": "a",
        "call_type": "acompletion",
        "startTime": T,
        "endTime": T + 1.5,
        "end_user": "u1",
        "session_id": "s1",
        "messages": [user("Hello")],
        "response": completion("Hi"),
        "response_cost": 0.25,
        "metadata": {"user_api_key_hash": "secret", "requester_metadata": {"plan": "pro"}},
    }
    failure = payload | {"id": "b", "status": "failure", "response": {}, "error_str": "Timeout"}
    good, bad = conversations(jsonl(payload, failure))
    assert (good.subject, good.thread, said(good)[-1]) == ("u1", "s1", ("assistant", "Hi"))
    assert [good.metadata[key] for key in ("latency_ms", "cost_usd", "plan")] == [1500, 0.25, "pro"]
    assert "secret" not in str(good.metadata)
    assert (bad.metadata["error"], roles(bad)) == ("Timeout", ["user"])


def batch(name, question, answer):
    request = {
        "custom_id": "request-1",
        "url": "/v1/chat/completions",
        "body": {"messages": [user(question)]},
    }
    result = {
        "custom_id": "request-1",
        "response": {"status_code": 200, "body": completion(answer)},
        "error": None,
    }
    return jsonl(request, name=f"{name}_input.jsonl"), jsonl(result, name=f"{name}_output.jsonl")


def test_batches_that_reuse_their_ids_are_paired_by_file_name():
    monday, tuesday = batch("monday", "One?", "1"), batch("tuesday", "Two?", "2")
    found = conversations(tuesday[1], monday[0], monday[1], tuesday[0])
    assert [[text for _, text in said(each)] for each in found] == [["Two?", "2"], ["One?", "1"]]


def test_an_output_that_fits_two_batches_is_not_guessed():
    with pytest.raises(BadInput, match="one batch at a time"):
        results(batch("a", "One?", "1")[0], batch("b", "Two?", "2")[0], batch("c", "", "2")[1])


def test_a_batchs_failures_are_kept():
    request = {"custom_id": "a", "params": {"messages": [user("Hello")]}}
    found = only(
        jsonl(request, name="in.jsonl"), jsonl({"custom_id": "a", "result": {"type": "expired"}})
    )
    assert (said(found), found.metadata["error"]) == ([("user", "Hello")], "expired")


def test_a_completion_logged_with_its_messages_keeps_the_fields_beside_them():
    found = only(
        jsonl(completion("Hi") | {"messages": [user("Hello")], "user_id": "u1", "plan": "pro"})
    )
    assert said(found) == [("user", "Hello"), ("assistant", "Hi")]
    assert (found.id, found.subject, found.metadata["plan"]) == ("r", "u1", "pro")
