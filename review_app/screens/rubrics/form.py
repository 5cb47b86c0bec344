"""The form in which a rubric is written. It gives fields, which `build_rubric` then checks."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import Any, Self
from uuid import uuid4

import streamlit as st

from curation.model.question_kinds import QUESTION_KINDS
from curation.model.question_kinds.base import QuestionKind
from curation.model.rubric import MAX_QUESTIONS, Question, Rubric
from review_app.widgets.page import literal

# Rows further on are searched for text, so that emptying a row does not hide those after it.
_ROWS_SEARCHED = 9
_BLANK = Question.model_construct(key="", prompt="", options=("yes", "no"), passing=("yes",))


@dataclass(frozen=True)
class Slot:
    """A question's place in the form. Its widgets keep what was typed when it moves."""

    opened: Question
    key: str = field(default_factory=lambda: uuid4().hex)


@dataclass
class Draft:
    """`opened` is the rubric that the form started from, which a new one copies."""

    opened: Rubric
    is_new: bool
    slots: list[Slot]
    key: str = field(default_factory=lambda: uuid4().hex)

    @classmethod
    def of(cls, rubric: Rubric, *, is_new: bool) -> Self:
        return cls(rubric, is_new, [Slot(question) for question in rubric.questions])

    def remove(self, position: int) -> None:
        del self.slots[position]

    def move_up(self, position: int) -> None:
        self.slots.insert(position - 1, self.slots.pop(position))


def ask_for_rubric(draft: Draft) -> dict[str, Any]:
    opened = draft.opened
    name = st.text_input("Name", f"{opened.name}-copy") if draft.is_new else opened.name
    fields: dict[str, Any] = {
        "name": "-".join(name.split()),
        "description": st.text_input("What it is for", opened.description),
        "questions": [_ask_in_slot(draft, position) for position in range(len(draft.slots))],
    }
    full = len(draft.slots) >= MAX_QUESTIONS
    add = draft.slots.append
    st.button(
        "Add a question", icon=":material/add:", on_click=add, args=(Slot(_BLANK),), disabled=full
    )
    for what in ("category", "note"):
        rule = f"require_{what}_on_failure"
        fields[rule] = st.checkbox(f"A fail needs a {what}", getattr(opened, rule))
    return fields


def _ask_in_slot(draft: Draft, position: int) -> dict[str, Any]:
    slot = draft.slots[position]
    title = literal(slot.opened.prompt) or "New question"
    with st.expander(title, expanded=slot.opened is _BLANK, key=slot.key):
        fields = _ask_for_question(slot.opened, slot.key)
        with st.container(horizontal=True):
            for label, action, disabled in (
                ("Move up", draft.move_up, position == 0),
                ("Remove", draft.remove, len(draft.slots) == 1),
            ):
                key = f"{slot.key}:{label}"
                st.button(label, key=key, on_click=action, args=(position,), disabled=disabled)
    return fields


def _ask_for_question(opened: Question, key: str) -> dict[str, Any]:
    prompt = st.text_input("Question", opened.prompt, key=f"{key}:prompt")
    naming, kinds = st.columns(2)
    short = naming.text_input("Key: one word, for reports", opened.key, key=f"{key}:key")
    name = kinds.selectbox(
        "Kind of answer",
        list(QUESTION_KINDS),
        list(QUESTION_KINDS).index(opened.kind),
        lambda name: QUESTION_KINDS[name].title,
        key=f"{key}:kind",
    )
    kind = QUESTION_KINDS[name]
    answers = (_ask_for_passing if kind.fixed_options else _ask_for_options)(opened, kind, key)
    return answers | {
        "key": short,
        "prompt": prompt,
        "kind": name,
        "guidance": st.text_area("Guidance", opened.guidance, key=f"{key}:guidance"),
        "examples": _ask_for_examples(opened, answers["options"], key),
    }


def _ask_for_passing(opened: Question, kind: QuestionKind, key: str) -> dict[str, Any]:
    options, same_kind = list(kind.fixed_options), opened.kind_rules is kind
    start = list(opened.passing if same_kind else kind.default_passing)
    passing = st.multiselect("Passes", options, start, key=f"{key}:{kind.name}:passing")
    labels = opened.option_labels if same_kind else {}
    return {"options": options, "passing": passing, "option_labels": labels}


def _ask_for_options(opened: Question, kind: QuestionKind, key: str) -> dict[str, Any]:
    st.caption(f"{kind.form_heading}. Fill the last row to get another, and empty one to drop it.")
    known = () if opened.kind_rules.fixed_options else opened.options
    fields: dict[str, Any] = {"options": [], "passing": [], "option_labels": {}}
    for row, row_key in _growing_rows(f"{key}:option", max(len(known), 1), kind.option_counts[-1]):
        was = known[row] if row < len(known) else ""
        value, wording, side = st.columns([2, 3, 2], vertical_alignment="center", gap="xsmall")
        with value:
            option = _cell(f"Option {row + 1}", was, row_key)
        with wording:
            label = _cell("Shown as (optional)", opened.option_labels.get(was, ""), f"{row_key}:as")
        passes = side.checkbox("Passes", was in opened.passing, key=f"{row_key}:passes")
        if option:
            fields["options"].append(option)
            fields["passing"] += [option] * passes
            fields["option_labels"] |= {option: label} if label else {}
    return fields


def _ask_for_examples(opened: Question, options: list[str], key: str) -> list[dict[str, str]]:
    st.caption("Examples")
    examples = []
    for row, row_key in _growing_rows(f"{key}:example", len(opened.examples)):
        was = opened.examples[row] if row < len(opened.examples) else None
        answering, writing = st.columns([1, 3], gap="xsmall")
        index = options.index(was.answer) if was and was.answer in options else 0
        answer = answering.selectbox(
            f"Answer of example {row + 1}",
            options,
            index,
            key=f"{row_key}:answer",
            label_visibility="collapsed",
        )
        with writing:
            if text := _cell("When to give this answer", was.text if was else "", row_key):
                examples.append({"answer": answer or "", "text": text})
    return examples


def _growing_rows(key: str, filled: int, most: int | None = None) -> Iterator[tuple[int, str]]:
    """Each row's number and its main cell's key, up to one row after the last that has text."""
    for row in count():
        yield row, f"{key}:{row}"
        later = any(st.session_state.get(f"{key}:{row + ahead}") for ahead in range(_ROWS_SEARCHED))
        if row + 1 == most or (row >= filled and not later):
            return


def _cell(label: str, value: str, key: str) -> str:
    typed = st.text_input(label, value, key=key, placeholder=label, label_visibility="collapsed")
    return typed.strip()
