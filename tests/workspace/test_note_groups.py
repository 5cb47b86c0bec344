"""From notes to categories, and to the tools and steps at which they were marked."""

import random
import tomllib
from pathlib import Path

import pytest
from sklearn.metrics import adjusted_rand_score

from curation.errors import BadInput, Conflict
from curation.review.failures import ANY_NOTE, OF_COMPARISONS
from curation.review.note_clusters import cluster_notes
from curation.review.notes import key_from, name_from
from curation.review.resolution_views import Ruling
from curation.workspace.metrics import (
    accept_notes,
    describe_groups,
    failure_examples,
    failure_report,
    group_notes,
    read_notes,
    suggest_categories,
)
from curation.workspace.review import decide, get_rubric, open_item
from tests.builders import EVERY_KIND, answer, comparison, conversation, label, make_queue

HELD_OUT = Path(__file__).parents[2] / "benchmarks" / "note_groups_held_out.toml"
GAVE_UP = [
    "gave up without a lookup",
    "Hat aufgegeben, ohne nachzuschlagen",
    "se rindió sin consultar el sistema",
]
WRONG_SUM = ["total price is miscalculated", "Gesamtpreis falsch berechnet", "the sum is wrong"]


def call(name):
    return {"id": name, "function": {"name": name}}


def run(conversation_id):
    messages = [
        {"role": "user", "content": "Cancel it."},
        {"role": "assistant", "tool_calls": [call("find"), call("price")]},
        {"role": "tool", "tool_call_id": "find", "content": "none"},
        {"role": "tool", "tool_call_id": "price", "content": "40"},
        {"role": "assistant", "content": "I cannot."},
    ]
    return conversation(conversation_id, messages=messages)


def places(context, at):
    report = failure_report(context, "q", at=at)
    return {
        each.name: {group.group: (group.count, group.of) for group in each.groups}
        for each in (report.overall, *report.questions, *report.categories)
        if each.count
    }


def test_held_out_notes_fall_into_their_groups_in_any_order(context):
    faults, embedder = tomllib.loads(HELD_OUT.read_text("utf-8"))["bank"], context.redactor.embedder
    known = {note: note if name == "odd" else name for name in faults for note in faults[name]}

    def groups_of(notes):
        return [[notes[at] for at in group] for group in cluster_notes(notes, embedder)]

    groups = groups_of(list(known))
    found = {note: group[0] for group in groups for note in group}

    assert adjusted_rand_score([*known.values()], [found.get(n, n) for n in known]) > 0.4
    assert groups_of(random.Random(0).sample(list(known), len(known))) == groups
    assert groups_of(["???", "12", "<PERSON_1>"]) == groups_of([]) == []
    assert groups_of(["Rude", "rude", " RUDE"]) == [["Rude", "rude", " RUDE"]]


@pytest.mark.databases
def test_a_notes_only_queue_goes_from_notes_to_categories_and_their_tools(context, goldsift):
    make_queue(context, conversations=[run(f"c{n}") for n in range(4)], rubric="notes")
    for number in range(3):
        spans = [{"message": 1, "tool_call": 1, "note": WRONG_SUM[number]}]
        answer(context, "ann", f"c{number}", {"observation": GAVE_UP[number]}, span_notes=spans)
    answer(context, "ann", "c3", {"observation": "none"})
    before = failure_report(context, "q")
    assert (before.overall.count, before.overall.of, before.uncategorised) == (3, 4, 3)
    assert "With a note: 3, 75%" in goldsift("failures", "--queue", "q").out
    assert len(failure_examples(context, "q", ANY_NOTE).examples[0].notes) == 2

    found = {frozenset(each.notes): each for each in suggest_categories(context, "q")}
    sums, gave_up = found[frozenset(WRONG_SUM)], found[frozenset(GAVE_UP)]
    accept_notes(context, sums.note_ids, "Wrong sum")
    assert [each.id for each in suggest_categories(context)] == [gave_up.id]
    [mixed] = describe_groups(context, [[*sums.note_ids, *sums.note_ids, "0:note"]])
    assert (mixed.category, mixed.counted, mixed.labels) == ("Wrong sum", 3, 3)
    accept_notes(context, gave_up.note_ids[:2], "Gave up")

    assert places(context, "tool") == {
        "note": {"price": (3, 3)},
        "Wrong sum": {"price": (3, 3)},
        "Gave up": {"(not marked)": (2, 2)},
    }
    accept_notes(context, gave_up.note_ids, "Wrong sum")
    assert suggest_categories(context) == []
    assert failure_report(context, "q").uncategorised == 0


