"""Label sheets as people lay them out."""

import csv
import io
import json
import random

import openpyxl
import pytest

from curation.errors import BadInput
from curation.logs.answer_tables import (
    Expected,
    TableChoices,
    read_answers,
    read_labels_and_verdicts,
)
from tests.logs.support import file, jsonl

ANYONE = Expected(rater="?", question="?", by_line=True)


def lines(text):
    return file(text.replace(" | ", "\n") + "\n", "labels.csv")


def answers(table):
    return sorted((x.item_id, x.rater, x.question, x.answer) for x in table.answered)


def first_item(table):
    rows = table.answered
    return " ".join(f"{x.rater}:{x.question}={x.answer}" for x in rows if x.line == rows[0].line)


def workbook(sheets, hidden=()):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for row in [x.split(",") for x in rows.split(" | ")] if isinstance(rows, str) else rows:
            sheet.append(row)
    book.save(saved)
    return file(saved.getvalue(), "labels.xlsx")


@pytest.mark.parametrize(
    ("text", "read", "unread"),
    [
        ("id,oda,pim | c0,yes,N | c1,no,no", "oda:?=yes pim:?=N", ""),
        ("oda,pim | yes,no | no,no", "oda:?=yes pim:?=no", ""),
        (",oda,pim | 0,1,0 | 1,0,0", "oda:?=1 pim:?=0", ""),
        ("id,area,Oda,Pim | c0,bills,4,5 | c1,keys,1,2", "Oda:?=4 Pim:?=5", "area"),
        ("id,oda,pim,Consensus | c0,yes,no,yes", "oda:?=yes pim:?=no", "Consensus"),
        ("id,oda,pim,agree? | c0,yes,no,no", "oda:?=yes pim:?=no", "agree?"),
        ("id,oda,pim,gpt-4o | c0,yes,no,yes", "oda:?=yes pim:?=no", "gpt-4o"),
        ("id,oda,pim, | c0,yes,no,yes", "oda:?=yes pim:?=no", "column 4"),
        ("id,a@x.org,b@x.org | c0,yes,no", "a@x.org:?=yes b@x.org:?=no", ""),
        ("case_id,Rater 1,Rater 2,flag | c0,1,0,1", "Rater 1:?=1 Rater 2:?=0", "flag"),
        ("id,label_ana,label_ben | c0,good,bad | c1,bad,bad", "ana:?=good ben:?=bad", ""),
        ("id,annotator_ana,annotator_ben | c0,x,y", "ana:?=x ben:?=y", ""),
        ("id,tone_ana,tone_ben | c0,4,5", "ana:tone=4 ben:tone=5", ""),
        ("id,a_tone,a_fit,b_tone,b_fit,final_tone | 1,1,2,3,4,3",
         "a:tone=1 a:fit=2 b:tone=3 b:fit=4", "final_tone"),
        ("id,tone (Ana),tone (Ben),fit (Ana),fit (Ben) | 1,1,2,3,4",
         "Ana:tone=1 Ben:tone=2 Ana:fit=3 Ben:fit=4", ""),
        ("id,ana_tone,ben_tone,ana_fit | 1,1,2,3", "ana:tone=1 ben:tone=2 ana:fit=3", ""),
        ("id,rater,question,answer | 1,a,fit,4e+00 | 2,a,tone,1", "a:fit=4.0", ""),
        ("id,criterion,ana,ben | c0,tone,4,5 | c0,fit,1,2", "ana:tone=4 ben:tone=5", ""),
        ("id,question,answer,ana,ben | c0,Open?,Yes,pass,fail", "ana:?=pass ben:?=fail", "answer"),
        ("id,annotator,tone,fit | c0,ana,4,5", "ana:tone=4 ana:fit=5", ""),
        ("id,annotator,topic,label | c0,ana,bills,ok", "ana:?=ok", "topic"),
        ("id,question,answer,rater,label | c0,Is it open?,No,ana,pass", "ana:?=pass", "answer"),
        ("Timestamp,Your name,Case ID,Was it kind? | 9:00,Ana,c0,Yes",
         "Ana:Was it kind?=Yes", "Timestamp"),
        ("id,accuracy,tone,overall | c0,1,2,3", "?:accuracy=1 ?:tone=2 ?:overall=3", ""),
        ("id,human_tone,human_fit | c0,5,no", "human:tone=5 human:fit=no", ""),
        ("id,human,judge | c0,4,2 | c1,2,2", "human:?=4", "judge"),
        ("task_id,dimension,score | t0,tone,1 | t1,tone,0", "?:tone=1", ""),
        ("item,coder,metric,value | c0,7,tone,4 | c0,7,fit,2", "7:tone=4", ""),
    ],
)  # fmt: skip
def test_the_columns_say_whose_answers_they_hold(text, read, unread):
    table = read_answers(lines(text), expected=ANYONE)
    left_out = [each for each in table.notes if each.startswith("Left out")]
    assert first_item(table) == read
    assert f"'{unread}'" in left_out[0] if unread else not left_out


