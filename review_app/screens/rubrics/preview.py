"""A rubric as its reviewers will read it."""

import streamlit as st

from curation.model.question_kinds.multi import Multi
from curation.model.question_kinds.number import Number, bounds_of, describe_range
from curation.model.question_kinds.preference import Preference
from curation.model.rubric import Question, Rubric
from curation.model.rubric_answers import NOTHING
from review_app.widgets.page import literal

_COLOURS = {True: "green", False: "red", None: "gray"}


def show_rubric(rubric: Rubric) -> None:
    if rubric.description:
        st.text(rubric.description)
    for question in rubric.questions:
        st.container(border=True).markdown(_described(question))
    required = {
        "a category": rubric.require_category_on_failure,
        "a note": rubric.require_note_on_failure,
    }
    needs = " and ".join(what for what, needed in required.items() if needed)
    colours = "Green answers pass, and red ones fail." * any(x.passing for x in rubric.questions)
    st.caption(colours + f" A fail needs {needs}." * bool(needs))


def _described(question: Question) -> str:
    """One text for the whole question, since each of Streamlit's elements is slow to draw."""
    prompt = f"**{literal(' '.join(question.prompt.split()))}** :gray[{literal(question.key)}]"
    answers = _answers_to(question)
    examples = [f"Example of {example.answer}: {example.text}" for example in question.examples]
    guidance = literal("\n".join([question.guidance, *examples])).split("  \n")
    return "  \n".join([prompt, answers, *(f":small[:gray[{line}]]" for line in guidance if line)])


def _answers_to(question: Question) -> str:
    kind = question.kind_rules
    if isinstance(kind, Preference):
        return ":gray-badge[left] :gray-badge[right] :gray-badge[tie]"
    if isinstance(kind, Number):
        asked = f":gray-badge[a number {describe_range(*bounds_of(question))}]".replace(" ]", "]")
        return asked + (
            f" :green-badge[{kind.describe_passing(question)}]" if question.passing else ""
        )
    if isinstance(kind, Multi):
        badges = (_badge(question, option) for option in (*question.options, NOTHING))
        return f":small[Any of:] {' '.join(badges)}"
    return " ".join(_badge(question, x) for x in question.options) or ":gray-badge[free text]"


def _badge(question: Question, option: str) -> str:
    passes = question.passes(option)
    icon = {True: ":material/check: ", False: ":material/close: ", None: ""}[passes]
    words = " ".join(f"{option} {question.option_labels.get(option, '')}".split())
    return f":{_COLOURS[passes]}-badge[{icon}{literal(words)}]"
