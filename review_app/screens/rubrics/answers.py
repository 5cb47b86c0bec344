"""The part of the rubric form that depends on a question's kind: its answers and examples."""

import math
from collections.abc import Iterator
from itertools import count
from typing import Any

import streamlit as st

from curation.model.question_kinds.base import QuestionKind
from curation.model.question_kinds.multi import Multi
from curation.model.question_kinds.number import Number, number_in, number_text, passing_range
from curation.model.question_kinds.preference import TIE, Preference
from curation.model.rubric import Question
from curation.model.rubric_answers import NOTHING
from review_app.widgets.drafts import Draft

# A question's options by their row in the form, and its other fields about its answers.
_Answers = tuple[dict[str, str], dict[str, Any]]

# Rows further on are searched for text, so that emptying a row does not hide those after it.
_ROWS_SEARCHED = 11


def ask_for_answers(draft: Draft, opened: Question, kind: QuestionKind) -> _Answers:
    if isinstance(kind, Preference):
        st.caption("Reviewers pick the left reply, the right one or a tie. It needs comparisons.")
        return {each: each for each in kind.fixed_options}, {}
    if isinstance(kind, Number):
        return {}, _ask_for_numbers(draft, opened)
    if isinstance(kind, Multi):
        return _ask_for_several(draft, opened, kind)
    if not kind.comparable:
        st.caption("Reviewers answer in their own words. No answer passes or fails.")
        return {}, {}
    return (_ask_for_passing if kind.fixed_options else _ask_for_options)(draft, opened, kind)


def _ask_for_passing(draft: Draft, opened: Question, kind: QuestionKind) -> _Answers:
    options, same_kind = list(kind.fixed_options), opened.kind_rules is kind
    start = list(opened.passing if same_kind else kind.default_passing)
    passing = st.multiselect("Passes", options, start, key=draft.key(kind.name, "passing"))
    labels = opened.option_labels if same_kind else {}
    return {each: each for each in options}, {"passing": passing, "option_labels": labels}


def _ask_for_options(draft: Draft, opened: Question, kind: QuestionKind) -> _Answers:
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


def _ask_for_several(draft: Draft, opened: Question, kind: Multi) -> _Answers:
    by_row, fields = _ask_for_options(draft, opened, kind)
    was_judged = bool(opened.passing) or opened.kind_rules is not kind
    rule = "Choosing an option that is not ticked as passing is a fail"
    if not st.checkbox(rule, was_judged, draft.key("fails")):
        fields["passing"] = []
    elif not fields["passing"] or (opened.kind_rules is kind and NOTHING in opened.passing):
        fields["passing"].append(NOTHING)
    return by_row, fields


def _ask_for_numbers(draft: Draft, opened: Question) -> dict[str, Any]:
    st.caption("Leave a limit empty if there is none. With no passing limit, no answer fails.")
    was_judged = isinstance(opened.kind_rules, Number) and opened.passing
    limits = (
        opened.minimum,
        opened.maximum,
        *(passing_range(opened) if was_judged else (None,) * 2),
    )
    labels = ("Lowest answer", "Highest answer", "Passes from", "Passes up to")
    # Streamlit's number input would drop a decimal comma, and read 2,5 as 25.
    typed = (
        column.text_input(label, _limit_text(was), key=draft.key("limit", label)).strip()
        for column, label, was in zip(st.columns(4), labels, limits, strict=True)
    )
    minimum, maximum, lowest, highest = (_limit_text(number_in(each)) or each for each in typed)
    passing = [lowest or "-inf", highest or "inf"] if lowest or highest else []
    return {"minimum": minimum or None, "maximum": maximum or None, "passing": passing}


def _limit_text(limit: float | None) -> str:
    return "" if limit is None or math.isinf(limit) else number_text(limit)


def ask_for_examples(
    draft: Draft, opened: Question, kind: QuestionKind, by_row: dict[str, str], number: int
) -> list[dict[str, str]]:
    st.caption("Examples")
    # Nobody is told which reply is a, so only a tie can have an example.
    offered = {TIE: TIE} if isinstance(kind, Preference) else by_row
    is_typed = isinstance(kind, Multi) or not offered
    examples = []
    for example in _growing_rows(draft, "example", len(opened.examples)):
        was = opened.examples[example] if example < len(opened.examples) else None
        answering, writing = st.columns([1, 3], gap="xsmall")
        with answering:
            if is_typed:
                hint = "Answer, such as a;b" if offered else "Answer"
                typed = _cell(draft, hint, was.answer if was else "", "typed", example)
                asked = opened.model_copy(update={"options": tuple(by_row.values())})
                answer = kind.spelled(asked, typed) or typed
            else:
                row = _row_of(opened, was.answer) if was else None
                answer = _choose_answer(draft, offered, row, number, example)
        with writing:
            hint = "When to give this answer"
            if text := _cell(draft, hint, was.text if was else "", "example", example):
                examples.append({"answer": answer, "text": text})
    return examples


def _choose_answer(
    draft: Draft, by_row: dict[str, str], first_row: str | None, number: int, example: int
) -> str:
    """An example belongs to its option's row, so it stays with an option that is renamed."""
    rows, moved = list(by_row), draft.data["examples"]
    row = moved.get(f"{number} {example}", first_row)
    chosen = st.selectbox(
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
    return by_row[chosen] if chosen else ""


def _row_of(question: Question, answer: str) -> str:
    is_in_a_row = question.kind_rules.takes_options and answer in question.options
    return str(question.options.index(answer)) if is_in_a_row else answer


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
