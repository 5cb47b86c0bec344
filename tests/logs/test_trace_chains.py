"""Calls that send only what is new, calls beside the real one, and spans that lost attributes."""

import json

import pytest

from tests.logs.support import (
    accounted,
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
from tests.logs.test_traces import model_span, span

T = 1767605400
ONE, TWO = [("user", "One?"), ("assistant", "1")], [("user", "Two?"), ("assistant", "2")]
LOOP = [("user", "Go"), ("assistant", ""), ("tool", "ok"), ("assistant", "Done")]


def system(text):
    return {"role": "system", "content": text}


def result(id="t1", text="ok"):
    return {"role": "tool", "tool_call_id": id, "content": text}


def calling(id="t1"):
    return assistant("", tool_calls=[call(id=id)])


def response(id, sent, reply, at=0, **request):
    return {
        "request": {"model": "m1", "input": sent, **request},
        "response": {"id": id, "object": "response", "created_at": T + at, "output": [reply]},
    }


def traced(exchange, **fields):
    values = {
        "openinference.span.kind": "LLM",
        "input.value": json.dumps(exchange["request"]),
        "output.value": json.dumps(exchange["response"]),
    }
    return span(exchange["response"]["id"], values, **fields)


def application(question, answer):
    values = {"input.value": question, "output.value": answer}
    return span("root", {"openinference.span.kind": "CHAIN", **values})


LINKS = [{"previous_response_id": "r1"}, {"conversation": "c1"}, {"conversation": {"id": "c1"}}]


def two_turns(link):
    start = {} if "previous_response_id" in link else link
    return (
        response("r1", "One?", assistant("1"), **start),
        response("r2", "Two?", assistant("2"), 1, **link),
    )


@pytest.mark.parametrize("link", LINKS)
def test_turns_that_the_provider_keeps_are_one_conversation_in_calls_and_in_a_trace(link):
    one, two = two_turns(link)
    assert said(only(jsonl(two, one))) == ONE + TWO
    assert said(only(jsonl(traced(two, at=1), traced(one)))) == ONE + TWO


@pytest.mark.parametrize("link", LINKS)
def test_a_trace_of_a_later_turn_keeps_its_id_and_gains_its_history(link):
    one, two = two_turns(link)
    found = conversations(jsonl(traced(two, trace="bb", at=1), traced(one)))
    assert {each.id: said(each) for each in found} == {"aa": ONE, "bb": ONE + TWO}


def test_conversations_with_other_ids_stay_apart_and_a_failed_call_is_not_history():
    failed = response("r3", "Lost?", None, 1, conversation="c1")
    failed["response"] |= {"output": [], "error": {"message": "Boom"}}
    found = conversations(
        jsonl(
            response("r1", "One?", assistant("1"), conversation="c1"),
            response("r2", "Other?", assistant("0"), conversation="c2"),
            failed,
            response("r4", "Two?", assistant("2"), 2, conversation="c1"),
        )
    )
    assert sorted(map(said, found)) == [
        [*ONE, ("user", "Lost?")],
        ONE + TWO,
        [("user", "Other?"), ("assistant", "0")],
    ]


@pytest.mark.parametrize(
    "sent",
    [
        [result()],
        [calling(), result()],
        [user("Go"), calling(), result()],
        [user("Go"), {"type": "item_reference", "id": "fc_1"}, result()],
    ],
)
@pytest.mark.parametrize("link", [{}, {"previous_response_id": "r1"}])
def test_history_that_is_logged_again_appears_once(sent, link):
    if sent[0]["role"] == "assistant" and not link:
        link = {"conversation": "c1"}
    one = response("r1", "Go", calling(), conversation=link.get("conversation"))
    two = response("r2", sent, assistant("Done"), 1, **link)
    assert said(only(jsonl(one, two))) == LOOP
    assert said(only(jsonl(traced(one), traced(two, at=1)))) == LOOP
    assert said(only(jsonl(traced(one), traced(two, trace="bb", at=1)))) == LOOP


def test_a_trace_shows_the_instructions_under_which_the_last_reply_was_written():
    one = response("r1", "Go", calling(), instructions="Triage")
    two = response("r2", [result()], assistant("Done"), instructions="Refunds")
    assert said(only(jsonl(traced(one), traced(two, at=1)))) == [("system", "Refunds"), *LOOP]


def test_a_tool_loop_without_a_parent_has_the_id_of_its_last_call_and_turns_stay_apart():
    history = [user("Go"), calling(), result()]
    later = [*history, assistant("Done"), user("Two?")]
    first, second = conversations(
        jsonl(
            model_span("01", history[:1], calling()),
            model_span("02", history, assistant("Done"), trace="bb", at=1),
            model_span("03", later, assistant("2"), trace="cc", at=2),
        )
    )
    assert (first.id, said(first), first.metadata["tokens"]) == ("bb", LOOP, 14)
    assert (second.id, said(second), second.metadata["tokens"]) == ("cc", LOOP + TWO, 7)


def test_text_that_an_earlier_trace_of_a_loop_leaves_out_is_reported():
    asking = model_span("01", [user("Go")], calling())
    asking["attributes"]["aside"] = "The courier left it beside the garden gate."
    answering = model_span("02", [result()], assistant("Done"), trace="bb", at=1)
    (found,), left_out = accounted(jsonl(asking, answering))
    assert (said(found), [each.field for each in left_out.fields]) == (LOOP, ["attributes.aside"])


def asks(who, call_id, trace="aa", at=0):
    return model_span(who, [user(f"From {who}")], calling(call_id), trace=trace, at=at)


def answers(call_id, trace="aa"):
    return model_span("09", [result(call_id)], assistant("Done"), trace=trace, at=9)


@pytest.mark.parametrize(
    "spans",
    [
        # A sampled export, in which Ann's reply and the other person's question are missing.
        [asks("Ann", "fc_1"), answers("call_2", "cc")],
        [asks("Ann", "fc_1"), asks("Bob", "fc_2", "bb", 1), answers("call_1", "cc")],
        [asks("Ann", "call_0"), asks("Bob", "call_0", "bb", 1), answers("call_0", "cc")],
        [asks("Ann", "fc_1"), asks("Bob", "fc_2", at=1), answers("call_1")],
    ],
)
def test_a_reply_is_never_given_to_a_question_on_a_guess(spans):
    *kept, rejected = results(jsonl(asks("Cy", "t7", "dd"), *spans))
    assert {tuple(roles(each)) for each in kept} == {("user", "assistant")}
    assert "no id shows which call its tool results answer" in rejected.cause


def test_interleaved_loops_are_told_apart_by_their_ids():
    spans = asks("Ann", "t1"), asks("Bob", "t2", "bb", 1), answers("t1", "cc"), answers("t2", "dd")
    found = conversations(jsonl(*spans))
    assert {each.id: said(each)[0][1] for each in found} == {"cc": "From Ann", "dd": "From Bob"}


def test_within_a_trace_results_under_other_ids_answer_the_one_call_that_waits():
    middle = model_span("02", [result("call_1", "first")], calling("fc_2"), at=1)
    found = only(jsonl(asks("Ann", "fc_1"), middle, answers("call_2")))
    assert [text for _, text in said(found)] == ["From Ann", "", "first", "", "ok", "Done"]


def test_the_results_of_the_last_calls_are_taken_from_the_tools_spans():
    tool = {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.call.id": "t1",
        "gen_ai.tool.call.result": '{"title": "Lamp", "content": "Brass"}',
    }
    found = only(jsonl(model_span("01", [user("Go")], calling()), span("02", tool, at=1)))
    assert said(found)[-1] == ("tool", '{"title": "Lamp", "content": "Brass"}')


REAL = [system("Help"), user("Where is my lamp?")]
SIDE_PROMPTS = [
    [user("Write a title for this chat: Where is my lamp?")],
    [system("You will generate a short title based on the first message."), REAL[1]],
    [user("Summarize the following conversation.\nUser: Where is my lamp?\nBot: On its way.")],
    [*REAL, assistant("On its way."), user("Suggest three follow-up questions.")],
]


@pytest.mark.parametrize("prompt", SIDE_PROMPTS)
@pytest.mark.parametrize("root", [[], [application("Where is my lamp?", "On its way.")]])
def test_a_call_for_a_title_or_a_summary_is_not_the_conversation(prompt, root):
    real = model_span("01", REAL, assistant("On its way."), parent="root", at=1)
    side = model_span("02", prompt, assistant("A lost lamp"), parent="root", at=2)
    found = only(jsonl(*root, real, side))
    assert said(found)[1:] == [("user", "Where is my lamp?"), ("assistant", "On its way.")]
    assert found.metadata["tokens"] == 14


def test_a_span_that_is_named_for_a_title_is_a_side_call_in_any_language():
    side = model_span("generateTitle", [user("Titel für: Where is my lamp?")], assistant("L"), at=1)
    assert said(only(jsonl(model_span("01", REAL, assistant("Here")), side)))[-1][1] == "Here"


@pytest.mark.parametrize(
    "prompt",
    [
        [user("Write a title for my essay")],
        [system("Summary of the conversation so far: none."), user("Write a title for my essay")],
        [user("Context: essays.\nQuestion: Write a title for my essay")],
    ],
)
def test_a_user_may_ask_for_a_title(prompt):
    check = [system("Is this safe?"), user("Write a title for my essay")]
    spans = (
        model_span("01", check, assistant("Safe")),
        model_span("02", prompt, assistant("Dusk"), at=1),
    )
    assert said(only(jsonl(*spans)))[-1] == ("assistant", "Dusk")


def test_an_agents_loop_is_kept_whole_beside_a_check():
    history = [user("Go"), calling(), result()]
    spans = [
        application("Go", "Done"),
        model_span("01", history[:1], calling(), parent="root", at=1),
        model_span("02", history, assistant("Done"), parent="root", at=2),
        model_span("03", [user("Is this polite? Done")], assistant("Yes"), parent="root", at=3),
    ]
    assert said(only(jsonl(*spans))) == LOOP


@pytest.mark.parametrize(
    "logged", [{"args": ["Go"], "kwargs": {}}, {"args": [], "kwargs": {"query": "Go"}}]
)
def test_the_question_is_taken_out_of_a_functions_arguments(logged):
    assert said(only(jsonl(application(json.dumps(logged), "Done"))))[0] == ("user", "Go")


@pytest.mark.parametrize(
    ("ids", "names", "tokens"),
    [("rr", "ab", 7), ("rs", "ab", 14), (["", ""], "ab", 7), (["", ""], "aa", 14)],
)
def test_two_tracers_count_a_call_once_but_parallel_calls_both_count(ids, names, tokens):
    spans = [model_span(f"0{n}", [user("Go")], assistant("Done"), name=names[n]) for n in (0, 1)]
    for each, id in zip(spans, ids, strict=True):
        each["attributes"]["gen_ai.response.id"] = id
    assert only(jsonl(*spans)).metadata["tokens"] == tokens


HISTORY = [user("One?"), assistant("1"), user("Two?"), assistant("2"), user("Three?")]
INDEXED = [
    (f"llm.input_messages.{number}.message.{key}", value)
    for number, message in enumerate(HISTORY)
    for key, value in message.items()
]
REPLY = {"llm.output_messages.0.message.content": "3"}


def test_wherever_the_limit_cuts_the_messages_the_whole_request_restores_them():
    whole = REPLY | {"input.value": json.dumps({"messages": HISTORY})}
    for place in range(len(INDEXED)):
        for kept in (INDEXED[:place], INDEXED[place:]):
            found = only(jsonl(span("01", whole | dict(kept))))
            assert said(found) == [*ONE, *TWO, ("user", "Three?"), ("assistant", "3")]


def test_a_prompt_that_lost_its_start_says_so_and_one_that_lost_its_end_is_rejected():
    start = span("01", dict(INDEXED[4:]) | REPLY, droppedAttributesCount=4)
    end = span("01", REPLY | dict(INDEXED[:6]), trace="bb", droppedAttributesCount=4)
    long = model_span("01", HISTORY, assistant("3"), trace="cc")
    long["attributes"]["gen_ai.input.messages"] = json.dumps(HISTORY)[:60]
    listed = json.dumps({"messages": [*HISTORY[:3], "[…2 more items]"]})
    of_mastra = {"mastra.span.type": "model_generation", "mastra.model_generation.input": listed}
    many = span("01", of_mastra | {"mastra.model_generation.output": '{"text": "3"}'}, trace="dd")
    kept, *rejected = results(jsonl(start, end, long, many))
    assert (said(kept)[0], kept.metadata["messages_missing"]) == (("user", "Two?"), 2)
    assert ["cut its prompt short" in each.cause for each in rejected] == [True] * 3


def test_a_refusal_that_only_the_whole_response_holds_is_the_reply():
    refusal = {"choices": [{"message": assistant(None, refusal="I cannot.")}]}
    values = {
        "llm.output_messages.0.message.role": "assistant",
        "output.value": json.dumps(refusal),
    }
    assert said(only(jsonl(span("01", dict(INDEXED[:2]) | values))))[-1][1] == "I cannot."


def test_the_ai_sdks_object_and_reasoning_are_its_reply():
    values = {
        "ai.model.id": "m1",
        "ai.prompt": '{"system": "Help", "prompt": "Go"}',
        "ai.response.object": '{"ok": true}',
        "ai.response.reasoning": "Easy",
    }
    found = only(jsonl(span("01", values)))
    assert said(found) == [("system", "Help"), ("user", "Go"), ("assistant", '{"ok": true}')]
    assert found.messages[-1].reasoning == "Easy"


def test_mastras_stored_spans_give_the_thread_the_user_and_a_failed_tool():
    def stored(id, kind, parent, at, **fields):
        ids = {"traceId": "aa", "spanId": id, "parentSpanId": parent, "spanType": kind}
        texts = {name: json.dumps(value) for name, value in fields.items()}
        return ids | {"name": id, "startedAt": f"2026-01-05T09:30:0{at}Z"} | texts

    made = {"toolCallId": "t1", "toolName": "find", "args": {}}
    found = only(
        jsonl(
            stored("a", "agent_run", None, 0, metadata={"threadId": "s1", "resourceId": "u1"}),
            stored("g", "model_generation", "a", 1, input={"messages": [user("Go")]}),
            stored("s0", "model_step", "g", 2, output={"toolCalls": [made]}),
            stored(
                "t", "tool_call", "a", 3, attributes={"toolId": "find"}, error={"message": "No"}
            ),
            stored("s1", "model_step", "g", 4, output={"text": "Done"}),
        )
    )
    assert said(found) == [*LOOP[:2], ("tool", "Error: No"), LOOP[3]]
    assert (found.thread, found.subject) == ("s1", "u1")


def test_the_agents_sdks_export_says_when_it_holds_only_the_ids_of_responses():
    def record(trace, **data):
        return {"object": "trace.span", "id": "s", "trace_id": trace, "span_data": data}

    trace = {"object": "trace", "id": "aa", "workflow_name": "Shop", "group_id": "s1"}
    whole = record("aa", type="generation", input=[user("Go")], output=[assistant("Done")])
    found, bare = results(
        jsonl({"data": [trace, whole, record("bb", type="response", response_id="r")]})
    )
    assert (roles(found), found.thread, found.metadata["name"]) == (
        ["user", "assistant"],
        "s1",
        "Shop",
    )
    assert "log the `input` and `response`" in bare.cause


def piece(id, name, arguments, **index):
    return {"id": id, "function": {"name": name, "arguments": arguments}, **index}


@pytest.mark.parametrize(
    "pieces",
    [
        [piece("a", "dim", '{"n":1}', index=0), piece("b", "dim", '{"n":2}', index=0)],
        [piece(None, "dim", '{"n":1}'), piece(None, "dim", '{"n":2}')],
        [
            *(piece(id, "dim", '{"n":', index=0) for id in "ab"),
            *(piece(id, None, f"{n}}}", index=0) for n, id in enumerate("ab", 1)),
        ],
        [
            *(piece("a", "dim", half, index=0) for half in ('{"n":', "1}")),
            piece("b", "dim", '{"n":', index=1),
            piece("c", None, "2}", index=1),
        ],
    ],
)
def test_streamed_calls_stay_apart_whatever_their_index(pieces):
    chunks = [{"choices": [{"delta": {"tool_calls": [each]}}]} for each in pieces]
    found = only(jsonl({"request": {"messages": [user("Go")]}, "response": chunks}))
    calls = found.messages[-1].tool_calls
    assert [each.function.arguments for each in calls] == ['{"n":1}', '{"n":2}']
    assert calls[0].id != calls[1].id


def test_a_streamed_response_that_broke_off_keeps_what_it_had_said():
    events = [
        {"type": "response.created", "response": {"id": "r", "object": "response", "output": []}},
        *({"type": "response.output_text.delta", "delta": half} for half in ("Do", "ne")),
    ]
    found = only(jsonl({"request": {"model": "m1", "input": "Go"}, "response": events}))
    assert said(found) == [("user", "Go"), ("assistant", "Done")]
