"""The end of every form that writes a proposal: the set, the reason and the button."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NoReturn

import streamlit as st

from curation.golden.case import Case
from curation.golden.cases.pii_scan import describe_findings
from curation.model.digests import digest_of
from curation.model.proposal import Proposal
from curation.workspace import golden
from curation.workspace.core import Context
from review_app.widgets.address import Choice
from review_app.widgets.drafts import Draft
from review_app.widgets.opened_on import opened_on
from review_app.widgets.page import (
    errors_shown_inline,
    go_to,
    literal,
    progress_shown,
    remember_choice,
)

FIRST_SET = "main"
SENT = "proposal just sent"
_SET = Choice("set")
_BAR_STYLE = """<style>
[data-testid="stBottomBlockContainer"] { padding: 0.5rem 2.5rem 1rem; border-top: 1px solid #8884; }
/* On a small screen, the bar would cover the form. */
@media (max-width: 767px), (max-height: 500px) {
  [data-testid="stBottom"] { position: static; }
  [data-testid="stBottomBlockContainer"] { padding-inline: 16px; }
  [data-testid="stBottom"] .stElementContainer:has(.stTextInput) { flex: 1 1 100%; width: 100%; }
}
</style>"""
_MAX_WARNINGS = 5


def ask_for_set(context: Context) -> str:
    """One of the workspace's sets, or a new one."""
    names = golden.set_names(context)
    usual = st.session_state.get("last:set") or next(iter(names), FIRST_SET)
    usual = opened_on("set", name=usual).data["name"]
    chosen = _SET.asked or str(usual)
    st.selectbox(
        "Golden set",
        list(dict.fromkeys([*names, chosen])),
        accept_new_options=True,
        help="Type a name to start a new set.",
        width=240,
        **_SET.control(chosen),
    )
    return chosen


def show_warnings(warnings: Sequence[str]) -> None:
    if warnings:
        more = len(warnings) - _MAX_WARNINGS
        lines = [*warnings[:_MAX_WARNINGS], *[f"And {more:,} more."] * (more > 0)]
        st.warning(literal("\n".join(lines)))


def offer_to_send(
    context: Context,
    draft: Draft,
    set_name: str,
    wanted: golden.ProposalRequest,
    *,
    near: bool = True,
    new: bool = False,
    revising: Proposal | None = None,
) -> None:
    """`wanted.reason` is a suggestion. Without cases the button is there, and off.

    With `new`, the person means to add a case, and is asked if its id would replace another.
    """
    cases = wanted.cases
    duplicates, findings = _looked_over(context, set_name, cases, near) if cases else ([], "")
    taken = golden.taken_ids(context, set_name, [case.id for case in cases]) if new else []
    with st.container():
        show_warnings(duplicates)
    count = f" {len(cases):,} cases" * (len(cases) > 1)
    # In a bar of its own, so that a long list of checks never pushes the button out of sight.
    st.html(_BAR_STYLE)
    with st.bottom, errors_shown_inline():
        with st.container():
            fictional = bool(findings) and _ask_if_fictional(draft, findings)
            may_replace = not taken or _ask_to_replace(draft, set_name, taken[0])
        with st.container(horizontal=True, vertical_alignment="bottom"):
            why, cite = "For whoever approves it", "A ticket or a link"
            reason = st.text_input("Why", wanted.reason, key=draft.key("why"), placeholder=why)
            evidence = st.text_input(
                "Evidence", key=draft.key("evidence"), placeholder=cite, width=200
            )
            label = "Revise the proposal" if revising else f"Propose{count}"
            is_off = not cases or (bool(findings) and not fictional) or not may_replace
            is_sent = st.button(label, draft.control("send"), type="primary", disabled=is_off)
        if is_off or not is_sent:
            return
        final = replace(wanted, reason=reason, evidence=[evidence], fictional=fictional)
        with progress_shown() as progress:
            if revising is None:
                sent(draft, golden.propose(context, set_name, final, progress))
            # An untouched reason must not replace one that a colleague has given since.
            final = replace(final, reason="") if reason == wanted.reason else final
            shown = revising.latest.number
            sent(draft, golden.revise(context, revising.id, final, shown=shown, progress=progress))


def _ask_if_fictional(draft: Draft, findings: str) -> bool:
    draft.make_private()
    st.error(literal(f"This looks like personal data, which a case must not hold:\n{findings}"))
    return st.checkbox("It is made up, or a test account", key=draft.control(findings))


def _ask_to_replace(draft: Draft, set_name: str, case_id: str) -> bool:
    st.warning(
        literal(
            f"{set_name} has a case {case_id}, approved or proposed. Give this one another id, "
            "or agree to replace that one."
        )
    )
    return st.checkbox("Replace that case", key=draft.control("replace", set_name, case_id))


def sent(draft: Draft, proposal: Proposal) -> NoReturn:
    """Empty the form, and show its proposal."""
    draft.discard()
    st.session_state[SENT] = proposal.id
    remember_choice("set", proposal.set.name)
    go_to("inbox", proposal=proposal.id)


def _looked_over(
    context: Context, set_name: str, cases: Sequence[Case], near: bool
) -> tuple[list[str], str]:
    """Both are slow on many cases, so each is kept until what it depends on changes."""
    kept = st.session_state.setdefault("looked over", {})
    inputs = digest_of([set_name, [[case.id, case.input] for case in cases]])
    whole = digest_of([context.settings.redaction.digest(), [case.as_line() for case in cases]])
    if inputs not in kept or whole not in kept:
        with st.spinner("Looking for duplicates and personal data"):
            if inputs not in kept:
                kept[inputs] = [
                    *map(str, golden.duplicates_among(context, set_name, cases, near=near))
                ]
            if whole not in kept:
                kept[whole] = describe_findings(cases, golden.scan_cases(context, cases))
    st.session_state["looked over"] = {inputs: kept[inputs], whole: kept[whole]}
    return kept[inputs], kept[whole]
