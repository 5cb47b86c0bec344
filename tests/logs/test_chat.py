import json
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curation.errors import BadInput
from curation.logs.options import ReadOptions, parse_mapping
from curation.logs.reader import read_record
from curation.model.conversation import Origin, RedactedConversation
from tests.logs.support import (
    assistant,
    call,
    chat,
    conversations,
    file,
    jsonl,
    only,
    results,
    said,
    scores,
    user,
)

ORIGIN = Origin(file="request", line=1)


def test_other_fields_become_metadata_and_the_thread_and_user_do_not():
    record = chat(
        reward=0.5, session_id="s1", nested={"a": 1}, prompt_tokens=7, completion_tokens=3
    )
    found = only(jsonl(record | {"metadata": {"user_id": "u1", "plan": "pro"}}))
    assert (found.thread, found.subject) == ("s1", "u1")
    assert found.metadata == {
        "reward": 0.5,
        "plan": "pro",
        "input_tokens": 7,
        "output_tokens": 3,
        "tokens": 10,
    }


def test_an_input_and_an_output_with_context_make_a_conversation():
    found = only(
        jsonl({"Question": "Why?", "Answer": "So.", "contexts": ["a", {"title": "T", "text": "b"}]})
    )
    assert said(found) == [("user", "Why?"), ("assistant", "So.")]
    assert [(each.id, each.text, each.title) for each in found.documents] == [
        ("1", "a", None),
        ("2", "b", "T"),
    ]
    assert found.metadata == {}


def test_a_reply_beside_the_messages_is_added_once():
    asked = {"messages": [user("Hello")], "response": "Hi"}
    found = conversations(jsonl(asked, chat(response="Hi")))
    assert [said(each) for each in found] == [[("user", "Hello"), ("assistant", "Hi")]] * 2
    assert [each.metadata for each in found] == [{}, {}]


@pytest.mark.parametrize(
    "output",
    [
        '{"choices": [{"text": "A"}, {"text": "B"}]}',
        '{"role": "user", "text": "x"}',
        '{"answer": 4}',
        '{"type": "action", "value": "go"}',
        "[1, 2]",
    ],
)
def test_a_reply_that_is_json_stays_as_it_was_written(output):
    assert said(only(jsonl({"input": "Go", "output": output})))[-1] == ("assistant", output)


def test_paths_are_dotted_and_may_index_lists():
    record = {
        "k": 7,
        "steps": [{"q": "Why?"}, {"a": "So."}],
        "metadata": {"who": "u9"},
        "at.utc": 1767605400,
    }
    pairs = [
        "id=k",
        "input=steps.0.q",
        "output=steps[-1].a",
        "subject=metadata.who",
        "timestamp=at.utc",
    ]
    found = only(jsonl(record), mapping=parse_mapping(pairs))
    assert (found.id, found.subject, found.metadata) == ("7", "u9", {})
    assert said(found) == [("user", "Why?"), ("assistant", "So.")]
    assert found.timestamp == datetime(2026, 1, 5, 9, 30, tzinfo=UTC)


def test_a_path_that_leads_nowhere_is_an_error():
    with pytest.raises(BadInput, match=r"subject=custmer: .* no such field.*customer"):
        results(jsonl(chat(customer="u1")), mapping={"subject": "custmer"})


@pytest.mark.parametrize(
    "pairs", [["messages"], ["mesages=x"], ["id=a", "id=b"], ["messages=a", "input=b"]]
)
def test_a_bad_map_is_refused(pairs):
    with pytest.raises(BadInput, match="--map"):
        parse_mapping(pairs)


@pytest.mark.parametrize("role", ["system", "user", "assistant", "tool"])
def test_one_message_of_any_role_is_a_conversation(role):
    assert said(only(jsonl({"messages": [{"role": role, "content": "x"}]}))) == [(role, "x")]


def test_media_become_markers_and_reasoning_is_kept_apart():
    blocks = [
        {"type": "text", "text": "See"},
        {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}},
        {"type": "input_audio", "input_audio": {"data": "AAAA"}},
    ]
    messages = [
        user(blocks),
        assistant("<think>Hmm</think>\nA cat"),
        user("![](data:image/png;base64,AAAA)"),
        assistant("Yes", reasoning_content="Sure"),
    ]
    found = only(jsonl({"messages": messages}))
    assert [(each.content, each.reasoning) for each in found.messages] == [
        ("See\n[image]\n[audio]", None),
        ("A cat", "Hmm"),
        ("![]([image])", None),
        ("Yes", "Sure"),
    ]


