"""A list of checks to edit, each with room for how it fares on the case's own outputs."""

import json
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from curation.checks.describing import TITLES
from curation.errors import BadInput
from curation.model.checks import CHECK_RECORDS, Check, checked_check
from curation.model.output import parsed_json
from review_app.widgets.page import literal

Written = dict[str, Any]
BLANK_CHECK: Written = {"type": "contains"}


class Blank(NamedTuple):
    """One field of a check, as the form asks for it."""

    name: str
    label: str
    kind: Literal["text", "number", "object", "list"] | tuple[str, ...] = "text"


_TOOL = (Blank("name", "Tool"), Blank("arguments", "With at least these arguments", "object"))
_BLANKS: dict[str, tuple[Blank, ...]] = {
    **dict.fromkeys(("contains", "not_contains"), (Blank("value", "Text"),)),
    **dict.fromkeys(("regex", "not_regex"), (Blank("value", "Regular expression"),)),
    **dict.fromkeys(("tool_called", "tool_not_called"), _TOOL),
    **dict.fromkeys(
        ("max_steps", "max_latency_ms", "max_tokens", "max_cost_usd"),
        (Blank("value", "At most", "number"),),
    ),
    "similarity": (Blank("min", "Share of words in common, 0 to 1", "number"),),
    "length": (
        Blank("min", "At least", "number"),
        Blank("max", "At most", "number"),
        Blank("unit", "Unit", ("characters", "words")),
    ),
    "language": (Blank("value", "Language code, such as en"),),
    "fields": (Blank("value", "Fields and their values", "object"),),
    "json_schema": (Blank("value", "Schema", "object"),),
    "retrieval": (
        Blank("value", "Ids, with commas", "list"),
        Blank("metric", "Measure", ("hit", "recall", "precision", "mrr")),
        Blank("k", "In the first", "number"),
        Blank("min", "At least", "number"),
    ),
    "judge": (Blank("judge", "The judge's name"),),
    "python": (Blank("function", "Function"), Blank("arguments", "Arguments", "object")),
}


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
        written = _with_blanks(written, key)
        place = st.empty()
    rows.checks[number] = written
    try:
        return written, checked_check(written), place
    except BadInput as error:
        place.caption(f":orange[Not finished.] {literal(error)}")
        return written, None, place


def _carried_over(first: Written, kind: str) -> Written:
    """From "contains" to "does not contain", what was typed stays."""
    if CHECK_RECORDS[kind] is CHECK_RECORDS[first["type"]]:
        return first | {"type": kind}
    return {"type": kind}


def _with_options(written: Written, key: str) -> Written:
    fields, options = CHECK_RECORDS[written["type"]].model_fields, dict[str, Any]()
    if written["type"] != "judge":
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


def _with_blanks(written: Written, key: str) -> Written:
    record = CHECK_RECORDS[written["type"]]
    blanks = _BLANKS.get(written["type"], ())
    if not blanks:
        return written
    is_stacked = blanks[-1].kind == "object"
    with st.container(horizontal=not is_stacked, gap="xsmall", wrap=is_stacked):
        typed = {
            blank.name: _ask(blank, written, f"{key}:{record.__name__}:{blank.name}", len(blanks))
            for blank in blanks
        }
    if typed.get("judge") != written.get("judge"):
        typed["version"] = None  # Another judge has other versions.
    return _merged(written, typed)


def _merged(written: Written, typed: Written) -> Written:
    """A field that nobody touched stays as it was written, or unwritten."""
    fields = CHECK_RECORDS[written["type"]].model_fields
    merged = dict(written)
    for name, value in typed.items():
        if value is None and (before := written.get(name)) is not False and before not in ("", {}):
            merged.pop(name, None)
        elif value is not None and (name in written or value != fields[name].default):
            merged[name] = value
    return merged


def _ask(blank: Blank, written: Written, key: str, count: int) -> Any:
    default = CHECK_RECORDS[written["type"]].model_fields[blank.name].default
    value = written.get(blank.name, default if isinstance(default, int | float) else None)
    if isinstance(blank.kind, tuple):
        return st.selectbox(blank.label, blank.kind, blank.kind.index(value or default), key=key)
    if blank.kind == "object":
        return ask_for_object(blank.label, value, key=key) or None
    if blank.kind == "number":
        start = None if value is None else float(value)
        number = st.number_input(blank.label, 0.0, None, start, 0.1, "%g", key=key)
        return int(number) if number is not None and number.is_integer() else number
    text = st.text_input(
        blank.label,
        ", ".join(value or ()) if blank.kind == "list" else value or "",
        key=key,
        placeholder=blank.label,
        label_visibility="collapsed" if count == 1 or blank.name == "name" else "visible",
    )
    listed = [each.strip() for each in text.split(",") if each.strip()]
    return (listed if blank.kind == "list" else text) or None


def ask_for_object(label: str, value: object, *, key: str) -> Any:
    """A JSON object, or the text as it was typed where it is none."""
    shown = (
        value if isinstance(value, str) else json.dumps(value, ensure_ascii=False) if value else ""
    )
    height: Any = "content" if len(shown) < 300 else 120
    typed = st.text_area(label, shown, height, key=key, placeholder='{"name": "value"}').strip()
    return typed if (parsed := parsed_json(typed)) is None else parsed
