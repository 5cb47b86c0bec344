import copy
import gzip
import io
import json
import random
import zipfile

import pytest

from curation.errors import BadInput
from curation.logs.files import limits
from curation.logs.options import ReadOptions
from curation.logs.reader import read_record
from curation.model.conversation import Origin, Rejection
from tests.logs.support import (
    chat,
    file,
    jsonl,
    only,
    results,
    user,
)

GOOD = json.dumps(chat()).encode() + b"\n"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"messages": [{"role": "user", "content": "Ann Lee', "cut off"),
        (b"Ann Lee", "not valid JSON"),
        (b'"Ann Lee"', "not a JSON object"),
        (b'{"Ann Lee": 1}', "no messages"),
        (b'{"messages": "Ann Lee"}', "not a list"),
        (b'{"messages": []}', "no messages"),
        (b'{"messages": [{"role": "Ann Lee", "content": "x"}]}', "message 1 has no role"),
        (b'{"input": "Ann Lee \xe9", "output": "x"}', "name its encoding"),
        (b'{"input": "x", "output": "y", "timestamp": "Ann Lee"}', "time cannot be read"),
        (b"[" * 300 + b"]" * 300, "nested"),
        (b"[" * 100_000, "nested"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_line_is_rejected_alone_and_unquoted(line, cause):
    before, rejection, after = results(file(GOOD + line + b"\n" + GOOD))
    assert (before.id, after.id, after.origin.line) == ("c1", "c1", 3)
    assert str(rejection).startswith("log.jsonl, line 2: ")
    assert cause in rejection.cause
    assert "Ann" not in str(rejection)


def test_a_cut_off_json_list_keeps_its_whole_records():
    text = json.dumps([chat("a"), chat("b")], indent=2)
    kept, rejection = results(file(text[:-30], "log.json"))
    assert (kept.id, "cut off" in rejection.cause) == ("a", True)


def test_damage_inside_a_json_file_names_its_line():
    with pytest.raises(BadInput, match=r"log\.json, line 3: it is not valid JSON"):
        results(file('[\n{"id": 1,\n "input" "x"},\n{"id": 2}]', "log.json"))


def test_odd_values_are_kept_distinct_and_storable():
    line = (
        '{"id": 18446744073709551617, "big": 18446744073709551617, "score": NaN, "far": 1e999,'
        ' "input": "a\\ud83d b\\u0000 c\u2028d \\ud83d\\ude00", "output": "x"}'
    )
    found = only(file(line))
    assert (found.id, found.metadata) == ("18446744073709551617", {"big": "18446744073709551617"})
    assert found.messages[0].content == "a\ufffd b\ufffd c\u2028d 😀"


@pytest.mark.parametrize(
    ("log", "fields"),
    [
        (jsonl({"traj": [user("x")], "reward": 1}), "traj, reward"),
        (file("Frage;Antwort\nWo ist es?;Es ist da.\n", "log.csv"), "Frage, Antwort"),
        (
            file("Export\n\nCustomer said,Cost ($),Bot said\na,1,b\n", "log.csv"),
            "Customer said, Bot said",
        ),
        (
            jsonl(
                *[
                    {"payload": {"turns": [], "Ann": n}} if n else {"payload": {"turns": []}}
                    for n in (0, 0, 1)
                ]
            ),
            "payload, payload.turns",
        ),
    ],
)
def test_a_file_without_conversations_lists_its_fields(log, fields):
    with pytest.raises(BadInput, match=f"fields are: {fields}\\. .*\n.*--map messages="):
        results(log)


@pytest.mark.parametrize(
    "log",
    [
        file("Ann,open,Where is my order?\nBob Lee,closed,Thanks a lot.\n", "log.csv"),
        file("Ann Lee,Paris\nBob Ray,Rome\n", "log.csv"),
        file("ann@example.com,hello\nbob@example.com,hi\n", "log.csv"),
        jsonl({"ann": [user("x")], "bob": [user("y")]}),
        jsonl({"Ann": "x"}, {"Bob": "y"}),
        jsonl({"id": 1, "by_user": {"ann_lee": 3}, "ann@example.com": 1, "Ann Lee": 2}),
    ],
)
def test_data_that_stands_where_names_would_is_not_quoted(log):
    with pytest.raises(BadInput, match="--map") as refused:
        results(log)
    assert "ann" not in str(refused.value).lower()


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (b"", "empty"),
        (b"\xd0\xcf\x11\xe0....", "Save it as plain .xlsx"),
        (b"PK\x03\x04....", "damaged"),
        (b"PAR1....", "damaged"),
        (gzip.compress(GOOD * 50)[:-20], "cut off"),
        ("input,output\ncafé,x\n".encode("cp1252"), "--encoding cp1252"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_says_what_to_do(content, advice):
    with pytest.raises(BadInput, match=advice):
        results(file(content, "upload"))


def test_a_line_or_a_conversation_past_its_limit_is_rejected_alone(monkeypatch):
    monkeypatch.setattr(limits, "LONGEST_LINE", 1000)
    monkeypatch.setattr("curation.logs.normalize.conversations.LONGEST_CONVERSATION", 100)
    long, longer = ({"input": "x" * size, "output": "y"} for size in (200, 5000))
    first, second, kept = results(jsonl(long, longer, chat()))
    assert "longer than 100 characters" in first.cause
    assert "the line is longer" in second.cause
    assert kept.origin.line == 3


def test_a_json_value_past_its_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "LARGEST_DOCUMENT", 1000)
    with pytest.raises(BadInput, match="as JSONL"):
        results(file(json.dumps(chat(note="x" * 2000), indent=1), "log.json"))


def test_a_file_that_unpacks_too_far_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED", 1000)
    filler = b"\n" * 3_000_000
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/workbook.xml", filler)
    for packed in (gzip.compress(GOOD + filler), archive.getvalue()):
        with pytest.raises(BadInput, match="unpacks to more than"):
            results(file(packed))


def test_a_bad_record_from_a_caller_is_refused_unquoted():
    with pytest.raises(BadInput, match="message 1 has no role") as refused:
        read_record({"messages": [{"role": "Ann"}]}, ReadOptions(), Origin(file="flag", line=1))
    assert "Ann" not in str(refused.value)


def damaged(value, rng):
    """A copy in which one value, at any depth, has another type."""
    value = holder = [copy.deepcopy(value)]
    key = 0
    while isinstance(holder[key], dict | list) and holder[key] and rng.random() < 0.85:
        holder = holder[key]
        key = rng.choice(list(holder)) if isinstance(holder, dict) else rng.randrange(len(holder))
    holder[key] = rng.choice([None, 7, 1.5, True, "", "Ann Lee", [], [[]], [7], {}, {"a": {}}])
    return value[0]


def test_no_damage_to_a_real_log_crashes_a_reader(corpus):
    rng = random.Random(5)
    samples = [
        path for path in sorted(corpus.glob("formats/*/*.json*")) if path.stat().st_size < 40_000
    ]
    assert len(samples) > 10
    for path in samples:
        text = path.read_text()
        records = [
            json.loads(each)
            for each in (text.strip().split("\n") if path.suffix == ".jsonl" else [text])
        ]
        for _ in range(25):
            try:
                found = results(jsonl(*(damaged(record, rng) for record in records)))
            except BadInput as error:
                found = [Rejection(origin=Origin(file="", line=0), cause=str(error))]
            assert not any("Ann Lee" in each.cause for each in found if isinstance(each, Rejection))


def test_a_packed_flood_of_empty_lines_is_refused_before_any_is_read(monkeypatch):
    monkeypatch.delattr("curation.logs.files.json_files.lines_from")
    with pytest.raises(BadInput, match="unpacks to more than"):
        results(file(gzip.compress(b"\n" * 10_000_000) * 10))


def test_metadata_counts_towards_a_conversations_length(monkeypatch):
    monkeypatch.setattr("curation.logs.normalize.conversations.LONGEST_CONVERSATION", 100)
    assert (
        "longer than 100" in results(jsonl(chat(), chat(metadata={"page": ["x" * 200]})))[1].cause
    )