@pytest.mark.parametrize(
    ("text", "cause", "choices", "read"),
    [
        ("id,ana,ben,tone | c0,1,2,3", "raters or questions",
         {"rater_columns": ("ana,ben=Ben",)}, "ana:?=1 Ben:?=2"),
        ("id,wit,heat | c0,dry,4", "raters or questions",
         {"question_columns": ("wit", "heat")}, "?:wit=dry ?:heat=4"),
        ("id,ana_wit,ben_wit,ana_fit,ben_fit | c0,1,2,3,4", "raters or questions",
         {"rater_columns": ("ana,ben",)}, "ana:wit=1 ana:fit=3 ben:wit=2 ben:fit=4"),
        ("id,reply_a,reply_b,score_a,score_b | c0,Hi,Yo,1,2", "raters or questions",
         {"question_columns": ("score_a,score_b",)}, "?:score_a=1 ?:score_b=2"),
        ("id,turn1_tone,turn1_style,turn2_tone,turn2_style | c0,1,2,3,4", "raters or questions",
         {"question_columns": ("turn1_tone",)}, "?:turn1_tone=1"),
        ("id,who,label | c0,ana,yes | c0,ben,no", "differ in 'who'",
         {"mapping": {"rater": "who"}}, "ana:?=yes"),
        ("id,model,rater,label | c0,m1,ana,yes | c0,m2,ana,no", "differ in 'model'",
         {"mapping": {"item_id": "id+model"}}, "ana:?=yes"),
        ("id,turn,rater,label | c0,1,ana,yes | c0,2,ben,no", "differ in 'turn'",
         {"mapping": {"item_id": "id+turn"}}, "ana:?=yes"),
        ("id,rater_1,label_1,rater_2,label_2 | c0,yes,yes,no,no", "may hold the answers",
         {"rater_columns": ("label_1,label_2",)}, "label_1:?=yes label_2:?=no"),
        ("id,trace_id,rater,label | 1,c0,ana,yes | 2,c0,ben,no", "either of 'id', 'trace_id'",
         {"mapping": {"item_id": "trace_id"}}, "ana:?=yes"),
        ("item_id,rater,question,answer | 1,ana,Where is my lamp?,yes | 2,ana,Is it in stock?,no",
         "no column was recognised", {"mapping": {"answer": "answer"}}, "ana:?=yes"),
        ("prompt,rater,label | Hi,ana,yes", "no column item_id",
         {"mapping": {"item_id": "prompt"}}, "ana:?=yes"),
    ],
)  # fmt: skip
def test_an_unclear_table_is_refused_until_its_columns_are_named(text, cause, choices, read):
    with pytest.raises(BadInput, match=cause):
        read_answers(lines(text), expected=ANYONE)
    assert first_item(read_answers(lines(text), TableChoices(**choices), ANYONE)) == read


def test_a_table_without_a_header_is_refused():
    with pytest.raises(BadInput, match="names the columns"):
        read_answers(lines("c0,good,poor | c1,good,good | c2,poor,poor"), expected=ANYONE)


def test_totals_and_blanks_are_counted():
    table = read_answers(lines("id,ana,ben | c0,1, | c1,1,0 | Total,2,0"), expected=ANYONE)
    assert [(x.item_id, x.rater) for x in table.rows if x.blank] == [("c0", "ben")]
    assert len(table.answered) == 3
    assert "Left out 1 row of totals." in table.notes


@pytest.mark.parametrize(
    "last",
    [
        "Average rating,3,2.5",
        "Mean score,2.3,3",
        'Mittelwert,"2,5",3',
        "Keskiarvo,2.33,3",
        'Átlag,"2,3","3,0"',
        "Σύνολο,7,9",
        ",2.33,3",
        "Yhteensä,7,9 | Keskiarvo,2.33,3",
        "Tulos,=SUM(B2:B4),=SUM(C2:C4)",
    ],
)
def test_a_last_row_that_sums_up_is_no_item(last):
    table = read_answers(lines(f"id,ana,ben | 1,1,2 | 2,2,3 | 3,4,4 | {last}"), expected=ANYONE)
    assert {row.item_id for row in table.rows} == {"1", "2", "3"}
    assert any(note.endswith("of totals.") for note in table.notes)


def test_a_last_row_may_count_the_passes():
    text = "id,ana,ben | 1,yes,yes | 2,no,yes | 3,yes,yes | 4,no,no | Bestanden,50%,75%"
    assert len(read_answers(lines(text), expected=ANYONE).rows) == 8


