"""The fields of a case to fill in, with its checks tried as they are typed."""

import json
import re
from collections.abc import Sequence
from typing import Any, get_args

import streamlit as st
from pydantic import JsonValue

from curation.errors import BadInput
from curation.golden.case import Case, Risk
from curation.golden.cases.fictional_values import fictional_value, filled, placeholders_in
from curation.golden.cases.files import typed_value
from curation.model.json_line import text_of
from curation.model.output import Call, Output, parsed_json
from curation.workspace.core import Context
from curation.workspace.golden import try_cases
from review_app.widgets.cases.case_view import result_badges
from review_app.widgets.cases.check_form import ask_for_object, edit_checks
from review_app.widgets.page import literal

_WAYS = ("Reply", "Call a tool")


def ask_for_value(label: str, value: JsonValue, *, key: str, placeholder: str = "") -> JsonValue:
    """Text, or the object or list that it spells as JSON. Untouched, it stays just as it was."""
    as_json = "" if value is None else json.dumps(value, indent=2, ensure_ascii=False)
    shown = value if isinstance(value, str) else as_json
    height = 300 if len(shown) > 600 else 140 if len(shown) > 160 or "\n" in shown else 68
    typed = st.text_area(label, shown, height, key=key, placeholder=placeholder)
    if typed == shown:
        return value
    if (parsed := parsed_json(typed)) is None and isinstance(value, dict | list) and typed.strip():
        raise BadInput("This was JSON, and no longer is. Check its commas, brackets and quotes.")
    return typed.strip() or None if parsed is None else parsed


def ask_for_reference(case: dict[str, Any], *, key: str) -> JsonValue:
    """A good reply or, starting from the logged call, the tool call that should have been made."""
    reference: JsonValue = case.get("reference")
    right = Output.of_example(reference).tool_calls or ()
    logged = Output.of_example(case.get("observed")).tool_calls or ()
    uses_tools = right or logged or re.search('"tool(s|_calls)": ', json.dumps(case.get("input")))
    label = "What should it have done?"
    if not uses_tools or len(right) > 1:
        return ask_for_value("A good reply (optional)", reference, key=f"{key}:reply")
    if st.radio(label, _WAYS, int(bool(right)), key=f"{key}:way", horizontal=True) == _WAYS[0]:
        return ask_for_value(
            "A good reply (optional)", None if right else reference, key=f"{key}:reply"
        )
    start = next(iter(right or logged), Call(name=""))
    name, arguments = _ask_for_call(start, key)
    if right and (name, arguments) == (right[0].name, right[0].arguments):
        return reference
    function = {"name": name, "arguments": json.dumps(arguments, ensure_ascii=False)}
    call: JsonValue = {"id": "call_1", "type": "function", "function": {**function}}
    return {"role": "assistant", "content": "", "tool_calls": [call]} if name else None


def _ask_for_call(start: Call, key: str) -> tuple[str, JsonValue]:
    """For the same tool, each argument has a box of its own, so that nobody need edit JSON."""
    with st.container(horizontal=True, gap="xsmall"):
        name = st.text_input("The right tool", start.name, key=f"{key}:tool", width=240).strip()
        if name == start.name and start.arguments and isinstance(start.arguments, dict):
            given = start.arguments.items()
            return name, {each: _ask_for_argument(each, value, key) for each, value in given}
    arguments = ask_for_object("The right arguments", None, key=f"{key}:arguments") or {}
    if not isinstance(arguments, dict):
        raise BadInput('Write the arguments as JSON, such as {"order": "A-1"}.')
    return name, arguments


def _ask_for_argument(name: str, value: JsonValue, key: str) -> JsonValue:
    shown = text_of(value)
    width = 520 if len(shown) > 28 else 240 if max(len(shown), len(name)) > 15 else 117
    typed = st.text_input(literal(name), shown, key=f"{key}:argument:{name}", width=width)
    if typed == shown:
        return value
    return typed.strip() if isinstance(value, str) else typed_value(typed.strip())


def with_checks(
    context: Context, set_name: str, fields: dict[str, Any], *, key: str
) -> Case | None:
    """The case with the checks that the person settles on. None while one is unfinished."""
    st.write("**Any good reply…**")
    warned = st.empty()  # Above the checks, where no long list pushes it out of sight.
    expected = [{"type": "fields", "value": fields["expect"]}] if fields.get("expect") else []
    rows = edit_checks([*expected, *fields.get("checks", ())], key=f"{key}:checks")
    if not (done := [(check, place) for check, place in rows if check]):
        return None
    checks = [check.as_json() for check, _ in done]
    # A leading plain "fields" check is the case's `expect`, and goes back there.
    is_expect = (
        bool(expected) and checks[0].keys() == {"type", "value"} and checks[0]["type"] == "fields"
    )
    settled = {"expect": checks.pop(0)["value"] if is_expect else None, "checks": checks}
    case = Case.checked(fields | settled, where="This case")
    (trial,) = try_cases(context, set_name, [case])
    for number, (check, place) in enumerate(done):
        badges = result_badges(case, *trial.results_at(number))
        if shown := badges + " :red-badge[Critical]" * check.critical:
            place.markdown(shown)
    if trial.warnings:
        warned.warning(literal("\n".join(trial.warnings)))
    return case if len(done) == len(rows) else None


def ask_for_details(
    fields: dict[str, Any], categories: Sequence[str], *, key: str, fixed_id: bool = False
) -> dict[str, Any]:
    with st.container(horizontal=True):
        case_id = st.text_input("Id", fields["id"], key=f"{key}:id", disabled=fixed_id)
        tiers = get_args(Risk)
        chosen = tiers.index(fields["risk"]) if "risk" in fields else None
        risk = st.selectbox(
            "Risk", tiers, chosen, key=f"{key}:risk", placeholder="Not set", width=130
        )
        version = fields.get("policy_version", "")
        policy = st.text_input("Policy version", version, key=f"{key}:policy", width=130)
    about = st.text_input("What it is about", fields.get("description", ""), key=f"{key}:about")
    tags = _ask_for_words("Tags, such as policy:late", fields.get("tags", []), (), f"{key}:tags")
    kinds = _ask_for_words("Categories", fields.get("categories", []), categories, f"{key}:kinds")
    return {
        "id": case_id.strip(),
        "description": about.strip(),
        "risk": risk,
        "policy_version": policy.strip() or None,
        "tags": tags,
        "categories": kinds,
    }


def _ask_for_words(label: str, chosen: list[str], known: Sequence[str], key: str) -> list[str]:
    options = list(dict.fromkeys([*chosen, *known]))
    return st.multiselect(
        label, options, chosen, key=key, accept_new_options=True, placeholder="Type to add"
    )


def with_placeholders_filled(case: Case, *, key: str) -> Case:
    if not (placeholders := placeholders_in(case)):
        return case
    label = f"Fill the placeholders, such as {literal(placeholders[0])}, with test values"
    if not st.toggle(label, key=f"{key}:fill"):
        return case
    st.caption("These are fictional. Type over any to use your own test account.")
    with st.container(horizontal=True, gap="xsmall"):
        own = {
            each: st.text_input(
                literal(each), fictional_value(each), key=f"{key}:{each}", width=240
            )
            for each in placeholders
        }
    return filled(case, own)
