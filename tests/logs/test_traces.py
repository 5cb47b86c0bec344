import json

import pandas as pd
import pytest

from tests.logs.support import (
    assistant,
    call,
    conversations,
    file,
    jsonl,
    only,
    results,
    said,
    scores,
    user,
)

NANOS = 1767605400 * 10**9
EXCHANGE = [("user", "Hello"), ("assistant", "Hi")]
INDEXED = {
    "gen_ai.request.model": "m1",
    "gen_ai.usage.input_tokens": 5,
    "gen_ai.usage.output_tokens": 2,
    "session.id": "s1",
    "user.id": "u1",
    "gen_ai.prompt.0.role": "user",
    "gen_ai.prompt.0.content": "Hello",
    "gen_ai.completion.0.content": "Hi",
}


def span(id, attributes, parent=None, trace="aa", at=0, **fields):
    start = NANOS + at * 10**9
    return {
        "trace_id": trace,
        "span_id": id,
        "parent_span_id": parent,
        "name": id,
        "start_time": start,
        "end_time": start + 10**9,
        "attributes": attributes,
        **fields,
    }


def model_span(id, prompt, reply, **fields):
    sent = {
        "gen_ai.input.messages": json.dumps(prompt),
        "gen_ai.output.messages": json.dumps([reply]),
    }
    return span(
        id,
        {
            "gen_ai.operation.name": "chat",
            "gen_ai.usage.input_tokens": 5,
            "gen_ai.usage.output_tokens": 2,
            **sent,
        },
        **fields,
    )


def key_values(attributes):
    return [
        {"key": key, "value": {"intValue" if isinstance(each, int) else "stringValue": str(each)}}
        for key, each in attributes.items()
    ]


OTLP = {
    "traceId": "aa",
    "spanId": "01",
    "name": "chat",
    "startTimeUnixNano": str(NANOS),
    "endTimeUnixNano": str(NANOS + 10**9),
    "attributes": key_values(INDEXED),
}
JAEGER = {
    "traceID": "aa",
    "spanID": "01",
    "operationName": "chat",
    "startTime": NANOS // 1000,
    "duration": 10**6,
    "tags": [{"key": key, "value": each} for key, each in INDEXED.items()],
}
EXPORTS = {
    "otlp": {"resourceSpans": [{"scopeSpans": [{"spans": [OTLP]}]}]},
    "tempo": {"trace": {"resourceSpans": [{"scopeSpans": [{"spans": [OTLP]}]}]}},
    "jaeger": {"data": [{"traceID": "aa", "spans": [JAEGER], "processes": {}}]},
    "list": [span("01", INDEXED)],
    "console": {
        "name": "chat",
        "context": {"trace_id": "0xaa", "span_id": "0x01"},
        "parent_id": None,
        "start_time": "2026-01-05T09:30:00.000000Z",
        "end_time": "2026-01-05T09:30:01.000000Z",
        "status": {"status_code": "UNSET"},
        "attributes": INDEXED,
    },
}


@pytest.mark.parametrize("export", EXPORTS)
def test_a_span_reads_the_same_in_every_export(export):
    found = only(file(json.dumps(EXPORTS[export], indent=4), "spans.json"))
    assert (found.id, found.thread, found.subject, said(found)) == ("aa", "s1", "u1", EXCHANGE)
    assert found.metadata == {
        "model": "m1",
        "latency_ms": 1000,
        "input_tokens": 5,
        "output_tokens": 2,
        "tokens": 7,
    }
    assert found.timestamp.timestamp() == NANOS / 10**9


def test_indexes_are_ordered_as_numbers():
    many = {
        f"gen_ai.prompt.{n}.{key}": each
        for n in sorted(range(12), key=str)
        for key, each in user(str(n)).items()
    }
    assert [text for _, text in said(only(jsonl(span("01", many))))] == [str(n) for n in range(12)]


def test_spans_spread_over_files_are_joined_and_other_traffic_is_passed_over():
    calling = assistant("", tool_calls=[call()])
    result = {
        "role": "tool",
        "parts": [{"type": "tool_call_response", "id": "t1", "response": "gone"}],
    }
    tool = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.call.id": "t1"}
    one = jsonl(
        model_span("04", [user("Go"), calling, result], assistant("Done"), at=3),
        span("09", {"http.method": "GET"}, trace="cc"),
        span("01", INDEXED, trace="bb"),
        name="one.jsonl",
    )
    two = jsonl(
        model_span("01", [user("Go")], calling),
        span("02", tool, at=1, status={"code": 2}),
        model_span("03", [user("Sub-task")], assistant("Sub-answer"), parent="02", at=2),
    )
    agent, other = conversations(one, two)
    assert said(agent) == [
        ("user", "Go"),
        ("assistant", ""),
        ("tool", "Error: gone"),
        ("assistant", "Done"),
    ]
    assert (agent.metadata["tokens"], agent.metadata["latency_ms"], other.id) == (21, 4000, "bb")