@pytest.mark.parametrize(
    "text",
    [
        "id,ana,ben | c1,2,2 | c2,4,4 | c3,3,3",
        "id,ana,ben | 1,1,1 | 2,1,1 | 3,2,2",
        "id,ana,ben | lamp,2,2 | desk,4,4 | sofa,3,3",
        "id,ana,ben | c1,2,2 | c2,4,4 | greeting,3,5",
        "id,ana,ben | c1,2,2 | c2,4,4 | total_1,1,5",
        "ana,ben | 2,2 | 4,4 | 3,3",
    ],
)
def test_an_item_that_is_rated_like_the_mean_stays(text):
    assert len(read_answers(lines(text), expected=ANYONE).rows) == 6


@pytest.mark.parametrize(
    "header",
    [
        "id,annotator_1,label_1,annotator_2,label_2",
        "id,Rater A name,Score A,Rater B name,Score B",
        "id,first_reviewer,first_verdict,second_reviewer,second_verdict",
        "id,rater1,rater1_label,rater2,rater2_label",
        "id,annotator,label,annotator.1,label.1",
    ],
)
def test_each_row_may_name_its_own_raters(header):
    text = f"{header} | 1,ana,yes,ben,yes | 2,ben,no,cy,yes | 3,cy,no,,"
    table = read_answers(lines(text), expected=ANYONE)
    found = [f"{x.item_id}{x.rater}={x.answer}" for x in table.rows]
    assert found == ["1ana=yes", "1ben=yes", "2ben=no", "2cy=yes", "3cy=no"]


def test_a_rows_raters_keep_their_questions_and_notes():
    text = "id,rater_1,tone_1,note_1,rater_2,tone_2,note_2 | 1,7,4,Curt,8,5,"
    rows = read_answers(lines(text), expected=ANYONE).rows
    found = [(x.rater, x.question, x.answer, x.note) for x in rows]
    assert found == [("7", "tone", "4", "Curt"), ("8", "tone", "5", "")]


def test_raters_beside_their_comments_hold_answers():
    text = "id,rater_1,comment_1,rater_2,comment_2 | 1,good,Kind,bad,Curt"
    assert first_item(read_answers(lines(text), expected=ANYONE)) == "rater_1:?=good rater_2:?=bad"


def test_a_note_goes_to_its_rater_and_a_shared_one_to_nobody():
    table = read_answers(lines("id,ana,ben,ana notes,notes | c0,1,0,Curt,Odd"), expected=ANYONE)
    assert [row.note for row in table.rows] == ["Curt", ""]
    assert "Left out 1 column: 'notes'." in table.notes


def test_raters_may_be_the_keys_of_an_object():
    table = read_answers(jsonl({"id": 1, "ratings": {"ana": 4, "ben": 5}}), expected=ANYONE)
    assert first_item(table) == "ana:?=4 ben:?=5"


def test_a_sheet_for_each_rater_is_read_and_the_others_are_named():
    sheets = {
        "Read me": "Rate each reply | Ask Lee if unsure",
        "Ana": "id,label | c0,yes",
        "Ben": "id,label | c0,no",
        "Consensus": "id,label | c0,no",
        "Items": "id,wit | c0,dry",
        "Old": "id,label | c0,no",
    }
    table = read_answers(workbook(sheets, hidden=["Old"]), expected=ANYONE)
    assert answers(table) == [("c0", "Ana", "?", "yes"), ("c0", "Ben", "?", "no")]
    left_out = {each.split("'")[1] for each in table.notes if "Left out the sheet" in each}
    assert left_out == {"Read me", "Consensus", "Items", "Old"}


def test_sheets_are_questions_if_their_items_repeat_and_else_batches():
    first = "id,ana,ben | c0,1,0"
    asked = read_answers(workbook({"Tone": first, "Fit": first}), expected=ANYONE)
    batches = read_answers(
        workbook({"May": first, "June": first.replace("c0", "c1")}), None, ANYONE
    )
    assert {row.question for row in asked.rows} == {"Tone", "Fit"}
    assert ({row.question for row in batches.rows}, len(batches.rows)) == ({"?"}, 4)


def test_one_file_may_hold_both_people_and_a_judge():
    both = (lines("id,human_tone,gpt4_tone,gpt4_reason | c0,pass,fail,Curt"), TableChoices())
    people, judges = read_labels_and_verdicts(both, both)
    assert (first_item(people), first_item(judges)) == ("human:tone=pass", "gpt4:tone=fail")
    assert judges.rows[0].note == "Curt"


def test_a_table_without_a_question_answers_the_others():
    plain, named = lines("id,label | c0,yes"), lines("item_id,rater,question,answer | c0,x,fit,no")
    for one, other in ((plain, named), (named, plain)):
        tables = read_labels_and_verdicts((one, TableChoices()), (other, TableChoices()))
        assert [each.rows[0].question for each in tables] == ["fit", "fit"]


