"""A rubric as its reviewers will read it."""

import streamlit as st

from curation.model.rubric import Question, Rubric
from review_app.widgets.page import literal

_COLOURS = {True: "green", False: "red", None: "gray"}


def show_rubric(rubric: Rubric) -> None:
    if rubric.description:
        st.text(rubric.description)
    for question in rubric.questions:
        with st.container(border=True, gap="xsmall"):
            _show_question(question)
    required = {
        "a category": rubric.require_category_on_failure,
        "a note": rubric.require_note_on_failure,
    }
    needs = " and ".join(what for what, needed in required.items() if needed)
    st.caption("Green answers pass, and red ones fail." + f" A fail needs {needs}." * bool(needs))


def _show_question(question: Question) -> None:
    st.write(f"**{literal(' '.join(question.prompt.split()))}** :gray[{literal(question.key)}]")
    with st.container(horizontal=True, gap="xsmall"):
        for option in question.options:
            passes = question.passes(option)
            icon = {True: ":material/check: ", False: ":material/close: ", None: ""}[passes]
            words = literal(f"{option} {question.option_labels.get(option, '')}")
            st.markdown(f":{_COLOURS[passes]}-badge[{icon}{words}]", width="content")
    examples = [f"Example of {example.answer}: {example.text}" for example in question.examples]
    if question.guidance or examples:
        st.caption(literal("\n".join([question.guidance, *examples])))
