"""A rubric as its reviewers will read it."""

import streamlit as st

from curation.model.rubric import Question, Rubric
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
    st.caption("Green answers pass, and red ones fail." + f" A fail needs {needs}." * bool(needs))


def _described(question: Question) -> str:
    """One text for the whole question, since each of Streamlit's elements is slow to draw."""
    prompt = f"**{literal(' '.join(question.prompt.split()))}** :gray[{literal(question.key)}]"
    answers = " ".join(_badge(question, option) for option in question.options)
    examples = [f"Example of {example.answer}: {example.text}" for example in question.examples]
    guidance = literal("\n".join([question.guidance, *examples])).split("  \n")
    return "  \n".join([prompt, answers, *(f":small[:gray[{line}]]" for line in guidance if line)])


def _badge(question: Question, option: str) -> str:
    passes = question.passes(option)
    icon = {True: ":material/check: ", False: ":material/close: ", None: ""}[passes]
    words = " ".join(f"{option} {question.option_labels.get(option, '')}".split())
    return f":{_COLOURS[passes]}-badge[{icon}{literal(words)}]"
