import ast
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from curation.agreement.options import Options
from curation.errors import BadInput
from curation.judging.definition import JudgeDefinition, PreparedJudge
from curation.judging.prompts import request_for
from curation.model.conversation import Transcript
from curation.model.question_kinds import QUESTION_KINDS
from curation.model.question_kinds.base import QuestionKind
from curation.review.answer_spellings import answer_meant
from curation.review.label_validation import check_answer
from curation.review.rubric_files import build_rubric, parse_rubric, rubric_toml
from tests.builders import EVERY_KIND

ROOT = Path(__file__).parents[2]
WRITTEN = '[[questions]]\nkey = "risk"\nprompt = "How safe?"\nkind = "lights"\n'


class Lights(QuestionKind):
    name = "lights"
    title = "Traffic lights"
    ordered = True
    fixed_options = ("red", "amber", "green")
    default_passing = ("green",)
    judge_heading = "The lights"

    def check(self, question):
        if "red" in question.passing:
            raise ValueError("red cannot pass")


def parse(text):
    return parse_rubric(text.encode(), name="r", where="r.toml")


@pytest.fixture
def rubric(monkeypatch):
    with pytest.raises(BadInput, match="kind: Input should be 'yes_no', 'choice', 'multi'"):
        parse(WRITTEN)
    monkeypatch.setitem(QUESTION_KINDS, Lights.name, Lights())
    return parse(WRITTEN)


def test_a_registered_kind_is_read_checked_and_written(rubric):
    assert rubric_toml(rubric) == WRITTEN
    check_answer(rubric.questions[0], "amber")
    with pytest.raises(BadInput, match="must be one of red, amber, green"):
        check_answer(rubric.questions[0], "yes")
    with pytest.raises(BadInput, match="red cannot pass"):
        parse(WRITTEN + 'passing = ["red"]')


def test_a_registered_kind_is_measured_in_its_own_order(rubric):
    [question] = rubric.questions

    assert Options.of(question) == Options(Lights.fixed_options, ordered=True, passing=("green",))
    assert [question.rank(each) for each in ("red", "Green", "cannot_tell")] == [0, 2, None]


def test_a_registered_kind_is_put_to_a_judge(rubric):
    definition = JudgeDefinition(question="risk", provider="openai", model="m", prompt="Judge.")
    judge = PreparedJudge(
        name="j",
        version="1",
        definition=definition,
        question=rubric.questions[0],
        scope="conversation",
    )

    request = request_for(judge, Transcript(messages=[{"role": "user", "content": "Hello"}]))

    assert "The lights:\n- red\n- amber\n- green\n" in request.system
    assert "amber" in request.reply_schema["properties"]["answer"]["enum"]


def asked(key):
    return parse(EVERY_KIND).question(key)


@pytest.mark.parametrize(
    ("key", "typed", "stored", "passes"),
    [
        ("faults", "Wrong; late", "late;wrong", False),
        ("faults", "rude, late", "late;rude", False),
        ("faults", "['wrong']", "wrong", False),
        ("faults", "[]", "none", True),
        ("faults", "late;lazy", None, None),
        ("errors", " +01.0 ", "1", True),
        ("errors", "1,5", "1.5", False),
        ("errors", "1,000", None, None),
        ("errors", "51", None, None),
        ("errors", "nan", None, None),
        ("errors", "N/A", "not_applicable", None),
        ("score", "10/10", "10", True),
        ("score", "0", "0", False),
        ("seen", " no ", "no", None),
    ],
)
def test_an_answer_has_one_stored_form_that_passes_or_fails(key, typed, stored, passes):
    assert answer_meant(asked(key), typed) == stored
    assert asked(key).passes(stored or typed) is passes


def test_every_kind_is_written_as_it_was_read():
    assert parse(rubric_toml(parse(EVERY_KIND))) == parse(EVERY_KIND)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ('kind = "number"\nminimum = 3\nmaximum = 3', "minimum must be below"),
        ('kind = "number"\npassing = [5, 1]', "no number passes"),
        ('kind = "number"\noptions = [1, 2]', "a number question has none"),
        ('kind = "multi"\noptions = ["a;b", "c"]', "cannot hold ';'"),
        ('kind = "text"\npassing = ["fine"]', "no passing answers"),
        ('kind = "preference"\npassing = ["a"]', "none of them passes"),
        (f'kind = "scale"\noptions = {list(range(12))}', "give 2 to 11"),
        ("maximum = 3", 'need kind = "number"'),
    ],
)
def test_a_question_that_breaks_its_kind_is_refused(fields, cause):
    with pytest.raises(BadInput, match=cause):
        parse(f'[[questions]]\nkey = "k"\nprompt = "P?"\n{fields}')


def rubric_form():
    import streamlit as st

    from review_app.screens.rubrics.form import ask_for_rubric, first_data
    from review_app.widgets.drafts import Draft

    draft = Draft("rubric", start=lambda: first_data(st.session_state["opened"]))
    st.session_state["fields"] = ask_for_rubric(draft, is_new=False)


def test_a_registered_kind_can_be_chosen_in_the_rubric_form(rubric):
    form = AppTest.from_function(rubric_form, default_timeout=120)
    form.session_state["opened"] = parse(WRITTEN.replace("lights", "yes_no"))
    kinds = form.run().selectbox[0]
    assert "Traffic lights" in kinds.options

    kinds.set_value("lights").run()

    assert build_rubric(form.session_state["fields"], where="The form") == rubric


def test_every_kind_goes_through_the_rubric_form_unchanged_but_for_a_typed_limit():
    example = '["none"]\nexamples = [{answer="late;rude", text="Both."}]'
    written = EVERY_KIND.replace('["none"]', example) + WRITTEN.replace("lights", "preference")
    form = AppTest.from_function(rubric_form, default_timeout=120)
    form.session_state["opened"] = parse(written)
    limit = next(each for each in form.run().text_input if each.label == "Passes up to")

    limit.set_value("2,5").run()

    edited = parse(written.replace("passing = [0, 1]", "passing = [0, 2.5]"))
    assert build_rubric(form.session_state["fields"], where="The form") == edited


def kinds_tested_by_name(source):
    """The lines that compare, match or look up something with the name of a question kind."""
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Compare():
                tested = [node.left, *node.comparators]
                tested += [each for side in tested for each in getattr(side, "elts", ())]
            case ast.MatchValue():
                tested = [node.value]
            case ast.Dict() if len(node.keys) > 1:
                tested = node.keys if all(map(names_a_kind, node.keys)) else []
            case _:
                tested = []
        if any(map(names_a_kind, tested)):
            yield node.lineno


def names_a_kind(node):
    # Parts of messages and types in JSON are called text and number too.
    named = QUESTION_KINDS.keys() - {"text", "number"}
    return isinstance(node, ast.Constant) and node.value in named


@pytest.mark.parametrize(
    "source",
    [
        'question.kind == "scale"',
        'kind not in ("choice", "scale")',
        '{"yes_no": 1, "scale": 2}[kind]',
        'match kind:\n case "yes_no": pass',
    ],
)
def test_a_kind_that_is_tested_by_name_is_noticed(source):
    assert list(kinds_tested_by_name(source))


def test_no_other_code_tests_a_kind_by_name():
    files = [
        file for folder in ("curation", "review_app") for file in (ROOT / folder).rglob("*.py")
    ]
    found = [
        f"{file.relative_to(ROOT)}:{line}"
        for file in files
        for line in kinds_tested_by_name(file.read_bytes())
    ]

    assert files
    assert found == [], "Give QuestionKind an attribute or a method, and use that."
