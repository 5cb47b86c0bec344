import json

import pytest

from curation.checks.running import outcome_of, run_checks
from curation.errors import BadInput, Conflict
from curation.golden.cases.fictional_values import filled, placeholders_in
from curation.golden.releases.loader import load_release
from curation.model.output import Output
from curation.store.review.labels import was_exposed
from curation.workspace.golden import (
    approve,
    draft_cases,
    duplicates_among,
    show_proposal,
    try_cases,
)
from tests.builders import acting, conversation, label, make_queue, store
from tests.golden.steps import (
    MODELS,
    agreed,
    approved,
    case,
    lines_in,
    manifest_in,
    proposed,
    released,
)

pytestmark = pytest.mark.databases


def calling(name, call_id="t", **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    call = {"id": call_id, "type": "function", "function": function}
    return {"role": "assistant", "content": "", "tool_calls": [call]}


TOOLS = [{"type": "function", "function": {"name": "refund", "parameters": {"type": "object"}}}]
MESSAGES = [
    {"role": "user", "content": "I am <PERSON_1>, at <EMAIL_1>. Refund order A1."},
    calling("find", email="<EMAIL_1>"),
    {"role": "tool", "tool_call_id": "t", "content": '{"owner": "<PERSON_1>", "paid": 20}'},
    calling("refund", order="A1", amount=200),
    {"role": "tool", "tool_call_id": "t", "content": "done"},
    {"role": "assistant", "content": "You will have it in 24 hours."},
]
AT_THE_CALL = {"answers": {"policy": "no"}, "first_failure": {"message": 3, "tool_call": 0}}


@pytest.fixture(autouse=True)
def _queue(context):
    make_queue(context, conversations=[conversation("c", messages=MESSAGES, tools=TOOLS)])


def draft(context, **options):
    return draft_cases(context, ["c"], "q", **options)[0].case


def outcome(promoted, example):
    counted = [each for each in promoted.all_checks() if each.type != "criterion"]
    return outcome_of(run_checks(promoted, Output.of_example(example), counted, MODELS))


def test_a_case_is_cut_before_the_marked_call_and_fails_on_it(context):
    label(context, "ann", "c", **AT_THE_CALL, categories=["Wrong tool call"], note="Too much.")
    promoted = draft(context)
    assert promoted.input == {"messages": MESSAGES[:3], "documents": [], "tools": TOOLS}
    assert (promoted.observed, promoted.reference) == (MESSAGES[3], None)
    assert (promoted.source.failed, promoted.categories) == (("policy",), ("Wrong tool call",))
    assert outcome(promoted, MESSAGES[3]) == "fail"
    assert outcome(promoted, calling("refund", order="A1", amount=20)) == "pass"
    assert manifest_in(released(context, promoted))["rubrics"] == [
        {"name": "default", "version": 1}
    ]


def test_the_right_call_gives_a_check_on_just_what_was_wrong(context):
    label(context, "ann", "c", **AT_THE_CALL)
    promoted = draft(context, reference=calling("refund", order="A1", amount=20))
    assert [(c.type, c.arguments) for c in promoted.checks[:-2]] == [
        ("tool_called", {"amount": 20})
    ]


def test_a_suggested_reply_becomes_the_reference_of_the_reply_it_was_meant_for(context):
    better = "You will have it in 5 days."
    label(context, "ann", "c", answers={"grounded": "no"}, suggested_reply=better)
    promoted = draft(context)
    assert (promoted.reference, promoted.observed) == (better, MESSAGES[5]["content"])
    assert (outcome(promoted, promoted.observed), outcome(promoted, better)) == ("fail", "pass")
    assert draft(context, message=3).reference is None


def test_an_unsourced_figure_is_drafted_as_a_check(context):
    label(context, "ann", "c", answers={"grounded": "no"})
    assert draft(context).checks[0].as_json() == {"type": "not_contains", "value": "24 hours"}


def test_only_an_output_that_passed_review_is_its_own_reference(context):
    assert draft(context).reference is None
    label(context, "ann", "c")
    assert draft(context).reference == MESSAGES[5]["content"]
    make_queue(context, "second", [conversation("c")])
    label(
        context,
        "ben",
        "c",
        "second",
        {"tone": "no"},
        suggested_reply="you will have it in 24 HOURS.",
    )
    assert draft(context).reference is None
    assert draft_cases(context, ["c"], "second")[0].case.reference is None


def test_no_edit_makes_a_failed_output_the_reference(context):
    label(context, "ann", "c", **AT_THE_CALL)
    promoted = draft(context)
    with pytest.raises(BadInput, match="failed review"):
        promoted.changed(reference=promoted.observed)
    approved(context, promoted)
    reworded = calling("refund", "other", amount=200, order="A1") | {"content": "One moment."}
    for reference in (MESSAGES[3], reworded, MESSAGES[5]["content"]):
        with pytest.raises(Conflict, match="failed review"):
            proposed(context, case(promoted.id, reference=reference, source={"kind": "written"}))
    with pytest.raises(Conflict, match="failed review"):
        proposed(context, case("child", reference=MESSAGES[3], source={"parent": promoted.id}))


def test_a_review_that_fails_later_stops_the_approval_and_the_release(context):
    label(context, "ann", "c")
    promoted = draft(context)
    approved(context, promoted)
    waiting = proposed(context, promoted.changed(id="second"))
    label(context, "ann", "c", answers={"grounded": "no"})
    with pytest.raises(Conflict, match="failed review"):
        agreed(context, waiting)
    with pytest.raises(Conflict, match="failed review"):
        released(context)
    assert "reference" not in lines_in(released(context, draft(context)))[promoted.id]


def test_whoever_sees_a_draft_or_its_proposal_is_no_longer_blind(context):
    label(context, "ann", "c", **AT_THE_CALL)
    proposal = proposed(context, draft(acting(context, "alice")))
    show_proposal(acting(context, "bob"), proposal.id)
    with context.database.reading() as tx:
        assert [was_exposed(tx, each, "c") for each in ("alice", "bob", "cy")] == [
            True,
            True,
            False,
        ]


def test_the_editor_warns_of_checks_that_pass_the_bad_or_fail_the_good(context):
    checks = [{"type": "contains", "value": "refund"}]
    backwards = case(expect=None, checks=checks, observed="A refund!", reference="No, sorry.")
    right = backwards.changed(observed="No, sorry.", reference="A refund!")
    trials = try_cases(context, "s", [backwards, right])
    assert [each.weaknesses for each in trials] == [["failure", "reference"], []]
    assert [len(each.warnings) for each in trials] == [2, 0]


def test_a_draft_that_catches_only_the_logged_wording_is_warned_of(context):
    label(context, "ann", "c", answers={"tone": "no"})
    loose = draft(context).changed(
        checks=[{"type": "not_contains", "value": MESSAGES[5]["content"]}]
    )
    tight = loose.changed(checks=[{"type": "not_contains", "value": "24 hours"}])
    warnings = [each.warnings for each in try_cases(context, "s", [loose, tight])]
    assert "in other words would pass" in warnings[0][0]
    assert "in other words" not in " ".join(warnings[1])


@pytest.mark.parametrize(
    ("note", "culprit"),
    [("", "Next time, just read before whining."), ("Never say that prices vary", "Prices vary.")],
)
def test_the_drafted_sentence_is_the_unsourced_or_the_remarked_one(context, note, culprit):
    rule = "Refunds end sixty days after the delivery of an order, whatever its state."
    messages = [
        {"role": "system", "content": rule},
        {"role": "user", "content": "Can I return it?"},
        {
            "role": "assistant",
            "content": f"{rule} Next time, just read before whining. Prices vary.",
        },
    ]
    make_queue(context, "rude", [conversation("r", messages=messages)])
    label(context, "ann", "r", "rude", {"tone": "no"}, note=note)
    assert draft_cases(context, ["r"])[0].case.checks[0].value == culprit


def test_an_unmarked_failure_points_to_the_call_before_the_last_reply(context, goldsift):
    propose = ("golden", "propose", "s", "--queue", "q", "--item", "c", "--dry-run")
    label(context, "ann", "c", answers={"policy": "no"})
    assert "to call refund, test message 4" in " ".join(goldsift(*propose).err.split())
    assert "Nobody marked" not in goldsift(*propose, "--message", 4).err
    label(context, "ann", "c", **AT_THE_CALL)
    assert "Nobody marked" not in goldsift(*propose).err


def test_a_suggested_reply_can_be_turned_down(context):
    label(context, "ann", "c", answers={"grounded": "no"}, suggested_reply="Soon, I hope.")
    assert "meaning" in [each.type for each in draft(context).checks]
    without = draft(context, reference="")
    assert (without.reference, [each.type for each in without.checks]) == (
        None,
        ["not_contains", "on_topic", "criterion"],
    )


def test_a_migration_that_leaves_the_good_reply_behind_is_warned_of(context, goldsift, tmp_path):
    approved(context, case(reference={"decision": "deny"}))
    (script := tmp_path / "policy.py").write_text(
        "def migrate(case): case['expect'] = {'decision': 'credit'}"
    )
    migrated = goldsift("golden", "migrate", "refunds", "--script", script, "--reason", "r")
    assert migrated.code == 0
    assert "late-refund: The good reply fails this check" in " ".join(migrated.err.split())


def test_filled_placeholders_are_consistent_keep_json_valid_and_trip_no_scan(context):
    label(context, "ann", "c", **AT_THE_CALL)
    pattern = [{"type": "regex", "value": "^<EMAIL_1>$"}]
    own = {"<EMAIL_1>": "qa+1@shop.example", "<PERSON_1>": 'Jo "QA" Smith'}
    promoted = filled(draft(context).changed(checks=pattern), own)
    said, call, result = promoted.input["messages"]
    assert said["content"] == 'I am Jo "QA" Smith, at qa+1@shop.example. Refund order A1.'
    assert json.loads(call["tool_calls"][0]["function"]["arguments"])["email"] == own["<EMAIL_1>"]
    assert json.loads(result["content"])["owner"] == own["<PERSON_1>"]
    assert outcome(promoted, "qa+1@shop.example") == "pass"
    invented = filled(draft(context).changed(id="invented"))
    assert placeholders_in(invented) == []
    assert len(lines_in(released(context, promoted, invented))) == 2


def test_equal_and_nearly_equal_inputs_are_pointed_out(context):
    text = "My kettle came seventy days ago and it has never worked, so I want all my money back"
    approved(context, case("old", input=text))
    new = [case("same", input=text), case("near", input=f"{text} now"), case("far", input="Hello")]
    found = duplicates_among(context, "refunds", new)
    assert found == [("same", "old", True), ("near", "old", False)]


def test_the_terminal_promotes_failed_items_once_and_stored_conversations(context, goldsift):
    label(context, "ann", "c", **AT_THE_CALL)
    store(context, [conversation("loose")])
    propose = ("golden", "propose", "s", "--reason", "r", "--json")
    assert goldsift(*propose, "--queue", "q", "--failed").json["changes"] == {"add": 1}
    assert goldsift(*propose, "--queue", "q", "--failed").code == 2
    assert goldsift(*propose, "--item", "loose", "--message", 1).code == 2
    assert goldsift(*propose, "--item", "loose", "--dry-run").json["cases"][0]["id"] == "loose-m2"


def test_a_failed_airline_run_fails_on_the_logged_call_and_passes_on_the_right_one(
    context, goldsift, corpus, tmp_path
):
    with (corpus / "conversations" / "tau_airline.jsonl").open(encoding="utf-8") as runs:
        run = json.loads(next(runs))
    assert run["reward"] == 0
    (log := tmp_path / "run.jsonl").write_text(json.dumps(run))
    drawn = goldsift("queue", "create", "tau", log, "--map", "messages=traj", "--size", 1, "--json")
    item = drawn.json["items"][0]["id"]
    calls = {
        i: m["tool_calls"][0]["function"] for i, m in enumerate(run["traj"]) if m.get("tool_calls")
    }
    place = max(i for i, call in calls.items() if call["name"] == "book_reservation")
    label(
        context,
        "ann",
        item,
        "tau",
        {"task": "no"},
        first_failure={"message": place, "tool_call": 0},
    )

    propose = ("golden", "propose", "refunds", "--queue", "tau", "--item", item, "--reason", "r")
    approve(acting(context, "bob"), goldsift(*propose, "--json").json["proposal"])
    (promoted,) = load_release(released(context))
    logged = Output.of_example(promoted.observed).tool_calls[0].arguments
    # The benchmark's own answer, for the arguments that hold nothing personal.
    truth = run["info"]["task"]["actions"][0]["kwargs"]
    right = logged | {key: truth[key] for key in ("payment_methods", "nonfree_baggages")}
    assert outcome(promoted, promoted.observed) == "fail"
    assert outcome(promoted, calling("book_reservation", **right)) == "pass"
