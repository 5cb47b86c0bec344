"""A small log in each format. A new format adds one, and `test_accounting.py` then varies it."""

import json

from tests.logs.support import assistant, call, user

QUESTION, ANSWER = "Where is the lamp that I ordered?", "Your lamp will ship this afternoon."
LATER, FAREWELL = "Thank you for the quick answer.", "You are welcome, and have a good day."
TIME = "2026-01-05T09:30:00Z"

ASKED, TURNS = [user(QUESTION)], [user(QUESTION), assistant(ANSWER)]
WITH_A_TOOL = [
    user([{"type": "text", "text": QUESTION}]),
    assistant(None, tool_calls=[call(arguments='{"item": "the lamp with a green shade"}')]),
    {"role": "tool", "tool_call_id": "t1", "content": '{"status": "It is packed and waiting."}'},
    assistant(ANSWER),
]


def completion(text=ANSWER):
    choice = {"index": 0, "message": assistant(text), "finish_reason": "stop"}
    return {"model": "m1", "choices": [choice], "usage": {"prompt_tokens": 9}}


def response(id, text):
    content = [{"type": "output_text", "text": text}]
    return {"id": id, "object": "response", "output": [{"type": "message"} | assistant(content)]}


def otlp_span(trace, **attributes):
    listed = [{"key": key, "value": {"stringValue": each}} for key, each in attributes.items()]
    ids = {"traceId": trace * 32, "spanId": trace * 16}
    return ids | {"name": "call", "startTimeUnixNano": "1767605400000000000", "attributes": listed}


def model_span(trace, question, answer):
    attributes = {
        "openinference.span.kind": "LLM",
        "input.value": json.dumps({"messages": [user(question)]}),
        "output.value": json.dumps(completion(answer)),
    }
    return otlp_span(trace, **attributes)


def otlp(*spans):
    return {"resourceSpans": [{"resource": {}, "scopeSpans": [{"spans": list(spans)}]}]}


def langsmith_run(id, kind, **fields):
    said = {"inputs": {"messages": ASKED}, "outputs": completion()}
    return {"id": id, "trace_id": "r1", "run_type": kind, "start_time": TIME, **said, **fields}


def promptfoo_result(question, answer):
    graded = {"success": True, "gradingResult": {"reason": "All of the assertions passed."}}
    return {"prompt": {"raw": question}, "response": {"output": answer}, **graded}


def in_parts(role, text):
    return {"role": role, "parts": [{"text": text}]}


def chatgpt_node(role, text, parent):
    content = {"content_type": "text", "parts": [text]}
    return {"parent": parent, "message": {"author": {"role": role}, "content": content}}


def rasa_session(question, answer):
    said = [{"event": "user", "text": question}, {"event": "bot", "text": answer}]
    return [{"event": "session_started"}, *said]


def mastra_message(thread, role, text):
    content = {"format": 2, "parts": [{"type": "text", "text": text}]}
    return {"threadId": thread, "role": role, "content": content}


MLFLOW_SPAN = {
    "trace_id": "t1",
    "span_id": "s1",
    "name": "call",
    "attributes": {
        "mlflow.spanType": '"LLM"',
        "mlflow.spanInputs": json.dumps({"messages": ASKED}),
        "mlflow.spanOutputs": json.dumps(completion()),
    },
}

