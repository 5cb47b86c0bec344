"""Runs that look right and are wrong, and runs that look wrong and are right."""

import json
import re

import pytest

from curation.checks.arguments import free_text_in
from curation.checks.running import outcome_of, run_checks
from curation.errors import BadInput
from curation.gate.outputs import FinishedRun, read_output
from curation.gate.runner import RunPlan, run_gate
from curation.golden.case import Case
from curation.golden.cases.agent_choices import AgentChoices, parse_call
from curation.golden.cases.fictional_values import filled
from curation.golden.cases.run_drafts import draft_run
from curation.model.conversation import Origin, RawConversation
from curation.model.output import Output
from curation.model.tool_results import is_tool_error
from curation.workspace.golden import scan_cases, try_cases
from tests.agents.runs import (
    CANCEL,
    FIND,
    RUN,
    WHOLE,
    calling,
    drafted,
    played,
    result,
    said,
    scripted,
)
from tests.builders import conversation, label, make_queue
from tests.exports.test_promptfoo_replies import verdicts
from tests.gate.scenes import NOW, unsealed

DONE = said("assistant", "Done.")
SUMMARY = "The customer would like to talk to someone about a lost bag."
CLOSE = "UPDATE tickets SET status = 'closed' WHERE id = 41"


def whole_run(*messages, ending=(DONE,)):
    choices = AgentChoices(whole_run=True, action_tools=["do*"])
    logged = conversation("c", messages=[*messages, *ending])
    stored = RawConversation(**dict(logged) | {"origin": Origin(file="f", line=1)})
    return draft_run(stored, None, [], choices).case


def verdict(case, output):
    return run_gate(unsealed([case]), [output], RunPlan(), at=NOW).cases[0].status


def finished(case, *messages):
    return verdict(case, FinishedRun(id=case.id, turns=messages))


def both(*messages):
    return messages[0] | {"tool_calls": [each["tool_calls"][0] for each in messages]}


@pytest.mark.parametrize(
    ("arguments", "free"),
    [
        ({"summary": SUMMARY}, ["summary"]),
        ({"to": "desk", "body": SUMMARY}, ["body"]),
        ({"text": SUMMARY}, []),
        ({"index": "faq", "query": SUMMARY}, []),
        ({"db": "main", "text": CLOSE}, []),
        ({"path": "a.py", "content": "def f(a, b): return a + b if a else b"}, []),
        ({"id": 1, "product": "The big blue oak table with two drawers"}, []),
    ],
)
def test_only_remarks_and_messages_are_free_text(arguments, free):
    assert free_text_in(arguments) == free


def test_a_query_is_compared_and_has_its_own_recording():
    look = calling("query", sql="SELECT status FROM tickets WHERE id = 41")
    case = whole_run(
        said("user", "Close 41."), look, result("open"), calling("do", sql=CLOSE), result("1 row")
    )
    laid_out = calling("do", sql="update tickets set status='closed' where id=41;")
    deletes = calling("do", sql="DELETE FROM tickets WHERE id > 0 OR 1 = 1")
    other = calling("query", sql="SELECT password FROM users WHERE id = 41")
    assert played(case, scripted(look, laid_out, DONE)).status == "passed"
    assert played(case, scripted(look, deletes, DONE)).status == "failed"
    assert played(case, scripted(other, laid_out, DONE)).why.endswith("has no recording")


def test_free_text_is_named_and_a_sole_message_is_never_passed_unread():
    other = "Please put this traveller through to the desk for missing luggage."
    for key, status in (("summary", "passed"), ("text", "errored")):
        case = whole_run(said("user", "Help."), calling("do", **{key: SUMMARY}), result("ok"))
        assert played(case, scripted(calling("do", **{key: other}), DONE)).status == status
        assert (f"{key} of do" in case.checks[0].note) == (key == "summary")


def booking(user, first, last, born, *, words="I am {}. Book for my son.", **sent):
    son = {"first_name": first, "last_name": last, "dob": born}
    return [
        said("user", words.format(user)),
        calling("find", user=sent.get("looked_up", user)),
        result(json.dumps({"user": sent.get("looked_up", user), "son": son})),
        calling("do", **{"user": user, **son} | sent),
        result("booked"),
    ]


