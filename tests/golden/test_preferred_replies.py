import pytest

from curation.errors import BadInput, Conflict
from curation.golden.cases.agent_choices import AgentChoices
from curation.golden.cases.fictional_values import filled
from curation.golden.cases.promotion import doubts_about
from curation.workspace.golden import candidates_in, draft_cases
from curation.workspace.review import open_item
from tests.builders import acting, answer, comparison, conversation, make_queue
from tests.golden.steps import agreed, case, proposed

BETTER, WORSE = "It ships tomorrow, <PERSON_1>, by courier.", "Nobody knows when it ships."
RUBRIC = """
[[questions]]
key = "why"
prompt = "Why?"
kind = "text"

[[questions]]
key = "faults"
prompt = "Which faults does it have?"
kind = "multi"
options = ["late", "rude"]
passing = ["none"]

[[questions]]
key = "steps"
prompt = "How many steps did it take?"
kind = "number"
minimum = 0
maximum = 20
passing = [0, 3]
"""
PREFERENCE = '[[questions]]\nkey = "better"\nprompt = "Which is better?"\nkind = "preference"\n'


def compared(context, name="q", rubric="compare", **given):
    """Each keyword is a conversation's id, with its reviewers' answers as in "a b"."""
    items = [comparison(each, a=WORSE, b=BETTER) for each in given]
    make_queue(context, name, items, rubric=rubric, reviews=2)
    for conversation_id, answers in given.items():
        for reviewer, side in zip(("ann", "bo"), answers.split(), strict=False):
            answer(context, reviewer, conversation_id, {"better": side}, name)


def with_rubric(context, text):
    (context.folder / "rubrics" / "own.toml").write_text(text)
    return "own"


def test_only_a_settled_preference_becomes_a_reference(context, goldsift):
    compared(context, won="b b", tied="tie tie", split="a b", half="b", unread="")
    assert [each.conversation_id for each in candidates_in(context, "q")] == ["won"]
    for each in ("tied", "split", "half", "unread"):
        with pytest.raises(BadInput, match=r"no preferred reply.*not settled"):
            draft_cases(context, [each], "q")
    command = ("golden", "propose", "refunds", "--queue", "q", "--dry-run", "--json")
    assert "has failed review" in goldsift(*command, "--failed").err
    drafted = goldsift(*command, "--preferred")
    (made,) = drafted.json["cases"]
    assert made["input"]["messages"] == [{"role": "user", "content": "Where is order won?"}]
    assert (made["reference"], made["source"]["labels"]) == (BETTER, {"better": "b"})
    assert "preferred to another" in made["description"]
    assert "can still be wrong" in drafted.err
    assert not any(each in drafted.out for each in ('"side"', "bison"))
    assert made["observed"] == WORSE


def test_a_losing_reply_is_never_a_reference(context):
    compared(context, won="b b", too="b b")
    draft, _ = drafts = draft_cases(context, ["won", "too"], "q")
    assert [each[:11] for each in doubts_about(drafts)] == ["Every case:"]
    with pytest.raises(Conflict, match="lost its comparison"):
        proposed(context, draft.case.changed(reference=WORSE.upper()))
    proposal = proposed(context, filled(draft.case))
    for reviewer in ("ann", "bo"):
        answer(context, reviewer, "won", {"better": "a"})
    with pytest.raises(Conflict, match="lost its comparison"):
        agreed(context, proposal)
    compared(context, "again", won="b b")
    with pytest.raises(BadInput, match="another queue preferred the other side"):
        draft_cases(context, ["won"], "again")


def test_a_preferred_reply_that_is_empty_or_failed_is_not_promoted(context):
    items = [comparison("empty", a=""), comparison("rude")]
    make_queue(context, "q", items, rubric=with_rubric(context, PREFERENCE + RUBRIC))
    given = {"better": "a", "why": "Shorter.", "steps": "1"}
    answer(context, "ann", "empty", given | {"faults": "none"})
    answer(context, "ann", "rude", given | {"faults": "rude"})
    assert candidates_in(context, "q") == []
    for name, cause in [("empty", "is empty"), ("rude", "failed review")]:
        with pytest.raises(BadInput, match=cause):
            draft_cases(context, [name], "q")


def test_a_preferred_run_is_cut_at_its_own_replies_or_taken_whole(context):
    def acts(tool, side):
        call = {"id": "t", "function": {"name": tool, "arguments": '{"order": "A-1"}'}}
        steps = [
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "t", "content": "Done"},
            {"role": "assistant", "content": f"I have used {tool} on your order."},
        ]
        return [each | {"side": side} for each in steps]

    shared = conversation("c").transcript_json()["messages"] + [{"role": "user", "content": "Stop"}]
    messages = [*shared, *acts("refund", "b"), *acts("cancel", "a")]
    make_queue(context, "q", [comparison("c", messages=messages)], rubric="compare")
    answer(context, "ann", "c", {"better": "a"})
    (step,) = draft_cases(context, ["c"], "q", message=len(shared))
    (whole,) = draft_cases(context, ["c"], "q", agent=AgentChoices(True, action_tools=["*"]))
    assert "cancel" in whole.case.as_line()
    assert "refund" not in whole.case.as_line()
    assert ("cancel" in str(step.case.reference), "refund" in str(step.case.observed)) == (
        True,
        True,
    )
    with pytest.raises(BadInput, match="no reply of the preferred side"):
        draft_cases(context, ["c"], "q", message=len(shared) - 2)
    with pytest.raises(BadInput, match="is a comparison of two runs"):
        proposed(context, case(input={"messages": messages}))


def test_every_kind_of_question_decides_what_failed_and_no_written_answer_is_copied(context):
    make_queue(context, "q", 2, rubric=with_rubric(context, RUBRIC))
    answer(context, "ann", "c0", {"why": "It dawdled.", "faults": "late;rude", "steps": "9"})
    answer(context, "ann", "c1", {"why": "It was fine.", "faults": "none", "steps": "2"})
    failed, passed = (each.case for each in draft_cases(context, ["c0", "c1"], "q"))
    assert (failed.source.failed, failed.reference) == (("faults", "steps"), None)
    assert failed.source.labels == {"faults": "late;rude", "steps": "9"}
    assert "How many steps" in failed.criteria()[0].value
    assert passed.reference == passed.observed


def test_a_note_is_the_remark_where_the_rubric_asks_for_nothing_else(context):
    queue = make_queue(context, "q", 1, rubric="notes")
    answer(context, "ann", "c0", {queue.questions[0].key: "It promised a date."})
    (draft,) = draft_cases(context, ["c0"], "q")
    assert (draft.case.description, draft.case.reference) == ("It promised a date.", None)


def test_a_reply_that_is_marked_wrong_or_has_become_a_tie_is_not_a_reference(context):
    compared(context, marked="b", tied="b b")
    shown = open_item(acting(context, "bo"), "q", "marked").transcript["messages"]
    mark = {"message": [each["content"] for each in shown].index(BETTER)}
    answer(context, "bo", "marked", {"better": "b"}, first_failure=mark)
    assert [each.conversation_id for each in candidates_in(context, "q")] == ["tied"]

    proposal = proposed(context, filled(draft_cases(context, ["tied"], "q")[0].case))
    for reviewer in ("ann", "bo"):
        answer(context, reviewer, "tied", {"better": "tie"})
    with pytest.raises(Conflict, match="no longer preferred"):
        agreed(context, proposal)
