import csv
import gzip
import io
import json
from datetime import UTC, datetime

import openpyxl
import pandas as pd
import pytest

from curation.errors import BadInput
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
    user,
)

ROWS = [
    ["id", "question", "answer", "code"],
    ["007", 'Où; est, "ça"?', "Two\nlines", "NA"],
    ["18446744073709551617", "'-' is a dash", "=1+1", "1e3"],
]
CLEAN = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]


def delimited(rows=ROWS, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()


def lines(ending="\n"):
    return "".join(json.dumps(each, ensure_ascii=False) + ending for each in CLEAN)


SAVED = {
    "plain.csv": delimited(),
    "marked.csv": delimited().encode("utf-8-sig"),
    "semicolons.csv": "sep=;\r\n" + delimited(delimiter=";"),
    "unicode-text.txt": delimited(delimiter="\t").encode("utf-16"),
    "old-mac.csv": delimited(lineterminator="\r", quoting=csv.QUOTE_ALL),
    "titled.csv": delimited([["Chats, January"], [], ROWS[0], [""] * 4, *ROWS[1:], []]),
    "other-case.csv": delimited([[" ID", "Question ", "ANSWER", "code"], *ROWS[1:]]),
    "indexed.csv": delimited([["", *row] for row in ROWS]),
    "joined.csv": "\ufeff" + delimited(ROWS[:2]) + "\ufeff" + delimited(ROWS[::2]),
    "packed.csv.gz": gzip.compress(delimited().encode()),
    "sheets.xlsx": workbook([["Read me"]], [["Chats"], [], *ROWS[:2]], ROWS[::2]),
    "table.parquet": pd.DataFrame(CLEAN).to_parquet(),
    "marked.jsonl": ("\n" + lines("\r\n\r\n")).encode("utf-8-sig"),
    "powershell.jsonl": lines("\r\n").encode("utf-16"),
    "joined.jsonl": "".join(f"\ufeff\n\ufeff{json.dumps(each)}\n" for each in CLEAN),
    "old-mac.jsonl": lines("\r"),
    "lines.json": lines(),
    "list.jsonl": json.dumps(CLEAN, indent=2),
    "one-line.json": json.dumps(CLEAN),
    "in-a-row.json": "".join(json.dumps(each, indent=2) for each in CLEAN),
    "wrapped.json": json.dumps({"count": 2, "data": CLEAN}),
    "by-column.json": pd.DataFrame(CLEAN).to_json(),
    "split.json": pd.DataFrame(CLEAN).to_json(orient="split"),
    "no-suffix": gzip.compress(lines().encode()),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(name):
    found = conversations(file(SAVED[name], name))
    cells = [[each.id, *(text for _, text in said(each)), each.metadata["code"]] for each in found]
    assert cells == ROWS[1:]


def test_another_encoding_is_read_once_it_is_named():
    for name, text in (("log.csv", delimited()), ("log.jsonl", lines())):
        found = conversations(file(text.encode("cp1252"), name), encoding="cp1252")
        assert said(found[0])[0] == ("user", ROWS[1][1])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_byte_order_mark_is_dropped_under_a_named_encoding(encoding):
    for name, text in (("log.csv", delimited()), ("log", lines()), ("log", json.dumps(CLEAN))):
        found = conversations(file(f"\ufeff{text}".encode(encoding), name), encoding=encoding)
        assert [each.id for each in found] == [row[0] for row in ROWS[1:]]


def test_lists_that_pandas_wrote_into_a_csv_are_read():
    table = pd.DataFrame([chat(contexts=["it's", "b"])]).to_csv(index=False)
    found = only(file(table, "log.csv"))
    assert said(found) == [("user", "Hello"), ("assistant", "Hi")]
    assert [each.text for each in found.documents] == ["it's", "b"]


def test_parquet_keeps_nested_messages_and_times():
    time = datetime(2026, 1, 5, 9, 30, tzinfo=UTC)
    record = {"timestamp": time, "messages": [user("Hello"), assistant(None, tool_calls=[call()])]}
    found = only(file(pd.DataFrame([record]).to_parquet(), "log.parquet"))
    assert (found.timestamp, found.messages[1].tool_calls[0].id) == (time, "t1")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("2,Hello, there,Hi\n", "4 cells and the header has 3"),
        ("2,Hel", "cut off after 2 of 3"),
        ('2,"Hello\nthe', "never closed"),
        ("1.23457E+18,Hello,Hi\n", "rounded by a spreadsheet"),
    ],
)
def test_a_bad_row_is_rejected_with_its_line(row, cause):
    kept, rejection = results(file(f'id,input,output\n1,"a\nb",c\n{row}', "log.csv"))
    assert (kept.id, rejection.origin.line) == ("1", 4)
    assert cause in rejection.cause


