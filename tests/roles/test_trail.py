"""Reading and exporting the audit trail. `test_use_cases.py` holds what each use case adds."""

import csv
import io
import json
import random
import re
from datetime import date
from typing import get_args

import pytest
import sqlalchemy as sa

from curation.model.audit import KINDS, Event, TrailFilter, kind_of
from curation.model.privacy import ErasureRequest
from curation.model.rubric_answers import AnswerRow
from curation.store.queues.records import queues
from curation.workspace.access import KIND_TITLES, bearer_of, create_token, export_trail, trail_page
from curation.workspace.access.audit_wording import SENTENCES
from curation.workspace.conversations import export_logs
from curation.workspace.privacy import erase
from curation.workspace.queues import close_queue, limit_reviewers
from curation.workspace.review.label_tables import import_label_rows
from tests.backups.workspaces import opened, unpacked
from tests.builders import acting, conversation, label, make_queue
from tests.golden.steps import case, proposed, released
from tests.roles.scene import SAID_OF


def entries(context, **wanted):
    return trail_page(context, TrailFilter(**wanted), size=1000).entries


def test_every_action_has_a_sentence_and_a_kind_to_filter_by():
    assert set(get_args(Event)) <= SENTENCES.keys()
    assert set(map(kind_of, SENTENCES)) == set(KINDS) == KIND_TITLES.keys()


@pytest.mark.databases
def test_the_trail_tells_a_round_in_plain_sentences_newest_first(context, clock):
    row = AnswerRow(item_id="c1", rater="bob", question="task", answer="no")
    for step in (
        lambda: make_queue(context),
        lambda: label(context, "ann", "c0"),
        lambda: import_label_rows(context, "q", [row]),
        lambda: close_queue(context, "q"),
        lambda: released(context, case()),
        lambda: erase(context, ErasureRequest(conversation="c2")),
    ):
        step()
        clock.advance(minutes=1)

    assert [f"{each.person}: {each.sentence}" for each in entries(context)] == [
        "lead: Erased by id. Conversations: 1.",
        "lead: Released version 1 of the golden set 'refunds'.",
        "bob: Approved p1 of the golden set 'refunds'.",
        "alice: Proposed p1 for the golden set 'refunds'.",
        "lead: Closed the queue 'q'.",
        "lead: Imported a label by bob on c1 in the queue 'q'.",
        "ann: Labelled c0 in the queue 'q'.",
        "lead: Took a sample for the queue 'q'.",
        "lead: Made the queue 'q'.",
        "lead: Recorded version 1 of the rubric 'default'.",
    ]


@pytest.mark.databases
def test_an_entry_says_how_the_name_was_known(context):
    token = bearer_of(context, create_token(context, "ci", "curator"))
    make_queue(context, "old")
    with context.database.writing() as tx:
        tx.execute(queues.update().values(signed_in=None))
    make_queue(acting(context, "ann", signed_in=True), "signed in")
    make_queue(acting(context, "ann"), "typed")
    make_queue(token, "token")
    make_queue(acting(context, token.actor.name), "typed as a token")

    made = (each for each in entries(context) if each.action == "queue.created")

    assert {each.target: each.identity for each in made} == {
        "old": "unknown",
        "signed in": "signed_in",
        "typed": "typed",
        "token": "token",
        "typed as a token": "typed",
    }


@pytest.mark.databases
def test_pages_of_any_size_and_filter_give_each_entry_once_and_in_order(context, clock):
    generator = random.Random(1)
    make_queue(context, reviews=2)
    steps = (
        lambda name: label(context, name, f"c{generator.randrange(3)}"),
        lambda name: export_logs(acting(context, name)),
        lambda name: limit_reviewers(acting(context, name), "q", []),
        lambda name: create_token(acting(context, name), str(generator.random()), "reporter"),
    )
    for _ in range(24):
        generator.choice(steps)(generator.choice(["Ann", "bob"]))
        clock.advance(hours=generator.choice([0, 0, 0, 15]))
    whole = entries(context)
    first, last = date(2026, 3, 3), date(2026, 3, 4)

    assert len(whole) == 27
    assert [each.at for each in whole] == sorted((each.at for each in whole), reverse=True)
    for size, wanted, matches in (
        (2, {}, lambda each: True),
        (3, {"person": " ANN"}, lambda each: each.person == "Ann"),
        (1, {"kind": "queue"}, lambda each: each.kind == "queue"),
        (2, {"since": first, "until": last}, lambda each: first <= each.at.date() <= last),
    ):
        found = (page := trail_page(context, TrailFilter(**wanted), size=size)).entries
        while page.older:
            page = trail_page(context, TrailFilter(**wanted), before=page.older, size=size)
            found += page.entries
        assert found == tuple(filter(matches, whole))
        assert len(found) > size


