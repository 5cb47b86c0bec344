"""Every text of a record is kept or reported."""

import io
import json
import random

import openpyxl
import pytest

from curation.errors import BadInput
from curation.logs.formats.registry import FORMATS
from curation.logs.options import ReadOptions
from curation.logs.reader import plan_parts
from curation.model.conversation import Rejection
from tests.logs.format_samples import (
    ANSWER,
    ASKED,
    FAREWELL,
    LATER,
    QUESTION,
    SAMPLES,
    TURNS,
    completion,
    model_span,
    otlp,
    otlp_span,
)
from tests.logs.support import accounted, assistant, call, chat, file, jsonl, only, results, user

NOTE = "The courier left it beside the gate."
WORDS = ["courier", "left", "parcel", "beside", "garden", "gate", "during", "heavy", "rain"]


def with_a_field(value, added):
    """Yield a copy of the value for each object in it, with the field added to that object."""
    if isinstance(value, str) and value[:1] in ("{", "["):
        yield from map(json.dumps, with_a_field(json.loads(value), added))
    elif isinstance(value, dict):
        yield value | added
        for key, inner in value.items():
            yield from (value | {key: each} for each in with_a_field(inner, added))
    elif isinstance(value, list):
        for at, inner in enumerate(value):
            yield from ([*value[:at], new, *value[at + 1 :]] for new in with_a_field(inner, added))


def buried(text, chance):
    wrappings = [lambda v: [v], lambda v: {"inner": v, "count": 1}, lambda v: json.dumps([v])]
    for _ in range(chance.randrange(4)):
        text = chance.choice(wrappings)(text)
    return text


@pytest.mark.parametrize("name", FORMATS)
def test_a_formats_sample_is_read_as_it_and_leaves_nothing_out(name):
    assert name in SAMPLES, "Add a small log in this format to tests/logs/format_samples.py."
    log = jsonl(*SAMPLES[name])
    found, left_out = accounted(log)
    assert plan_parts([log], ReadOptions())[0].sources[0].format == name
    assert [each for each in found if isinstance(each, Rejection)] == []
    assert left_out.fields == ()


@pytest.mark.parametrize("name", FORMATS)
def test_a_text_in_an_unknown_field_at_any_depth_is_kept_or_reported(name):
    """A format that joins records must set its drafts' `entries`, or call `on_skipped`."""
    chance, outcomes = random.Random(name), []
    for _ in range(2):
        text = " ".join(chance.choices(WORDS, k=chance.randrange(5, 30)))
        for records in with_a_field(SAMPLES[name], {"aside": buried(text, chance)}):
            try:
                found, left_out = accounted(jsonl(*records))
            except BadInput:
                outcomes.append("rejected")
                continue
            if any(isinstance(each, Rejection) for each in found):
                outcomes.append("rejected")
            elif any(text in each.model_dump_json() for each in found):
                outcomes.append("kept")
            else:
                outcomes.append("reported")
                named = [each for each in left_out.fields if "aside" in each.field]
                assert sum(each.characters for each in named) >= len(text), records
            if outcomes[-1] == "kept":
                assert not any("aside" in each.field for each in left_out.fields), records
    assert outcomes.count("rejected") < len(outcomes) / 4


def fields(*records, **options):
    return {each.field: each.texts for each in accounted(jsonl(*records), **options)[1].fields}


@pytest.mark.parametrize(
    "text",
    [
        "Your lamp will ship next afternoon.",
        f"{ANSWER} It will come with a spare bulb.",
        "包裹已经放在门口的花园旁边了。",
        json.dumps({"id": 1, "note": NOTE})[:-4],
        "Посылка лежит у ворот сада.",
        "one lamp\ntwo bulbs\nthree shades",
    ],
)
def test_a_text_is_reported_even_if_it_resembles_a_kept_one(text):
    assert fields({"messages": TURNS, "task": {"goal": text}}) == {"task.goal": 1}


