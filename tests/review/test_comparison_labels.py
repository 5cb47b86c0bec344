"""A reviewer sees left and right, the store keeps a and b, and nothing sent joins the two."""

import pytest

from curation.errors import BadInput
from curation.logs.answer_tables import answers_csv
from curation.logs.files.locations import input_file
from curation.model.conversation import Conversation
from curation.model.label import Submission
from curation.review.arrangement import side_on_left
from curation.workspace.review import (
    export_labels,
    import_labels,
    open_for_resolving,
    open_item,
    submit_label,
)
from tests.builders import acting, answer, comparison, make_queue

PEOPLE = [f"person{number}" for number in range(30)]


def runs(apples="a", beans="b"):
    def run(side, word):
        call = {"id": f"{word}-call", "function": {"name": "find", "arguments": "{}"}}
        messages = [
            {"role": "system", "content": f"You are the {word}-system."},
            {"role": "assistant", "tool_calls": [call], "reasoning": f"{word}-thought"},
            {"role": "tool", "content": "found", "tool_call_id": f"{word}-call"},
            {"role": "assistant", "content": f"Have {word}.", "name": f"{word}-bot"},
        ]
        return [each | {"side": side} for each in messages]

    return Conversation(
        id="pair",
        messages=[
            {"role": "user", "content": "Lunch?"},
            *run(apples, "apples"),
            *run(beans, "beans"),
        ],
        documents=[
            {"id": "apples-index", "text": "Menu", "side": apples},
            {"id": "beans-index", "text": "Menu", "side": beans},
        ],
        tools=[{"name": "find"}, {"name": "apples-tool", "side": apples}],
        metadata={f"system_{apples}": "apples-model", f"system_{beans}": "beans-model"},
    )


def one_with(context, left):
    return next(each for each in PEOPLE if side_on_left(context.key, "pair", each) == left)


def test_the_card_is_the_same_whichever_side_is_a_and_tells_nothing_of_the_systems(context):
    make_queue(context, "q", [runs()], rubric="compare", reviews=2)
    ana, ben = one_with(context, "a"), one_with(context, "b")

    sent = [open_item(acting(context, each), "q", "pair").model_dump_json() for each in (ana, ben)]

    assert (
        sent[0].replace("apples", "?").replace("beans", "apples").replace("?.", "beans.") == sent[1]
    )
    assert "apples-" not in sent[0]
    assert '"a"' not in sent[0]


def test_each_side_is_on_the_left_about_half_the_time_for_each_person_and_item():
    tosses = [[side_on_left(b"k" * 32, f"c{n}", name) for n in range(400)] for name in PEOPLE[:2]]

    assert all(160 < each.count("a") < 240 for each in tosses)
    assert 160 < sum(map(str.__eq__, *tosses)) < 240
    assert side_on_left(b"k" * 32, "c0", " PERSON0") == tosses[0][0]


@pytest.mark.parametrize(("left", "right", "stored_place"), [("a", "b", 8), ("b", "a", 4)])
def test_answers_and_marks_are_stored_by_side_and_come_back_as_they_were_given(
    context, left, right, stored_place
):
    make_queue(context, "q", [runs()], rubric="compare")
    me = acting(context, one_with(context, left))
    given = {
        "answers": {"better": "right"},
        "first_failure": {"message": 6, "tool_call": None},
        "span_notes": ({"message": 6, "quote": "Have", "note": "curt"},),
    }
    sent = Submission(submission_id="12345678", conversation_id="pair", **given)

    submit_label(me, "q", sent)

    [row] = export_labels(context, "q")
    assert (row.answer, row.shown_left) == (right, left)
    assert row.first_failure.message == row.span_notes[0].message == stored_place
    mine = open_item(me, "q", "pair").my_label
    assert dict(mine) == {name: getattr(sent, name) for name in dict(mine)}
    with pytest.raises(BadInput, match="left, right or tie"):
        submit_label(me, "q", sent.model_copy(update={"answers": {"better": "a"}}))


def test_the_resolver_is_told_who_saw_the_sides_the_other_way_round(context):
    make_queue(context, "q", [runs()], rubric="compare", reviews=2)
    ana, ben = one_with(context, "a"), one_with(context, "b")
    answer(context, ana, "pair", {"better": "a"})
    answer(context, ben, "pair", {"better": "b"})

    item = open_for_resolving(acting(context, ben), "q", "pair", arranged=True)

    assert [each.answers["better"] for each in item.labels] == ["right", "left"]
    assert item.mirrored == (ana,)
    assert "apples-" not in item.model_dump_json()


def test_an_imported_preference_may_name_the_system_even_if_its_column_was_read_as_b(
    context, tmp_path
):
    swapped = {"system_a": "new", "side_a": {"read_from": "response2"}, "system_b": "old"}
    # The second has this id because a single conversation was stored as `y` before it.
    pairs = [comparison("x"), comparison("y~0123456789ab", metadata=swapped)]
    make_queue(context, "q", pairs, rubric="compare")
    said = {"p": "Bison", "q": "model_a", "r": "response2", "s": "Tie (bothbad)"}
    rows = [*(f"x,{who},better,{x}" for who, x in said.items()), "y,p,better,response1"]
    (file := tmp_path / "t.csv").write_text("\n".join(["item_id,rater,question,answer", *rows]))

    notes = import_labels(context, "q", input_file(file)).notes

    assert [row.answer for row in export_labels(context, "q")] == ["b", "a", "b", "tie", "b"]
    assert "'response1' as the side b" in notes[0]
    file.write_text("item_id,rater,question,answer\nx,t,better,left")
    with pytest.raises(BadInput, match="line 2: the answer to 'better' must be one of a, b, tie"):
        import_labels(context, "q", input_file(file))
    file.write_text("item_id,rater,question,answer\ny,t,better,B")
    with pytest.raises(BadInput, match="could mean either reply"):
        import_labels(context, "q", input_file(file))
    file.write_text(answers_csv(export_labels(context, "q"), of_labels=True))
    assert import_labels(context, "q", input_file(file)).added == 0
