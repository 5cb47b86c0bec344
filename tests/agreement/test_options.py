import pytest

from curation.agreement.majority import team_answers
from curation.agreement.options import FAIL, PASS, Options
from curation.model.rubric import Question

FAULTS = {"kind": "multi", "options": ["rude", "late", "wrong"]}


def options(**fields):
    return Options.of(Question(key="k", prompt="?", **fields))


@pytest.mark.parametrize(
    ("fields", "sides"),
    [
        (FAULTS | {"passing": ["none"]}, {"none": PASS, "late": FAIL, "rude;late": FAIL}),
        (FAULTS | {"passing": ["late"]}, {"none": PASS, "late": PASS, "rude;late": FAIL}),
        (FAULTS, {"none": "none", "rude;late": "rude;late", "slow": None}),
        ({"kind": "number", "passing": [0, 2]}, {"0": PASS, "1.5": PASS, "2.5": FAIL, "x": None}),
        ({"kind": "number", "maximum": 9}, {"3": "3", "10": None}),
        ({"kind": "text"}, {"written": None, "none": None}),
        ({"kind": "preference"}, {"a": "a", "b": "b", "tie": "tie", "left": None}),
    ],
)
def test_each_kind_of_answer_has_its_side(fields, sides):
    sides = sides | dict.fromkeys(("not_applicable", "cannot_tell", "skipped", "error"))
    assert {answer: options(**fields).side_of(answer) for answer in sides} == sides


def test_unlisted_answers_are_taken_from_those_given():
    assert options(kind="number").among(["10", "skipped", "9", "-1", "9"]).sides == (
        "-1",
        "9",
        "10",
    )
    given = ["late", "rude;wrong", "none", "rude"]
    assert options(**FAULTS).among(given).values == ("none", "rude", "rude;wrong", "late")
    assert options(kind="text").among(["written"]).values == ()
    assert options().among(["yes"]).values == ("yes", "no")


def test_different_numbers_on_one_side_make_a_majority():
    answers = {"c": {"ann": "0", "ben": "1", "cy": "7"}}
    assert team_answers(options(kind="number", passing=[0, 1]), answers).sides == {"c": PASS}