def test_a_workbooks_numbers_are_read_as_shown_and_never_made_up():
    rows = [["id", "input", "output"], [12, "a", 4.5], [1.23456789012345e18, "a", "b"]]
    kept, rejection = results(file(workbook(rows), "log.xlsx"))
    assert (kept.id, kept.messages[1].content) == ("12", "4.5")
    assert "rounded" in rejection.cause


@pytest.mark.parametrize(
    ("latency", "cost"),
    [
        ("2300", "0.5"),
        ("2,300", "$0.50"),
        ("2.300", "0,5"),
        ("2\xa0300,0", "0,5"),
        ("2300 ms", "5E-1"),
    ],
)
def test_quantities_are_read_in_the_tables_own_spelling(latency, cost):
    rows = [["input", "output", "Latency (ms)", "cost"], ["a", "b", latency, cost]]
    found = only(file(delimited(rows, delimiter=";"), "log.csv"))
    assert found.metadata == {"latency_ms": 2300, "cost_usd": 0.5}


def dated(*times):
    return jsonl(*(chat(timestamp=time) for time in times))


@pytest.mark.parametrize(
    "time",
    [
        "2026-01-25T09:30:00Z",
        "2026-01-25 10:30:00+01:00",
        "2026-01-25 09:30:00 UTC",
        "2026/01/25 09:30",
        "25/01/2026 09:30",
        "1/25/26 9:30 AM",
        "25.01.2026 09:30",
        "25-Jan-2026 09:30",
        "January 25, 2026 4:30 AM EST",
        "Sun, 25 Jan 2026 09:30:00 GMT",
        "Sun Jan 25 2026 11:30:00 GMT+0200 (Eastern European Time)",
        "2026-01-25 10:30:00 +0100 UTC",
        "2026-01-25 09:30:00,000",
        "20260125093000",
        1769333400,
        "1769333400000",
        1769333400000000000,
        46047.395833333,
        {"$date": "2026-01-25T09:30:00Z"},
    ],
)
def test_a_time_is_the_same_in_any_spelling(time):
    assert only(dated(time)).timestamp == datetime(2026, 1, 25, 9, 30, tzinfo=UTC)


@pytest.mark.parametrize("time", ["09:30", "March 5", "2026-01-25 09:30 IST", "31/02/2026", 12])
def test_a_time_with_a_part_missing_is_not_guessed(time):
    assert "time cannot be read" in results(dated("2026-01-05", time))[1].cause


def test_day_and_month_are_settled_by_the_file_or_by_the_user():
    with pytest.raises(BadInput, match=r"line 1: .*\n.*--date-order"):
        results(dated("01/02/2026"))
    assert only(dated("01/02/2026"), date_order="mdy").timestamp.month == 1
    assert conversations(dated("01/02/2026", "25/02/2026"))[0].timestamp.month == 2


def test_a_field_named_time_that_holds_a_duration_stays_metadata():
    found = only(jsonl(chat(time=1.5)))
    assert (found.timestamp, found.metadata) == (None, {"time": 1.5})


def test_a_date_and_a_time_in_two_columns_are_one_time():
    found = only(file("Date,Time,input,output\n25/01/2026,09:30,a,b\n", "log.csv"))
    assert (found.timestamp, found.metadata) == (datetime(2026, 1, 25, 9, 30, tzinfo=UTC), {})
