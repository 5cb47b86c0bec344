"""Tries each piece of code that docs/contributing.md shows, through the code that would use it."""

from unittest.mock import patch

from streamlit.testing.v1 import AppTest

from curation.checks.attempt import Attempt
from curation.golden.case import Case
from curation.logs.formats import registry
from curation.model.output import Output
from curation.model.question_kinds import QUESTION_KINDS
from curation.review.rubric_files import parse_rubric
from tests.logs.support import jsonl, only, said


def defined_in(code, name):
    names = {"__name__": __name__}
    exec(code, names)
    return names[name]


def try_log_format(code):
    added = defined_in(code, "FORMAT")
    ticket = {"ticket_no": "t1", "customer_no": "c7", "customer_said": "Hi", "bot_said": "Hello"}
    with (
        patch.object(registry, "_IN_ORDER", (added, *registry.FORMATS.values())),
        patch.dict(registry.FORMATS, {added.name: added}),
    ):
        read = only(jsonl(ticket))
    assert (read.id, read.subject) == ("t1", "c7")
    assert said(read) == [("user", "Hi"), ("assistant", "Hello")]


def try_check_kind(code):
    check = defined_in(code, "EndsWith")(type="ends_with", value="Bye.")
    case = Case(id="c", input="Hi", checks=[{"type": "contains", "value": "Bye."}])
    found = [check.evaluate(Attempt(case, Output(output=each))) for each in ("OK. Bye.", "OK.")]
    assert [each.passed for each in found] == [True, False]
    assert check.describe() == "Ends with “Bye.”"


def try_question_kind(code):
    kind = defined_in(code, "Lights")()
    written = b'[[questions]]\nkey = "risk"\nprompt = "How safe?"\nkind = "lights"\n'
    with patch.dict(QUESTION_KINDS, {kind.name: kind}):
        [question] = parse_rubric(written, name="r", where="r.toml").questions
    assert (question.options, question.passing) == (("red", "amber", "green"), ("green",))


def try_screen(context, code):
    with patch("review_app.widgets.page.current_context", return_value=context):
        screen = AppTest.from_string(code, default_timeout=120).run()
    assert not screen.exception
    assert any("0 of" in each.value for each in screen.markdown)
