import csv
import datetime as dt
import io
import json
import random
import unicodedata

import pytest

from curation.errors import BadInput
from curation.golden.cases.changes import completed
from curation.workspace.golden import list_proposals
from tests.golden.importers.reading import imported, only_case, passes, workbook

ROWS = [
    ["Which version added night buses?", "1.10"],
    ['Which gate is "the old one", or was?', "007"],
    ["Wo fährt die Linie ab; und wann?", "Am Südtor"],
    ["What is the total?", "42"],
    ["Do children pay?\nMine is four.", "No"],
]


def as_csv(rows, **dialect):
    saved = io.StringIO()
    csv.writer(saved, **dialect).writerows(rows)
    return saved.getvalue()


def varied(chance):
    """The same table, as someone else might have typed and saved it."""
    header = [
        chance.choice(["question", "Question ", "QUERY", "User input"]),
        chance.choice(["expected_answer", "Expected Answer", "groundTruth", "ANSWER"]),
    ]
    pad = chance.choice(["", " ", "\xa0"])
    rows = [[cell + pad for cell in row] for row in chance.sample(ROWS, len(ROWS))]
    if (kind := chance.choice(["csv", "csv", "xlsx", "jsonl"])) == "jsonl":
        lines = (json.dumps(dict(zip(header, row, strict=True))) for row in rows)
        return "\r\n".join(lines), "golden.jsonl"
    form, space = chance.choice(["NFC", "NFD"]), chance.choice(" \xa0")
    rows = [[unicodedata.normalize(form, cell).replace(" ", space) for cell in row] for row in rows]
    rows.insert(chance.randrange(len(rows)), chance.choice([["", ""], header]))
    rows += chance.choice([[], [["Total", "5"]], [["TOTAL:", ""]], [["Checked in May", ""]]])
    rows = [*chance.choice([[], [["Questions", ""], ["", ""]]]), header, *rows]
    if chance.random() < 0.5:
        rows = [row[::-1] for row in rows]
    if kind == "xlsx":
        return workbook(Golden=rows), "golden.xlsx"
    text = as_csv(
        rows,
        delimiter=chance.choice(",;\t|"),
        quoting=chance.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
    )
    return text.encode(chance.choice(["utf-8", "utf-8-sig", "utf-16"])), "golden.csv"


def test_varied_copies_of_a_table_give_the_same_cases():
    clean = imported(as_csv([["question", "expected_answer"], *ROWS])).cases
    assert [[case.input, case.reference] for case in clean] == ROWS
    for seed in range(60):
        cases = imported(*varied(random.Random(seed))).cases
        assert sorted(c.as_line() for c in cases) == sorted(c.as_line() for c in clean), seed


def test_what_is_no_case_or_no_check_is_named():
    read = imported(
        "question,answer,owner\nWhy?,42,ops\nHow?,,ops\n,7,\nSee the wiki,,\nTotal,2,\n"
    )
    assert [(case.status, case.metadata) for case in read.cases] == [
        ("active", {"owner": "ops"}),
        ("quarantined", {"owner": "ops"}),
    ]
    notes = "\n".join(read.notes)
    assert "no expected answer or assertion (line 3)" in notes
    assert "no question is left out (line 4)" in notes
    assert "no expected answer is left out (line 5)" in notes
    assert "totals is left out (line 6)" in notes
    assert "no check reads them: owner" in notes


def test_a_corrected_answer_keeps_its_id_and_a_repeated_question_gets_another():
    first, again = imported("question,answer\nWhy?,42\nWhy?,43\n").cases
    assert again.id == f"{first.id}-2"
    assert only_case("question,answer\nWhy?,44\n").id == first.id


@pytest.mark.parametrize(
    ("header", "cause", "columns"),
    [
        ("ask,answer,x", "the question. Its fields are: ask, answer, x", ["input=ask"]),
        ("question,response,x", "the expected answer", ["reference=Response"]),
        ("question,gold,ideal", "ideal and gold could each be", ["answer=gold"]),
        ("question,answer,prompt", "question and prompt could each be", ["input=question"]),
        ("question,answer,not_contians", "a misspelt not_contains", ["skip=not_contians"]),
    ],
)
def test_a_doubtful_column_is_asked_about_and_naming_it_works(header, cause, columns):
    text = f"{header}\nWhy?,42,other\n"
    with pytest.raises(BadInput, match=cause):
        imported(text)
    case = only_case(text, "golden.csv", *columns)
    assert (case.input, case.reference) == ("Why?", "42")


def test_named_columns_can_make_an_object_or_lead_into_json():
    record = {"lang": "de", "text": "Why?", "gold": {"short": "42"}}
    case = only_case([record], "", "input=lang", "input=text", "reference=gold.short")
    assert (case.input, case.reference) == ({"lang": "de", "text": "Why?"}, "42")


