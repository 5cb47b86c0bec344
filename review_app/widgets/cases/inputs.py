"""Inputs for a case's values. Each gives back the very value that it was given, unless edited."""

import json
from collections.abc import Sequence
from typing import Any, TypeVar

import streamlit as st
from pydantic import JsonValue

from curation.errors import BadInput
from curation.model.output import parsed_json
from review_app.widgets.drafts import Draft

T = TypeVar("T", bound=str | None)


def ask_for_text(
    draft: Draft, label: str, value: T, *, strip: bool = True, **options: Any
) -> T | str:
    shown = str(value or "")
    # A box of one line would drop the line breaks.
    if "\n" in shown:
        typed = st.text_area(label, shown, "content", key=draft.key(label), **options)
    else:
        typed = st.text_input(label, shown, key=draft.key(label), **options)
    return value if typed == shown else typed.strip() if strip else typed


def ask_for_lines(draft: Draft, label: str, values: Sequence[str]) -> list[str]:
    shown = "\n".join(values)
    typed = st.text_area(label, shown, "content", key=draft.key(label))
    if typed == shown:
        return list(values)
    return [line if line in values else line.strip() for line in typed.split("\n") if line.strip()]


def ask_for_value(draft: Draft, label: str, value: JsonValue, placeholder: str = "") -> JsonValue:
    """Text, or the object or list that it spells as JSON."""
    as_json = "" if value is None else json.dumps(value, indent=2, ensure_ascii=False)
    shown = value if isinstance(value, str) else as_json
    height: Any = 300 if len(shown) > 600 else "content"
    typed = st.text_area(label, shown, height, key=draft.key(label), placeholder=placeholder)
    if typed == shown:
        return value
    if (parsed := parsed_json(typed)) is None and isinstance(value, dict | list) and typed.strip():
        raise BadInput("This was JSON, and no longer is. Check its commas, brackets and quotes.")
    return typed.strip() or None if parsed is None else parsed


def ask_for_object(draft: Draft, label: str, value: JsonValue) -> JsonValue:
    """A JSON object, or the text as it was typed where it is none."""
    shown = json.dumps(value, ensure_ascii=False) if value else ""
    height: Any = "content" if len(shown) < 300 else 120
    hint = '{"name": "value"}'
    typed = st.text_area(label, shown, height, key=draft.key(label), placeholder=hint)
    if typed == shown:
        return value
    return typed.strip() or None if (parsed := parsed_json(typed)) is None else parsed