@pytest.mark.parametrize(
    "messages",
    [
        [
            {"from": "human", "value": "Hello"},
            {"from": "function_call", "value": '{"name": "find", "arguments": {"n": 1}}'},
            {"from": "observation", "value": "ok"},
        ],
        [
            {"role": "user", "parts": [{"text": "Hello"}]},
            {"role": "model", "parts": [{"functionCall": {"name": "find", "args": {"n": 1}}}]},
            {"role": "user", "parts": [{"functionResponse": {"name": "find", "response": "ok"}}]},
        ],
        [
            {"role": "user", "content": [{"text": "Hello"}]},
            {
                "role": "assistant",
                "content": [{"toolUse": {"toolUseId": "a", "name": "find", "input": {"n": 1}}}],
            },
            {
                "role": "user",
                "content": [{"toolResult": {"toolUseId": "a", "content": [{"text": "ok"}]}}],
            },
        ],
        [
            {"type": "human", "data": {"content": "Hello"}},
            {
                "type": "ai",
                "content": "",
                "tool_calls": [{"id": "a", "name": "find", "args": {"n": 1}}],
            },
            {"type": "tool", "content": "ok", "tool_call_id": "a"},
        ],
        [
            {"role": "User", "content": "Hello"},
            {"role": "assistant", "function_call": {"name": "find", "arguments": '{"n": 1}'}},
            {"role": "function", "name": "find", "content": "ok"},
        ],
    ],
    ids=["sharegpt", "gemini", "bedrock", "langchain", "legacy"],
)
def test_each_providers_tool_call_is_linked_to_its_result(messages):
    found = only(jsonl({"conversations": messages}))
    (made,) = found.messages[1].tool_calls
    assert said(found) == [("user", "Hello"), ("assistant", ""), ("tool", "ok")]
    assert (made.function.name, made.function.arguments) == ("find", '{"n": 1}')
    assert found.messages[2].tool_call_id == made.id


def test_a_table_of_single_messages_is_grouped_and_ordered():
    text = "conversation_id,turn,role,content,user_id\n"
    text += "a,2,assistant,Hi,\nb,1,user,Other,u2\na,1,user,Hello,u1\n"
    first, second = conversations(file(text, "messages.csv"))
    assert (first.id, first.subject, said(first)) == (
        "a",
        "u1",
        [("user", "Hello"), ("assistant", "Hi")],
    )
    assert (second.id, said(second)) == ("b", [("user", "Other")])


def test_single_messages_are_not_run_together_when_their_key_is_unknown():
    rows = jsonl(user("a") | {"case": 1}, user("b") | {"case": 2})
    with pytest.raises(BadInput, match="--map thread="):
        results(rows)
    assert [each.thread for each in conversations(rows, mapping={"thread": "case"})] == ["1", "2"]


def test_scores_in_a_record_are_kept_apart_from_its_metadata():
    found = only(jsonl(chat(scores={"helpful": 0.5})))
    assert (scores(found), found.metadata) == ([("log", "helpful", "0.5", False)], {})


def test_one_record_is_read_in_any_format_that_fits_in_it():
    exchange = {
        "request": {"messages": [user("Hello")]},
        "response": {"choices": [{"message": assistant("Hi")}]},
    }
    for record in (chat(), exchange):
        assert said(read_record(record, ReadOptions(), ORIGIN)) == [
            ("user", "Hello"),
            ("assistant", "Hi"),
        ]


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3)
    ),
    max_leaves=6,
)
texts = st.text(max_size=20) | st.sampled_from(["<think>a</think>b", "a\u2028b", "[]", '{"a": 1}'])
messages = st.one_of(
    st.builds(user, texts),
    st.builds(assistant, texts, reasoning=texts),
    st.builds(
        assistant, st.none(), tool_calls=st.lists(st.builds(call, texts, texts, texts), max_size=2)
    ),
    st.fixed_dictionaries({"role": st.just("tool"), "content": texts}),
)
keys = st.sampled_from(
    ["model", "latency_s", "prompt_tokens", "cost", "session_id", "user_id", "id", "x"]
)


@given(
    st.fixed_dictionaries(
        {
            "id": st.integers() | st.none(),
            "timestamp": st.integers(10**9, 2 * 10**9) | st.none(),
            "messages": st.lists(messages, max_size=4).map(lambda later: [user("Hi"), *later]),
            "documents": st.lists(texts, max_size=2),
            "tools": st.just([{"name": "find", "input_schema": {"type": "object"}}]),
            "metadata": st.dictionaries(keys, json_values),
        }
    )
)
def test_an_export_reads_back_to_the_same_conversation(record):
    def exported(value):
        raw = only(jsonl(value))
        return RedactedConversation(
            **{name: getattr(raw, name) for name in RedactedConversation.model_fields}
        ).as_json()

    once = exported(record)
    assert exported(json.loads(json.dumps(once, allow_nan=False))) == once


@pytest.mark.parametrize(
    "text", ['{"user_id": "x"}', '{"name": "Ann", "seat": 4}', "find(4)", "[]"]
)
def test_a_call_that_is_not_a_name_and_arguments_keeps_its_text(text):
    found = only(jsonl({"messages": [{"role": "tool_call", "content": text}]}))
    assert (said(found), found.messages[0].tool_calls) == ([("assistant", text)], ())


def test_text_under_an_unknown_key_is_not_read_as_an_empty_message():
    found = results(jsonl(chat(), {"messages": [{"role": "user", "typed": "Hello"}]}))
    assert found[1].cause == "message 1 has no content"


def test_a_document_whose_text_is_null_is_empty_and_a_row_of_data_is_shown_whole():
    found = only(jsonl(chat(documents=[{"id": "a", "text": None}, {"id": "b", "price": 4}])))
    assert (found.documents[0].text, json.loads(found.documents[1].text)["price"]) == ("", 4)
