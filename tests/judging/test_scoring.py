import pytest

from curation.model.judge import scoring_for
from curation.model.rubric import Question

YES_NO = Question(key="task", prompt="Done?")
SCALE = Question(key="q", prompt="How well?", kind="scale", options=(1, 2, 3, 4), passing=(3, 4))


@pytest.mark.parametrize(
    ("question", "given", "chosen", "outcomes"),
    [
        (YES_NO, {"yes": 5, "no": 2, "error": 1}, None, "pass fail error"),
        (YES_NO, {"cannot_tell": 1, "not_applicable": 1}, None, "undecided undecided"),
        (YES_NO, {"1": 5, "0": 1}, None, "pass fail"),
        (YES_NO, {"yes": 50, "7": 1}, None, "pass error"),
        (YES_NO, {"80": 5, "20": 1}, None, "error error"),
        (YES_NO, {"80": 5, "20": 1, "yes": 1}, 80, "pass fail pass"),
        (SCALE, {"1": 5, "4.0": 20, "7": 1}, None, "fail pass error"),
        (SCALE, {"1.0": 50, "0.5": 2, "0.2": 2, "0.75": 2}, None, "pass pass fail pass"),
        (SCALE, {"2": 5, "1": 5}, 2, "pass fail"),
    ],
)
def test_answers_become_outcomes(question, given, chosen, outcomes):
    scoring = scoring_for(question, given, chosen)
    assert [scoring.outcome(answer) for answer in given] == outcomes.split()
