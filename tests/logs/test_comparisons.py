import json
import random

import pytest

from curation.errors import BadInput
from curation.logs.files.locations import input_file
from curation.logs.options import ReadOptions
from curation.logs.reader import plan_parts, read_part
from curation.model.conversation import Rejection
from tests.logs.support import accounted, assistant, call, file, jsonl, only, results, said, user

TWO = {"reply_a": "old", "reply_b": "new"}
NAMED = {"system_a": "old", "system_b": "new"}


def system(text):
    return {"role": "system", "content": text}


def result(text, id="t1"):
    return {"role": "tool", "content": text, "tool_call_id": id}


def run(id, *messages, **fields):
    return {"id": id, "messages": list(messages), **fields}


def joined(first, second, **options):
    logs = [jsonl(*first, name="a.jsonl")], [jsonl(*second, name="b.jsonl")]
    parts = plan_parts(logs[0], ReadOptions(**options), against=logs[1])
    return [each for part in parts for each in read_part(part)]


def sides(comparison):
    return [said(comparison.of_side(side)) for side in "ab"]


@pytest.mark.parametrize(
    ("logged", "read"),
    [("Yes.", "Yes."), ("", ""), (None, ""), ([], ""), (True, "true"), (0, "0"), (4.5, "4.5")],
)
def test_any_value_is_a_reply_and_the_instruction_goes_with_its_input(logged, read):
    record = {"item_id": "7", "instruction": "Sum.", "input": "2, 2", "old": logged, "new": "4"}
    comparison = only(jsonl(record | {"answer": "four"}), mapping=TWO)
    asked = ("user", "Sum.\n\n2, 2")
    assert sides(comparison) == [[asked, ("assistant", read)], [asked, ("assistant", "4")]]
    assert (comparison.id, comparison.metadata) == ("7", {"answer": "four"} | NAMED)


OLD, NEW = [user("Why?"), assistant("So.")], [user("Why?"), assistant("Because.")]


@pytest.mark.parametrize(
    "record",
    [
        {"old": OLD, "new": NEW},
        {"prompt": "Why?", "old": OLD, "new": json.dumps(NEW)},
        {"messages": OLD, "old": OLD, "new": NEW},
        {"messages": OLD[:1], "old": OLD[1:], "new": "Because."},
        {"old": "Human: Why?\n\nAssistant: So.", "new": "Human: Why?\n\nAssistant: Because."},
    ],
)
def test_replies_that_repeat_their_input_show_it_once(record):
    (comparison,), left_out = accounted(jsonl(record), mapping=TWO)
    assert sides(comparison) == [said(only(jsonl(run("x", *each)))) for each in (OLD, NEW)]
    assert (len(comparison.messages), left_out.fields) == (3, ())


@pytest.mark.parametrize(
    ("given", "name"), [("m.id", "m1"), ("v2", "v2"), ("old", "old"), ("q", "q"), ("blank", "old")]
)
def test_a_name_is_a_path_if_the_record_has_one(given, name):
    record = {"q": "Why?", "old": "So.", "new": "No.", "m": {"id": "m1"}, "blank": ""}
    comparison = only(jsonl(record), mapping=TWO | {"input": "q", "name_a": given})
    assert (comparison.metadata["system_a"], comparison.metadata["system_b"]) == (name, "new")


def test_the_stored_order_follows_the_content_and_not_the_side():
    records = [{"input": "Why?", "old": f"So {n}.", "new": f"No {n}."} for n in range(200)]
    found = results(jsonl(*records), mapping=TWO)
    swapped = results(jsonl(*records), mapping={"reply_a": "new", "reply_b": "old"})
    assert [*map(said, found)] == [*map(said, swapped)]
    assert 70 < sum(each.messages[1].side == "a" for each in found) < 130


def test_a_record_that_is_no_comparison_is_rejected_with_its_cause():
    good = {"input": "Why?", "old": "So.", "new": "No."}
    envelope = {"choices": [{"index": 0, "finish_reason": "stop", "delta": "x"}], "usage": {}}
    bad = [
        {"input": "Why?", "old": "So."},
        {"input": "", "old": "", "new": ""},
        {"old": OLD, "new": [user("How?"), assistant("So.")]},
        {"old": "So.", "new": "No."},
    ]
    causes = [each.cause for each in results(jsonl(good, *bad), mapping=TWO)[1:]]
    assert causes == [
        "it has no reply_b",
        "its input and both replies are empty",
        "its two runs do not have the same input",
        "it has a reply but no question",
    ]
    for column in TWO.values():
        wrapped = good | {column: {"result": envelope, "statusCode": 200, "body": "x"}}
        assert "response object" in results(jsonl(good, wrapped), mapping=TWO)[1].cause


@pytest.mark.parametrize(
    ("mapping", "cause"),
    [
        ({"reply_a": "old"}, "two different fields"),
        ({"reply_a": "old", "reply_b": "old"}, "two different fields"),
        (TWO | {"output": "old"}, "no other answer"),
        ({"name_a": "v1"}, "no two replies"),
        ({"reply_a": "old", "reply_b": "nwe"}, "question, old, new.*the two replies"),
    ],
)
def test_a_wrong_mapping_is_refused(mapping, cause):
    with pytest.raises(BadInput, match=cause):
        results(file("question,old,new\nWhy?,So.,No.\n", "log.csv"), mapping=mapping)


