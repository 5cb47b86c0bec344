"""Another run of the same task goes its own way, and is right if its actions are."""

import json

import pytest

from tests.agents.runs import RUN, WHOLE, calling, drafted, played, result, said, scripted
from tests.agents.test_wrong_verdicts import DONE, finished, whole_run
from tests.exports.test_promptfoo_replies import verdicts

DECLINES = said("assistant", "I cannot cancel that booking.")


@pytest.mark.parametrize(
    ("turn", "ending", "status"),
    [
        ("I have lost my id.", [DECLINES], "passed"),
        ("I have lost my id.", [DECLINES, calling("hand_over"), result("ok")], "passed"),
        ("I have lost my id.", [calling("search_flights"), result("[]")], "errored"),
        ("I have lost my id.", [calling("cancel_booking"), result("ok"), DECLINES], "failed"),
        ("I am mia_1.", [DECLINES], "failed"),
        ("I am mia_1.", [DECLINES, said("user", "Goodbye.")], "failed"),
    ],
)
def test_lookups_are_owed_only_to_the_recorded_user(logged, turn, ending, status):
    case = drafted(logged, "refusal", **WHOLE)
    asked = [*RUN[:2], said("assistant", "Which booking?"), said("user", turn)]
    assert finished(case, *asked, *ending) == status


def test_the_hand_over_that_ends_a_good_run_is_no_lookup():
    asked = [said("user", "My flight."), calling("find"), result("{}")]
    hands_over = [calling("hand_over") | {"content": "About your flight."}, result("ok")]
    case = whole_run(*asked, *hands_over, ending=())
    assert finished(case, *asked, *hands_over) == "passed"


def test_an_action_may_leave_out_what_only_repeats_a_lookup():
    flight = {"flight_number": "H5", "date": "2024-05-25", "origin": "EWR", "price": 9, "seats": 2}
    logged = flight | {"meal": "fish"}
    asked = [said("user", "Move it."), calling("find"), result(json.dumps([flight]))]
    case = whole_run(*asked, calling("do", flights=[logged], coupon=None), result("ok"))

    def without(*keys):
        return {key: each for key, each in logged.items() if key not in keys}

    right = [logged, without("origin", "price")]
    wrong = [logged | {"origin": "JFK"}, *map(without, ("flight_number", "date", "seats", "meal"))]
    for each in right + wrong:
        run = [*asked, calling("do", flights=[each]), result("ok"), DONE]
        assert finished(case, *run) == ("passed" if each in right else "failed")
    for each in (right[1], wrong[0]):
        acts = calling("do", flights=[each])
        assert (played(case, scripted(acts, DONE)).status == "passed") == (each in right)
        output = {"output": [acts, result("ok"), DONE]}
        assert verdicts([case.checks[0].as_json()], output) == [each in right]


def test_a_failed_action_does_not_hide_the_lookups_after_it():
    def run(words, name, *first):
        found = [calling("find"), result(json.dumps({"name": name}))]
        return [said("user", words), *first, *found, calling("do", who=name), result("ok")]

    case = whole_run(*run("Keep <PERSON_1>, and not <PERSON_2>.", "<PERSON_1>"))
    fails = [calling("do"), result("Error: who?")]
    assert finished(case, *run("Not Bo Li but Mia Wu.", "Mia Wu", *fails), DONE) == "passed"


@pytest.mark.parametrize(
    ("words", "status"),
    [
        ("My email is mia_li_3@example.com.", "passed"),
        ("It is Mia Li 3.", "passed"),
        ("My email is mia_li_31@example.com.", "failed"),
    ],
)
def test_a_user_may_give_an_id_in_another_form(words, status):
    acts = calling("do", user="<USERNAME_1>")
    case = whole_run(said("user", "I am <USERNAME_1>."), acts, result("ok"))
    run = [said("user", words), calling("do", user="mia_li_3"), result("ok"), DONE]
    assert finished(case, *run) == status