def test_messages_are_read_from_events_and_from_log_records():
    bare = {"gen_ai.operation.name": "chat"}
    events = [
        {"name": "gen_ai.user.message", "attributes": {"content": "Hello"}},
        {
            "name": "gen_ai.choice",
            "attributes": {"message": '{"content": "Hi"}', "finish_reason": "length"},
        },
        {
            "name": "gen_ai.evaluation.result",
            "attributes": {
                "gen_ai.evaluation.name": "tone",
                "gen_ai.evaluation.score.label": "pass",
            },
        },
    ]
    found = only(jsonl(span("01", bare, events=events)))
    assert (said(found), found.metadata["finish_reason"]) == (EXCHANGE, "length")
    assert scores(found) == [("otel", "tone", "pass", False)]

    record = {
        "traceId": "aa",
        "spanId": "01",
        "eventName": "gen_ai.user.message",
        "body": {"kvlistValue": {"values": key_values({"content": "Hello"})}},
    }
    logs = {"resourceLogs": [{"scopeLogs": [{"logRecords": [record]}]}]}
    assert said(only(jsonl(logs, span("01", bare)))) == [("user", "Hello")]


def test_a_trace_recorded_without_content_says_so():
    silent = span("01", {"gen_ai.operation.name": "chat"}, trace="bb")
    assert "capture of content" in results(jsonl(span("01", INDEXED), silent))[1].cause


def test_openinference_gives_tool_calls_documents_and_errors():
    model = {
        "openinference.span.kind": "LLM",
        "llm.input_messages.0.message.role": "user",
        "llm.input_messages.0.message.contents.0.message_content.type": "image",
        "llm.output_messages.0.message.role": "assistant",
        "llm.output_messages.0.message.tool_calls.0.tool_call.function.name": "find",
        "llm.tools.0.tool.json_schema": '{"name": "find"}',
    }
    retriever = {
        "openinference.span.kind": "RETRIEVER",
        "retrieval.documents.0.document.id": "d1",
        "retrieval.documents.0.document.content": "Policy",
    }
    found = only(
        jsonl(
            span("01", retriever),
            span("02", model, status={"code": "STATUS_CODE_ERROR", "message": "Boom"}),
        )
    )
    assert (said(found)[0], found.messages[1].tool_calls[0].function.name) == (
        ("user", "[image]"),
        "find",
    )
    assert [(each.id, each.text) for each in found.documents] == [("d1", "Policy")]
    assert (found.metadata["error"], found.tools[0]["function"]) == ("Boom", {"name": "find"})


def test_what_the_application_answered_wins_over_an_inner_prompt():
    root = {"openinference.span.kind": "CHAIN", "input.value": "Hello", "output.value": "Hi"}
    classifier = model_span("02", [user("Classify: Hello")], assistant("greeting"), parent="01")
    assert said(only(jsonl(span("01", root), classifier))) == EXCHANGE


def langfuse_tables():
    common = {"project_id": "p", "environment": "prod"}
    trace = {
        "id": "t1",
        "timestamp": "2026-01-05 09:30:00.000000",
        "user_id": "u1",
        "session_id": "s1",
        "bookmarked": False,
        "input": "",
        "output": "",
        "metadata": '{"plan": "pro"}',
    }
    observation = {
        "id": "o1",
        "trace_id": "t1",
        "type": "GENERATION",
        "parent_observation_id": "",
        "start_time": "2026-01-05 09:30:00.000000",
        "end_time": "2026-01-05 09:30:02.000000",
        "input": json.dumps([user("Hello")]),
        "output": "Hi",
        "provided_model_name": "m1",
        "usage_details": '{"input": 5, "output": 2}',
        "cost_details": '{"total": 0.25}',
    }
    score = {
        "id": "s1",
        "trace_id": "t1",
        "name": "user-feedback",
        "value": 0,
        "string_value": "",
        "source": "API",
        "data_type": "NUMERIC",
    }
    label = score | {"id": "s2", "name": "tone", "string_value": "good", "source": "ANNOTATION"}
    stray = score | {"id": "s3", "trace_id": "yesterday"}
    tables = {
        "scores": [score, label, stray],
        "observations": [observation, observation],
        "traces": [trace],
    }
    return {name: pd.DataFrame([common | row for row in rows]) for name, rows in tables.items()}


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet"])
def test_langfuses_bulk_export_is_joined_across_files(suffix):
    def written(table):
        return {
            "jsonl": table.to_json(orient="records", lines=True),
            "csv": table.to_csv(index=False),
            "parquet": table.to_parquet(),
        }[suffix]

    manifest = jsonl({"version": 1, "projectId": "p", "files": []}, name="manifest.json")
    found = only(
        manifest,
        *(file(written(table), f"{name}.{suffix}") for name, table in langfuse_tables().items()),
    )
    assert (found.id, found.thread, found.subject, said(found)) == ("t1", "s1", "u1", EXCHANGE)
    facts = [
        found.metadata[key]
        for key in ("model", "tokens", "cost_usd", "latency_ms", "feedback", "plan")
    ]
    assert facts == ["m1", 7, 0.25, 2000, 0, "pro"]
    assert ("langfuse", "tone", "good", True) in scores(found)