def test_a_page_reads_the_tables_that_grow_by_index_and_sorts_none_of_them(context, clock):
    make_queue(context)
    place = trail_page(context, TrailFilter(), size=1).older
    asked = []

    def note(_connection, _cursor, statement, parameters, *_rest):
        if re.search(r"\nFROM (labels|events|flags|resolutions) ", statement):
            asked.append((statement, parameters))

    sa.event.listen(sa.Engine, "before_cursor_execute", note)
    for person in (None, "ann"):
        for kind in (None, "export"):
            trail_page(context, TrailFilter(person=person, kind=kind), before=place)
    sa.event.remove(sa.Engine, "before_cursor_execute", note)

    with context.database.reading() as tx:
        plans = [tx.exec_driver_sql(f"EXPLAIN QUERY PLAN {s}", p).all() for s, p in asked]
    assert len(plans) == 12
    assert [plan for plan in plans if re.search("SCAN|TEMP B-TREE", str(plan))] == []


def test_the_trail_holds_no_text_note_or_answer(stage):
    context = stage.set_for("admin")
    text = "".join(export_trail(context, TrailFilter(), "jsonl"))

    assert text.count("\n") > 50
    assert not re.search(rf"{SAID_OF}|Where is|tomorrow|currency|\b(yes|no|cannot_tell)\b", text)


@pytest.mark.databases
def test_erasure_leaves_not_even_the_id_in_the_trail(context):
    make_queue(context, "q", [conversation("order-7781")])
    label(context, "ann", "order-7781")
    proposed(context, case())
    assert "order-7781" in "".join(export_trail(context, TrailFilter(), "csv"))

    erase(context, ErasureRequest(conversation="order-7781"))

    assert "order-7781" not in "".join(export_trail(context, TrailFilter(), "csv"))


def test_the_command_prints_a_table_json_or_a_file_that_holds_no_formula(context, goldsift):
    make_queue(acting(context, "=cmd()"), "@Zoë, q")
    label(context, "ann", "c0", "@Zoë, q")

    table = goldsift("audit", "--limit", 1).out
    listed = goldsift("audit", "--by", "ANN", "--until", "2026-03-02", "--json").json
    rows = list(csv.DictReader(io.StringIO(goldsift("audit", "--format", "csv").out)))
    lines = goldsift("audit", "--kind", "export", "--format", "jsonl").out.splitlines()

    assert re.search("2026-03-02 09:00:00 +ann +Only typed +Labelled c0.*older", table, re.DOTALL)
    assert ([each["action"] for each in listed["entries"]], listed["more"]) == (
        ["label.answered"],
        False,
    )
    assert rows[-2] == {
        "at": "2026-03-02T09:00:00Z",
        "person": "'=cmd()",
        "identity": "typed",
        "simulated": "false",
        "kind": "queue",
        "action": "queue.created",
        "target": "'@Zoë, q",
        "detail": "",
        "conversation": "",
        "sentence": "Made the queue '@Zoë, q'.",
    }
    assert [json.loads(each)["action"] for each in lines] == ["export.audit"] * 2


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        (["--kind", "labels"], "'label'"),
        (["--since", "2026-03-02", "--until", "2026-03-01"], "Swap them"),
        (["--format", "csv", "--limit", "5"], "Leave out --limit"),
    ],
)
def test_a_filter_that_cannot_be_meant_is_refused(context, goldsift, options, advice):
    result = goldsift("audit", *options)

    assert (result.code, advice in result.err) == (2, True)


def test_a_workspace_from_before_the_trail_has_one_from_its_records(tmp_path):
    with opened(unpacked(tmp_path / "old", "0001")) as context:
        known = {each.action: each.identity for each in entries(context)}

    assert known["workspace.upgraded"] == known["proposal.approved"] == "typed"
    assert known["release.made"] == known["erasure.conversation"] == "unknown"