def test_only_notes_whose_category_would_count_are_offered_or_accepted(context):
    make_queue(context, conversations=4, reviews=2)
    for number in range(4):
        label(context, "ann", f"c{number}", answers={"task": "no"}, note="It was rude.")
    label(context, "bob", "c0", note="It was rude.")
    [group] = group_notes(context).groups
    decide(context, "q", Ruling(conversation_id="c0", answers={"task": "yes"}))
    open_item(context, "q", "c1")

    [left] = describe_groups(context, [group])

    assert (len(group), left.conversations, len(read_notes(context, group))) == (4, 3, 2)
    with pytest.raises(Conflict, match="changed meanwhile"):
        accept_notes(context, group, "Rude")
    accept_notes(context, left.note_ids, "Rude")
    assert [each.count for each in failure_report(context, "q").categories] == [3]


@pytest.mark.databases
def test_failures_are_split_by_the_tool_and_step_that_were_marked(context, goldsift):
    make_queue(context, conversations=[run(f"c{n}") for n in range(5)])
    fails, rule = {"answers": {"task": "no"}}, "Broke a rule"
    label(context, "ann", "c0", first_failure={"message": 1, "tool_call": 0}, **fails)
    spans = [{"message": 2, "note": "empty"}, {"message": 4, "category": rule}]
    label(context, "ann", "c1", span_notes=spans, **fails)
    label(context, "ann", "c2", span_notes=[{"message": 0, "note": "vague"}], **fails)
    label(context, "ann", "c3", **fails)
    label(context, "ann", "c4", span_notes=[{"message": 3, "note": "a fair price"}])

    tools, steps = places(context, "tool"), places(context, "step")

    assert tools["task"] == {"find": (2, 4), "(no tool)": (2, 4), "(not marked)": (1, 4)}
    assert tools["failure"] == tools["task"]
    assert steps[rule] == {"Step 2": (1, 1)}
    assert list(steps["task"]) == ["Step 1", "Step 2", "(not the assistant)", "(not marked)"]
    assert "  find" in goldsift("failures", "--queue", "q", "--at", "tool").out
    with pytest.raises(BadInput, match="one way at a time"):
        failure_report(context, "q", at="tool", over="day")


def test_every_kind_of_question_is_counted_and_split_by_nested_metadata(context):
    (context.folder / "rubrics" / "kinds.toml").write_text(EVERY_KIND)
    made = [conversation(plan, metadata={"user": {"plan": plan}}) for plan in ("free", "pro")]
    make_queue(context, conversations=made, rubric="kinds")
    good = {"solved": "yes", "mood": "happy", "faults": "none", "score": "9", "seen": "none"}
    answer(context, "ann", "pro", good | {"errors": "1"})
    answer(context, "ann", "free", good | {"errors": "3", "faults": "late;rude", "score": "2"})

    report = failure_report(context, "q", by="user.plan")

    assert report.fields == ("user.plan",)
    assert {q.name: [g.count for g in q.groups] for q in report.questions} == {
        **{key: [1, 0] for key in ("faults", "score", "errors")},
        **{key: [0, 0] for key in ("solved", "mood")},
    }


def test_a_comparison_has_no_failures_and_each_side_has_its_own_steps(context, goldsift):
    made = [comparison(name, metadata={"system_a": name}) for name in ("c0", "c1")]
    make_queue(context, conversations=made, rubric="compare")
    answer(context, "ann", "c0", {"better": "a"}, span_notes=[{"message": 2, "note": "Curt."}])
    answer(context, "ann", "c1", {"better": "b"})

    report = failure_report(context, "q")

    assert (report.failing.of, report.questions, report.fields) == (0, (), ())
    assert places(context, "step") == {"note": {"Step 1": (1, 1)}}
    assert OF_COMPARISONS in " ".join(goldsift("failures", "--queue", "q").out.split())


def test_a_groups_notes_start_a_name_and_a_question(context):
    rubric = get_rubric(context, "default")
    assert name_from(["long " * 20, "rude; told <PERSON_1> off."], 60) == "Rude, told … off"
    assert name_from(["字" * 99], 60) == "字" * 60
    keys = [key_from(name, rubric) for name in ("Tone", "態度", "Wrong sum!")]
    assert keys == ["tone_2", "fault", "wrong_sum"]