def test_langfuses_enriched_observations_need_no_traces():
    rows = langfuse_tables()["observations"].assign(
        user_id="u1", session_id="s1", trace_name="support"
    )
    found = only(file(rows.to_parquet(), "observations.parquet"))
    assert (found.id, found.thread, found.subject, found.metadata["name"]) == (
        "t1",
        "s1",
        "u1",
        "support",
    )


def test_a_langfuse_trace_alone_gives_its_input_and_output():
    trace = {
        "id": "t1",
        "timestamp": "2026-01-05",
        "htmlPath": "/t1",
        "observations": ["o1"],
        "input": {"question": "Hello"},
        "output": '"Hi"',
    }
    assert said(only(jsonl({"data": [trace], "meta": {"page": 1}}))) == EXCHANGE


def test_langsmith_runs_give_the_thread_documents_and_feedback():
    model = {
        "id": "r3",
        "run_type": "llm",
        "inputs": {"messages": [user("Hello")]},
        "outputs": {"choices": [{"message": assistant("Hi")}]},
        "total_tokens": 7,
        "total_cost": "0.25",
    }
    retriever = {
        "id": "r2",
        "run_type": "retriever",
        "inputs": {"query": "Hello"},
        "outputs": {"documents": [{"page_content": "Policy", "metadata": {"source": "d1"}}]},
    }
    root = {
        "id": "r1",
        "run_type": "chain",
        "inputs": {"question": "Hello"},
        "outputs": {"output": "Hi"},
        "session_id": "the-project",
        "extra": {"metadata": {"thread_id": "s1", "user_id": "u1", "ls_run_depth": 0}},
        "feedback_stats": {"user_score": {"n": 1, "avg": 0}},
    }
    flat = [root, *(run | {"parent_run_id": "r1", "trace_id": "r1"} for run in (model, retriever))]
    for runs in (flat, [root | {"child_runs": [retriever, model]}]):
        found = only(jsonl(*runs))
        assert (found.id, found.thread, found.subject, said(found)) == ("r1", "s1", "u1", EXCHANGE)
        assert found.metadata == {"tokens": 7, "cost_usd": 0.25, "feedback": 0}
        assert [(each.id, each.text) for each in found.documents] == [("d1", "Policy")]


def test_an_mlflow_pipeline_is_its_question_and_answer_with_its_tool_steps():
    def step(id, kind, inputs, outputs, at):
        values = {
            "mlflow.spanType": kind,
            "mlflow.spanInputs": inputs,
            "mlflow.spanOutputs": outputs,
        }
        return span(
            id,
            {key: json.dumps(each) for key, each in values.items()},
            parent="root" * (id != "root"),
            at=at,
        )

    spans = [
        step("root", "AGENT", {"question": "Hello", "retries": 2}, "Hi", 0),
        step("plan", "CHAT_MODEL", [user("Plan it")], assistant("A plan"), 1),
        step("find", "TOOL", {"n": 1}, "ok", 2),
        step("write", "CHAT_MODEL", [user("Write it")], assistant("Hi"), 3),
    ]
    label = {
        "assessment_name": "tone",
        "source": {"source_type": "HUMAN", "source_id": "ann"},
        "feedback": {"value": False},
    }
    info = {
        "trace_id": "tr-1",
        "trace_metadata": {"mlflow.trace.session": "s1", "mlflow.user": "dev"},
        "assessments": [label, label | {"valid": False}],
    }
    found = only(jsonl({"info": info, "data": {"spans": spans}}))
    assert (found.id, found.thread, found.subject, said(found)) == ("tr-1", "s1", None, EXCHANGE)
    assert found.messages[1].tool_calls[0].function.arguments == '{"n": 1}'
    assert [(each.title, each.text) for each in found.documents] == [("find", "ok")]
    assert scores(found) == [("ann", "tone", "false", True)]
