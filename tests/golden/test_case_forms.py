"""The forms that write proposals: each proposes what it shows, and nothing that was left over."""

import json

from curation.checks.registry import KIND_BY_TYPE
from curation.golden.case import SetRules
from curation.workspace import golden
from curation.workspace.golden import ProposalRequest
from curation.workspace.judges import draft_judge, judge_file
from tests.builders import acting, label, make_queue
from tests.checks.test_check_kinds import FIELDS
from tests.golden.screens import ann as ann
from tests.golden.steps import agreed, approved, case, proposed

CHECKS = [
    {"type": "not_contains", "value": "approved", "critical": True},
    {"type": "contains", "value": "sorry"},
]
LATE = {"set": "refunds", "case": "late-refund"}


def newest(context):
    return golden.show_proposal(context, golden.list_proposals(context)[-1].id)


def changed(context):
    """The fields that the newest proposal changes, with their new values."""
    return {field.field: field.after for each in newest(context).changes for field in each.fields}


def written(context):
    return {each.change.case_id: json.loads(each.change.line) for each in newest(context).changes}


def quarantine(context):
    why = ProposalRequest("It is flaky.")
    alice = acting(context, "alice")
    agreed(context, golden.propose_status(alice, "refunds", ["late-refund"], "quarantined", why))


def test_a_second_written_case_inherits_nothing_from_the_first(context, ann):
    ann.open("propose", tab="write").enter("What the user says, or JSON", "Refund me")
    ann.enter("Text", "sorry").click("Critical:").enter("Why", "First.").click("Propose")
    (first,) = written(context).values()
    assert first["checks"] == [{"type": "contains", "value": "sorry", "critical": True}]

    ann.open("propose", tab="write").enter("What the user says, or JSON", "Where is it")
    assert (ann["Text"].value, ann["Why"].value) == ("", "")
    ann.enter("Text", "tomorrow").enter("Why", "Second.").click("Propose")
    (second,) = written(context).values()
    assert second["checks"] == [{"type": "contains", "value": "tomorrow"}]
    assert second["id"] != first["id"]


def test_a_new_category_needs_no_confirming(context, ann):
    approved(context, case(categories=["Late"]))
    ann.open("propose", **LATE).enter("Why", "It is one more kind.")
    ann["Another category"].set_value("2FA steps wrong")

    ann.click("Propose")

    assert written(context)["late-refund"]["categories"] == ["Late", "2FA steps wrong"]


def test_an_abandoned_edit_leaves_nothing_in_the_next_one(context, ann):
    approved(context, case(expect=None, checks=CHECKS))
    ann.open("propose", **LATE).enter("What it is about", "Given up").click("Remove")
    assert "checks › 1 removed" in ann.said

    ann.open("inbox").open("propose", **LATE)
    assert [each.value for each in ann.all("Text")] == ["approved", "sorry"]
    ann.enter("Risk", "high").enter("Why", "It matters.").click("Propose")
    assert changed(context) == {"risk": "high"}


def test_rules_show_a_check_as_in_force_only_when_it_is(context, ann):
    approved(context, case())
    ann.open("golden", tab="rules").click("Add a check").enter("Text", "Acme")
    ann.click("Add a quota").enter("Value", "security").enter("Cases", 3)
    assert "not in force" in ann.said
    ann.enter("Why", "Name us.").click("Propose these rules")
    assert changed(context) == {
        "checks": [{"type": "contains", "value": "Acme"}],
        "quotas": {"tag": {"security": 3}},
    }

    ann.click("Withdraw it").open("golden", tab="rules")
    assert ann.all("Text") == ann.all("Value") == []
    assert "These rules are in force" in ann.said


