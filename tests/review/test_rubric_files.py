import pytest
from hypothesis import given
from hypothesis import strategies as st

from curation.errors import BadInput
from curation.model.rubric import Question, Rubric
from curation.review.rubric_files import parse_rubric, rubric_toml
from curation.workspace.core.bundled_files import STARTER_RUBRICS

FIRST = '# Ours\n[[questions]]\nkey = "task"\nprompt = "Done?"\n\n[[questions]]\n'


def parse(text):
    return parse_rubric(text.encode(), name="r", where="r.toml")


@pytest.mark.parametrize("name", ["default", "support", "rag", "agent"])
def test_each_starter_can_be_passed_and_failed_and_survives_being_written(name):
    rubric = parse((STARTER_RUBRICS / f"{name}.toml").read_text())

    assert all(0 < len(q.passing) < len(q.options) and q.guidance for q in rubric.questions)
    assert parse(rubric_toml(rubric)) == rubric


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ('key = "tone"', "line 6, question 'tone': prompt: this field is missing"),
        ('prompt = "Kind?"', "line 6, question 2: key: this field is missing"),
        ('key = "tone"\nprompt = "  "', "question 'tone': prompt: this cannot be empty"),
        ('key = "a b"\nprompt = "x"', "question 'a b': key: a key is one word"),
        ('key = "tone"\nprompt = "x"\nguidence = "y"', "'tone': guidence: there is no such field"),
        ('key = "tone"\nprompt = "x"\npassing = ["ok"]', "'tone': 'ok' is not among the options"),
        (
            'key = "tone"\nprompt = "x"\nkind = "scale"\noptions = [1]',
            "'tone': options: give 2 to 11",
        ),
        (
            'key = "t"\nprompt = "x"\nkind = "choice"\noptions = ["a", "Error"]',
            "'t': error is a reserved",
        ),
        ('key = "Task"\nprompt = "x"', "two questions have the key 'task'"),
        ("key = “tone”", "line 7"),
    ],
)
def test_a_mistake_is_named_with_its_place(second, message):
    with pytest.raises(BadInput) as refused:
        parse(FIRST + second)
    assert message in str(refused.value)


def test_a_file_without_questions_says_how_one_starts():
    with pytest.raises(BadInput, match=r"\[\[questions\]\]"):
        parse('[[question]]\nkey = "a"\nprompt = "b"')


def test_how_a_file_was_saved_makes_no_new_version():
    clean = FIRST + 'key = "tone"\nprompt = "Kind?"\nguidance = """One.\nTwo."""'
    saved = "\ufeff" + clean.replace("Kind?", "Kind? ").replace("Two.", "Two.\n").replace(
        "\n", "\r\n"
    )
    assert parse(saved).digest() == parse(clean).digest()


words = st.text(min_size=1).filter(lambda text: text == text.strip() and text.isprintable())


@given(
    prompt=words, guidance=st.text(), passing=st.sets(st.sampled_from(["yes", "no"])), shown=words
)
def test_any_wording_is_written_and_read_back(prompt, guidance, passing, shown):
    question = Question(
        key="k",
        prompt=prompt,
        guidance=guidance,
        passing=sorted(passing),
        option_labels={"no": shown},
        examples=[{"answer": "no", "text": shown}],
    )
    rubric = Rubric(name="r", questions=[question], require_note_on_failure=True)
    assert parse(rubric_toml(rubric)) == rubric


def test_a_rubric_is_written_with_a_list_item_on_each_line_and_tabs_as_typed():
    text = (
        '[[questions]]\nkey = "k"\nprompt = "a\tb\\\\t\\nc"\nkind = "scale"\n'
        'options = [\n    "1",\n    "so so",\n]\n\n[questions.option_labels]\n"so so" = "Fair"\n'
    )

    assert rubric_toml(parse(text)) == text