def test_two_files_without_ids_are_not_paired_by_line():
    with pytest.raises(BadInput, match="no column item_id"):
        read_labels_and_verdicts(*[(lines("label | yes"), TableChoices()) for _ in range(2)])


def shaped(shape, given):
    """Lay out answers, keyed by item, rater and question, with a header of the shape's own."""
    items, raters, questions = (list(dict.fromkeys(x[at] for x in given)) for at in range(3))
    if shape == "long":
        return [["item_id", "rater", "question", "answer"], *([*x, given[x]] for x in given)]
    if shape == "raters":
        rows = ([i, q, *(given[i, r, q] for r in raters)] for i in items for q in questions)
        return [["id", "criterion", *raters], *rows]
    if shape == "questions":
        rows = ([i, r, *(given[i, r, q] for q in questions)] for i in items for r in raters)
        return [["sample_id", "annotator", *questions], *rows]
    pairs = [(r, q) for r in raters for q in questions]
    rows = ([i, *(given[i, r, q] for r, q in pairs)] for i in items)
    return [["item", *(f"{r}_{q}" for r, q in pairs)], *rows]


def saved_anyhow(chance, table):
    """Save a table as some person, spreadsheet or script might."""
    header, *rows = table
    header = [chance.choice([str, str.upper, str.title, " {} ".format])(x) for x in header]
    header = [x.replace("_", chance.choice("_ -")) for x in header]
    chance.shuffle(rows)
    rows = [[chance.choice(["{}", " {}", "{} "]).format(x) for x in row] for row in rows]
    extra = chance.sample(["topic", "prompt", "Timestamp", "split"], chance.randrange(3))
    rows = [header + extra, *(row + [chance.choice(["a b", "c"]) for _ in extra] for row in rows)]
    order = chance.sample(range(len(rows[0])), len(rows[0]))
    rows = [[row[at] for at in order] for row in rows]
    kind = chance.choice(["jsonl", "xlsx", ",", ";", "\t"])
    if kind == "jsonl":
        names = [each.strip() for each in rows[0]]
        return file("\n".join(json.dumps(dict(zip(names, x, strict=True))) for x in rows[1:]))
    for odd in chance.sample([[], [""] * len(order), rows[0]], chance.randrange(3)):
        rows.insert(chance.randrange(1, len(rows)), odd)
    rows[:0] = chance.choice([[], [["Review, round 2"], []], [["Batch ID", "spring"]]])
    if kind == "xlsx":
        return workbook({"Labels": rows})
    text, quoting = io.StringIO(), chance.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])
    ending = chance.choice(["\n", "\r\n"])
    csv.writer(text, delimiter=kind, quoting=quoting, lineterminator=ending).writerows(rows)
    return file(text.getvalue().encode(chance.choice(["utf-8", "utf-8-sig", "utf-16"])), "a.csv")


@pytest.mark.parametrize("shape", ["long", "raters", "questions", "both"])
def test_every_varied_copy_of_a_sheet_gives_the_same_answers(shape):
    for seed in range(30):
        chance = random.Random(seed)
        options = chance.choice([["yes", "no"], list("12345"), ["0", "1"], ["good", "poor"]])
        given = {
            (f"00{item}", rater, question): chance.choice([*options * 4, ""])
            for item in range(6)
            for rater in ("ana", "zoë", "kim")
            for question in ("tone", "accuracy")
        }
        table = read_answers(saved_anyhow(chance, shaped(shape, given)))
        read = {(x.item_id, x.rater.lower(), x.question.lower()): x for x in table.rows}
        assert {key: "" if x.blank else x.answer for key, x in read.items()} == given, seed


@pytest.mark.parametrize(
    "other", ["item_id,rater,done | c1,ana,yes | c2,ana,no", "item_id,ana,ben | c1,yes,no"]
)
def test_another_layout_beside_an_answers_table_is_left_out(other):
    table = read_answers(
        workbook({"other": other, "labels": "item_id,rater,question,answer | c1,ana,tone,yes"})
    )
    assert answers(table) == [("c1", "ana", "tone", "yes")]
    assert table.notes[0].startswith("Left out the sheet 'other'")


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("c1,I am Mia. Where is my lamp?,0.73 | c2,Why?,0.2 | c3,How?,0.5", ""),
        ("Mia Lee,mia@x.org,good | Bob Lee,bob@x.org,bad | Al Fu,al@x.org,fine", ""),
        ("item_id,rater,question,answer | c1,ana,I am Mia. Where is my lamp?,yes", "tone"),
    ],
)
def test_a_refusal_quotes_no_cell_and_no_cell_becomes_a_question(text, question):
    with pytest.raises(BadInput) as refusal:
        read_answers(lines(text), TableChoices(question=question), ANYONE)
    assert "mia" not in refusal.value.with_hint.lower()