def test_two_runs_share_their_start_although_their_prompts_and_call_ids_differ():
    def logged(prompt, call_id, found, reply, model, tool):
        looked_up = assistant("", tool_calls=[call(id=call_id)]), result(found, call_id)
        documents = [{"id": "d", "text": "Rules"}, {"id": model, "text": "Own"}]
        messages = system(prompt), user("Where?"), *looked_up, assistant(reply)
        facts = {"model": model, "latency_ms": 5, "topic": "post", "reward": len(reply)}
        return run("c", *messages, documents=documents, tools=[{"name": tool}], metadata=facts)

    first = logged("Be brief.", "call_1", "Paris", "Paris.", "m1", "find")
    second = logged("Be kind.", "toolu_1", "Lyon", "In Lyon.", "m2", "ask")
    (comparison,) = joined([first], [second], mapping={"name_a": "model", "name_b": "kind"})
    assert sides(comparison) == [said(only(jsonl(each))) for each in (first, second)]
    assert [each.role for each in comparison.messages if not each.side] == ["user", "assistant"]
    for side, model in zip("ab", ("m1", "m2"), strict=True):
        own = comparison.of_side(side)
        assert own.messages[3].tool_call_id == own.messages[2].tool_calls[0].id
        assert [each.id for each in own.documents] == ["d", model]
    assert {each["function"]["name"] for each in comparison.tools} == {"find", "ask"}
    assert comparison.metadata == {
        "topic": "post",
        "side_a": {"model": "m1", "latency_ms": 5, "reward": 6, "read_from": "A"},
        "side_b": {"model": "m2", "latency_ms": 5, "reward": 8, "read_from": "B"},
        "system_a": "m1",
        "system_b": "kind",
    }
    again = only(jsonl(comparison.transcript_json() | {"metadata": comparison.metadata}))
    assert (again.transcript_json(), again.metadata) == (
        comparison.transcript_json(),
        comparison.metadata,
    )


def test_every_record_of_two_logs_is_paired_or_rejected():
    first = [run(name, *OLD) for name in ("both", "mine", "twice", "twice", "asked", None)]
    second = [run(name, *NEW) for name in ("both", "yours", "twice")]
    first += [run("users", *OLD, user_id="u1")]
    second += [run("asked", user("How?"), NEW[1]), run("users", *NEW, user_id="u2")]
    found = joined(first, second)
    assert [each.id for each in found if not isinstance(each, Rejection)] == ["both"]
    assert sorted(str(each) for each in found if isinstance(each, Rejection)) == [
        "a.jsonl, line 2: its id is not in the other log",
        "a.jsonl, line 3: its id is repeated in this log",
        "a.jsonl, line 4: its id is repeated in this log",
        "a.jsonl, line 5: its two runs do not have the same input",
        "a.jsonl, line 6: it has no id by which to find it in the other log",
        "a.jsonl, line 7: its id belongs to another end user in the other log",
        "b.jsonl, line 2: its id is not in the other log",
        "b.jsonl, line 3: its id is repeated in the other log",
        "b.jsonl, line 5: its id belongs to another end user in the other log",
    ]
    with pytest.raises(BadInput, match="No id is once in each"):
        joined(first[1:2], second)
    with pytest.raises(BadInput, match=r"can be compared.*the same input"):
        joined(first[4:5], second[3:4])


def test_each_side_of_random_runs_reads_as_its_own_log():
    rng = random.Random(1)

    def steps():
        calls = [[assistant("", tool_calls=[call(rng.choice("xy"))]), result(rng.choice("pq"))]]
        return [m for each in calls * rng.randrange(3) for m in each] + [
            assistant(rng.choice("pq"))
        ]

    logs = [], []
    for number in range(200):
        history = [user("Hi"), assistant("Hello")] * rng.randrange(2) + [user("Why?")]
        for log in logs:
            prompt = [system(rng.choice("pq"))] * rng.randrange(2)
            log.append(run(number, *prompt, *history, *steps()))
    for comparison, *own in zip(joined(*logs), *(results(jsonl(*x)) for x in logs), strict=True):
        assert [comparison.of_side(side).messages for side in "ab"] == [x.messages for x in own]
        replied = {each.side for each in comparison.messages if each.role == "assistant"}
        assert replied >= {"a", "b"}


def test_two_logs_may_differ_in_format_and_are_named_by_their_files(tmp_path):
    (tmp_path / "v1.2.csv").write_text("id,question,answer\nc,Why?,So.\nd,Why?,So.\n")
    (tmp_path / "v2.jsonl").write_text(json.dumps(run("c", user("Why?"), error="timeout")))
    first, second = ([input_file(tmp_path / name)] for name in ("v1.2.csv", "v2.jsonl"))
    (part,) = plan_parts(first, ReadOptions(), against=second)
    _, comparison = read_part(part)
    assert [each[-1] for each in sides(comparison)] == [("assistant", "So."), ("assistant", "")]
    names = {"system_a": "v1.2", "system_b": "v2"}
    assert comparison.metadata == names | {"side_b": {"error": "timeout"}}


def test_a_debate_whose_speakers_have_sides_is_one_conversation():
    turns = [user("Go"), *(assistant("So.", side=side) for side in "abab")]
    assert not only(jsonl(run("c", *turns))).is_comparison


def test_every_pair_of_pandalm_is_read_whole(corpus):
    path = corpus / "agreement/pandalm/items.jsonl"
    found = results(input_file(path), mapping={"reply_a": "response1", "reply_b": "response2"})
    records = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    for record, comparison in zip(records, found, strict=True):
        asked = "\n\n".join(filter(None, [record["instruction"], record["input"]]))
        replies = (record["response1"], record["response2"])
        texts = [each if isinstance(each, str) else json.dumps(each) for each in replies]
        assert sides(comparison) == [[("user", asked), ("assistant", each)] for each in texts]
    assert len(found) == 999
