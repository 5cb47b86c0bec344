import json

import pytest

from curation.errors import BadInput
from curation.golden.importers.reading import read_cases
from curation.logs.files.locations import InputFile
from curation.workspace.golden import list_proposals
from tests.golden.steps import LATE, case

LINE = json.dumps(LATE)


def read(text, name="cases.jsonl", encoding="utf-8"):
    return read_cases(InputFile.in_memory(name, text.encode(encoding))).cases


@pytest.mark.parametrize(
    "saved",
    [
        (f"\ufeff{LINE}\r\n\r\n",),
        (LINE, "cases.jsonl", "utf-16"),
        (json.dumps([LATE], indent=2), "cases.json"),
        (json.dumps({key.title(): value for key, value in LATE.items()} | {"Status": "Active "}),),
        (json.dumps(LATE | {"reference": None, "risk": None}),),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_case(saved):
    assert [each.as_line() for each in read(*saved)] == [case().as_line()]


def test_a_spreadsheet_needs_no_json():
    (row,) = read(
        "Refund examples\r\n\r\n"
        "ID;input.message;input.days;input.code;Expect.paid;Not contains;Tags;Risk\r\n"
        '007;Too late;70;007;FALSE;"approved\r\nyes";policy:late, smoke;High\r\n',
        "cases.csv",
    )
    assert (row.id, row.input) == ("007", {"message": "Too late", "days": 70, "code": "007"})
    assert (row.expect, row.tags, row.risk) == ({"paid": False}, ("policy:late", "smoke"), "high")
    assert [check.value for check in row.checks] == ["approved", "yes"]


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        ('{"id": "secret", "input": ', "cut off"),
        (LINE, "line 1 has the same id"),
        ('{"id": "b", "input": "secret"}', "needs expect or checks"),
        ('{"id": "b", "expect": {"a": "secret"}}', "input: this field is missing"),
        (
            '{"id": "b", "input": 1, "expected": {"a": "secret"}}',
            "expected: there is no such field",
        ),
        ('{"id": "b", "input": 1, "expect": "secret"}', "expect"),
        ('{"id": "b", "input": 1, "expect": {"a": 1}, "status": "secret"}', "status"),
        ('["secret"]', "not a JSON object"),
    ],
)
def test_a_bad_line_is_named_unquoted_and_nothing_is_proposed(
    context, goldsift, tmp_path, second, cause
):
    file = tmp_path / "cases.jsonl"
    file.write_text(f"{LINE}\n{second}\n")
    result = goldsift("golden", "propose", "s", "--file", file, "--reason", "r")
    assert result.code == 2
    assert "cases.jsonl, line 2" in result.err
    assert cause in result.err
    assert "secret" not in result.err
    assert list_proposals(context) == []


@pytest.mark.parametrize("cell", ["1.200", "1,200", "1\xa0200", "1,5", "#DIV/0!"])
def test_a_cell_that_could_be_two_numbers_is_not_guessed_at(cell):
    with pytest.raises(BadInput, match=r"line 2, column input\.total"):
        read(f"id;input.total;contains\na;{cell};x\n", "cases.csv")


@pytest.mark.parametrize(("cell", "total"), [("1.2E+03", 1200), ("１２", 12), ("0.125", 0.125)])
def test_a_number_as_a_spreadsheet_writes_it_is_that_number(cell, total):
    (row,) = read(f"ID;INPUT.TOTAL;CONTAINS\na;{cell};x\n", "cases.csv")
    assert json.dumps(row.input) == json.dumps({"total": total})


def test_a_file_without_cases_says_so():
    with pytest.raises(BadInput, match="holds no case"):
        read("\n")
