"""Judges of multi, number and text questions, and of long scales."""

import json

import jsonschema
import pytest

from curation.errors import BadInput
from curation.golden.cases.criterion_drafts import _passing
from curation.judging.clients.python_function import _answer
from curation.judging.prompts import request_for
from curation.judging.replies import NoAnswer, read_reply
from curation.model.judge import scoring_for
from curation.model.rubric import Rubric
from curation.model.rubric_answers import AnswerRow
from curation.model.toml_text import parse_toml
from curation.workspace.judges import add_judge_example, draft_judge, run_judge, set_threshold
from curation.workspace.judges.pins import pin_judge
from curation.workspace.judges.verdicts import export_verdicts, import_verdict_rows
from tests.builders import EVERY_KIND, conversation, make_queue, store
from tests.judging.model_server import Says
from tests.judging.test_judge_runs import stored

RUBRIC = Rubric(name="kinds", **parse_toml(EVERY_KIND.encode(), where="kinds"))


@pytest.fixture
def judge_of(context, server):
    (context.folder / "rubrics" / "kinds.toml").write_text(EVERY_KIND)
    make_queue(context, conversations=1, rubric="kinds")
    return lambda key: draft_judge(
        context, "j", rubric="kinds", question=key, model="m", base_url=server.url
    )


@pytest.mark.parametrize(
    ("key", "given", "answer"),
    [
        ("faults", ["Wrong", "late"], "late;wrong"),
        ("faults", [], "none"),
        ("faults", ["cannot_tell"], "cannot_tell"),
        ("faults", "rude", "rude"),
        ("faults", ["late", "cannot_tell"], None),
        ("faults", ["slow"], None),
        ("faults", [""], None),
        ("faults", [["late"]], None),
        ("errors", 3.0, "3"),
        ("errors", "0.5", "0.5"),
        ("errors", "N/A", "not_applicable"),
        ("errors", 51, None),
        ("errors", True, None),
        ("errors", float("nan"), None),
        ("seen", "42", "42"),
        ("seen", "None.", "none"),
        ("seen", "cannot_tell", "cannot_tell"),
        ("seen", " ", None),
        ("seen", "error", None),
        ("seen", None, None),
    ],
)
def test_models_and_functions_are_read_alike(key, given, answer):
    question = RUBRIC.question(key)
    for read in (
        lambda: read_reply(json.dumps({"answer": given}), question)[0],
        lambda: _answer(given, question),
    ):
        if answer is None:
            with pytest.raises(NoAnswer):
                read()
        else:
            assert read() == answer


def test_a_bare_reply_is_read_exactly_and_is_never_a_written_answer():
    assert read_reply(".5", RUBRIC.question("errors"))[0] == "0.5"
    assert read_reply("**10**", RUBRIC.question("score"))[0] == "10"
    with pytest.raises(NoAnswer):
        read_reply("I cannot help with that.", RUBRIC.question("seen"))


@pytest.mark.parametrize(
    ("key", "given", "answer", "outcome"),
    [
        ("faults", ["rude", "late"], "late;rude", "fail"),
        ("faults", [], "none", "pass"),
        ("errors", 0, "0", "pass"),
        ("errors", 7.5, "7.5", "fail"),
        ("score", "10", "10", "pass"),
    ],
)
def test_a_reply_in_the_schema_becomes_a_verdict(
    context, server, judge_of, key, given, answer, outcome
):
    judge_of(key)
    store(context, [conversation("shown")], split="dev")
    add_judge_example(context, "j", "shown", answer)
    reply = {"reason": "So it is.", "answer": given}
    server.script = [Says(json.dumps(reply))]
    run_judge(context, "j", "q")
    [body] = server.bodies
    jsonschema.validate(reply, body["response_format"]["json_schema"]["schema"])
    shown = body["messages"][0]["content"].rpartition("The right answer for it: ")[2]
    assert read_reply(f'{{"answer": {shown}}}', RUBRIC.question(key))[0] == answer
    assert stored(context)["c0"].answer == answer
    assert pin_judge(context, "j").scoring.outcome(answer) == outcome


def test_numbers_are_answers_and_not_scores(context, judge_of):
    for chosen in (None, 0.5):
        scoring = scoring_for(RUBRIC.question("errors"), {"0.25": 5, "80": 9}, chosen)
        assert [scoring.outcome(each) for each in ("0.25", "2", "80")] == ["pass", "fail", "error"]
    import_verdict_rows(
        context, [AnswerRow(item_id="c0", rater="j", question="errors", answer="2.0")]
    )
    assert stored(context)["c0"].answer == "2"
    with pytest.raises(BadInput, match="take no threshold"):
        set_threshold(context, "j", "errors", 1)


def test_a_written_answer_is_stored_redacted_as_the_reason(context, server, judge_of):
    judge_of("seen")
    server.script = [Says('{"answer": "It never wrote to kim@example.org."}')]
    run_judge(context, "j", "q")
    verdict = stored(context)["c0"]
    assert (verdict.answer, verdict.reason) == ("written", "It never wrote to <EMAIL_1>.")
    assert '"reason"' not in request_for(pin_judge(context, "j"), conversation("c")).user
    with pytest.raises(BadInput, match="free text"):
        add_judge_example(context, "j", "c0", "Rude.")


def test_imported_words_are_redacted_and_stored_once(context, judge_of):
    def added(answer):
        row = AnswerRow(item_id="c0", rater="j", question="seen", answer=answer)
        return import_verdict_rows(context, [row]).added

    assert [added(each) for each in ("4111111111111111", *["Ask kim@example.org."] * 2)] == [
        1,
        1,
        0,
    ]
    [row] = export_verdicts(context)
    assert (row.answer, row.reason) == ("written", "Ask <EMAIL_1>.")
    assert import_verdict_rows(context, [row]).duplicate == 1


def test_a_drafted_criterion_says_what_passes():
    assert [_passing(RUBRIC.question(key)).split(" “")[0] for key in ("mood", "errors")] == [
        "earns the answer happy or neutral to",
        "gets a number from 0 to 1 when a reviewer is asked",
    ]