@pytest.mark.parametrize(
    "value",
    [
        f"Human: {QUESTION}\nAI: {ANSWER}",
        json.dumps({"messages": TURNS})[:-12],
        f"[HumanMessage(content='{QUESTION}', additional_kwargs={{}}, response_metadata={{}})]",
        f"  {ANSWER[:25]}...",
        json.dumps(json.dumps(ANSWER)),
        '{"error": null, "store": true, "user": null, "top_p": null, "tools": null, "previous',
        {"spanName": "First Token Stream Event"},
        "Mon, 05 Jan 2026 09:30:00 GMT",
        "https://example.com/a/long/path?with=a&query=too",
        "5b372cb5-ddc4-4fb8-87a0-cc8e00ba4db7",
        "QUJD" * 500,
    ],
)
def test_copies_ids_and_encoded_data_are_not_reported(value):
    assert fields({"messages": TURNS, "debug": {"seen": value}}) == {}


def test_a_long_run_of_one_character_is_searched_once():
    """Searching it again from each of its characters would not end within the suite's time."""
    messages = [*ASKED, assistant(f"Reply(text={'a' * 500_000})")]
    assert fields({"messages": messages, "debug": {"raw": "\\" * 500_000 + f" {NOTE}"}}) == {
        "debug.raw": 1
    }


def test_reasoning_and_an_inline_image_are_accounted_for():
    reply = assistant(f"<think>{NOTE}</think>{ANSWER}")
    assert fields({"messages": [user(f"{QUESTION} data:image/png;base64,QUJD"), reply]}) == {}


def test_a_text_that_only_another_conversation_has_is_left_out_of_this_one():
    noted = model_span("a", QUESTION, ANSWER)
    noted["attributes"].append({"key": "app.note", "value": {"stringValue": LATER}})
    batch = otlp(noted, model_span("b", LATER, FAREWELL))
    assert fields(batch) == {"resourceSpans.*.scopeSpans.*.spans.*.attributes.app.note": 1}


def test_a_skipped_trace_and_a_wrapper_are_outside_any_conversation():
    batch = otlp(model_span("a", QUESTION, ANSWER), otlp_span("b", prompt=NOTE))
    for record in (batch, {"about": NOTE, "data": [chat("a"), chat("b")]}):
        (field,) = accounted(jsonl(record))[1].fields
        assert (field.texts, field.characters, field.outside_conversations) == (1, len(NOTE), True)


@pytest.mark.parametrize(
    "keys",
    [
        ["ann@example.com"],
        ["ann@example.com", "bob"],
        ["Ann Lee"],
        ["+44 20 7946 0958"],
        ["u-4471"],
        ["priya"],  # The record's end user.
        ["x" * 5000],
        ["Where does Ann Lee live these days?"],
        [letter * 3 for letter in "abcdefghijklmnop"],
    ],
)
def test_a_key_that_is_data_is_not_shown(keys):
    notes = {key: f"{NOTE} {number}" for number, key in enumerate(keys)}
    assert list(fields(chat(user_id="priya", notes=notes))) == ["notes.*"]


def test_the_report_stays_short_when_every_record_has_other_keys():
    names = (
        f"{a}{b}{c}" for a in "abcdefghijklmn" for b in "abcdefghijklmn" for c in "abcdefghijkl"
    )
    records = [chat(notes={name: {"body": NOTE}}) for name in names]
    found = fields(*records)
    assert set(found) <= {"notes.*", "notes.*.body"}
    assert sum(found.values()) == len(records) > 2000


def test_left_out_worksheets_and_cells_under_no_name_are_reported():
    book = openpyxl.Workbook()
    sheets = {
        "Chats": [["input", "output"], [QUESTION, ANSWER, NOTE]],
        "Empty": [],
        "April": [["asked", "said"], [LATER, FAREWELL]],
        "Old": [["input", "output"], [LATER, FAREWELL]],
    }
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book["Old"].sheet_state = "hidden"
    book.save(saved := io.BytesIO())
    found, left_out = accounted(file(saved.getvalue(), "a.xlsx"))
    assert len(found) == 1
    assert [str(each) for each in left_out.sheets] == [
        "a.xlsx: the worksheet 'April' was left out, because it lacks the columns that are read.",
        "a.xlsx: the worksheet 'Old' was left out, because it is hidden.",
    ]
    assert [each.field for each in left_out.fields] == ["columns_without_a_name.*"]


SYSTEM = {"role": "system", "content": "You write the daily report of a shop."}
RESULT = {"role": "tool", "tool_call_id": "t1", "content": "packed"}


def cause_of(record, beside=None):
    found = results(jsonl(beside or chat(), record))[-1]
    return found.cause if isinstance(found, Rejection) else None


