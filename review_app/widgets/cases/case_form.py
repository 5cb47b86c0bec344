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
from curation.model.output import Call, Output
from curation.workspace.core import Context
from curation.workspace.review import category_names
from review_app.widgets.cases.case_view import result_badges
from review_app.widgets.cases.check_form import checks_list, edit_checks
from review_app.widgets.cases.criteria import graded_trials, offer_suggestions, with_standing
from review_app.widgets.cases.inputs import (
    ask_for_lines,
    ask_for_object,
    ask_for_text,
    ask_for_value,
)
from review_app.widgets.cases.trial_table import show_trial
from review_app.widgets.drafts import Draft
from review_app.widgets.page import literal

_WAYS = ("Reply", "Call a tool")
_GOOD_REPLY = "A good reply (optional)"


def ask_for_reference(draft: Draft, case: dict[str, Any]) -> JsonValue:
    """A good reply or, starting from the logged call, the tool call that should have been made."""
    reference: JsonValue = case.get("reference")
    right = Output.of_example(reference).tool_calls or ()
    logged = Output.of_example(case.get("observed")).tool_calls or ()
    uses_tools = right or logged or re.search('"tool(s|_calls)": ', json.dumps(case.get("input")))
    label = "What should it have done?"
    if not uses_tools or len(right) > 1:
        return ask_for_value(draft, _GOOD_REPLY, reference)
    if st.radio(label, _WAYS, int(bool(right)), key=draft.key("way"), horizontal=True) == _WAYS[0]:
        return ask_for_value(draft, _GOOD_REPLY, None if right else reference)
    name, arguments = _ask_for_call(draft, next(iter(right or logged), Call(name="")))
    if right and (name, arguments) == (right[0].name, right[0].arguments):
        return reference
    if not isinstance(arguments := arguments or {}, dict):
        raise BadInput('Write the arguments as JSON, such as {"order": "A-1"}.')
    function = {"name": name, "arguments": json.dumps(arguments, ensure_ascii=False)}
    call: JsonValue = {"id": "call_1", "type": "function", "function": {**function}}
    return {"role": "assistant", "content": "", "tool_calls": [call]} if name else None


def _ask_for_call(draft: Draft, start: Call) -> tuple[str, JsonValue]:
    """For the same tool, each argument has a box of its own, so that nobody need edit JSON."""
    with st.container(horizontal=True, gap="xsmall"):
        name = ask_for_text(draft, "The right tool", start.name, width=240)
        if name == start.name and start.arguments and isinstance(start.arguments, dict):
            part, given = draft.part("argument"), start.arguments.items()
            return name, {each: _ask_for_argument(part, each, value) for each, value in given}
    first = start.arguments if name == start.name else None
    return name, ask_for_object(draft.part(name == start.name), "The right arguments", first)


def _ask_for_argument(draft: Draft, name: str, value: JsonValue) -> JsonValue:
    shown = text_of(value)
    width = 520 if len(shown) > 28 else 240 if max(len(shown), len(name)) > 15 else 117
    typed = ask_for_text(draft.part(name), literal(name), shown, width=width)
    if typed == shown:
        return value
    return typed if isinstance(value, str) else typed_value(typed)


def finished_case(
    context: Context, draft: Draft, set_name: str, fields: dict[str, Any], *, is_new: bool
) -> Case | None:
    """Ask for the checks and the details. The case is None while a check is unfinished."""
    case = _with_checks(context, draft, set_name, fields)
    with st.expander("Id, tags, risk and test values", key=draft.control("more"), type="compact"):
        details = _ask_for_details(draft, fields, category_names(context), is_new=is_new)
        return case and _with_placeholders_filled(draft, case.changed(**details))


def _with_checks(
    context: Context, draft: Draft, set_name: str, fields: dict[str, Any]
) -> Case | None:
    st.write("**Any good reply…**")
    warned = st.empty()  # Above the checks, where no long list pushes it out of sight.
    expected = [{"type": "fields", "value": fields["expect"]}] if fields.get("expect") else []
    first = [*expected, *fields.get("checks", ())]
    rows = edit_checks(draft, first)
    if not (done := [(row.check, row.place) for row in rows if row.check]):
        return None
    checks = [check.as_json() for check, _ in done]
    settled: dict[str, Any] = {"checks": checks}
    if expected:
        # A leading plain "fields" check is the case's `expect`, and goes back there.
        is_expect = checks[0].keys() == {"type", "value"} and checks[0]["type"] == "fields"
        settled["expect"] = checks.pop(0)["value"] if is_expect else None
    case = Case.checked(fields | settled, where="This case")
    (trial,) = graded_trials(context, set_name, [case], key=draft.control("ask the grader"))
    offer_suggestions(context, set_name, case, checks_list(draft, first))
    for number, (check, place) in enumerate(done):
        badges = with_standing(result_badges(case, *trial.results_at(number)), check, trial)
        if shown := badges + " :red-badge[Critical]" * check.critical:
            place.markdown(shown)
    if trial.warnings:
        warned.warning(literal("\n".join(trial.warnings)))
    show_trial(trial)
    return case if len(done) == len(rows) else None


def _ask_for_details(
    draft: Draft, fields: dict[str, Any], categories: Sequence[str], *, is_new: bool
) -> dict[str, Any]:
    with st.container(horizontal=True):
        case_id = ask_for_text(draft, "Id", fields["id"], disabled=not is_new)
        tiers = get_args(Risk)
        tier = tiers.index(fields["risk"]) if "risk" in fields else None
        risk = st.selectbox(
            "Risk", tiers, tier, key=draft.key("risk"), placeholder="Not set", width=150
        )
        policy = ask_for_policy(draft, "Policy version", fields.get("policy_version"), width=150)
    about = ask_for_text(draft, "What it is about", fields.get("description", ""))
    tags = ask_for_lines(
        draft, "Tags, one on each line, such as policy:late", fields.get("tags", ())
    )
    had = fields.get("categories", [])
    shown = list(dict.fromkeys(had))
    kinds = st.multiselect(
        "Categories",
        # A chosen one stays, even if a colleague has renamed or retired it since.
        list(dict.fromkeys([*had, *categories, *(draft.value("categories") or ())])),
        shown,
        key=draft.key("categories"),
    )
    # A box of its own, because the list above drops what is typed in it and not confirmed.
    if new := ask_for_text(draft, "Another category", ""):
        kinds = list(dict.fromkeys([*kinds, new]))
    return {
        "id": case_id,
        "description": about,
        "risk": risk,
        "policy_version": policy,
        "tags": tags,
        "categories": had if kinds == shown else kinds,
    }


def ask_for_policy(draft: Draft, label: str, version: str | None, **options: Any) -> str | None:
    typed = ask_for_text(draft, label, version, **options)
    return version if typed == version else typed or None


def _with_placeholders_filled(draft: Draft, case: Case) -> Case:
    if not (placeholders := placeholders_in(case)):
        return case
    label = f"Fill the placeholders, such as {literal(placeholders[0])}, with test values"
    if not st.toggle(label, key=draft.key("fill")):
        return case
    st.caption("These are fictional. Type over any to use your own test account.")
    with st.container(horizontal=True, gap="xsmall"):
        own = {
            each: ask_for_text(draft.part("fill"), literal(each), fictional_value(each), width=240)
            for each in placeholders
        }
    return filled(case, own)
