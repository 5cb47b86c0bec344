import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curation.errors import BadInput
from curation.logs.answer_tables import answers_csv, read_answers
from curation.logs.files.delimited import write_csv
from curation.logs.files.tables import read_records
from curation.model.rubric_answers import AnswerRow, answer_key
from tests.logs.support import file, jsonl

HEADER = "item_id,rater,question,answer"


def table(text):
    return read_answers(file(text, "answers.csv")).answered


def test_a_spreadsheets_table_reads_like_a_clean_one():
    text = (
        "\ufeffRound 1;;;;;\r\n\r\nItem ID;Rater;QUESTION;Answer;Blind;Categories\r\n"
        '007; Zoë ;task;Cannot tell;FALSE;"tone; policy"\r\n'
        ";;;;;\r\n8;ann;task;;;\r\n8;judge;task;0,75;;\r\n"
    )
    assert table(text) == [
        AnswerRow(
            item_id="007",
            rater="Zoë",
            question="task",
            answer="cannot_tell",
            blind=False,
            categories=("tone", "policy"),
            line=4,
        ),
        AnswerRow(item_id="8", rater="judge", question="task", answer="0.75", line=7),
    ]


def test_json_values_become_text():
    row = {"item_id": 2**64 + 1, "rater": 7, "question": "task", "answer": False, "output": "Hi"}
    (found,) = read_answers(jsonl(row, row | {"answer": None})).answered
    assert (found.item_id, found.rater, found.answer, found.output) == (
        str(2**64 + 1),
        "7",
        "false",
        "Hi",
    )


@pytest.mark.parametrize("typed", ["Yes", " YES ", "yes.", "ｙｅｓ"])
def test_an_answer_is_the_same_however_it_is_typed(typed):
    assert answer_key(typed) == "yes"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"{HEADER}\n1,ann,task,yes\n,ann,task,no\n", "line 3: item_id is empty"),
        (f"{HEADER}\n1,ann,task,yes,oops\n", "line 2: it has 5 cells"),
        (f"{HEADER},blind\n1,ann,task,yes,maybe\n", "line 2: blind should be"),
        (f"{HEADER},Answer\n1,ann,task,yes,no\n", "two columns are named answer"),
        (f"{HEADER},answer\n1,ann,task,yes,no\n", "two columns are named answer"),
        (f"{HEADER}\n1.23457E+18,ann,task,yes\n", "line 2: item_id was rounded"),
        ("item_id,question,answer\n1,task,yes\n", "no column rater"),
        (f"{HEADER}\n", "holds no answers"),
    ],
)
def test_a_bad_table_is_refused_with_line_and_cause(text, cause):
    with pytest.raises(BadInput, match=cause):
        table(text)


@pytest.mark.parametrize("cell", ["=1+1", "+1", "-1+1", "@SUM(A1)", "\t=1", "\r=1", "  =1", "＝1"])
def test_no_cell_can_become_a_formula(cell):
    assert list(csv.reader(io.StringIO(write_csv(["a"], [[cell]]), newline="")))[1] == [f"'{cell}"]


texts = st.text("a1 '=-+@,;|\"\t\r\n\u2028é[]", max_size=8)
names = texts.map(str.strip).filter(bool)


@given(
    st.lists(
        st.builds(
            AnswerRow,
            item_id=names,
            rater=names,
            question=names,
            answer=st.sampled_from(["-1", "=x", "yes"]),
            note=texts,
            reason=texts,
            blind=st.booleans(),
            categories=st.lists(names, unique=True, max_size=3).map(tuple),
        ),
        min_size=1,
        max_size=4,
    )
)
def test_an_export_reads_back_to_the_same_rows(rows):
    assert [row.model_copy(update={"line": 0}) for row in table(answers_csv(rows))] == rows


def test_records_come_with_their_lines():
    log = file('[\n {"id": "a"},\n\n {"id": "b",\n  "input": 1}\n]', "cases.json")
    assert list(read_records(log)) == [(2, {"id": "a"}), (4, {"id": "b", "input": 1})]
    with pytest.raises(BadInput, match="line 2: it is not a JSON object"):
        list(read_records(file('{"id": "a"}\n7\n')))