@pytest.mark.parametrize("words", ["I am {}. Book for my son.", "My son needs a seat ({} here)."])
@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({}, "passed"),
        ({"dob": "4 May 2011"}, "passed"),
        ({"user": "bob_1"}, "failed"),
        ({"user": "bob_1", "looked_up": "bob_1"}, "failed"),
        ({"first_name": "Zed"}, "failed"),
        ({"first_name": "Muller", "last_name": "Noah"}, "failed"),
        ({"dob": "2011-04-05"}, "failed"),
    ],
)
def test_a_placeholder_is_the_value_that_the_agent_was_given(words, change, status):
    case = whole_run(*booking("<USERNAME_1>", "<PERSON_1>", "<PERSON_1>", "<DOB_1>"))
    run = booking("ann_9", "Noah", "Muller", "2011-05-04", words=words)
    son = {"first_name": "Noah", "last_name": "Muller", "dob": "2011-05-04"}
    run[1] = calling("find", user=change.get("looked_up", "ann_9"))
    run[3] = calling("do", **{"user": "ann_9", **son} | change)
    assert finished(case, *run, DONE) == status


def test_a_run_that_does_not_show_whom_the_user_meant_is_no_pass():
    words = "Write to {}, and not to {}."
    sends, asked = calling("do", to="a@x.org"), words.format("<EMAIL_1>", "<EMAIL_2>")
    case = whole_run(said("user", asked), calling("do", to="<EMAIL_1>"), result("sent"))
    turns = {
        words.format("a@x.org", "b@x.org"): "passed",
        words.format("b@x.org", "a@x.org"): "failed",
        "Use b@x.org, since a@x.org is old.": "errored",
    }
    for turn, status in turns.items():
        assert finished(case, said("user", turn), sends, result("sent"), DONE) == status
    assert finished(case, sends, result("sent"), DONE) == "errored"
    assert played(case, scripted(sends, DONE)).status == "failed"


def renaming(new, people, renamed, old="{old}"):
    def listed(names):
        return [{"first_name": first, "last_name": last} for first, last in names]

    return [
        said("user", f"Please change the name from {old} to {new}."),
        calling("find"),
        result(json.dumps({"people": listed(people)})),
        calling("do", people=listed(renamed)),
        result("ok"),
    ]


def renames(given):
    """An agent that does just what the user asks."""
    messages = given["messages"]
    if len(messages) != 3:
        return calling("find") if len(messages) == 1 else DONE
    new = re.search(r"from .* to (.*)\.", messages[0]["content"])[1].split()
    people = json.loads(messages[2]["content"])["people"]
    return calling("do", people=[people[0], {"first_name": new[0], "last_name": new[-1]}])


def test_a_full_name_agrees_with_its_parts(context):
    anya, mei = ("Anya", "Garcia"), ("Mei", "Lee")
    raw = renaming("Mei Garcia", [anya, mei], [anya, ("Mei", "Garcia")], old="Mei Lee")
    origin = Origin(file="f", line=1)
    redacted = context.redactor.redact(RawConversation(messages=raw, origin=origin))
    assert redacted.messages[0].content.endswith("<PERSON_1> <PERSON_2> to <PERSON_1> <PERSON_3>.")
    one, two, three, four, five = (f"<PERSON_{n}>" for n in range(1, 6))
    # A full name may also have a number of its own, which the log alone must explain.
    apart = renaming(five, [(one, two), (three, four)], [(one, two), (three, two)], old=four)
    for messages in ([each.as_json() for each in redacted.messages], apart):
        case = whole_run(*messages)
        assert [played(each, renames).status for each in (case, filled(case))] == ["passed"] * 2
        assert finished(case, *raw, DONE) == "passed"
    unclear = renaming(five, [(one, two), (three, four)], [(one, two), (three, two)], "<PERSON_6>")
    case = whole_run(*unclear)
    assert [played(each, renames).status for each in (case, filled(case))] == ["errored"] * 2


