import csv
import io

import pytest

from curation.model.people import Actor
from curation.workspace import create_workspace
from curation.workspace.review.blindness import note_exposure
from tests.builders import acting, hold_items, label, make_queue

pytestmark = pytest.mark.databases

HEADER = "item_id,rater,question,answer"


@pytest.fixture
def bring(goldsift, tmp_path):
    def bring(*lines, options=()):
        (tmp_path / "labels.csv").write_text("\n".join(lines), encoding="utf-8")
        return goldsift(
            "labels", "import", tmp_path / "labels.csv", "--queue", "q", "--json", *options
        )

    return bring


def exported(goldsift, *columns):
    rows = csv.DictReader(io.StringIO(goldsift("labels", "export", "--queue", "q").out))
    return [tuple(row[column] for column in columns) for row in rows]


def test_export_then_import_changes_nothing_here_and_rebuilds_the_labels_elsewhere(
    context, goldsift, bring, tmp_path, monkeypatch
):
    make_queue(context, reviews=2)
    label(context, "Ana", "c0", answers={"task": "no"}, note="=1+1\nsee 2", categories=("Slow",))
    note_exposure(acting(context, "Ana"), ["c0"])
    label(context, "Ana", "c0")
    label(context, "ben", "c0", answers={"tone": "cannot_tell"})
    label(context, "ben", "c1", status="skipped", note="not my language")
    table = goldsift("labels", "export", "--queue", "q").out

    assert bring(table).json["added"] == 0
    assert goldsift("labels", "export", "--queue", "q").out == table

    monkeypatch.delenv("GOLDSIFT_DATABASE_URL", raising=False)
    make_queue(create_workspace(tmp_path / "other", Actor(name="lead")), reviews=2)
    elsewhere = ("--workspace", tmp_path / "other")
    assert [bring(table, options=elsewhere).json["added"] for _ in range(2)] == [4, 0]
    assert goldsift("labels", "export", "--queue", "q", *elsewhere).out == table


def test_tables_for_separate_questions_add_up_to_one_label(context, goldsift, bring):
    make_queue(context)
    bring(HEADER, "c0,Ana,task,YES")
    bring(HEADER, "c0,ana,Tone,Cannot tell", "c0,ana,policy,N/A")
    assert exported(goldsift, "rater", "question", "answer") == [
        ("Ana", "task", "yes"),
        ("Ana", "policy", "not_applicable"),
        ("Ana", "tone", "cannot_tell"),
    ]
    assert [item.id for item in hold_items(acting(context, "ana"), "q")] == ["c1"]


def test_rows_for_other_items_and_questions_are_counted_and_reported(context, bring):
    make_queue(context)
    result = bring(HEADER, "c0,ana,task,yes", "c9,ana,task,yes", "c0,ana,speed,yes")
    counts = [result.json[k] for k in ("added", "rows_for_other_items", "rows_for_other_questions")]
    assert (counts, result.err.count("Left out 1 row ")) == ([1, 1, 1], 2)


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ((HEADER, "c0,ana,task,yes", "c1,ana,task,maybe"), "line 3: the answer to 'task'"),
        ((HEADER, "c0,ana,task,yes", "c0,ana,task,no"), "line 3: this rater has already"),
        ((HEADER + ",question_digest", "c0,ana,task,yes,abc"), "another wording"),
        ((HEADER + ",scope", "c0,ana,task,yes,last_reply"), "scope is conversation"),
        ((HEADER, "c9,ana,task,yes"), "no item_id"),
        ((HEADER, "c0,ana,speed,yes"), "no row answers"),
    ],
)
def test_a_bad_table_names_its_cause_and_stores_nothing(context, goldsift, bring, lines, cause):
    make_queue(context)
    result = bring(*lines)
    assert (result.code, cause in result.err, exported(goldsift, "answer")) == (2, True, [])


def test_a_change_imported_after_seeing_other_answers_is_not_blind(context, goldsift, bring):
    make_queue(context)
    bring(HEADER, "c0,ana,task,no")
    note_exposure(acting(context, "ana"), ["c0"])
    bring(HEADER, "c0,ana,task,yes")
    assert exported(goldsift, "answer", "blind") == [("no", "true"), ("yes", "false")]


def test_imported_notes_are_redacted(context, goldsift, bring):
    make_queue(context)
    bring(HEADER + ",note", "c0,ana,task,no,wrote to kim@example.org")
    assert exported(goldsift, "note") == [("wrote to <EMAIL_1>",)]


def test_exporting_ends_blindness_only_where_others_have_answered(context, goldsift):
    make_queue(context, reviews=2)
    label(context, "ana", "c0")
    label(context, "lead", "c1")
    exported(goldsift)
    label(context, "lead", "c0")
    label(context, "lead", "c1", answers={"task": "no"})
    mine = {row[1:] for row in exported(goldsift, "rater", "item_id", "blind") if row[0] == "lead"}
    assert mine == {("c0", "false"), ("c1", "true")}


def test_import_reads_the_spellings_that_agreement_reads(context, goldsift, bring):
    make_queue(context)
    bring(HEADER, "c0,Ana,task,Y", "c0,Bo,task,FALSE", "c1,Ana,task,1", "c1,Bo,task,Not sure")
    assert exported(goldsift, "answer") == [("yes",), ("no",), ("yes",), ("cannot_tell",)]
