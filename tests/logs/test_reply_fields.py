"""The reply is the model's own, with the tool calls that a record lists beside it."""

import json

import pytest

from curation.errors import BadInput
from curation.model.readable_json import without_codes
from tests.logs.support import accounted, assistant, file, jsonl, only, results, roles, said, user

ASKED, REPLY = "When do you open?", "At nine."
EXCHANGE = [("user", ASKED), ("assistant", REPLY)]


def table(columns, *cells):
    return file(f"question,{columns}\n{ASKED},{','.join(cells)}\n", "log.csv")


@pytest.mark.parametrize(
    "column",
    [
        "model_answer",
        "prediction",
        "Generated Answer",
        "llm_response",
        "completion",
        "gpt4o_answer",
    ],
)
def test_an_expected_answer_gives_way_to_the_models(column):
    found = only(table(f"answer,{column}", "Ten", REPLY))
    assert (said(found), found.metadata) == (EXCHANGE, {"answer": "Ten"})
    assert only(table(f"answer,{column}", "Ten", "")).messages[-1].content == ""


@pytest.mark.parametrize(
    ("columns", "cells"),
    [
        ("output,prediction", [REPLY, REPLY]),
        ("output,response", ["Ten", REPLY]),
        ("response,llm_output", ["Ten", REPLY]),
        ("answer,claude_answer,gpt_answer", ["Ten", "Noon", REPLY]),
        ("ground_truth,answer,model_answer", ["Ten", "Noon", REPLY]),
        ("prediction,answer", ["1", "We open at nine every day."]),
    ],
)
def test_two_possible_replies_are_refused_with_the_option_that_settles_it(columns, cells):
    log, last = table(columns, *cells), columns.split(",")[-1]
    with pytest.raises(BadInput, match=rf"(?s)could be the model's reply.*--map output={last}\b"):
        results(log)
    assert only(log, mapping={"output": last}).messages[-1].content == cells[-1]


@pytest.mark.parametrize(
    "fields",
    [
        {"answer": REPLY, "ground_truth": "Ten", "model": "m1", "model_response_time": 3},
        {"response": REPLY, "answer": "Ten"},
        {"response": REPLY, "llm_response": REPLY},
        {"output": REPLY, "llm_output": {"model_name": "m1"}},
        {"output": "Ten", "actual_output": REPLY},
    ],
)
def test_a_clear_reply_is_not_doubted(fields):
    assert said(only(jsonl({"question": ASKED} | fields))) == EXCHANGE


def answers(conversation):
    names = {c.id: c.function.name for each in conversation.messages for c in each.tool_calls}
    return {names[m.tool_call_id]: m.content for m in conversation.messages if m.role == "tool"}


@pytest.mark.parametrize("key", ["tool_name", "toolName", "name"])
@pytest.mark.parametrize("together", [True, False])
@pytest.mark.parametrize("first_is_named", [True, False])
def test_results_in_another_order_find_their_calls_by_name(key, together, first_is_named):
    calls = [{"function": {"name": name, "arguments": {}}} for name in ("hours", "map")]
    made = [assistant("", tool_calls=each) for each in ([calls] if together else zip(calls))]
    back = [
        {"role": "tool", "content": "north"} | ({key: "map"} if first_is_named else {}),
        {"role": "tool", "content": "9-5", key: "hours"},
    ]
    found = only(jsonl({"messages": [user(ASKED), *made, *back, assistant(REPLY)]}))
    assert answers(found) == {"hours": "9-5", "map": "north"}
    # The name is stored only where it always was, so that ids stay.
    assert found.messages[-2].name == ("hours" if key == "name" else None)


DAY = {"day": "Monday"}
ACTION = {"tool": "hours", "tool_input": DAY}


@pytest.mark.parametrize(
    "fields",
    [
        {"tool_calls": [{"name": "hours", "args": DAY, "result": "9-5"}]},
        {"toolCalls": json.dumps([{"tool": "hours", "input": DAY, "output": "9-5"}])},
        {
            "tool_calls": [{"function": {"name": "hours", "arguments": DAY}}],
            "tool_results": ["9-5"],
        },
        {"intermediate_steps": [[ACTION, "9-5"]]},
        {"intermediate_steps": [[{"lc": 1, "kwargs": ACTION}, "9-5"]]},
        {"intermediateSteps": [{"action": ACTION, "observation": "9-5"}]},
        {"intermediate_steps": f"[(AgentAction(tool='hours', tool_input={DAY}, log=''), '9-5')]"},
        {"output": {"input": ASKED, "output": REPLY, "intermediate_steps": [[ACTION, "9-5"]]}},
    ],
)
def test_calls_listed_beside_the_reply_stand_before_it(fields):
    (found,), left_out = accounted(jsonl({"input": ASKED, "output": REPLY} | fields))
    assert roles(found) == ["user", "assistant", "tool", "assistant"]
    assert json.loads(found.messages[1].tool_calls[0].function.arguments) == DAY
    assert (answers(found), found.messages[-1].content) == ({"hours": "9-5"}, REPLY)
    assert (found.metadata, left_out.fields) == ({}, ())


