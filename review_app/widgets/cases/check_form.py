"""A list of checks to edit, each with room for how it fares on the case's own outputs."""

import json
from dataclasses import dataclass, field
from typing import Any, get_args

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from curation.checks.base import Check, FormField
from curation.checks.registry import KIND_BY_TYPE, TITLES, parse_check
from curation.errors import BadInput
from curation.model.output import parsed_json
from review_app.widgets.page import literal

Written = dict[str, Any]
BLANK_CHECK: Written = {"type": "contains"}


@dataclass
class _Rows:
    """Rows are numbered for life, so that removing one leaves the others' widgets alone."""

    drafted: list[Written] | None = None
    latest: list[Written] | None = None
    checks: dict[int, Written] = field(default_factory=dict)
    made: int = 0

    def add(self, check: Written) -> None:
        self.made += 1
        self.checks[self.made] = check

    def remove(self, number: int) -> None:
        self.checks.pop(number, None)

    def start_from(self, drafted: list[Written]) -> None:
        self.checks, self.drafted, self.latest = {}, drafted, drafted
        for check in drafted:
            self.add(check)


def edit_checks(drafted: list[Written], *, key: str) -> list[tuple[Check | None, DeltaGenerator]]:
    """Each check, None while it is unfinished, and a place for its results.

    The list follows a new draft for as long as nobody has edited it.
    """
    rows: _Rows = st.session_state.setdefault(key, _Rows())
    if drafted != rows.drafted and rows.latest == rows.drafted:
        rows.start_from(drafted)
    edited = [_edit_row(rows, number, f"{key}:{number}") for number in list(rows.checks)]
    rows.latest = [written for written, _, _ in edited]
    with st.container(horizontal=True):
        new = (BLANK_CHECK,)
        st.button("Add a check", f"{key}:add", icon=":material/add:", on_click=rows.add, args=new)
        if drafted not in ([], [BLANK_CHECK], rows.latest):
            st.button(
                "Back to the first checks",
                f"{key}:again",
                type="tertiary",
                on_click=rows.start_from,
                args=(drafted,),
            )
    return [(check, place) for _, check, place in edited]


def _edit_row(rows: _Rows, number: int, key: str) -> tuple[Written, Check | None, DeltaGenerator]:
    # Streamlit forgets a widget that was not drawn, so the row keeps what was last typed.
    first = rows.checks[number]
    with st.container(border=True, gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
            kind = st.selectbox(
                "The reply",
                list(TITLES),
                list(TITLES).index(first["type"]),
                TITLES.__getitem__,
                key=f"{key}:type",
                label_visibility="collapsed",
            )
            written = _carried_over(first, kind)
            with st.popover("Options", type="tertiary", key=f"{key}:options"):
                written = _with_options(written, key)
            st.button(
                "Remove", f"{key}:remove", type="tertiary", on_click=rows.remove, args=(number,)
            )
        written = _with_fields(written, key)
        place = st.empty()
    rows.checks[number] = written
    try:
        return written, parse_check(written), place
    except BadInput as error:
        place.caption(f":orange[Not finished.] {literal(error)}")
        return written, None, place


def _carried_over(first: Written, kind: str) -> Written:
    """From "contains" to "does not contain", what was typed stays."""
    if KIND_BY_TYPE[kind] is KIND_BY_TYPE[first["type"]]:
        return first | {"type": kind}
    return {"type": kind}


def _with_options(written: Written, key: str) -> Written:
    kind = KIND_BY_TYPE[written["type"]]
    fields, options = kind.model_fields, dict[str, Any]()
    if kind.can_be_critical:
        label = "Critical: one failure stops the gate"
        options["critical"] = st.checkbox(label, bool(written.get("critical")), f"{key}:critical")
    if "ignore_case" in fields:
        chosen = bool(written.get("ignore_case"))
        options["ignore_case"] = st.checkbox("In any letter case", chosen, f"{key}:ignore_case")
    if "field" in fields:
        label = "Only in this field of a JSON reply"
        options["field"] = st.text_input(label, written.get("field") or "", key=f"{key}:field")
    options["note"] = st.text_input("Why it matters", written.get("note", ""), key=f"{key}:note")
    return _merged(written, {name: value or None for name, value in options.items()})


def _with_fields(written: Written, key: str) -> Written:
    kind = KIND_BY_TYPE[written["type"]]
    asked = {
        name: each
        for name, info in kind.model_fields.items()
        for each in info.metadata
        if isinstance(each, FormField)
    }
    if not asked:
        return written
    is_stacked = any(each.widget == "object" for each in asked.values())
    with st.container(horizontal=not is_stacked, gap="xsmall", wrap=is_stacked):
        typed = {
            name: _ask(name, each, written, f"{key}:{kind.__name__}:{name}")
            for name, each in asked.items()
        }
    for name, each in asked.items():
        if each.clears and typed[name] != written.get(name):
            typed[each.clears] = None
    return _merged(written, typed)


def _merged(written: Written, typed: Written) -> Written:
    """A field that nobody touched stays as it was written, or unwritten."""
    fields = KIND_BY_TYPE[written["type"]].model_fields
    merged = dict(written)
    for name, value in typed.items():
        if value is None and (before := written.get(name)) is not False and before not in ("", {}):
            merged.pop(name, None)
        elif value is not None and (name in written or value != fields[name].default):
            merged[name] = value
    return merged


def _ask(name: str, asked: FormField, written: Written, key: str) -> Any:
    info = KIND_BY_TYPE[written["type"]].model_fields[name]
    value = written.get(name, info.default if isinstance(info.default, int | float) else None)
    if asked.widget == "select":
        options = get_args(info.annotation)
        chosen = value or info.default
        return st.selectbox(
            asked.label, options, options.index(chosen) if chosen in options else 0, key=key
        )
    if asked.widget == "object":
        return ask_for_object(asked.label, value, key=key) or None
    if asked.widget == "number":
        start = None if value is None else float(value)
        number = st.number_input(asked.label, 0.0, None, start, 0.1, "%g", key=key)
        return int(number) if number is not None and number.is_integer() else number
    text = st.text_input(
        asked.label,
        ", ".join(value or ()) if asked.widget == "list" else value or "",
        key=key,
        placeholder=asked.label,
        label_visibility="visible" if asked.show_label else "collapsed",
    )
    listed = [each.strip() for each in text.split(",") if each.strip()]
    return (listed if asked.widget == "list" else text) or None


def ask_for_object(label: str, value: object, *, key: str) -> Any:
    """A JSON object, or the text as it was typed where it is none."""
    shown = (
        value if isinstance(value, str) else json.dumps(value, ensure_ascii=False) if value else ""
    )
    height: Any = "content" if len(shown) < 300 else 120
    typed = st.text_area(label, shown, height, key=key, placeholder='{"name": "value"}').strip()
    return typed if (parsed := parsed_json(typed)) is None else parsed
