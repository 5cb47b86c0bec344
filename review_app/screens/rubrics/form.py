"""The form in which a rubric is written. It gives fields, which `build_rubric` then checks."""

from collections.abc import Iterator
from itertools import count
from typing import Any

import streamlit as st

from curation.model.question_kinds import QUESTION_KINDS
from curation.model.question_kinds.base import QuestionKind
from curation.model.rubric import MAX_QUESTIONS, Question, Rubric
from curation.review.ready_scales import READY_SCALES
from review_app.widgets.drafts import Draft
from review_app.widgets.page import literal

# Rows further on are searched for text, so that emptying a row does not hide those after it.
_ROWS_SEARCHED = 9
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
    ask_for_answers = _ask_for_passing if kind.fixed_options else _ask_for_options
    by_row, answers = ask_for_answers(draft, opened, kind)
    return answers | {
        "key": short,
        "prompt": prompt,
        "kind": name,
        "options": list(by_row.values()),
        "guidance": st.text_area("Guidance", opened.guidance, key=draft.key("guidance")),
        "examples": _ask_for_examples(draft, opened, by_row, number),
    }


def _ask_for_passing(
    draft: Draft, opened: Question, kind: QuestionKind
) -> tuple[dict[str, str], dict[str, Any]]:
    """The fixed options, each as its own row, and the question's fields about them."""
    options, same_kind = list(kind.fixed_options), opened.kind_rules is kind
    start = list(opened.passing if same_kind else kind.default_passing)
    passing = st.multiselect("Passes", options, start, key=draft.key(kind.name, "passing"))
    labels = opened.option_labels if same_kind else {}
    return {each: each for each in options}, {"passing": passing, "option_labels": labels}


def _ask_for_options(
    draft: Draft, opened: Question, kind: QuestionKind
) -> tuple[dict[str, str], dict[str, Any]]:
    """The options by their row, and the question's fields about them."""
    st.caption(f"{kind.form_heading}. Fill the last row to get another, and empty one to drop it.")
    known = () if opened.kind_rules.fixed_options else opened.options
    by_row: dict[str, str] = {}
    fields: dict[str, Any] = {"passing": [], "option_labels": {}}
    for row in _growing_rows(draft, "option", max(len(known), 1), kind.option_counts[-1]):
        was = known[row] if row < len(known) else ""
        value, wording, side = st.columns([2, 3, 2], vertical_alignment="center", gap="xsmall")
        with value:
            option = _cell(draft, f"Option {row + 1}", was, "option", row)
        with wording:
            label = _cell(
                draft, "Shown as (optional)", opened.option_labels.get(was, ""), "label", row
            )
        passes = side.checkbox("Passes", was in opened.passing, key=draft.key("passes", row))
        if option:
            by_row[str(row)] = option
            fields["passing"] += [option] * passes
            fields["option_labels"] |= {option: label} if label else {}
    return by_row, fields


def _ask_for_examples(
    draft: Draft, opened: Question, by_row: dict[str, str], number: int
) -> list[dict[str, str]]:
    """An example belongs to its option's row, so it stays with an option that is renamed."""
    st.caption("Examples")
    examples, rows, moved = [], list(by_row), draft.data["examples"]
    for example in _growing_rows(draft, "example", len(opened.examples)):
        was = opened.examples[example] if example < len(opened.examples) else None
        row = moved.get(f"{number} {example}", was and _row_of(opened, was.answer))
        answering, writing = st.columns([1, 3], gap="xsmall")
        chosen = answering.selectbox(
            f"Answer of example {example + 1}",
            rows,
            rows.index(row) if row in rows else None,
            by_row.__getitem__,
            # The browser knows a choice by its words, so other words need a new control.
            key=draft.control("answer", example, by_row),
            placeholder="Answer",
            label_visibility="collapsed",
        )
        if chosen not in (None, row):
            moved[f"{number} {example}"] = chosen
        with writing:
            hint = "When to give this answer"
            if text := _cell(draft, hint, was.text if was else "", "example", example):
                examples.append({"answer": by_row[chosen] if chosen else "", "text": text})
    return examples


def _row_of(question: Question, option: str) -> str:
    return option if question.kind_rules.fixed_options else str(question.options.index(option))


def _growing_rows(draft: Draft, field: str, filled: int, most: int | None = None) -> Iterator[int]:
    """Each row's number, up to one row after the last whose `field` has text."""
    for row in count():
        yield row
        later = any(draft.value(field, row + ahead) for ahead in range(_ROWS_SEARCHED))
        if row + 1 == most or (row >= filled and not later):
            return


def _cell(draft: Draft, label: str, value: str, *field: object) -> str:
    return st.text_input(
        label, value, key=draft.key(*field), placeholder=label, label_visibility="collapsed"
    ).strip()
