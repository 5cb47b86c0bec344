"""A list of checks to edit, each with room for how it fares on the case's own outputs."""

from typing import Any, NamedTuple, get_args

import streamlit as st
from pydantic.fields import FieldInfo
from streamlit.delta_generator import DeltaGenerator

from curation.checks.base import Check, FormField
from curation.checks.registry import KIND_BY_TYPE, TITLES, parse_check
from curation.errors import BadInput
from review_app.widgets.cases.inputs import ask_for_lines, ask_for_object, ask_for_text
from review_app.widgets.cases.rows import Rows
from review_app.widgets.drafts import Draft
from review_app.widgets.page import literal

Written = dict[str, Any]
BLANK_CHECK: Written = {"type": "contains"}


class CheckRow(NamedTuple):
    """`check` is None while it is unfinished. `place` is for its results."""

    written: Written
    check: Check | None
    place: DeltaGenerator


def checks_list(draft: Draft, first: list[Written]) -> Rows:
    return Rows(draft, "checks", first)


def edit_checks(draft: Draft, first: list[Written]) -> list[CheckRow]:
    """The list follows a new `first` for as long as nobody has edited it."""
    rows = checks_list(draft, first)
    edited = [_edit_row(rows, *each) for each in rows]
    if is_changed := [each.written for each in edited] != first:
        rows.hold()
    with st.container(horizontal=True):
        add, new = draft.control("add a check"), (BLANK_CHECK,)
        st.button("Add a check", add, icon=":material/add:", on_click=rows.add, args=new)
        if is_changed and first not in ([], [BLANK_CHECK]):
            again = draft.control("first checks")
            st.button("Back to the first checks", again, type="tertiary", on_click=rows.start_again)
    return edited


def _edit_row(rows: Rows, row: str, draft: Draft, first: Written) -> CheckRow:
    with st.container(border=True, gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            chosen = st.selectbox(
                "The reply",
                list(TITLES),
                list(TITLES).index(first["type"]),
                TITLES.__getitem__,
                key=draft.key("type"),
                label_visibility="collapsed",
                width=290,
            )
            kind = KIND_BY_TYPE[chosen]
            # From "contains" to "does not contain", what was written stays.
            start = (first if kind is KIND_BY_TYPE[first["type"]] else {}) | {"type": chosen}
            with st.popover("Options", type="tertiary", key=draft.control("options")):
                typed = _ask_for_options(draft, kind, first)
            remove = draft.control("remove")
            st.button("Remove", remove, type="tertiary", on_click=rows.remove, args=(row,))
        typed |= _ask_for_fields(draft.part(kind.__name__), kind, start)
        place = st.empty()
    written = _with_edits(kind, start, typed)
    try:
        return CheckRow(written, parse_check(written), place)
    except BadInput as error:
        place.caption(f":orange[Not finished.] {literal(error)}")
        return CheckRow(written, None, place)


def _ask_for_options(draft: Draft, kind: type[Check], first: Written) -> Written:
    typed: Written = {}
    if kind.can_be_critical:
        label, chosen = "Critical: one failure stops the gate", first.get("critical", False)
        typed["critical"] = st.checkbox(label, chosen, draft.key("critical"))
    if "ignore_case" in kind.model_fields:
        chosen = first.get("ignore_case", False)
        typed["ignore_case"] = st.checkbox("In any letter case", chosen, draft.key("ignore_case"))
    if "field" in kind.model_fields:
        label = "Only in this field of a JSON reply"
        typed["field"] = ask_for_text(draft, label, first.get("field"))
    return typed | {"note": ask_for_text(draft, "Why it matters", first.get("note"))}


def _ask_for_fields(draft: Draft, kind: type[Check], start: Written) -> Written:
    asked = {
        name: each
        for name, info in kind.model_fields.items()
        for each in info.metadata
        if isinstance(each, FormField)
    }
    if not asked:
        return {}
    is_stacked = any(each.widget == "object" for each in asked.values())
    with st.container(horizontal=not is_stacked, gap="xsmall"):
        typed = {
            name: _ask(draft, each, kind.model_fields[name], _value_of(kind, start, name))
            for name, each in asked.items()
        }
    for name, each in asked.items():
        if each.clears and typed[name] != start.get(name):
            typed[each.clears] = None
    return typed


def _value_of(kind: type[Check], written: Written, name: str) -> Any:
    info = kind.model_fields[name]
    default = None if info.is_required() else info.get_default(call_default_factory=True)
    return written.get(name, default)


def _with_edits(kind: type[Check], start: Written, typed: Written) -> Written:
    """A field that nobody touched stays as it was written, or unwritten."""
    edits = {name: new for name, new in typed.items() if new != _value_of(kind, start, name)}
    emptied = {name for name, new in edits.items() if new is False or new in (None, "", [], {})}
    return {name: value for name, value in (start | edits).items() if name not in emptied}


def _ask(draft: Draft, asked: FormField, info: FieldInfo, value: Any) -> Any:
    label = asked.label
    if asked.widget == "select":
        options = get_args(info.annotation)
        return st.selectbox(
            label, options, options.index(value or options[0]), key=draft.key(label)
        )
    if asked.widget == "object":
        return ask_for_object(draft, label, value)
    if asked.widget == "list":
        return ask_for_lines(draft, label, value or ())
    if asked.widget == "number":
        shown = None if value is None else float(value)
        number = st.number_input(label, 0.0, None, shown, 0.1, "%g", key=draft.key(label))
        if number == shown:
            return value
        return int(number) if number is not None and number.is_integer() else number
    visibility = "visible" if asked.show_label else "collapsed"
    if asked.widget == "sentence":
        hint = "One sentence, such as: Refuses to cancel a basic economy booking"
        return st.text_area(
            label,
            value or "",
            "content",
            key=draft.key(label),
            placeholder=hint,
            label_visibility="collapsed",
        )
    return ask_for_text(
        draft, label, value, strip=False, placeholder=label, label_visibility=visibility
    )
