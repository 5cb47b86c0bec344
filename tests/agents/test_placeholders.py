import pytest

from curation.checks.running import outcome_of, run_checks
from curation.golden.case import Case
from curation.golden.cases.fictional_values import filled
from curation.model.output import Output


def outcome(checks, *calls):
    output = Output(tool_calls=[{"name": "f", "arguments": each} for each in calls])
    return outcome_of(run_checks(Case(id="c", input="", checks=checks), output))


def actions(*calls):
    value = [{"name": "f", "arguments": each} for each in calls]
    return [{"type": "actions", "tools": ["f"], "value": value}]


NAME = {"first_name": "<PERSON_1>", "lastName": "<PERSON_1>"}


@pytest.mark.parametrize(
    ("wanted", "given", "expected"),
    [
        ([{"a": "<USERNAME_1>"}], [{"a": "mia_3"}], "pass"),
        ([{"a": "<ID_1>"}], [{"a": 12345}], "pass"),
        ([{"a": "<ID_1>"}], [{"a": ""}], "fail"),
        ([{"a": "<ID_1>"}], [{"a": None}], "fail"),
        ([{"a": "<ID_1>"}], [{}], "fail"),
        ([{"a": "<ID_1>"}], [{"a": "<ID_1>"}], "pass"),
        ([{"a": "<ID_1>"}], [{"a": "<ID_2>"}], "fail"),
        ([{"a": "card_<CARD_1>"}], [{"a": "card_77"}], "pass"),
        ([{"a": "card_<CARD_1>"}], [{"a": "gift_77"}], "fail"),
        ([{"a": "<ID_1>"}, {"b": "<ID_1>"}], [{"b": "x"}, {"a": "x"}], "pass"),
        ([{"a": "<ID_1>"}, {"b": "<ID_1>"}], [{"b": "x"}, {"a": "y"}], "fail"),
        ([{"a": "<ID_1>", "b": "<ID_2>"}], [{"a": "x", "b": "x"}], "fail"),
        ([{"a": "<ID_1>", "b": "<USERNAME_1>"}], [{"a": "x", "b": "x"}], "pass"),
        ([{"a": "<PHONE_1>", "b": "<PHONE_1>"}], [{"a": "555 0100", "b": "555-0100"}], "pass"),
        ([{"to": "<PERSON_1>", "cc": "<PERSON_1>"}], [{"to": "Mia", "cc": "Li"}], "fail"),
        ([NAME], [{"first_name": "Mia", "lastName": "Li"}], "pass"),
        ([NAME | {"to": "<PERSON_1>"}], [{"first_name": "A", "lastName": "B", "to": "C"}], "fail"),
        # Only one way of pairing these gives <ID_1> one value.
        (
            [{"a": "<ID_1>"}, {"a": "<ID_2>"}, {"b": "<ID_1>"}],
            [{"a": "y"}, {"a": "x"}, {"b": "x"}],
            "pass",
        ),
    ],
)
def test_a_placeholder_stands_for_any_one_value(wanted, given, expected):
    assert outcome(actions(*wanted), *given) == expected


def test_the_checks_of_a_case_share_a_placeholder():
    called = [{"type": "tool_called", "name": "f", "arguments": {k: "<EMAIL_1>"}} for k in "ab"]
    assert outcome(called, {"a": "x"}, {"b": "x"}) == "pass"
    assert outcome(called, {"a": "x"}, {"b": "y"}) == "fail"
    forbidding = [called[0] | {"type": "tool_not_called"}, called[1]]
    assert outcome(forbidding, {"a": "x"}, {"b": "x"}) == "fail"
    assert outcome(forbidding, {"a": "y"}, {"b": "x"}) == "pass"


def test_a_search_without_end_cannot_tell():
    wanted = [{"a": f"<ID_{n}>"} for n in range(12)]
    assert outcome(actions(*wanted), *({"a": min(n, 10)} for n in range(12))) != "pass"


def test_filled_values_fit_their_place():
    result = '{"zip": "<ADDRESS_2>", "street": "<ADDRESS_1>", "last_four": "<CARD_1>"}'
    words = "I am <PERSON_1>, with <PERSON_2> <PERSON_3>. Use card <CARD_1>, ending in <CARD_1>."
    case = Case(
        id="c",
        input=[{"role": "user", "content": words}],
        checks=actions(NAME, {"first_name": "<PERSON_2>", "surname": "<PERSON_3>"}),
        recording={"calls": [{"name": "f", "result": result}]},
    )
    done = filled(case, {"<PERSON_1>": "Ann Lee"})
    assert done.input[0]["content"] == (
        "I am Ann Lee, with Noor Mockridge. Use card 4111 1111 1111 1111, ending in 1111."
    )
    assert done.checks[0].value[0].arguments == {"first_name": "Ann", "lastName": "Lee"}
    assert done.recording.calls[0].result == (
        '{"zip": "00102", "street": "101 Example Street", "last_four": "1111"}'
    )