def test_a_workbook_gives_what_its_author_saw():
    rows = [["question", "answer"], ["Share?", 0.84], ["Day?", dt.date(2026, 3, 1)], ["V?", "1.10"]]
    read = imported(workbook({"B2": "0%"}, Golden=rows, Todo=[["Ask", "Kim"]]), "golden.xlsx")
    assert [case.reference for case in read.cases] == ["84%", "2026-03-01", "1.10"]
    assert "The worksheet Todo is left out" in read.notes[0]


def test_a_text_cell_keeps_its_last_zero():
    rows = [["id", "input.app_version", "input.total", "contains"], ["a", "1.10", "72.50", "x"]]
    assert only_case(workbook(Cases=rows), "a.xlsx").input == {
        "app_version": "1.10",
        "total": "72.50",
    }
    read = imported(as_csv(rows))
    assert read.cases[0].input == {"app_version": "1.10", "total": 72.5}
    assert "In input.total, a cell such as 1.10 is read as the number" in read.notes[0]


@pytest.mark.parametrize(
    "saved",
    [
        {"version": 2, "data": [{"question": "Why?", "answer": 42}]},
        {"question": ["Why?"], "ground_truth": ["42"]},
        {"question": {"0": "Why?"}, "ground_truth": {"0": "42"}},
        {"q1": {"question": "Why?", "ideal": ["42"]}},
        {"question": "Why?", "answers": {"text": ["42"], "answer_start": [3]}},
    ],
)
def test_json_in_its_usual_wrappings(saved):
    case = only_case(saved)
    assert (case.input, case.reference) == ("Why?", "42")


def test_deepeval_goldens():
    golden = {
        "input": "Where is order 7?",
        "actual_output": "Lost",
        "expected_output": "Leeds",
        "retrieval_context": "Sent on Monday.|Now in Leeds.",
        "context": None,
        "name": "tracking",
        "source_file": None,
        "expected_tools": [{"name": "find", "inputParameters": {"id": 7}}],
        "additional_metadata": {"team": "ops"},
    }
    case = only_case([golden])
    assert [each["text"] for each in case.input["documents"]] == [
        "Sent on Monday.",
        "Now in Leeds.",
    ]
    assert (case.observed, case.metadata) == (None, {"actual_output": "Lost", "team": "ops"})
    assert passes(case, case.reference)
    assert passes(case, "In Leeds.", tool_calls=[{"name": "find", "arguments": {"id": 7}}])
    assert not passes(case, "In Leeds.", tool_calls=[{"name": "find", "arguments": {"id": 8}}])
    assert not passes(case, "In York.", tool_calls=[{"name": "find", "arguments": {"id": 7}}])
    strict = only_case([golden | {"expectations": {"must": [], "must_not": ["Guesses"]}}])
    assert (strict.status, strict.criteria()[0].value) == (
        "quarantined",
        "Does not do this: Guesses",
    )


def test_ragas_sets_old_and_new():
    old = only_case(",question,contexts,answer,ground_truth\n0,Why?,\"['a, b', 'c']\",41,42\n")
    assert (old.reference, old.metadata) == ("42", {"answer": "41"})
    assert [each["text"] for each in old.input["documents"]] == ["a, b", "c"]
    turns = [{"type": "human", "content": "Why?"}, {"type": "ai", "content": "It is 41."}]
    new = only_case([{"user_input": turns, "reference": "42", "reference_contexts": ["c"]}])
    assert new.input == {"messages": [{"role": "user", "content": "Why?"}]}
    assert new.metadata.keys() == {"replies", "reference_contexts"}
    with pytest.raises(BadInput, match="the expected answer"):
        imported([{"question": "Why?", "contexts": ["c"], "answer": "A model wrote this."}])


def test_inspect_samples():
    asked = [{"role": "user", "content": "Largest city?"}]
    either, choice, boxed = imported(
        [
            {"id": 1, "input": asked, "target": ["New York", "NYC"]},
            {"id": 2, "input": "Pick one.", "choices": ["red", "blue"], "target": "A"},
            {"id": 3, "input": "List it.", "target": "a.txt", "setup": "touch a.txt"},
        ]
    ).cases
    assert (either.id, either.input) == ("1", {"messages": asked})
    assert [passes(either, each) for each in ("NYC.", "new york", "York")] == [True, True, False]
    assert choice.input == {"question": "Pick one.", "choices": ["red", "blue"]}
    assert [passes(choice, each) for each in ("ANSWER: A", "A fine one is B")] == [True, False]
    assert "setup cannot be carried over" in boxed.quarantine_reason