def test_a_form_that_is_sent_untouched_changes_nothing(context, ann):
    every_kind = [{"type": name} | FIELDS.get(name, {}) for name in KIND_BY_TYPE if name != "judge"]
    odd = [
        {"type": "retrieval", "value": ["terms, part 2", " kb-1 "], "min": 1.0},
        {"type": "contains", "value": " two\nlines ", "field": None, "note": " so "},
        {"type": "length", "min": None, "max": 2**53 + 1, "critical": False},
        {"type": "tool_called", "name": "find", "arguments": {}},
    ]
    call = {"name": "find", "arguments": {"note": " a\nb ", "sum": 1.0}}
    fields = {"description": " padded ", "policy_version": ""}
    awkward = case(
        input=" {not JSON ",
        expect={},
        checks=[*odd, *every_kind],
        reference={"role": "assistant", "content": "Wait.", "tool_calls": [call]},
        tags=["a, b", "a, b", " c"],
        categories=["tone", "tone"],
        **fields,
    )
    rules = SetRules(checks=odd, quotas={"tag": {" c": 2}, "risk": {}}, **fields)
    approved(context, awkward, rules=rules, fictional=True)

    ann.open("propose", **LATE).enter("Why", "Still right.").click("Propose")
    assert (newest(context).proposal.actions, changed(context)) == ({"confirm": 1}, {})
    ann.open("propose", proposal="p2", case="late-refund").click("Revise the proposal")
    assert (newest(context).proposal.latest.number, changed(context)) == (2, {})
    assert ann.open("golden", tab="rules")["Propose these rules"].disabled
    assert "These rules are in force" in ann.said

    ann.open("propose", **LATE).enter("Ids, one on each line", "terms, part 2\n kb-1 \nfaq, 3")
    ann.enter("Why", "One more.").click("Propose")
    assert changed(context) == {"checks.1.value.3": "faq, 3"}


def test_a_revision_keeps_what_was_typed_and_what_a_colleague_revised_meanwhile(context, ann):
    proposal, alice = proposed(context, case()), acting(context, "alice")
    ann.open("propose", proposal=proposal.id, case="late-refund").enter("Text", "granted")
    golden.revise(alice, proposal.id, ProposalRequest("Hers.", [case(risk="high")]))

    assert ann.redraw()["Text"].value == "granted"
    assert "Someone changed this" in ann.said
    ann.click("Revise the proposal")
    revised = written(context)["late-refund"]
    assert (revised["risk"], revised["checks"][0]["value"]) == ("high", "granted")
    assert newest(context).proposal.latest.reason == "Hers."


def test_a_field_that_a_colleague_changed_too_is_replaced_only_on_purpose(context, ann):
    approved(context, case())
    ann.open("propose", **LATE).enter("Risk", "low").enter("Why", "It is rare.")
    approved(context, case(risk="high", description="Theirs."))

    ann.click("Propose")
    assert golden.list_proposals(context) == []
    ann.click("You both changed risk.").click("Propose")
    assert changed(context) == {"risk": "low"}


def test_mending_a_stale_proposal_keeps_a_colleagues_quarantine(context, ann):
    approved(context, case())
    stale = proposed(context, case(risk="high"))
    quarantine(context)

    ann.open("propose", proposal=stale.id, case="late-refund").click("Revise the proposal")
    assert (changed(context), newest(context).stale) == ({"risk": "high"}, [])


def test_the_text_of_a_revision_stays_when_its_proposal_is_decided(context, ann):
    proposal = proposed(context, case())
    ann.open("propose", proposal=proposal.id, case="late-refund").enter("Text", "granted")
    agreed(context, proposal)

    assert ann.click("Revise the proposal")["Text"].value == "granted"
    assert "p1 is closed" in ann.said


def fail(context, *items):
    for item in items:
        label(context, "rita", item, answers={"task": "no"})


