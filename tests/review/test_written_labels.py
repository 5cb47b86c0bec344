"""Free text and notes on messages: redacted, exported whole, and reached by removals."""

import json

import pytest

from curation.errors import BadInput
from curation.logs.answer_tables import answers_csv
from curation.logs.files.locations import input_file
from curation.review.resolution_views import Ruling
from curation.workspace.privacy import confirm_mark, dismiss_mark, mark_personal
from curation.workspace.review import (
    accept_same_side,
    decide,
    export_labels,
    export_resolutions,
    import_labels,
    resolving_status,
)
from tests.builders import EVERY_KIND, answer, conversation, make_queue
from tests.privacy.quoting import tables_holding

ANSWERS = {"solved": "no", "mood": "angry", "faults": "late", "score": "3", "errors": "4"}
REPLY = "The kumquat marmalade **ships** soon."


@pytest.fixture
def context(context):
    (context.folder / "rubrics" / "kinds.toml").write_text(EVERY_KIND)
    for name in ("q", "copy"):
        make_queue(context, name, [conversation("c", REPLY)], rubric="kinds", reviews=2)
    return context


def noted(context, seen, *span_notes, reviewer="ana", **fields):
    answer(context, reviewer, "c", ANSWERS | {"seen": seen}, span_notes=span_notes, **fields)
    return export_labels(context, "q")[-1]


@pytest.mark.databases
def test_an_export_is_redacted_and_imports_as_the_same_labels(context, tmp_path):
    row = noted(
        context,
        '=It told jo@example.org "no",\nthen left',
        {
            "message": 1,
            "quote": "marmalade ships",
            "note": "ask jo@example.org",
            "category": "Late",
        },
        {"message": 0, "quote": "mail jo@example.org"},
        first_failure={"message": 1},
        suggested_reply="It ships today.",
        criterion="Gives a date.",
    )
    assert row.answer == '=It told <EMAIL_1> "no",\nthen left'
    assert [(x.quote, x.note) for x in row.span_notes] == [
        ("marmalade ships", "ask <EMAIL_1>"),
        ("mail <EMAIL_1>", ""),
    ]
    assert tables_holding(context, "example.org") == set()
    assert tables_holding(context, "then left") == {"label_notes"}

    rows = export_labels(context, "q")
    (file := tmp_path / "t.csv").write_text(answers_csv(rows, of_labels=True), newline="")
    assert import_labels(context, "copy", input_file(file)).added == 1
    assert export_labels(context, "copy") == rows
    assert import_labels(context, "q", input_file(file)).added == 0


def test_a_table_may_give_several_choices_as_a_list_and_a_bad_mark_names_its_line(
    context, tmp_path
):
    row = {"item_id": "c", "rater": "ana", "question": "faults", "answer": ["wrong", "late"]}
    (file := tmp_path / "t.jsonl").write_text(json.dumps(row))
    import_labels(context, "q", input_file(file))
    assert [each.answer for each in export_labels(context, "q")] == ["late;wrong"]

    for notes, cause in (([{"message": 2}], "does not have"), ("oops", "span_notes")):
        file.write_text(json.dumps(row | {"span_notes": notes}))
        with pytest.raises(BadInput, match=f"line 1: .*{cause}"):
            import_labels(context, "q", input_file(file))


@pytest.mark.databases
def test_marked_text_leaves_answers_notes_and_a_selection_that_holds_only_a_part_of_it(context):
    spans = [{"message": 1, "quote": x, "note": "kumquat marmalade?"} for x in ("kumq", "ships")]
    before = noted(context, "Names the kumquat marmalade.", *spans)

    mark = mark_personal(context, "c", "kumquat marmalade")
    assert "kumq" not in export_labels(context, "q")[-1].model_dump_json()
    dismiss_mark(context, mark)
    assert export_labels(context, "q")[-1] == before

    confirm_mark(context, mark_personal(context, "c", "kumquat marmalade"))
    assert tables_holding(context, "kumq") == set()
    assert [each.quote for each in export_labels(context, "q")[-1].span_notes] == ["", "ships"]


def test_free_text_is_never_disputed_and_numbers_on_one_side_are_accepted_in_bulk(context):
    noted(context, "One thing.")
    answer(context, "ben", "c", ANSWERS | {"seen": "Another.", "errors": "7.0", "faults": "rude"})

    [item] = resolving_status(context, "q").items
    assert (item.split, item.same_side) == ((), ("faults", "errors"))
    assert accept_same_side(context, "q") == 2

    status = resolving_status(context, "q")
    assert (status.resolved, status.partial) == (1, 0)
    assert {each.question: each.answer for each in export_resolutions(context, "q")} == ANSWERS
    with pytest.raises(BadInput, match="free text"):
        decide(context, "q", Ruling(conversation_id="c", answers={"seen": "Mine."}, reason="So."))


@pytest.mark.parametrize(
    ("typed", "kept"), [("Error", "Error"), ("3,5",) * 2, ("skipped", "Skipped")]
)
def test_free_text_that_looks_like_another_answer_stays_text(context, tmp_path, typed, kept):
    assert noted(context, typed).answer == kept
    (file := tmp_path / "t.csv").write_text(answers_csv(export_labels(context, "q")), newline="")
    assert import_labels(context, "q", input_file(file)).added == 0