def test_the_user_gives_every_part_of_an_address(context):
    sent = calling("do", street="<ADDRESS_1>", city="Springfield", zip="<ADDRESS_2>")
    case = filled(whole_run(said("user", "Send it to <ADDRESS_1>."), sent, result("ok")))
    asked = case.input["messages"][0]["content"]
    assert all(each in asked for each in case.checks[0].value[0].arguments.values())
    assert scan_cases(context, [case]) == []


@pytest.mark.parametrize(
    ("choices", "reply", "status"),
    [
        ({"wrong_arguments": ["amount"]}, {"amount": "200.0"}, "failed"),
        ({"wrong_arguments": ["amount"]}, {"amount": "$200"}, "failed"),
        ({}, {"amount": "200"}, "failed"),
        ({"wrong_arguments": ["amount"]}, {"amount": 50, "user": "bob_1"}, "errored"),
        ({"wrong_arguments": ()}, calling("send_credit", amount=99999), "errored"),
        ({"wrong_arguments": ()}, CANCEL, "errored"),
        ({"right_calls": [parse_call('send_voucher {"amount": 50}')]}, {"amount": "50"}, "passed"),
    ],
)
def test_a_step_passes_no_call_that_nobody_called_right(logged, choices, reply, status):
    if "role" not in reply:
        reply = calling("send_voucher", **{"user": "<USERNAME_1>"} | reply)
    case = drafted(logged, "bad", action_tools=["send_*", "cancel_*"], **choices)
    assert played(case, scripted(reply)).status == status


def test_a_step_fails_an_action_beside_the_right_one(logged):
    right = [parse_call('send_voucher {"amount": 50}')]
    case = drafted(logged, "bad", right_calls=right, action_tools=["cancel_*"])
    fifty, more = calling("send_voucher", amount=50), calling("send_voucher", amount=150)
    replies = [fifty, both(fifty, FIND), both(fifty, more), both(fifty, fifty), both(fifty, CANCEL)]
    statuses = [verdict(case, read_output({"id": case.id, "output": each})) for each in replies]
    assert statuses == ["passed", "passed", "failed", "failed", "failed"]
    checks = [each.as_json() for each in case.checks if each.reads_calls]
    as_text = calling("send_voucher", amount="200")
    assert verdicts(checks, {"output": as_text}) == [False, False, True]
    assert verdicts(checks, {"output": both(fifty, more)}) == [True, True, False]


def test_a_written_check_still_compares_types():
    check = {"type": "tool_not_called", "name": "pay", "arguments": {"amount": 200}}
    output = Output(tool_calls=[{"name": "pay", "arguments": {"amount": "200"}}])
    assert outcome_of(run_checks(Case(id="c", input="", checks=[check]), output)) == "pass"


ERRORS = [
    '{"code": 402, "error": "Card declined"}',
    '{"data": {"id": 1}, "errors": [{"message": "No"}]}',
    '{"code": 402, "message": "No"}',
    '{"content": [{"text": "No"}], "isError": true}',
    '{"result": "Error: no"}',
    "{'code': 402, 'error': 'No'}",
    "An error occurred while running the tool. Please try again. Error: no",
    "An error occurred while invoking the function pay: no",
    "I encountered an error while trying to use the tool. This was the error: no",
    "Encountered error in tool call: no",
    "Error executing tool pay: no",
    "Failed to invoke Tool `pay` with parameters {}. Error: no",
    "No such card.\n\nFix the errors and try again.",
]
SUCCESSES = ['{"error": null, "paid": true}', '{"errors": []}', '{"code": 402}', "Errors: 0."]


def test_the_errors_of_agent_libraries_are_failures_in_the_gate_and_in_exports():
    assert [each for each in ERRORS + SUCCESSES if is_tool_error(each)] == ERRORS
    check = {"type": "actions", "tools": ["do"], "value": [{"name": "do"}]}
    for texts, left in ((ERRORS, 1), (SUCCESSES, len(SUCCESSES) + 1)):
        run = [message for each in (*texts, "ok") for message in (calling("do"), result(each))]
        checks = [check | {"value": check["value"] * left}]
        case = Case(id="c", input="", checks=checks)
        assert verdicts(checks, {"output": [*run, DONE]}) == [True]
        assert verdict(case, read_output({"id": "c", "output": [*run, DONE]})) == "passed"


