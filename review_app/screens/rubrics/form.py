"""The form in which a rubric is written. It gives fields, which `build_rubric` then checks."""

from typing import Any

import streamlit as st

from curation.model.question_kinds import QUESTION_KINDS
from curation.model.rubric import MAX_QUESTIONS, Question, Rubric
from curation.review.ready_scales import READY_SCALES
from review_app.screens.rubrics.answers import ask_for_answers, ask_for_examples
from review_app.widgets.drafts import Draft
from review_app.widgets.page import literal

_BLANK = Question.model_construct(key="", prompt="", options=("yes", "no"), passing=("yes",))


def first_data(rubric: Rubric | None) -> dict[str, Any]:
    """A draft's data: the rubric that it was opened on, if any, and the order of its questions.

    A question keeps its number when it moves. The numbers after the opened ones are new questions.
    """
    numbers = list(range(len(rubric.questions) if rubric else 1))
    opened = rubric and rubric.model_dump(mode="json")
    return {"opened": opened, "order": numbers, "made": len(numbers), "scales": {}, "examples": {}}


def opened_rubric(draft: Draft) -> Rubric | None:
    return Rubric.model_validate(draft.data["opened"]) if draft.data["opened"] else None


def ask_for_rubric(draft: Draft, *, is_new: bool) -> dict[str, Any]:
    opened, order = opened_rubric(draft), draft.data["order"]
    name = opened.name if opened else ""
    if is_new:
        name = st.text_input("Name", name and f"{name}-copy", key=draft.key("name"))
    about = opened.description if opened else ""
    fields: dict[str, Any] = {
        "name": "-".join(name.split()),
        "description": st.text_input("What it is for", about, key=draft.key("about")),
        "questions": [_ask_in_place(draft, opened, number) for number in order],
    }
    _offer_new_questions(draft, is_full=len(order) >= MAX_QUESTIONS)
    for what in ("category", "note"):
        rule = f"require_{what}_on_failure"
        is_set = getattr(opened, rule, False)
        fields[rule] = st.checkbox(f"A fail needs a {what}", is_set, draft.key(rule))
    return fields


def _offer_new_questions(draft: Draft, *, is_full: bool) -> None:
    def add(scale: str | None) -> None:
        number = draft.data["made"]
        draft.data["order"].append(number)
        draft.data["scales"][str(number)], draft.data["made"] = scale, number + 1

    scales = draft.control("scales")
    with st.container(horizontal=True):
        st.button(
            "Add a question", icon=":material/add:", on_click=add, args=(None,), disabled=is_full
        )
        st.menu_button(
            "Add a ready scale",
            list(READY_SCALES),
            key=scales,
            on_click=lambda: add(st.session_state[scales]),
            disabled=is_full,
        )


def _ask_in_place(draft: Draft, rubric: Rubric | None, number: int) -> dict[str, Any]:
    order, part = draft.data["order"], draft.part(number)
    if rubric and number < len(rubric.questions):
        opened = rubric.questions[number]
    else:
        opened = _BLANK.model_copy(update=READY_SCALES.get(draft.data["scales"].get(str(number))))

    def move_up() -> None:
        order.insert(max(order.index(number) - 1, 0), order.pop(order.index(number)))

    title = literal(opened.prompt) or "New question"
    with st.expander(title, expanded=not opened.prompt, key=part.control("question")):
        fields = _ask_for_question(part, opened, number)
        with st.container(horizontal=True):
            st.button("Move up", part.control("up"), on_click=move_up, disabled=number == order[0])
            st.button(
                "Remove",
                part.control("remove"),
                on_click=order.remove,
                args=(number,),
                disabled=len(order) == 1,
            )
    return fields


def _ask_for_question(draft: Draft, opened: Question, number: int) -> dict[str, Any]:
    prompt = st.text_input("Question", opened.prompt, key=draft.key("prompt"))
    naming, kinds = st.columns(2)
    short = naming.text_input("Key: one word, for reports", opened.key, key=draft.key("key"))
    name = kinds.selectbox(
        "Kind of answer",
        list(QUESTION_KINDS),
        list(QUESTION_KINDS).index(opened.kind),
        lambda name: QUESTION_KINDS[name].title,
        key=draft.key("kind"),
    )
    kind = QUESTION_KINDS[name]
    by_row, answers = ask_for_answers(draft, opened, kind)
    return answers | {
        "key": short,
        "prompt": prompt,
        "kind": name,
        "options": list(by_row.values()),
        "guidance": st.text_area("Guidance", opened.guidance, key=draft.key("guidance")),
        "examples": ask_for_examples(draft, opened, kind, by_row, number),
    }