def test_a_table_is_scanned_and_proposing_it_again_changes_nothing(context, goldsift, tmp_path):
    file = tmp_path / "golden.csv"
    file.write_text("question,answer,owner\nHow long is a pass valid?,24 hours,jo@mailbox.org\n")
    propose = ("golden", "propose", "s", "--file", file, "--reason", "r", "--json")
    refused = goldsift(*propose)
    assert (refused.code, list_proposals(context)) == (2, [])
    assert "personal data" in refused.err
    assert "mailbox" not in refused.err + refused.out
    first = json.loads(goldsift(*propose, "--map", "skip=owner").out)
    assert "The question is read from question" in first["notes"][0]
    assert goldsift("golden", "approve", first["proposal"], "--as", "ben").code == 0
    assert json.loads(goldsift(*propose, "--map", "skip=owner").out)["changes"] == {"confirm": 1}


def test_the_quarantine_for_a_missing_answer_ends_when_the_file_has_one():
    before = only_case("question,answer,topic\nWhy?,,fares\n")
    after = only_case("question,answer,topic\nWhy?,42,fares\n")
    assert before.status == "quarantined"
    assert completed(after, before.as_line(), "r").status == "active"
    flaky = before.changed(quarantine_reason="It is flaky.")
    assert completed(after, flaky.as_line(), "r").status == "quarantined"


def test_a_whole_case_about_a_sum_is_no_row_of_totals():
    read = imported("id,input.op,expect.result\n1,sum,5\nmean,7,7\n3,total,1\nTotal,3,3\n")
    assert [case.id for case in read.cases] == ["1", "mean", "3"]


def test_an_empty_column_changes_no_case_of_our_own():
    rows = 'a,"[{""role"":""user"",""content"":""Hi""}]",n/a,x'
    plain = only_case(f"id,input,reference,contains\n{rows}\n")
    assert only_case(f"id,input,reference,contains,owner\n{rows},\n") == plain


def test_questions_and_answers_beside_a_sheet_of_our_own_cases_are_left_out():
    book = workbook(
        help=[["question", "answer"], ["How do I fill this in?", "One case to a row."]],
        cases=[["id", "input", "contains"], ["a", "Hi", "x"]],
    )
    read = imported(book, "golden.xlsx")
    assert [(case.id, case.status) for case in read.cases] == [("a", "active")]
    assert "worksheet help is left out" in read.notes[0]


def test_an_answer_or_a_score_that_ends_in_zero_stays_a_number():
    case = only_case("id,input.model_score,input.sectionNo,expect.answer\na,0.50,4.10,3.10\n")
    assert (case.input, case.expect) == ({"model_score": 0.5, "sectionNo": "4.10"}, {"answer": 3.1})


@pytest.mark.parametrize("columns", [(), ("input=asked",)])
def test_a_first_row_that_is_no_header_is_not_quoted(columns):
    with pytest.raises(BadInput, match="does not look like a header") as refusal:
        imported("I am Mia. Where is my lamp?,It ships today.\nWhy?,So.\n", "a.csv", *columns)
    assert "Mia" not in refusal.value.with_hint


@pytest.mark.parametrize(
    ("cell", "keywords"),
    [
        ("1,000", ["1,000"]),
        ("$1,250,000.50, fee; 2,5 kg", ["$1,250,000.50", "fee", "2,5 kg"]),
        ("1,2,3", ["1", "2", "3"]),
        ("30, 60,days", ["30", "60", "days"]),
    ],
)
def test_the_comma_in_a_number_separates_no_keywords(cell, keywords):
    case = only_case(as_csv([["question", "must_contain"], ["Fee?", cell]]))
    assert [check.value for check in case.checks] == keywords


@pytest.mark.parametrize(("more", "has_column"), [({"metadata": {}}, False), ({"x": "y"}, True)])
def test_questions_alone_are_refused_with_the_option_that_works(more, has_column):
    records = [{"input": "Move the file."} | more]
    with pytest.raises(BadInput) as refusal:
        imported(records)
    assert "--allow-weaker" in refusal.value.hint
    assert ("--map" in refusal.value.hint) == has_column
    assert only_case(records, allow_weaker=True).status == "active"


@pytest.mark.parametrize(
    ("last", "cases"),
    [
        ("Mean score,4", 3),
        ("Promedio,4", 3),
        ("Yhteensä,12", 3),
        ("Keskiarvo,4", 3),
        ("How many months?,12", 4),
        ("Average delivery time,5", 4),
    ],
)
def test_a_last_row_that_sums_up_is_no_case(last, cases):
    text = f"question,answer\nEyes?,2\nLegs?,4\nSides?,6\n{last}\n"
    assert len(imported(text).cases) == cases