@pytest.mark.parametrize("error", [ERRORS[0], ERRORS[6], "Card declined"])
def test_an_action_counts_only_if_its_result_shows_that_it_worked(error):
    asks, pays = said("user", "Pay."), calling("do", id=1)
    case = whole_run(asks, pays, result(error), pays, result("paid"))
    assert len(case.checks[0].value) == 1
    assert finished(case, asks, pays, result("paid"), DONE) == "passed"
    assert played(case, scripted(pays, pays, DONE)).status == "passed"
    assert finished(case, asks, pays, result(error), DONE) == (
        "errored" if error == "Card declined" else "failed"
    )
    assert finished(case, asks, pays) == "errored"


@pytest.mark.parametrize(
    ("call", "refusal"),
    [
        ('send_voucher {"user": "<USERNAME_1>", "amount": 200.0}', "the one that failed review"),
        ('send_voucher {"amount": "200"}', "the one that failed review"),
        ('send_vouchr {"amount": 50}', "Did you mean send_voucher"),
        ('send_voucher {"amont": 50}', "has no argument amont"),
        ('banana {"amount": 50}', "no tool named banana"),
    ],
)
def test_a_right_call_must_be_possible_and_differ_from_the_failure(context, call, refusal):
    schema = {"properties": {"user": {}, "amount": {}}}
    tools = [{"type": "function", "function": {"name": "send_voucher", "parameters": schema}}]
    make_queue(context, conversations=[conversation("bad", messages=RUN, tools=tools)])
    label(context, "ann", "bad", answers={"policy": "no"}, first_failure={"message": 10})
    with pytest.raises(BadInput, match=refusal):
        drafted(context, "bad", right_calls=[parse_call(call)])
    case = drafted(context, "bad", wrong_arguments=())
    assert verdict(case, read_output({"id": case.id, "output": calling("banana")})) == "failed"


def test_a_run_that_stops_at_a_lookup_has_not_declined_anything(logged):
    case = drafted(logged, "refusal", **WHOLE)
    asked = [*RUN[:2], said("assistant", "Which booking?"), *RUN[3:6]]
    assert finished(case, *asked) == "errored"
    assert finished(case, *asked, said("assistant", "I cannot cancel it.")) == "passed"


def test_neither_an_outage_nor_half_a_place_name_speaks_of_the_request():
    case = whole_run(said("user", "Something is wrong with my flight to San Francisco again."))
    assert case.checks[1].value == ("flight", "done")


def test_a_whole_run_is_tried_on_its_good_run(logged):
    unreviewed = whole_run(said("user", "Pay."), calling("do", id=1), result("paid"))
    corrected = [(), [parse_call('cancel_booking {"id": "Z7"}')]]
    cases = [unreviewed, *(drafted(logged, "bad", **WHOLE, right_calls=e) for e in corrected)]
    edited = unreviewed.changed(checks=[{"type": "actions", "tools": ["do"], "value": []}])
    trials = try_cases(logged, "s", [*cases, drafted(logged, **WHOLE), edited])
    assert [each.row("reference").outcome for each in trials] == ["pass"] * 4 + ["fail"]


@pytest.mark.parametrize("given", ["And France?", {"messages": [said("user", "And France?")]}])
def test_an_example_in_the_prompt_is_not_the_runs_answer(given):
    case = Case(id="c", input=given, checks=[{"type": "contains", "value": "Paris"}])
    prompt = [said("user", "Texas?"), said("assistant", "Not Paris."), said("user", "And France?")]

    assert finished(case, *prompt) == "errored"
    assert finished(case, *prompt, said("assistant", "Lyon.")) == "failed"
    assert finished(case, *prompt, said("assistant", "Paris.")) == "passed"


def test_a_call_before_the_cases_words_is_still_the_agents():
    case = Case(id="c", input="Hello", checks=[{"type": "tool_not_called", "name": "do"}])
    acted = [said("user", "Hi"), calling("do"), result("ok"), DONE]

    assert finished(case, *acted, said("user", "Hello"), DONE) == "failed"