# Where a format joins or wraps records, its sample has several, and one that makes no conversation.
SAMPLES = {
    "chat": [
        {"id": "c1", "messages": WITH_A_TOOL, "metadata": {"topic": "orders"}},
        {"input": LATER, "output": FAREWELL, "documents": [{"text": "We ship on every weekday."}]},
    ],
    "turns": [{"conversation_id": "c1"} | each for each in TURNS],
    "sharegpt": [
        {"conversations": [{"from": "human", "value": QUESTION}, {"from": "gpt", "value": ANSWER}]}
    ],
    "openai-chat": [
        {"request": {"messages": ASKED}, "response": completion()},
        {"request": {"messages": [*TURNS, user(LATER)]}, "response": completion(FAREWELL)},
    ],
    "openai-responses": [
        {"request": {"model": "m1", "input": QUESTION}, "response": response("r1", ANSWER)},
        {
            "request": {"model": "m1", "input": ASKED, "previous_response_id": "r1"},
            "response": response("r2", FAREWELL),
        },
    ],
    "anthropic": [
        {
            "request": {"system": "You help the customers of a shop.", "messages": ASKED},
            "response": assistant([{"type": "text", "text": ANSWER}], stop_reason="end_turn"),
        }
    ],
    "gemini": [
        {
            "request": {"contents": [in_parts("user", QUESTION)]},
            "response": {"candidates": [{"content": in_parts("model", ANSWER)}]},
        }
    ],
    "bedrock": [
        {
            "schemaType": "ModelInvocationLog",
            "input": {"inputBodyJson": {"messages": [user([{"text": QUESTION}])]}},
            "output": {
                "outputBodyJson": {
                    "output": {"message": assistant([{"text": ANSWER}])},
                    "stopReason": "end_turn",
                }
            },
        }
    ],
    "ai-sdk": [
        {"prompt": QUESTION, "result": {"text": ANSWER, "finishReason": "stop", "steps": []}}
    ],
    "mastra": [mastra_message("t1", "user", QUESTION), mastra_message("t1", "assistant", ANSWER)],
    "adk": [
        {
            "appName": "shop",
            "events": [
                {"author": "user", "content": in_parts("user", QUESTION)},
                {"author": "helper", "content": in_parts("model", ANSWER)},
            ],
        }
    ],
    "rasa": [
        {
            "sender_id": "u1",
            "events": rasa_session(QUESTION, ANSWER) + rasa_session(LATER, FAREWELL),
        }
    ],
    "chatgpt": [
        {
            "mapping": {
                "n1": chatgpt_node("user", QUESTION, None),
                "n2": chatgpt_node("assistant", ANSWER, "n1"),
            }
        }
    ],
    "claude": [
        {
            "uuid": "c1",
            "chat_messages": [
                {"sender": "human", "text": QUESTION},
                {"sender": "assistant", "content": [{"type": "text", "text": ANSWER}]},
            ],
        }
    ],
    "litellm": [
        {"call_type": "completion", "startTime": TIME, "messages": ASKED, "response": completion()}
    ],
    "openai-batch": [
        {"custom_id": "b1", "body": {"messages": ASKED}},
        {"custom_id": "b1", "response": {"status_code": 200, "body": completion()}},
    ],
    "otel": [
        otlp(model_span("a", QUESTION, ANSWER), model_span("b", LATER, FAREWELL), otlp_span("c")),
        otlp(otlp_span("d", route="/health")),
    ],
    "langfuse": [
        {"id": "t1", "timestamp": TIME, "bookmarked": False, "metadata": {"topic": "orders"}},
        {"id": "o1", "traceId": "t1", "parentObservationId": None, "type": "GENERATION"}
        | {"input": ASKED, "output": assistant(ANSWER)},
        {"id": "s1", "traceId": "t0", "dataType": "NUMERIC", "source": "API", "value": 1},
        {"projectId": "p1", "files": []},
    ],
    "langsmith": [
        langsmith_run("r1", "chain", child_runs=[langsmith_run("r2", "llm")]),
        {"run_id": "r1", "key": "helpful", "score": 1, "feedback_source": {"type": "api"}},
    ],
    "mlflow": [{"info": {"trace_id": "t1"}, "data": {"spans": [MLFLOW_SPAN]}}],
    "openai-agents": [
        {"object": "trace", "id": "t1", "workflow_name": "shop"},
        {
            "object": "trace.span",
            "id": "s1",
            "trace_id": "t1",
            "span_data": {"type": "response", "input": ASKED, "response": response("r1", ANSWER)},
        },
    ],
    "label-studio": [
        {
            "data": {"question": QUESTION, "answer": ANSWER},
            "annotations": [{"result": [{"from_name": "ok", "value": {"choices": ["yes"]}}]}],
        }
    ],
    "argilla": [
        {
            "id": "c1",
            "fields": {"question": QUESTION, "answer": ANSWER},
            "responses": {"ok": [{"value": "yes", "user_id": "u1"}]},
            "suggestions": {},
        }
    ],
    "promptfoo": [
        {
            "config": {"tests": [{"vars": {"question": QUESTION}}]},
            "results": {
                "results": [promptfoo_result(QUESTION, ANSWER), promptfoo_result(LATER, FAREWELL)]
            },
        }
    ],
    "inspect": [
        {"eval": {"task": "shop"}, "samples": [{"id": 1, "epoch": 1, "messages": WITH_A_TOOL}]}
    ],
    "deepeval": [
        {
            "testCases": [{"input": QUESTION, "actualOutput": ANSWER}],
            "conversationalTestCases": [{"turns": [user(LATER), assistant(FAREWELL)]}],
        }
    ],
}