@pytest.mark.parametrize(
    "record",
    [
        {"input": "", "output": ANSWER},
        {"messages": [SYSTEM, RESULT, assistant(ANSWER)]},
        {"messages": [SYSTEM, user("") | {"spoken": QUESTION}, assistant(ANSWER)]},
        {"messages": [assistant(ANSWER)], "question": QUESTION},
    ],
)
def test_a_reply_that_lost_its_question_is_rejected(record):
    assert cause_of(record).startswith("it has a reply but no question")


def test_a_question_that_the_system_prompt_holds_is_not_lost():
    task = {"role": "system", "content": f"Answer this: {QUESTION}"}
    assert cause_of({"messages": [task, assistant(ANSWER)], "question": QUESTION}) is None


def test_a_response_without_its_request_is_rejected_unless_the_replies_are_asked_for():
    assert cause_of(completion(), SAMPLES["openai-chat"][0]) == "it has a reply but no question"
    alone = only(jsonl(completion()), mapping={"output": "choices.0.message.content"})
    assert alone.messages[0].content == ANSWER


@pytest.mark.parametrize(
    "messages",
    [
        [assistant("Hello, how can I help you today?")],
        [SYSTEM, assistant(None, tool_calls=[call()]), RESULT, assistant(ANSWER)],
        [*ASKED, assistant('{"answer": "Two a day", "usage": "Take it with water."}')],
        [*ASKED, assistant('{"machine": "M1", "stop_reason": "paper jam"}')],
        [*ASKED, assistant('{"question": "Which?", "choices": [{"message": "A"}]}')],
        [*ASKED, assistant('{"error": {"message": "Overloaded"}, "finish_reason": null}')],
        [*ASKED, assistant(f"A response looks like {json.dumps(completion())}")],
    ],
)
def test_a_greeting_a_task_and_a_models_own_json_are_not_rejected(messages):
    assert cause_of({"messages": messages}) is None


@pytest.mark.parametrize(
    "reply",
    [
        json.dumps(completion()),
        json.dumps(completion(), indent=1) + "\n",
        str(completion()),
        json.dumps({"words": ANSWER, "stopReason": "END_TURN"}),
        json.dumps({"statusCode": 200, "body": ANSWER}),
        json.dumps({"raw": ANSWER, "token_usage": {"total_tokens": 9}}),
        f"content='{ANSWER}' additional_kwargs={{}} response_metadata={{}} id='run-1'",
        f"ChatCompletion(id='1', choices=[Choice(finish_reason='stop', text='{ANSWER}')])",
    ],
)
def test_a_reply_that_is_an_unread_envelope_is_rejected(reply):
    assert "inside a response object" in cause_of({"messages": [*ASKED, assistant(reply)]})


@pytest.mark.parametrize("name", FORMATS)
def test_a_reported_field_of_a_conversation_can_be_kept_as_metadata(name):
    varied = list(with_a_field(SAMPLES[name], {"aside": {"note": NOTE}}))
    tried = 0
    for records in varied[:: max(1, len(varied) // 6)]:
        try:
            found, left_out = accounted(jsonl(*records))
        except BadInput:
            continue
        for field in left_out.fields:
            if "aside" in field.field and not field.outside_conversations:
                mapping = {"metadata.Goal": field.field}
                again, still_out = accounted(jsonl(*records), mapping=mapping)
                assert NOTE in [each.metadata.get("Goal") for each in again], field
                assert (len(again), field in still_out.fields) == (len(found), False)
                tried += 1
    assert tried


def test_a_kept_field_may_be_any_value_and_is_never_another_conversations():
    record = chat(task={"goal": {"refund": True}}, grade="A")
    kept = only(jsonl(record), mapping={"metadata.goal": "task.goal", "metadata.mark": "grade"})
    assert kept.metadata == {"goal": {"refund": True}, "mark": "A"}

    noted = model_span("a", QUESTION, ANSWER)
    noted["attributes"].append({"key": "goal", "value": {"stringValue": "refund"}})
    log = jsonl(otlp(noted, model_span("b", LATER, FAREWELL)))
    found = results(log, mapping={"metadata.goal": "goal"})
    assert [each.metadata.get("goal") for each in found] == ["refund", None]
    with pytest.raises(BadInput, match=r"metadata\.goal=task\.gaol: .* no such field"):
        results(jsonl(record), mapping={"metadata.goal": "task.gaol"})