def test_ticking_all_replaces_no_case_that_was_edited(context, ann):
    make_queue(context, conversations=4)
    fail(context, "c0", "c1", "c2", "c3")
    same_id, renamed = (each.case for each in golden.draft_cases(context, ["c0", "c1"]))
    approved(context, same_id.changed(checks=CHECKS), renamed.changed(id="mine"))

    ann.open("propose", queue="q", set="refunds").click("Tick all 2")
    ann.click("Where is order c0?").click("Where is order c1?").click("Propose 2 cases")
    assert list(written(context)) == ["c2-m2", "c3-m2"]

    ann.open("propose", item="c0", set="refunds")
    assert ann["Propose"].disabled
    assert not ann.click("Replace that case")["Propose"].disabled


def test_starters_and_variants_replace_no_case_that_was_edited(context, ann):
    first, *others = golden.starter_cases()
    typos = golden.VariantPlan(["typos"])
    wordy = case(input="Please refund my broken kettle")
    approved(context, wordy, first.changed(checks=CHECKS), *others[1:])
    (variant,) = golden.draft_variants(context, "refunds", typos, ["late-refund"]).cases
    proposed(context, variant.changed(checks=CHECKS))

    ann.open("propose", tab="starters", set="refunds").click("Propose")
    assert list(written(context)) == [others[0].id]
    ann.open("golden", tab="variants", **LATE).click("Propose 3 cases")
    assert variant.id not in written(context)


def test_ticks_stay_on_their_conversations_when_the_list_changes(context, ann):
    make_queue(context, conversations=4)
    fail(context, "c1", "c2", "c3")
    ann.open("propose", queue="q", set="refunds")
    ann.click("Where is order c1?").click("Where is order c3?")
    fail(context, "c0")
    proposed(context, golden.draft_cases(context, ["c1"])[0].case, into="another")

    ann.click("Propose 2 cases")
    assert sorted(written(context)) == ["c1-m2", "c3-m2"]


def test_a_promoted_cases_checks_follow_its_good_reply_until_they_are_edited(context, ann):
    make_queue(context)
    fail(context, "c0")
    assert ann.open("propose", item="c0").all("Fields and their values") == []
    ann.enter("A good reply", '{"days": 3}')
    assert ann["Fields and their values"].value == '{"days": 3}'
    ann.enter("Fields and their values", '{"days": 4}').enter("A good reply", '{"days": 5}')
    assert ann["Fields and their values"].value == '{"days": 4}'
    assert ann.click("Back to the first checks")["Fields and their values"].value == '{"days": 5}'


def test_the_rules_form_pins_a_grader_and_keeps_its_version(context, ann):
    approved(context, case())
    first = draft_judge(context, "local", question="task", model="m1")
    ann.open("golden", set="refunds", tab="rules").enter("Grader", "local, as it is now")
    ann.enter("Why", "To grade.").click("Propose these rules")
    golden.approve(acting(context, "bob"), newest(context).proposal.id)
    file = judge_file(context, "local")
    file.write_text(file.read_text().replace("m1", "m2"))

    ann.open("golden", set="refunds", tab="rules").enter("Policy version", "2")
    ann.enter("Why", "A new policy.").click("Propose these rules")
    golden.approve(acting(context, "bob"), newest(context).proposal.id)
    rules = golden.describe_set(context, "refunds").rules
    assert (rules.policy_version, rules.grader.version) == ("2", first.digest)


def test_every_decision_is_about_the_revision_that_was_read(context, ann):
    proposal, alice = proposed(context, case(), case("other")), acting(context, "alice")
    ann.open("inbox", proposal=proposal.id)
    golden.revise(alice, proposal.id, ProposalRequest("", [case(risk="high")]))
    ann.redraw()

    for decision in ("Approve", "Take it out", "Reject it"):
        ann["Why"].set_value("No.")
        assert "now at revision 2" in ann.click(decision).said
    ann["Comment"].set_value("Why so?")
    ann.click("Add the comment")
    assert [each.revision for each in newest(context).comments] == [1]
    assert "p1 is approved" in ann.click("I have read revision 2").click("Approve").said
