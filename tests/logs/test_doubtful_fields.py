import json

import pytest

from curation.errors import BadInput
from curation.logs.files.locations import input_file
from tests.logs.support import (
    assistant,
    chat,
    contents,
    conversations,
    file,
    jsonl,
    only,
    results,
    user,
)

RECORDS = {
    "chat": chat(customer="u1"),
    "sharegpt": {"conversations": [{"from": "human", "value": "Hello"}], "customer": "u1"},
    "turns": {"conversation_id": "c", "role": "user", "content": "Hello", "customer": "u1"},
    "openai-chat": {
        "request": {"messages": [user("Hello")], "metadata": {"customer": "u1"}},
        "response": {"choices": [{"message": assistant("Hi")}]},
    },
    "label-studio": {"data": {"input": "a", "output": "b", "customer": "u1"}, "annotations": []},
}


@pytest.mark.parametrize("name", RECORDS)
def test_a_mistyped_path_is_an_error_in_any_format(name):
    log = jsonl(RECORDS[name])
    assert only(log, format=name, mapping={"subject": "customer"}).subject == "u1"
    with pytest.raises(BadInput, match=r"subject=custmer: .* no such field.*customer"):
        results(log, format=name, mapping={"subject": "custmer"})


def test_a_mistyped_path_is_an_error_in_every_sample(corpus):
    folder = corpus / "formats"
    for name, facts in json.loads((folder / "expected.json").read_text())["files"].items():
        files = [input_file(folder / each) for each in (name, facts.get("needs")) if each]
        with pytest.raises(BadInput, match="no such field"):
            results(*files, mapping={"thread": "tickt"})


def test_a_path_may_first_lead_somewhere_late_in_a_file(monkeypatch):
    monkeypatch.setattr("curation.logs.path_check.RECORDS_TRIED", 2)
    log = jsonl(chat(), chat(), chat(), chat(customer="u1"))
    assert conversations(log, mapping={"subject": "customer"})[-1].subject == "u1"


def latencies(*cells, **options):
    rows = "".join(f"a,b,{cell},0.002\n" for cell in cells)
    found = conversations(file("input,output,latency_ms,cost\n" + rows, "log.csv"), **options)
    assert options or {each.metadata["cost_usd"] for each in found} == {0.002}
    return [each.metadata["latency_ms"] for each in found]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.200", "950"], [1200, 950]),
        (["1.234", "1.234.567"], [1234, 1234567]),
        (["1.200", "1234.500"], [1.2, 1234.5]),
        (["812.345", "640.12"], [812.345, 640.12]),
    ],
)
def test_a_column_shows_whether_its_points_group_thousands(cells, expected):
    assert latencies(*cells) == expected


def test_a_latency_that_could_be_either_is_not_guessed():
    with pytest.raises(BadInput, match=r"line 2: .* 1\.200 .*\n.*--decimal-mark"):
        latencies("1.200", "2.345")
    with pytest.raises(BadInput, match=r"812\.345 is ambiguous.*\n.*--decimal-mark"):
        latencies("812.345", "640.120")
    assert latencies("812.345", "640.120", decimal_mark="point") == [812.345, 640.12]
    assert latencies("1.200", decimal_mark="comma") == [1200]
    assert latencies("1.200", decimal_mark="point") == [1.2]


def test_a_comma_after_each_value_of_a_json_file_changes_nothing():
    records = [chat("a"), chat("b"), chat("c")]
    text = "".join(f"{json.dumps(each)},\n" for each in records)
    assert contents(conversations(file(text, "log.json"))) == contents(
        conversations(jsonl(*records))
    )


@pytest.mark.parametrize("name", ["log.jsonl", "log.json", "log.txt"])
@pytest.mark.parametrize("end", [",", ", \r"])
def test_a_line_that_ends_in_a_comma_is_rejected_by_name(name, end):
    rejection, kept = results(file(f"{json.dumps(chat('a'))}{end}\n{json.dumps(chat('b'))}", name))
    assert (rejection.origin.line, kept.id) == (1, "b")
    assert "a comma follows the record" in rejection.cause


def test_a_log_whose_every_line_ends_in_a_comma_is_refused_by_name():
    with pytest.raises(BadInput, match=r"Line 1: .* a comma follows the record"):
        results(file(f"{json.dumps(chat())},\n" * 2))


SPARE_COMMAS = '{"messages": [{"role": "user", "content": "\\"a,} b, ]",}, ],}'


def test_a_line_with_a_comma_before_a_bracket_is_rejected_by_name():
    kept, rejection = results(file(f"{json.dumps(chat())}\n{SPARE_COMMAS}"))
    assert (kept.id, rejection.origin.line) == ("c1", 2)
    assert "a comma stands before a closing bracket" in rejection.cause


def test_a_json_document_is_refused_for_such_a_comma_by_name():
    with pytest.raises(BadInput, match=r"line 2: .* a comma stands before a closing bracket"):
        results(file(f"[\n{SPARE_COMMAS}\n]", "log.json"))


@pytest.mark.parametrize("subject", ["Re: order 1234", "Refund", "high_school_physics"])
def test_a_subject_line_is_metadata(subject):
    found = only(jsonl(chat(subject=subject)))
    assert (found.subject, found.metadata) == (None, {"subject": subject})
    assert only(jsonl(chat(subject=subject)), mapping={"subject": "subject"}).subject == subject


@pytest.mark.parametrize("subject", ["u-17", "ann@example.org", 17, {"id": 17}])
def test_a_subject_that_looks_like_an_id_is_the_end_user(subject):
    found = only(jsonl(chat(subject=subject)))
    assert (found.subject in ("u-17", "ann@example.org", "17"), found.metadata) == (True, {})
