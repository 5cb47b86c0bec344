"""A case, and a change to one, laid out for someone who must vouch for it."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import streamlit as st
from pydantic import ValidationError

from curation.checks.running import CheckResult
from curation.golden.case import Case, is_same_output
from curation.golden.cases.trial import Trial
from curation.golden.releases.differences import FieldChange
from curation.model.conversation import Message, Transcript
from curation.model.label import FirstFailure
from curation.model.output import Output
from curation.model.readable_json import without_codes
from curation.workspace.core import Context
from review_app.widgets.cases.criteria import graded_trials, with_standing
from review_app.widgets.cases.trial_table import show_trial
from review_app.widgets.page import link_to, literal, show_conversation

STATUS_BADGES = {
    "active": ":green-badge[Active]",
    "quarantined": ":orange-badge[Quarantined]",
    "retired": ":gray-badge[Retired]",
    "erased": ":gray-badge[Erased]",
}
_MAX_FIELDS = 40
_TALL = 600


def show_case(context: Context, set_name: str, case: Case, *, key: str) -> None:
    asked, expected = st.columns(2, gap="medium")
    with asked:
        st.write("**Input, and the reply that failed**" if case.source.failed else "**Input**")
        show_input(case, key=key, height=340)
    with expected:
        st.write("**Any good reply**")
        trial = _show_checks(context, set_name, case, key)
        if case.reference is not None:
            st.write("**A good reply**")
            show_output(case.reference)
        if case.observed is not None and not is_same_output(case.observed, case.reference):
            st.write("**The logged reply**")
            show_output(case.observed)
    show_trial(trial)
    _show_facts(case, set_name)
    with st.expander("Every field, as it is released", key=f"{key}:json", type="compact"):
        show_value(case.as_json())


def show_input(case: Case, *, key: str, height: int) -> None:
    """A conversation ends in the reply that failed, where there is one, and opens there."""
    try:
        shown = Transcript.model_validate(case.input).transcript_json()
    except ValidationError:
        show_value(case.input)
        return
    marked = None
    if case.source.failed and case.observed is not None:
        reply = case.observed if isinstance(case.observed, dict) else {"content": case.observed}
        with suppress(ValidationError):
            shown["messages"].append(
                Message.model_validate({"role": "assistant"} | reply).as_json()
            )
            marked = FirstFailure(message=len(shown["messages"]) - 1)
    show_conversation(shown, key=key, marked=marked, height=height)


def show_output(value: Any) -> None:
    if isinstance(value, dict) and value.get("tool_calls") and value.get("role") == "assistant":
        output = Output.of_example(value)
        calls = (
            f"Calls {c.name} with {without_codes(_as_text(c.arguments, None))}"
            for c in output.tool_calls or ()
        )
        value = "\n".join(filter(None, [output.text, *calls]))
    show_value(value)


def show_value(value: object) -> None:
    text = _as_text(value)
    is_tall = len(text) > _TALL or text.count("\n") > 12
    language = None if isinstance(value, str) else "json"
    st.code(text or " ", language, wrap_lines=True, height=240 if is_tall else "content")


def _as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _as_text(value: object, indent: int | None = 2) -> str:
    return value if isinstance(value, str) else json.dumps(value, indent=indent, ensure_ascii=False)


def result_badges(case: Case, observed: CheckResult | None, reference: CheckResult | None) -> str:
    """Markdown. Green is what one hopes for: the bad reply fails, and the good one passes."""
    if error := next((r for r in (observed, reference) if r and r.outcome == "error"), None):
        return f":gray-badge[Not tried here] :small[{literal(error.got)}]"
    badges = []
    if observed and not is_same_output(case.observed, case.reference):
        caught = ":green-badge[:material/check: Catches the logged reply]"
        badges.append(
            caught if observed.outcome == "fail" else ":gray-badge[The logged reply passes]"
        )
    if reference and reference.outcome == "pass":
        badges.append(":green-badge[:material/check: Passes the good reply]")
    elif reference:
        badges.append(f":red-badge[Fails the good reply] :small[{literal(reference.got)}]")
    return " ".join(badges)


def _show_checks(context: Context, set_name: str, case: Case, key: str) -> Trial:
    (trial,) = graded_trials(context, set_name, [case], key=f"{key}:ask", at_once=True)
    with st.container(gap="xsmall"):
        for place, check in enumerate(case.all_checks()):
            badges = with_standing(result_badges(case, *trial.results_at(place)), check, trial)
            critical = " :red-badge[Critical]" * check.critical
            note = f":small[{literal(check.note)}]" if check.note else ""
            lines = [literal(check.describe()) + critical, note, badges]
            st.write("- " + "  \n  ".join(filter(None, lines)))
    for warning in trial.warnings:
        st.warning(literal(warning))
    return trial


def _show_facts(case: Case, set_name: str) -> None:
    source = case.source
    facts = {
        "About": case.description,
        "Quarantined because": case.quarantine_reason,
        "Failed in review": ", ".join(source.failed),
        "The gate plays": case.recording and case.recording.summary,
        "Categories": ", ".join(case.categories),
        "Tags": ", ".join(case.tags),
        "Risk": case.risk,
        "Policy version": case.policy_version,
        "Declared fictional": "; ".join(case.fictional),
        "Other fields": case.metadata and _as_text(case.metadata, None),
    }
    if lines := [f":gray[{name}:] {literal(text)}" for name, text in facts.items() if text]:
        st.write("  \n".join(lines))
    if source.parent:
        label = f"A variant of {source.parent} ({source.method or 'written'})"
        link_to("golden", label, icon=":material/call_split:", set=set_name, case=source.parent)
    elif source.conversation:
        label = "The conversation that it came from"
        link_to("conversations", label, icon=":material/forum:", id=source.conversation)


def field_name(path: str) -> str:
    return path.replace(".", " › ")


def show_field_changes(fields: Sequence[FieldChange]) -> None:
    """Text is in quotation marks here, so that "1" is told from 1."""
    with st.container(gap="xsmall"):
        for each in fields[:_MAX_FIELDS]:
            before = [f"- {_as_json(each.before)}"] * (each.kind != "added")
            after = [f"+ {_as_json(each.after)}"] * (each.kind != "removed")
            name, change = st.columns([1, 4], gap="xsmall")
            name.write(f"{literal(field_name(each.field))} :gray[{each.kind}]")
            change.code("\n".join(before + after), "diff", wrap_lines=True)
    if rest := fields[_MAX_FIELDS:]:
        st.caption(f"And {len(rest):,} more fields:")
        show_value([each.model_dump() for each in rest])