@pytest.mark.parametrize(
    "fields",
    [
        {"tool_calls": [{"did": "hours", "with": DAY, "got": "closed"}]},
        {"lookup": {"shop": "north", "open": False, "reason": "holiday"}},
        # With two questions, the calls could be either turn's.
        {"tool_calls": [{"name": "hours", "args": DAY, "result": "closed"}]},
    ],
)
def test_an_unread_structure_of_short_values_is_reported_whole_and_can_be_kept(fields):
    ((key, value),) = fields.items()
    log = jsonl(
        {"messages": [user("Hi"), assistant("Yes?"), user(ASKED), assistant(REPLY)]} | fields
    )
    (field,) = accounted(log)[1].fields
    assert (field.field, field.characters) == (key, len(json.dumps(value)))
    assert accounted(log, mapping={"metadata.kept": key})[1].fields == ()


CHAIN = {"query": ASKED, "result": REPLY, "source_documents": [{"page_content": "Open 9-5."}]}


@pytest.mark.parametrize(
    "output",
    [
        CHAIN,
        json.dumps(CHAIN),
        str(CHAIN).replace("{'page_content': 'Open 9-5.'}", "Document(page_content='Open 9-5.')"),
        {"input": ASKED, "context": CHAIN["source_documents"], "answer": REPLY},
        {"response": REPLY, "source_nodes": [{"node": {"text": "Open 9-5."}}]},
    ],
)
def test_a_chains_result_gives_its_reply_and_documents(output):
    found = only(jsonl({"input": ASKED, "output": output}))
    assert (said(found), [each.text for each in found.documents]) == (EXCHANGE, ["Open 9-5."])


def test_a_chains_result_inside_a_message_is_rejected():
    with pytest.raises(BadInput, match="inside a response object"):
        results(jsonl({"messages": [user(ASKED), assistant(json.dumps(CHAIN))]}))


@pytest.mark.parametrize(
    "output",
    [
        json.dumps({"answer": REPLY, "source_documents": ["hours.pdf"]}),
        json.dumps({"question": ASKED, "answer": REPLY}),
        "AIMessage(content='Hi')",
    ],
)
def test_a_models_own_object_stays_whole(output):
    assert only(jsonl({"input": ASKED, "output": output})).messages[-1].content == output


@pytest.mark.parametrize(
    ("output", "path"),
    [
        (f"content='{REPLY}' additional_kwargs={{}} response_metadata={{'a': 'b c=1'}}", "content"),
        (f"AIMessage(content='{REPLY}', additional_kwargs={{}}, id=UUID('1'))", "content"),
        (
            f"Completion(choices=[Choice(finish_reason=<Why.STOP: 1>, text='{REPLY}')])",
            "choices.0.text",
        ),
    ],
)
def test_a_printed_response_is_read_and_a_path_can_enter_it(output, path):
    log = jsonl({"input": ASKED, "output": output})
    assert said(only(log)) == said(only(log, mapping={"output": f"output.{path}"})) == EXCHANGE


@pytest.mark.parametrize("options", [{}, {"format": "langfuse"}])
def test_a_langfuse_trace_needs_no_timestamp(options):
    call = {"id": "o1", "type": "GENERATION", "startTime": "2026-01-05T09:30:00Z"}
    trace = {"id": "t1", "observations": [call | {"input": [user(ASKED)], "output": REPLY}]}
    found = only(jsonl(trace), **options)
    assert (found.id, said(found)) == ("t1", EXCHANGE)


def test_a_bedrock_block_with_a_further_key_is_still_text_but_an_output_is_data():
    blocks = [{"text": REPLY, "trace": 7}]
    assert said(only(jsonl({"messages": [user(ASKED), assistant(blocks)]}))) == EXCHANGE
    assert (
        json.loads(only(jsonl({"input": ASKED, "output": blocks})).messages[-1].content) == blocks
    )


def test_codes_are_shown_as_characters_at_any_depth_but_not_in_a_program():
    def written(**options):
        inner = json.dumps({"shop": 'Café "退货" 🙂\n'}, **options)
        return json.dumps({"größe": 1.10, "inner": inner, "code": r"print('\u00e9')"}, **options)

    assert without_codes(written()) == written(ensure_ascii=False)
    assert without_codes(r'Found {"a": "caf\u00e9 cr\u00') == r'Found {"a": "café cr\u00'
    for text in (r"C:\u1234", r'["\ud83d", "\u202e"]'):
        assert without_codes(text) == text
